# SPDX-License-Identifier: GPL-2.0-only
"""A small list in each format, with the canonical text that it stands for."""
from collections import namedtuple

Sample = namedtuple("Sample", "format text entries skipped", defaults=[0])

SAMPLES = {
    "firehol": Sample("plain", """\
# a comment
; another
192.0.2.0/25 ; SBL1
198.51.100.1-198.51.100.3
203.0.113.9/255.255.255.0 # host bits
192.000.002.200
192.0.2.201:8080
::ffff:192.0.2.210
[2001:db8::1]:443
2001:db8:1::/48
300.1.1.1
1.2.3.4.5
""", """192.0.2.0/25 192.0.2.200/31 192.0.2.210 198.51.100.1 198.51.100.2/31 203.0.113.0/24
2001:db8::1 2001:db8:1::/48""", 2),
    "counted": Sample("plain", "# IP\tnumber of lists\n192.0.2.1\t8\n198.51.100.7\t24\n",
                      "192.0.2.1 198.51.100.7"),
    "dshield": Sample("dshield", """\
# Recommended block list
Start\tEnd\tNetmask\tAttacks\tName\tCountry\temail
192.0.2.0\t192.0.2.255\t24\t9471\tSOME-NET\tZZ\tabuse@noc.example
198.051.100.000\t198.051.100.255\t24\t12\t-\t-\t-
""", "192.0.2.0/24 198.51.100.0/24"),
    "spamhaus": Sample("json", """\
{"cidr":"192.0.2.0/24","sblid":"SBL1","rir":"none"}
{"cidr":"2001:db8::/32","sblid":"SBL2","rir":"none"}
{"type":"metadata","timestamp":1,"size":2,"records":2,"terms":"https://publisher.example/"}
""", "192.0.2.0/24 2001:db8::/32"),
    "peerguardian": Sample("peerguardian", """\
A label; with #1: colons:192.0.2.0-192.0.2.127
innocent.example 203.0.113.1:198.51.100.4-198.51.100.7
""", "192.0.2.0/25 198.51.100.4/30"),
    "emule": Sample("emule", """\
192.000.002.000 - 192.000.002.255 , 000 , blocked, with a comma
198.051.100.000 - 198.051.100.255 , 127 , just blocked
203.000.113.000 - 203.000.113.255 , 128 , not blocked
""", "192.0.2.0/24 198.51.100.0/24", 1),
    "ipset": Sample("ipset", """\
create bad hash:net family inet hashsize 1024 maxelem 65536 timeout 0 comment
add bad 192.0.2.0/24 timeout 0
add bad 192.0.2.7 timeout 0 nomatch
add bad 198.51.100.1 timeout 0 comment "not nomatch at all"
""", "192.0.2.0/24 198.51.100.1 @@192.0.2.7"),
    "hosts": Sample("hosts", """\
127.0.0.1 localhost localhost.localdomain
::1 ip6-localhost
0.0.0.0 0.0.0.0
0.0.0.0 a.example b.example # note.example
127.0.0.1\tbücher.example.
192.0.2.1 intranet.example
""", "=a.example =b.example =xn--bcher-kva.example", 4),
    "names": Sample("plain", """\
a.example
*.b.example
.c.example
sub.a.example
=d.example
_dmarc.-e.example.
@@ok.a.example
*.zip
word
""", "a.example b.example c.example =d.example _dmarc.-e.example *.zip @@ok.a.example", 1),
    "adblock": Sample("adblock", """\
[Adblock Plus 2.0]
! Homepage: https://publisher.example/
||a.example^
@@||ok.a.example^
|c.example^
||d.example^|
||e.example
||f.example^$important
||g.example/dir/page$all
||h.example^$third-party
||i.example^$domain=j.example
||k.example^$dnstype=AAAA
||l.example^
||l.example^$badfilter
||ads.
||m*.example^
.n.example^
/o[0-9]\\.example/
p.example##.ad
""", """a.example =c.example d.example e.example f.example http://g.example/dir/page
@@ok.a.example""", 10),
    "dnsmasq": Sample("dnsmasq", """\
address=/a.example/#
address=/b.example/c.example/0.0.0.0
local=/d.example/
server=/e.example/
server=/forwarded.example/192.0.2.53
address=/intranet.example/192.0.2.1
""", "a.example b.example c.example d.example e.example", 2),
    "unbound": Sample("unbound", """\
server:
local-zone: "a.example." always_nxdomain
local-zone: "b.example" redirect
local-data: "b.example A 0.0.0.0"
local-zone: "open.example." transparent
local-zone: "home.example." static
local-data: "printer.home.example. A 192.0.2.9"
""", "a.example b.example", 3),
    "rpz": Sample("rpz", """\
$TTL 300
@ SOA ns.publisher.example. root.publisher.example. (
  1 43200 3600 86400 300 )
@ NS ns.publisher.example.
a.example CNAME .
b.example CNAME .
*.b.example 60 IN CNAME .
ok.b.example CNAME rpz-passthru.
moved.example CNAME elsewhere.example.
32.1.2.0.192.rpz-ip CNAME .
""", "=a.example b.example @@=ok.b.example", 2),
    "urls": Sample("plain", """\
# a comment
https://user@a.example:8443/dir/../p;v=1?q=1#top
b.example/p/
http://c.example/
http://192.0.2.1/bin.sh
192.0.2.9/0/x.php
198.51.100.9/8
""", """http://a.example/p;v=1?q=1 http://b.example/p =c.example http://192.0.2.1/bin.sh
http://192.0.2.9/0/x.php http://198.51.100.9/8"""),
    "urlhaus": Sample("csv", """\
# A dump of the database
# id,dateadded,url,url_status,publisher_link,reporter
"1","2025-01-01 00:00:00","http://a.example/x,y","online","https://publisher.example/1/","me"
"2","2025-01-02 00:00:00","https://b.example/z","online","https://publisher.example/2/","me"
""", "http://a.example/x,y http://b.example/z"),
    "spreadsheet": Sample("csv", """\
Our blocklist;;
;;
Added;Domain;Reference
1.2.2025;a.example;https://publisher.example/1
;;
3.2.2025;"b.example";https://publisher.example/2
""", "a.example b.example", 1),
}

# Something of every kind, for whatever has to carry entries unchanged.
MIXED = ["192.0.2.0/24", "198.51.100.77", "2001:db8::1", "2001:db8:1::/48", "ads.example",
         "=exact.example", "http://host.example/dir", "http://shop.example/page?id=7",
         "@@192.0.2.128/26", "@@good.ads.example"]
# In the kernel and in a compiled file, excepted addresses are cut out of the prefixes.
STORED = ["192.0.2.0/25", "192.0.2.192/26", *MIXED[1:]]
BLOCKED = ["192.0.2.1", "198.51.100.77", "2001:db8::1", "2001:db8:1::9", "www.ads.example",
           "exact.example", "http://www.host.example/dir/page?q", "http://shop.example/page?id=7"]
UNLISTED = ["192.0.2.129", "198.51.100.78", "2001:db8::2", "notads.example", "good.ads.example",
            "www.exact.example", "http://host.example/directory", "http://shop.example/page?id=8"]


def verdicts(output):
    """The second column of `check`."""
    return [line.split("\t")[1] for line in output.splitlines()]
