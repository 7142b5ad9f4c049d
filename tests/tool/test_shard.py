# SPDX-License-Identifier: GPL-2.0-only
"""shard, alone and behind real nginx with the configuration that ships."""
import bisect
import collections
import http.client
import ipaddress
import json
import random
import re
import resource
import subprocess
import zlib
from urllib.parse import quote

from harness import DEADLINE, ROOT, TOOL, Case, daemon, free_port, listening, tool, tool_json
from harness import wait_for

NODES = ["192.0.2.1:8053", "192.0.2.2:8053", "[2001:db8::3]:8053", "node-4.example:80"]
EVERYWHERE = ["198.51.100.0/24", "2001:db8:bad::/48", "*.invalid", "http://test/everywhere",
              "@@198.51.100.64/26"]
KEYED = {
    "ads.example": "ads.example", "@@ok.ads.example": "ads.example",
    "=a.b.exact.example": "exact.example", "http://www.host.example/dir": "host.example",
    "http://host.example/p?a=1": "host.example", "xn--bcher-kva.example": "xn--bcher-kva.example",
    "@@ok.invalid": "ok.invalid", "@@198.51.100.7": "198.51.100.7", "203.0.113.7": "203.0.113.7",
    "http://203.0.113.9/x": "203.0.113.9", "http://203.0.113.10/": "203.0.113.10",
    "2001:db8::7": "2001:db8::7", "http://[2001:db8::9]/x": "2001:db8::9",
}
NGINX = """
daemon off; master_process off; pid pid; events {}
http {
    access_log off; client_body_temp_path t; proxy_temp_path t;
    fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    add_header X-Asked $upstream_addr always;
    include shipped.conf;
}
"""


def flags(nodes, flag="--node"):
    return [f"{flag}={node}={weight}" for node, weight in nodes.items()]


def ring(nodes):
    """A function from a key to its node."""
    owners = {}
    for node, weight in nodes.items():
        point, base = 0, "\0".join(node.rsplit(":", 1)).encode()
        for _ in range(160 * weight):
            point = zlib.crc32(base + point.to_bytes(4, "little"))
            owners.setdefault(point, node)
    points = sorted(owners)
    return lambda key: owners[points[bisect.bisect_left(points, zlib.crc32(key.encode()))
                                     % len(points)]]


class ShardCase(Case):
    def shard(self, entries, nodes, *more):
        """The report, and the lines of each node's file."""
        out = self.tmp / "shards"
        report = tool_json("shard", self.write("list", entries), "-o", out, *flags(nodes), *more)
        return report, {node: (out / node).read_text().splitlines() for node in nodes}


class Files(ShardCase):
    def test_each_entry_goes_to_the_node_of_its_key_or_to_all(self):
        keyed = {**KEYED, **{f"www.site{i}.example": f"site{i}.example" for i in range(3000)}}
        for weights in (1, 1, 1, 1), (63, 5, 20, 1), (2,):
            nodes = dict(zip(NODES, weights))
            report, files = self.shard(2 * [*keyed, *EVERYWHERE], nodes)
            owner = ring(nodes)
            for node, row in zip(nodes, report["nodes"]):
                own = [entry for entry, key in keyed.items() if owner(key) == node]
                self.assertCountEqual(files[node], own + EVERYWHERE)
                keys = {keyed[entry] for entry in own if not entry.startswith("@@")}
                self.assertEqual((row["node"], row["weight"], row["entries"], row["keys"]),
                                 (node, nodes[node], len(own), len(keys)))
            self.assertEqual((report["entries"], report["on_every_node"], report["moved"]),
                             (len(keyed), len(EVERYWHERE), None))
            self.assertAlmostEqual(sum(row["ring_share"] for row in report["nodes"]), 1)

    def test_neighbouring_addresses_do_not_become_a_prefix_for_all(self):
        addresses = [str(address) for network in (
            "203.0.113.0/24", "255.255.255.254/31", "2001:db8::/121",
            "ffff:ffff:ffff:ffff:ffff:ffff:ffff:fffe/127")
            for address in ipaddress.ip_network(network)]
        nodes = dict.fromkeys(NODES, 63)
        owner = ring(nodes)
        for node, lines in self.shard(addresses, nodes)[1].items():
            self.assertEqual(lines, [address for address in addresses if owner(address) == node])

    def test_the_shards_merge_back_even_when_mostly_urls_and_spilled(self):
        entries = [f"https://h{i % 9973}.example/{i:060}" for i in range(150000)] + EVERYWHERE
        self.shard(entries, dict.fromkeys(NODES, 63), "--memory", "16M")
        self.assertTrue(tool("merge", *(self.tmp / "shards").iterdir()).stdout ==
                        tool("merge", self.tmp / "list").stdout)

    def test_balance_and_what_a_fourth_node_moves(self):
        entries = [f"site{i}.example" for i in range(60000)]
        old, new = dict.fromkeys(NODES[:3], 63), dict.fromkeys(NODES, 63)
        before = self.shard(entries, old)[1]
        report, after = self.shard(entries, new, *flags(old, "--old-node"))
        for files in before, after:
            for lines in files.values():
                self.assertAlmostEqual(len(lines) * len(files) / len(entries), 1, delta=0.05)
        moves = []
        for node in old:
            self.assertLessEqual(set(after[node]), set(before[node]))
            gone = len(before[node]) - len(after[node])
            moves.append({"from": node, "to": NODES[3], "keys": gone, "entries": gone})
        moved = len(after[NODES[3]])
        self.assertEqual(report["moved"], {"keys": moved, "entries": moved, "moves": moves})

        text = tool("shard", self.tmp / "list", "-o", self.tmp / "shards", *flags(new),
                    *flags(old, "--old-node")).stdout
        self.assertRegex(text, rf"(?m)^{NODES[3]} +63 +2\d\.\d% +{moved:,} +2\d\.\d%")
        self.assertRegex(text, rf"(?m)^All moves +{moved:,} +{moved / len(entries):.1%}")

    def test_bad_nodes_are_refused(self):
        def refusal(*nodes):
            return tool("shard", "-", "-o", self.tmp / "out", *(f"--node={node}" for node in nodes),
                        input="ads.example", status=2).stderr

        for node in ("", "a", ":80", "a:", "a:0", "a:65536", "../a:80", "http://a:80", "::1:80",
                     "[a]:80", "a b:80", "unix:/run/a", "a:80 weight=2"):
            self.assertIn("a node is HOST:PORT", refusal(node), node)
        for weight in "", "0", "-1", "1.5", "1=2":
            self.assertIn("the weight of a:80", refusal(f"a:80={weight}"))
        self.assertIn("named twice", refusal("a:80", "a:80=2"))
        self.assertIn("more than 100,000", refusal("a:80=99999", "b:80=2"))
        self.assertIn("more than 1,000 nodes", refusal(*(f"a:{i + 1}" for i in range(1001))))
        self.assertIn("--node", refusal())
        self.assertFalse((self.tmp / "out").exists())

    def test_a_failure_replaces_no_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        nodes = {NODES[0]: 1, NODES[1]: 20}
        files = self.shard(list(KEYED), nodes)[1]
        command = "shard", "-", "-o", self.tmp / "shards", *flags(nodes)
        self.assertIn("no entries", tool(*command, input="# nothing\n", status=2).stderr)
        self.assertIn("unreadable", tool(*command, input="bad gateway\ntry again", status=2).stderr)
        self.assertIn("cannot write", tool(*command, status=2, preexec_fn=limit, input="".join(
            f"site{i}.example\n" for i in range(100))).stderr)
        self.assertEqual({path.name: path.read_text().splitlines()
                          for path in (self.tmp / "shards").iterdir()}, files)


class BehindNginx(ShardCase):
    ODD = ["ADS.Example", "x.ads.example.", "ads.example:8080", "http://me:pw@ADS.example:81/",
           "http://news.example@ads.example/", "http://ads.example@news.example/", "Bücher.example",
           "http://%61ds.example/", "http://ads..example../", "HTTP://WWW.HOST.EXAMPLE/dir/x",
           "203.000.113.007", "203.0.113.7:80", "::ffff:203.0.113.7", "http://0xcb.0.113.9/x",
           "http://3405803785/x", "2001:DB8:0:0::7", "[2001:db8::7]:443", "localhost",
           "http://[2001:0db8::9]:80/x", "http://a%20b.example/", f"http://{'a' * 70}.invalid/",
           "http://www.host.example/dir/" + "x" * 20000, "not an item"]
    CANONICAL = ["ads.example", "x.ok.ads.example", "a.b.exact.example", "b.exact.example",
                 "http://a.www.host.example/dir/x?y", "https://host.example/p?a=1", "a.invalid",
                 "http://host.example/p?a=2", "ok.invalid", "http://a.b.test/everywhere",
                 "198.51.100.7", "198.51.100.8", "198.51.100.65", "203.0.113.7", "203.0.113.9",
                 "http://203.0.113.9/x", "http://203.0.113.7/y", "2001:db8::7", "2001:db8:bad::1",
                 "http://[2001:db8::9]/x", "2001:db8::9"]

    def setUp(self):
        super().setUp()
        chance = random.Random(8)
        self.sites = [f"{chance.getrandbits(40):x}.example" for _ in range(400)]
        ports = set()
        while len(ports) < 4:
            ports.add(free_port())
        port, *others = ports
        self.nodes = {f"127.0.0.1:{other}": 63 for other in others}
        self.shard([*KEYED, *EVERYWHERE, *self.sites[::2]], self.nodes)
        self.servers = {node: self.serve(node, self.tmp / "shards" / node)[0]
                        for node in self.nodes}

        shipped = (ROOT / "userspace/integration/nginx/shards.conf").read_text()
        self.write("shipped.conf", re.sub(r"(?<=:)806(\d)", lambda found: str(
            [port, *others][int(found[1])]), shipped))
        self.start(daemon("nginx"), "-p", self.tmp, "-e", "errors",
                   "-c", self.write("nginx.conf", NGINX))
        wait_for(lambda: listening(port), "nginx")
        self.router = self.connect(f"127.0.0.1:{port}")

    def serve(self, address, path):
        server = self.start(TOOL, "serve", "--listen", address, "--file", path,
                            stderr=subprocess.PIPE, text=True)
        line = server.stderr.readline()
        self.assertIn("listening on", line)
        return server, line.split()[-1]

    def connect(self, address):
        connection = http.client.HTTPConnection(address, timeout=DEADLINE)
        self.addCleanup(connection.close)
        return connection

    def ask(self, connection, target, **headers):
        connection.request("GET", target, headers=headers)
        response = connection.getresponse()
        response.body = response.read()
        return response

    def test_verdicts_are_those_of_the_whole_list(self):
        def answer(connection, target, headers):
            response = self.ask(connection, target, **headers)
            body = json.loads(response.body)
            # Only one node holds the excepted address that splits this prefix.
            if (body.get("entry") or "").startswith("198.51.100."):
                del body["entry"]
            return response.status, {**body, "list": None}

        whole = self.connect(self.serve("0", self.tmp / "list")[1])
        questions = [(f"/check/www.{site}", {}) for site in self.sites] + [("/health", {})]
        for item in self.CANONICAL + self.ODD:
            questions += [("/check/" + quote(item, "%:/?=@[]"), {}),
                          ("/check/" + quote(item, ""), {}),
                          ("/check?item=" + quote(item, ""), {}),
                          ("/check", {"X-Item": item.encode(), "X-Shard-Key": "mine"})]
        statuses = collections.Counter()
        for target, headers in questions:
            expected = answer(whole, target, {name: value for name, value in headers.items()
                                              if name == "X-Item"})
            self.assertEqual(answer(self.router, target, headers), expected, (target, headers))
            statuses[expected[0]] += 1
        self.assertEqual(statuses.keys(), {200, 400, 403})
        self.assertGreater(min(statuses[200], statuses[403]), 200)

    def test_a_canonical_item_asks_one_node(self):
        for item in self.CANONICAL:
            for response in (self.ask(self.router, f"/check/{item}"),
                             self.ask(self.router, "/check", **{"X-Item": item})):
                self.assertIn(response.headers["X-Asked"], self.nodes, item)

    def test_a_dead_node_is_an_error_and_never_unlisted(self):
        owner = ring(self.nodes)
        dead = owner(self.sites[0])
        self.servers[dead].kill()
        self.servers[dead].wait()
        for number, site in enumerate(self.sites):
            expected = 502 if owner(site) == dead else 200 if number % 2 else 403
            self.assertEqual(self.ask(self.router, f"/check/{site}").status, expected, site)
            self.assertIn(self.ask(self.router, f"/check/{site.upper()}").status, (expected, 502))

        self.serve(dead, self.tmp / "shards" / dead)
        self.assertEqual(self.ask(self.router, f"/check/{self.sites[0]}").status, 403)
