# SPDX-License-Identifier: GPL-2.0-only
"""Small documents, tables and rule sets in the shapes that publishers use, with what each means."""
from collections import namedtuple

Shape = namedtuple("Shape", "format text entries skipped flags", defaults=[0, ""])
P, Q, V6 = "192.0.2.0/24", "198.51.100.0/24", "2001:db8::/32"

CLOUD = """{"syncToken": "1", "version": "1.2.3.4", "prefixes": [
  {"ip_prefix": "192.0.2.0/24", "region": "north", "service": "CDN"},
  {"ip_prefix": "198.51.100.0/24", "region": "south", "service": "VM"}],
 "ipv6_prefixes": [{"ipv6_prefix": "2001:db8::/32", "region": "south", "service": "CDN"}]}
"""
SERVICE_TAGS = """{"changeNumber": 7, "values": [
  {"name": "Cloud.north", "id": "Cloud.north", "properties": {"region": "north",
   "addressPrefixes": ["192.0.2.0/24", "2001:db8::/32"], "networkFeatures": ["API"]}},
  {"name": "Cloud.empty", "id": "Cloud.empty", "properties": {"addressPrefixes": []}},
  {"name": "Cloud.south", "id": "Cloud.south", "properties": {"region": "south",
   "addressPrefixes": ["198.51.100.0/24"], "networkFeatures": null}}]}
"""
REGIONS = """{"regions": [
  {"region": "north", "cidrs": [{"cidr": "192.0.2.0/24", "tags": ["VM", "STORAGE"]}]},
  {"region": "south", "cidrs": [{"cidr": "198.51.100.0/24", "tags": ["VM"]}]}]}
"""
SERVICES = """{"password_login": false, "ssh_keys": ["ssh-ed25519 AAAA/bbb"],
 "ssh_key_fingerprints": {"SHA256_RSA": "uNiV/ztks"}, "hooks": ["192.0.2.0/24"],
 "web": ["198.51.100.0/24"], "domains": {"website": ["*.a.example"]}}
"""
REGISTRY = """\
2.3|rir|20260101|5|19700101|20260101|+0000
rir|*|ipv4|*|3|summary
rir|DE|asn|64496|1|20260101|allocated|x
rir|DE|ipv4|192.0.2.0|192|20260101|allocated|x
rir|FR|ipv4|198.51.100.0|256|20260101|assigned|y
rir||ipv4|203.0.113.0|256||available|
rir|DE|ipv6|2001:db8::|32|20260101|allocated|x
"""
POLICIES = "host-suffix, a.example, Advertising\nhost, b.example, Advertising\n"
RANGES = "192.0.2.0,192.0.2.255,DE\n198.51.100.0,198.51.100.255,FR\n"

SHAPES = {
    "cloud ranges": Shape("json", CLOUD, f"{P} {Q} {V6}"),
    "one value": Shape("json", CLOUD, f"{P} {V6}", 0, "--where service=cdn"),
    "two keys": Shape("json", CLOUD, V6, 0, "--where service=CDN,X --where region=south"),
    "one key twice": Shape("json", CLOUD, f"{P} {Q} {V6}", 0,
                           "--where region=north --where region=south"),
    "service tags": Shape("json", SERVICE_TAGS, f"{P} {Q} {V6}"),
    "key of the parent": Shape("json", SERVICE_TAGS, Q, 0, "--where name=Cloud.south"),
    "key with an array": Shape("json", REGIONS, P, 0, "--where tags=STORAGE --where region=north"),
    "lists by service": Shape("json", SERVICES, f"{P} {Q} a.example"),
    "chosen keys": Shape("json", SERVICES, f"{P} a.example", 0, "--column hooks,domains"),
    "API reply": Shape("json", """{"result": {"ipv4_cidrs": ["192.0.2.0/24"], "etag": "3",
        "ipv6_cidrs": ["2001:db8::/32"]}, "success": true, "errors": []}""", f"{P} {V6}"),
    "metadata": Shape("json", """{"name": "p.example", "url": "https://p.example/list",
        "domain": "p.example", "feed": {"url": "https://p.example/"}, "generated_by": "203.0.113.1",
        "references": ["https://p.example/why"], "authors": [{"name": "q.example"}],
        "list": ["a.example", "b.example", "not one"]}""", "a.example b.example", 1),
    "unknown key beside the list": Shape("json", """{"list": ["a.example"], "zzz": ["q.example"],
        "matching_attributes": ["domain"]}""", "a.example", 1),
    "default action": Shape("json", """{"default_action": "allow", "policy": "strict",
        "deny": ["a.example"], "false positives": ["b.example"]}""", "a.example @@b.example"),
    "empty list": Shape("json", '{"url": "https://p.example/list", "domains": []}', ""),
    "feeds": Shape("json", """[{"name": "p.example", "url": "https://p.example/x",
        "entries": ["a.example"]}]""", "a.example"),
    "patterns": Shape("json", '{"list": ["a.example"],\n"type": "regex"}', "", 1),
    "event": Shape("json", """{"Event": {"info": "a.example", "Orgc": {"name": "p.example"},
      "Attribute": [
        {"type": "ip-dst|port", "value": "192.0.2.1|443", "to_ids": true},
        {"type": "domain|ip", "value": "a.example|192.0.2.9", "to_ids": true},
        {"type": "domain", "value": "benign.example", "to_ids": false},
        {"type": "filename", "value": "invoice.example", "to_ids": true},
        {"type": "pdb", "value": "build.example", "to_ids": true},
        {"type": "link", "value": "https://p.example/", "to_ids": false}],
      "Object": [{"name": "url", "Attribute": [
        {"type": "url", "value": "198.51.100.9/8", "to_ids": true}]}]}}""",
                   "192.0.2.1 192.0.2.9 a.example http://198.51.100.9/8", 4),
    "records by number": Shape("json", """{
        "1": [{"ioc_value": "192.0.2.1:80", "ioc_type": "ip:port", "malware": "win.bad",
               "reference": "https://p.example/1"}],
        "2": [{"ioc_value": "0a1b", "ioc_type": "md5_hash", "malware": "win.bad"}]}""",
                               "192.0.2.1", 1),
    "reverse names": Shape("json", """[{"ip_address": "192.0.2.1", "hostname": "h.isp.example"},
        {"ip_address": "192.0.2.9", "hostname": null}]""", "192.0.2.1 192.0.2.9"),
    "details of a URL": Shape("json", """[{"url": "http:\\/\\/a.example\\/x", "host": "a.example",
        "phish_detail_url": "http://p.example/1", "target": "bank.example",
        "details": [{"ip_address": "192.0.2.1", "cidr_block": "192.0.2.0/24"}]}]""",
                              "http://a.example/x"),
    "companies": Shape("json", """{"license": "see p.example", "categories": {"Ads": [
        {"Acme.com": {"http://home.example/": ["a.example"], "dnt": "eff"}},
        {"Safe Info Links": {"http://links.example/": ["b.example"]}}]}}""", "a.example b.example"),
    "black and white": Shape("json", """{"version": 2, "fuzzylist": ["real.example"],
        "whitelist": ["ok.a.example"], "blacklist": ["a.example"]}""",
                             "a.example @@ok.a.example @@real.example"),
    "actions": Shape("json", """[{"cidr": "192.0.2.0/24", "action": "deny"},
        {"cidr": "192.0.2.7", "action": "Allow"}, {"cidr": "192.0.2.8", "whitelisted": true},
        {"cidr": "198.51.100.0/24", "action": "log"}, {"cidr": "203.0.113.1", "enabled": false},
        {"note": "none"}]""", f"{P} @@192.0.2.7 @@192.0.2.8", 3),
    "entries as keys": Shape("json", """{"192.0.2.1": {"seen": 3}, "a.example": true,
        "b.example": false, "c.example": "allow"}""", "192.0.2.1 a.example @@c.example", 1),
    "ranges in objects": Shape("json", """[{"start": "192.0.2.0", "end": "192.0.2.255"},
        {"ip": "198.51.100.0", "mask": 24}]""", f"{P} {Q}"),
    "rows": Shape("json", '[["192.0.2.0", "192.0.2.255"],\n["198.51.100.1", 7, "ssh"]]',
                  f"{P} 198.51.100.1"),
    "names as labels": Shape("json", '{"domains": [{"name": "a.example", "added": 1}]}',
                             "a.example"),
    "lone object": Shape("json", '{"domain": "a.example", "link": "http://p.example/"}',
                         "a.example"),
    "STIX": Shape("json", """{"type": "bundle", "objects": [
        {"type": "indicator", "name": "x", "pattern": "[domain-name:value = 'a.example']"},
        {"type": "indicator", "pattern": "[file:name = 'b.example']"}]}""", "a.example", 1),
    "sing-box": Shape("json", """{"version": 2, "rules": [
        {"domain": ["a.example"], "domain_suffix": ["b.example", ".c.example"],
         "domain_keyword": "ads", "ip_cidr": ["192.0.2.0/24"]},
        {"domain": "d.example"}, {"domain_suffix": ["e.example"], "invert": true}]}""",
                      f"=a.example b.example c.example @@=c.example =d.example {P}", 2),
    "routing": Shape("json", """{"outbounds": [{"address": "203.0.113.1"}], "routing": {"rules": [
        {"type": "field", "domain": ["full:ok.a.example"], "outboundTag": "direct"},
        {"type": "field", "domain": ["domain:a.example"], "outboundTag": "block"}]}}""",
                     "a.example @@=ok.a.example"),
    "JSON lines": Shape("json", """{"url": "http://a.example/x", "n": 1}
{"ip": "192.0.2.1"}
{"ip": "192.0.2
{"domain": "b.example", "verdict": "benign"}
""", "http://a.example/x 192.0.2.1 @@b.example", 1),
    "joined documents": Shape("json", '[\n"a.example"]\n// next\n[\n"b.example"]',
                              "a.example b.example"),

    "Clash set": Shape("yaml", """\
# a comment
payload:
  - 'a.example'
  - "+.b.example" # why
  - '.c.example'
  - '.d.example'
  - d.example
  - '*.e.example'
  - 192.0.2.0/24
""", f"=a.example b.example c.example @@=c.example d.example {P}", 1),
    "Clash configuration": Shape("yaml", """\
port: 7890
dns:
  fallback: [203.0.113.53]
proxies:
  - &one {name: one, server: proxy.example}
  - *one
rules:
  - DOMAIN,ok.a.example,DIRECT
  - DOMAIN-SUFFIX,a.example,REJECT
  - IP-CIDR,192.0.2.0/24,REJECT-DROP,no-resolve
  - MATCH,DIRECT
""", f"a.example @@=ok.a.example {P}", 1),
    "YAML lists": Shape("yaml", """\
---
homepage: https://p.example/
blocked:
- a.example
- 2001:db8::/32
allowed: [ok.a.example]
ips: |
  192.0.2.0/24
""", f"a.example {V6} @@ok.a.example {P}"),
    "YAML records": Shape("yaml", "- url: a.example\n  description: b.example\n- url: c.example\n",
                          "a.example c.example"),

    "Surge": Shape("rules", """\
// a comment
domain-suffix,a.example // why
DOMAIN,b.example,extended-matching
IP-CIDR6,2001:db8::/32,no-resolve
DOMAIN-KEYWORD,ads.example
SRC-IP-CIDR,192.0.2.0/24
AND,((DOMAIN,c.example),(DST-PORT,80))
""", f"a.example =b.example {V6}", 3),
    "first match": Shape("rules", """\
DOMAIN,ads.bank.example,REJECT
DOMAIN-SUFFIX,bank.example,DIRECT
DOMAIN-SUFFIX,a.example,REJECT
DOMAIN-SUFFIX,ok.a.example,PROXY
DOMAIN-SUFFIX,c.example,Streaming
""", "=ads.bank.example a.example @@ok.a.example", 2),
    "Surge configuration": Shape("rules", """\
[General]
dns-server = 192.0.2.53, 192.0.2.54
loglevel = notify
ipv6 = true
[Rule]
DOMAIN,a.example,REJECT
FINAL,DIRECT
""", "=a.example", 4),
    "sections": Shape("rules", "DOMAIN,a.example\n[whitelist]\nDOMAIN,b.example\n",
                      "=a.example @@=b.example"),
    "chosen policy": Shape("rules", POLICIES, "a.example =b.example", 0,
                           "--where policy=advertising"),
    "v2ray": Shape("rules", """\
full:a.example @ads
DOMAIN:b.example:@cn # why
c.example
d.example @ads
keyword:ads
regexp:^ad[0-9]+\\.example$
include:other
""", "=a.example b.example c.example d.example", 3),
    "Clash set as text": Shape("rules", "a.example\nb.example\n+.c.example\n",
                               "=a.example =b.example c.example"),

    "registry": Shape("delegated", REGISTRY, f"192.0.2.0/25 192.0.2.128/26 {Q} {V6}", 2),
    "country": Shape("delegated", REGISTRY, Q, 1, "--where country=fr"),
    "free space": Shape("delegated", REGISTRY, "203.0.113.0/24", 1, "--where status=available"),
    "Tor": Shape("tor", """\
ExitNode 0011
Published 2026-01-01 00:00:00
LastStatus 2026-01-01 01:00:00
ExitAddress 192.0.2.7 2026-01-01 01:02:03
ExitAddress 192.0.2.9 2026-01-01 01:02:03
""", "192.0.2.7 192.0.2.9"),
    "nginx": Shape("nginx", """\
location / {
    allow 192.0.2.7; deny 192.0.2.0/24; # deny 203.0.113.1;
    deny 198.51.100.1;
    allow 198.51.100.0/24;
    deny 2001:db8::/32;
    allow all;
}
""", f"{P} @@192.0.2.7 198.51.100.1 {V6}", 3),
    "hosts.deny": Shape("hosts.deny", """\
ALL: 192.0.2. EXCEPT 192.0.2.7
sshd, ftpd : 198.51.100.0/255.255.255.0, [2001:db8::]/32 : spawn /bin/echo 203.0.113.1
sshd: 198.51.100.9 : allow
ALL: .a.example \\
     b.example
ALL: PARANOID
""", f"{P} @@192.0.2.7 {Q} {V6} @@198.51.100.9 a.example @@=a.example =b.example", 1),
    "scan": Shape("scan", """\
/ip firewall address-list
add address=192.0.2.1 comment="v1.2.3.4, 1.2.3.4.5 at 12:30:45 in std::map"
<a href="http://192.0.2.3/8">192.0.2.5:80</a>, or 192.0.2[.]7.
route 198.51.100.0 255.255.255.128; deny ip 198.51.100.128 0.0.0.127 any
{"p":"2001:db8::\\/32","r":"203.0.113.4-203.0.113.7"}
203.0.113.99/33
""", f"192.0.2.1 192.0.2.3 192.0.2.5 192.0.2.7 {Q} {V6} 203.0.113.4/30", 2, "--format scan"),

    "ranges": Shape("csv", RANGES, f"{P} {Q}"),
    "column number": Shape("csv", RANGES, Q, 0, "--where 3=FR"),
    "bare ranges": Shape("csv", "192.0.2.0,192.0.2.255\n", P),
    "ranges with spaces": Shape("csv", "192.0.2.0 192.0.2.255\n198.51.100.0  198.51.100.255\n",
                                f"{P} {Q}"),
    "ranges with owners": Shape("csv", """\
192.0.2.0\t192.0.2.255\t64496\tZZ\tisp.example
2001:db8::\t2001:db8:ffff:ffff:ffff:ffff:ffff:ffff\t64497\tZZ\tother.example
""", f"{P} {V6}"),
    "named ranges": Shape("csv", "Note,First IP,Last IP\nx,192.0.2.1,192.0.2.2\n",
                          "192.0.2.1 192.0.2.2"),
    "chosen ranges": Shape("csv", "192.0.2.1,192.0.2.3\n192.0.2.9,192.0.2.9\n",
                           "192.0.2.1 192.0.2.2/31 192.0.2.9", 0, "--column 1-2"),
    "ranges as numbers": Shape("csv", '"3221225984","3221226239","ZZ"\n'
                                      '"3325256704","3325256959","ZZ"\n', f"{P} {Q}"),
    "masks": Shape("csv", "network;note;Prefix length\n192.0.2.0;x;24\n2001:db8::;y;/32\n",
                   f"{P} {V6}"),
    "bare masks": Shape("csv", "192.0.2.0,24\n198.51.100.0,255.255.255.0\n", f"{P} {Q}"),
    "masks with spaces": Shape("csv", "192.0.2.0 255.255.255.0\n", P),
    "counts": Shape("csv", "ip,count\n192.0.2.0,24\n", "192.0.2.0"),
    "bare counts": Shape("csv", "192.0.2.1,24\n192.0.2.9,8\n", "192.0.2.1 192.0.2.9"),
    "action column": Shape("csv", """\
Domain,Note,Action
a.example,"two
lines",Block
ok.a.example,"two
lines",allow
b.example,,monitor
""", "a.example @@ok.a.example", 1),
    "bare actions": Shape("csv", "a.example\tdeny\nok.a.example\tpass\n",
                          "a.example @@ok.a.example"),
    "status column": Shape("csv", "ip;status\n192.0.2.1;offline\n192.0.2.3;Not blocked\n",
                           "192.0.2.1 @@192.0.2.3"),
    "captions": Shape("csv", "Source:,https://p.example/\nurl,note\nhttp://a.example/x,y\n",
                      "http://a.example/x", 1),
    "mostly domains": Shape("csv", "domain,a.example\ndomain,b.example\nip,192.0.2.1\n",
                            "a.example b.example 192.0.2.1"),
    "list column": Shape("csv", "domain,list\na.example,ads\nb.example,whitelist\n",
                         "a.example @@b.example"),
    "allow column": Shape("csv", "blacklist,whitelist\na.example,ok.a.example\nb.example,\n",
                          "a.example b.example @@ok.a.example"),
    "titles": Shape("csv", "Our list\ndomain,note\na.example,x\nAllowed domains,\nb.example,y\n",
                    "a.example @@b.example", 1),
    "indicators": Shape("csv", """\
"Indicator type","Indicator","Description"
"FileHash-MD5","0a1b",""
"FileHash-MD5","0a1c",""
"FilePath","invoice.example",""
"hostname","a.example","b.example"
""", "a.example", 3),
    "bare indicators": Shape("csv", "ip,192.0.2.1\nfilename,b.example\nurl,http://a.example/x\n",
                             "192.0.2.1 http://a.example/x", 1),
    "flag column": Shape("csv", "type,value,to_ids\ndomain,a.example,1\ndomain,b.example,0\n",
                         "a.example", 1),
    "publisher's link": Shape("csv", """\
192.0.2.1,C2,http://p.example/manual/a.txt
192.0.2.9,C2,http://p.example/manual/b.txt
""", "192.0.2.1 192.0.2.9"),
    "labelled URLs": Shape("csv", """\
http://a.example/x,phishing
http://b.example/y,malware
http://c.example/1,2/z,malware
""", "http://a.example/x http://b.example/y", 1),
    "URLs with commas": Shape("csv", "url\nhttp://a.example/?at=1,2\n", "http://a.example/?at=1,2"),
    "geofeed": Shape("csv", "192.0.2.0/24,ZZ,,Town,\n2001:db8::/32,ZZ,,,\n", f"{P} {V6}"),
    "bars": Shape("csv", "| IP | Note |\n|---|---|\n| 192.0.2.1 | x |\n", "192.0.2.1"),
}

# What is refused, with its flags and what the message must say.
REFUSALS = {
    "no match": (CLOUD, "--where service=DNS", "service=DNS.*CDN, VM"),
    "no such key": (CLOUD, "--where colour=red", '"colour".*region'),
    "no match together": (CLOUD, "--where service=VM --where region=north", "together"),
    "no such country": (REGISTRY, "--where country=IT", "DE, FR"),
    "no keys": ("a.example\n", "--where country=IT", "--where"),
    "no condition": (CLOUD, "--where service", "KEY=VALUE"),
    "truncated": (CLOUD[:150], "", "input:3: .*truncated"),
    "bad JSON": ('[\n"192.0.2.1",\n]', "", "input:3: .*not valid JSON.*--format scan"),
    "bad YAML": ("payload:\n  - 'a.example\n  - b.example\n", "", "not valid YAML"),
    "fenced YAML": ("```yaml\npayload:\n- a.example\n```\n", "", "input:1: .*not valid YAML"),
    "alias": ("x: &a [a.example]\nallow: *a\n", "", "aliases"),
    "error reply": ('{"error": "rate limit", "documentation_url": "https://p.example/"}', "",
                    "no addresses, names or URLs"),
    "owners' domains": ('{"asn": 1, "domain": "a.example"}\n{"asn": 2, "domain": "b.example"}\n',
                        "", "--column"),
    "two keys": ('[{"domain": "a.example", "ip": "192.0.2.1"}]', "", '"domain" or "ip".*--column'),
    "unknown policy": (POLICIES, "", "--where 'policy=Advertising'"),
    "unknown action": ("ip,action\n192.0.2.1,watch\n", "", "--where 'action=watch'"),
    "range or pair": ("192.0.2.1,192.0.2.6\n192.0.2.9,192.0.2.10\n", "", "--column 1-2"),
    "no end": ("start,size\n192.0.2.0,256\n", "", "--column FIRST-LAST"),
    "script": ("/ip firewall address-list\nadd list=x address=192.0.2.1\n", "", "--format scan"),
    "page": ("<html><td>192.0.2.1</td></html>", "", "--format scan"),
    "deep JSON": ("[" * 100_000, "", "nested more than 64"),
    "deep YAML": ("a: " + "[" * 100_000, "", "nested more than 64"),
    "long string": ('["' + "x" * (9 << 20), "", "longer than 8 MiB"),
}
