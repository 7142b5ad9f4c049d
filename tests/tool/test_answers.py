# SPDX-License-Identifier: GPL-2.0-only
"""`squid-helper` and `serve`, over a file."""
import http.client
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from harness import DEADLINE, ROOT, TOOL, Case, daemon, free_port, listening, tool, wait_for

ENTRIES = ["ads.example", "@@good.ads.example", "203.0.113.0/24", "2001:db8:bad::/48",
           "http://host.example/dir", "http://host.example/p?a=1&b=+", "http://host.example/x%23y"]
BLOCKED = ["ads.example", "x.ads.example:443", "203.0.113.7", "[2001:db8:bad::7]:443",
           "http://[2001:db8:bad::7]:81/", "https://host.example/dir/page?q",
           "http://host.example/p?a=1&b=+", "http://host.example/x%23y",
           "http://ads.example/" + "a" * 10000]
UNLISTED = ["notads.example", "good.ads.example:443", "198.51.100.7", "[2001:db8:600d::7]:443",
            "https://host.example/dirt", "http://host.example/p?a=1", "http://host.example/x",
            "http://host.example/dir%23y", "http://news.example/http://ads.example/"]
NGINX = """
daemon off; master_process off; pid pid; events {}
http {
    access_log off; client_body_temp_path t; proxy_temp_path t;
    fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server {
        listen 127.0.0.1:%d; root .; include shipped.conf;
        set_real_ip_from 127.0.0.1; real_ip_header X-Real-IP;
    }
}
"""


class SquidHelper(Case):
    def answers(self, lines, *flags, name="list"):
        return tool("squid-helper", "--file", self.write(name, ENTRIES), *flags,
                    input="\n".join(lines)).stdout.splitlines()

    def test_verdicts_however_squid_frames_and_escapes_the_url(self):
        expected = ["OK"] * len(BLOCKED) + ["ERR"] * len(UNLISTED)
        for safe in "%:/?=&+[]", "%:/?=&+", "/", "":
            items = [quote(item, safe) for item in BLOCKED + UNLISTED]
            self.assertEqual(self.answers(items), expected, safe)
            self.assertEqual(self.answers(f"{item} 203.0.113.7 -\r" for item in items), expected)
            self.assertEqual(self.answers(f"{i} {item} -" for i, item in enumerate(items)),
                             [f"{i} {word}" for i, word in enumerate(expected)])

    def test_every_line_gets_one_answer(self):
        self.assertEqual(
            self.answers(["", "1", "2 *", "3 -", "4 \0", "5 news.example%0AOK", "6 %",
                          "7 http://ads.example/" + "a" * 200000, "8 ads.example -"],
                         "--with-client"),
            ["ERR", *(f"{i} ERR" for i in range(1, 7)), "7 OK", "8 OK"])

    def test_an_explanation_is_one_word(self):
        word = quote(f"{self.tmp}/a b\n\"c")
        self.assertEqual(self.answers(["ads.example", "news.example"], "--explain", name='a b\n"c'),
                         [f"OK message={word} log={word}", "ERR"])

    def test_an_answer_does_not_wait_for_the_next_line(self):
        helper = self.start(TOOL, "squid-helper", "--file", self.write("list", ENTRIES),
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        helper.stdin.write(b"0 ads.example:443\n")
        self.assertEqual(helper.stdout.readline(), b"0 OK\n")

    def test_a_missing_file_is_an_error(self):
        tool("squid-helper", "--file", self.tmp / "missing", status=2)


class UseList(Case):
    def test_it_picks_among_files(self):
        one, two = self.write("one", ["one.example"]), self.write("two", ["two.example"])
        flags = "--file", one, "--file", two, "--use-list", two
        tool("check", *flags, "one.example", status=1)
        tool("check", *flags, "two.example")
        tool("check", *flags, "--use-list", one, "one.example")
        self.assertEqual(tool("squid-helper", *flags, input="one.example\ntwo.example").stdout,
                         "ERR\nOK\n")

    def test_a_name_that_can_never_match_is_refused_at_the_start(self):
        path = self.write("list", ENTRIES)
        for command in ["check", "a.example"], ["squid-helper"], ["serve", "--listen", "0"]:
            self.assertIn('"lsit" is not one of them',
                          tool(*command, "--file", path, "--use-list", "lsit", status=2).stderr)
            for name in "a,b", "", "x" * 32:
                self.assertIn("cannot name a list",
                              tool(*command, "--use-list", name, status=2).stderr)
            self.assertIn("--use-list", tool(command[0], "--usa").stdout)


class Serve(Case):
    def setUp(self):
        super().setUp()
        self.list = self.write("list", ENTRIES)
        self.server = self.start(TOOL, "serve", "--file", self.list, "--listen", "0",
                                 stderr=subprocess.PIPE, text=True)
        self.address = self.server.stderr.readline().split()[-1]
        self.connection = self.connect()

    def connect(self, address=None):
        connection = http.client.HTTPConnection(address or self.address, timeout=DEADLINE)
        self.addCleanup(connection.close)
        return connection

    def ask(self, target, method="GET", connection=None, **request):
        connection = connection or self.connection
        connection.request(method, target, **request)
        response = connection.getresponse()
        response.body = response.read()
        return response

    def test_each_way_of_asking_agrees_with_check(self):
        checked = tool("check", "--json", "--file", self.list, *BLOCKED, *UNLISTED).stdout
        self.ask("/health")
        socket = self.connection.sock
        for item, line in zip(BLOCKED + UNLISTED, checked.splitlines(), strict=True):
            expected = json.loads(line)
            for response in (self.ask(f"/check/{item}"), self.ask(f"/check/{quote(item, '')}"),
                             self.ask(f"/check?item={quote(item)}"),
                             self.ask("/check", headers={"X-Item": item})):
                self.assertEqual(response.status, 403 if item in BLOCKED else 200, item[:80])
                self.assertEqual(json.loads(response.body), expected)
                self.assertEqual((response.headers["X-Verdict"], response.headers["X-List"]),
                                 (expected["verdict"], expected["list"]))
        self.assertIs(self.connection.sock, socket)

    def test_what_is_not_a_question_is_never_unlisted(self):
        for status, target, request in (
                (200, "/health", {}), (404, "/", {}), (400, "/check", {}), (400, "/check/", {}),
                (400, "/check?item", {}), (400, "/check/203.0.113.0/24", {}),
                (400, "/check?item=a%0Ab", {}),
                (400, "/check/ads.example", {"headers": {"X-Client": "nobody"}}),
                (403, "/check/ads.example", {"headers": {"X-Client": "::1"}, "body": "ignored"}),
                *((400, "/check/ads.example", {"headers": {"X-Port": port}})
                  for port in ("http", "65536", "tcp/", "tcp/udp/1", "1-2")),
                (400, "/check/ads.example", {"headers": {"X-Match": "left"}}),
                (403, "/check/ads.example", {"headers": {"X-Port": "udp/53", "X-Match": "src"}}),
                (403, "/check/ads.example", {"method": "HEAD"}),
                (405, "/check/ads.example", {"method": "DELETE"})):
            self.assertEqual(self.ask(target, **request).status, status, target)

    def test_many_clients_beside_a_stalled_one(self):
        def client(_):
            connection = self.connect()
            return [self.ask(f"/check/{item}", connection=connection).status
                    for item in (BLOCKED + UNLISTED) * 3]

        self.connection.send(b"GET /che")
        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(client, range(8))),
                             [([403] * len(BLOCKED) + [200] * len(UNLISTED)) * 3] * 8)
        self.server.terminate()
        self.assertEqual(self.server.wait(), 0)

    def test_nginx_turns_listed_visitors_away(self):
        def visit(address):
            return self.ask("/list", connection=site, headers={"X-Real-IP": address}).status

        shipped = (ROOT / "userspace/integration/nginx/auth-request.conf").read_text()
        self.write("shipped.conf", shipped.replace("127.0.0.1:8053", self.address))
        port = free_port()
        self.start(daemon("nginx"), "-p", self.tmp, "-e", "errors",
                   "-c", self.write("nginx.conf", NGINX % port))
        wait_for(lambda: listening(port), "nginx")
        site = self.connect(f"127.0.0.1:{port}")
        self.assertEqual([visit(address) for address in (
            "203.0.113.7", "2001:db8:bad::7", "198.51.100.7")], [403, 403, 200])
        self.server.kill()
        self.server.wait()
        self.assertEqual(visit("198.51.100.7"), 500)

    def test_where_it_listens(self):
        self.assertRegex(self.address, r"^127\.0\.0\.1:\d+$")
        self.assertIn("in use", tool("serve", "--listen", self.address, status=2).stderr)
        for wrong in "", "65536", "-1", ":80", "::1:80", "[::1]", "[]:80", "127.0.0.1", "name:80":
            self.assertIn("--listen takes", tool("serve", f"--listen={wrong}", status=2).stderr)
