# SPDX-License-Identifier: GPL-2.0-only
"""The whole path, as an administrator meets it: real lists, and real clients."""
import re
import socket
import subprocess
import threading
from pathlib import Path

from harness import MODULE, also_on_debug, run, shared, wait_for
from harness.clients import SILENCE, dns_question
from harness.guest import NetworkCase, insmod, module_loaded, rmmod
from harness.network import CLIENT, GATEWAY_WAN, LISTED, PUBLIC_CLIENT, SERVER, TWIN
from harness.packets import ICMP, Packet
from harness.servers import certificate

CURL_FAILED_TLS, CURL_RESET = "35", "56"


class RealClients(NetworkCase):
    def curl(self, *urls):
        """The exit code of each transfer; one process does all, since starting one is slow."""
        done = self.client.run("curl", "-sk", "-H", "Connection: close", "--connect-to",
                               f"::{SERVER.v4}:", "-w", "%{stderr}%{exitcode} ",
                               *urls, status=None)
        return done.stderr.split()

    def dig(self, *names):
        """The status of each answer, and its number of records."""
        output = self.client.run("dig", f"@{SERVER.v4}", "+time=60", *names).stdout
        return list(map(" ".join, re.findall(r"status: (\w+).*\n.*ANSWER: (\d+)", output)))

    def ping(self, source, target, wait):
        done = self.server.run("ping", "-c1", f"-W{wait}", "-I", source, target, status=None)
        return done.returncode

    def scenario(self, host, target, addresses, names, name):
        """With the lists on host, a listed source cannot reach target, nor the client name."""
        host.tool("load", "addresses", addresses)
        host.tool("load", "names", names)
        host.load("urls", ["http://files.example/malware"])

        self.assertEqual(self.ping(LISTED.v4, target, SILENCE), 1)
        self.assertEqual(self.ping(SERVER.v4, target, 60), 0)
        # A hosts file lists exact names, below which others may resolve: so not NXDOMAIN.
        self.assertEqual(self.dig(name, "news.example"), ["NOERROR 0", "NOERROR 1"])
        self.assertEqual(
            self.curl(f"http://{name}/", f"https://{name}/", "http://files.example/malware/a",
                      "http://news.example/", "https://news.example/", "http://files.example/a"),
            [CURL_RESET, CURL_FAILED_TLS, CURL_RESET, "0", "0", "0"])
        self.assertEqual(self.net.dns.seen, ["news.example"])
        self.assertEqual(self.net.http.seen, [("news.example", "/"), ("files.example", "/a")])
        self.assertEqual(self.net.https.seen, [("news.example", "/")])

        hits = {each["name"]: each["packets"] for each in host.stats()["lists"]}
        self.assertEqual(hits["addresses"], 1)
        self.assertGreaterEqual(hits["names"], 3)
        self.assertGreaterEqual(hits["urls"], 1)

        rmmod()
        self.assertEqual(self.server.ping(target, source=LISTED.v4), "ok")
        for client in (self.client.dns, self.client.http, self.client.https):
            self.assertEqual(client(SERVER.v4, name), "ok")
        self.assertEqual(self.client.http(SERVER.v4, "files.example", "/malware/a"), "ok")

    def corpus(self):
        # FireHOL lists the documentation ranges. The name goes only to this guest's own server.
        hosts = shared("corpus/lists/hosts_stevenblack.txt")
        name = hosts.read_text().rpartition("\n0.0.0.0 ")[2].split()[0]
        return shared("corpus/lists/firehol_level1.netset"), hosts, name

    def test_corpus_on_a_host(self):
        self.scenario(self.client, CLIENT.v4, *self.corpus())

    def test_corpus_on_a_nat_gateway(self):
        self.scenario(self.gateway, GATEWAY_WAN.v4, *self.corpus())

    def test_own_lists_on_a_nat_gateway(self):
        self.scenario(self.gateway, PUBLIC_CLIENT.v4, self.write("addresses", ["203.0.113.0/24"]),
                      self.write("hosts", ["0.0.0.0 ads.example"]), "ads.example")

    def test_dig_over_tcp_and_openssl(self):
        self.gateway.load("names", ["ads.example"])
        self.assertEqual(self.dig("www.ads.example", "news.example", "+tcp"),
                         ["NXDOMAIN 0", "NOERROR 1"])
        done = self.client.run("dig", f"@{SERVER.v6}", "+tcp", "+tries=1", "+time=60",
                               "ads.example", status=9)
        self.assertIn("connection reset", done.stdout)
        for name, status in ("ads.example", 1), ("news.example", 0):
            done = self.client.run("openssl", "s_client", "-connect", f"{SERVER.v4}:443",
                                   "-servername", name, status=status)
            self.assertEqual("errno=104" in done.stderr, bool(status))

    def test_a_listed_url_matches_what_curl_sends_for_it(self):
        urls = ["http://Files.example:80/a/../b%20c/?q=%7e#top", "http://bücher.example/ü;v=1",
                "http://u:p@files.example//x/./%2541", f"http://{SERVER.v4}/bin.sh"]
        self.gateway.load("urls", urls)
        self.assertEqual(self.curl(*urls, "http://files.example/b%20c/", f"http://{SERVER.v4}/"),
                         [CURL_RESET] * 4 + ["0"] * 2)

    def quic(self, name, seconds):
        return self.client.run("gtlsclient", "--exit-on-all-streams-close", "--no-quic-dump",
                               f"--handshake-timeout={seconds}s", name, 4433,
                               f"https://{name}/page", status=None).stderr

    def test_quic(self):
        hosts = Path("/etc/hosts")
        self.addCleanup(hosts.write_text, hosts.read_text())
        hosts.write_text(f"{SERVER.v4} ads.example news.example\n")
        self.write("page", "hello")
        self.server.call(self.start, "gtlsserver", "-q", "--validate-addr", "-d", self.tmp,
                         SERVER.v4, 4433, *certificate()[::-1], stderr=subprocess.DEVNULL)
        wait_for(lambda: ":1151 " in self.server.call(Path("/proc/thread-self/net/udp").read_text),
                 "the QUIC server")
        self.gateway.load("names", ["ads.example"])
        self.assertIn("[:status: 200]", self.quic("news.example", 60))
        # This client pays no heed to ICMP, and tries until its time is up.
        with self.client.call(socket.socket, type=socket.SOCK_RAW, proto=ICMP) as icmp:
            self.assertIn("ERR_HANDSHAKE_TIMEOUT", self.quic("ads.example", 2))
            self.assertTrue(Packet(icmp.recv(2000, socket.MSG_DONTWAIT)).is_prohibition())


class Module(NetworkCase):
    def test_insmod_needs_no_other_module(self):
        self.assertIn(b"\0depends=\0", MODULE.read_bytes())
        rmmod()
        run("insmod", MODULE)
        self.assertTrue(module_loaded())

    def flood(self, stop, sent):
        with socket.socket(type=socket.SOCK_DGRAM) as sock:
            while not stop.wait(0.002):
                for name in ("ads.example", "news.example"):
                    for address in (SERVER.v4, LISTED.v4):
                        sock.sendto(dns_question(name), (address, 53))
                    sent.append(self.client.http(SERVER.v4, name, timeout=5))

    @also_on_debug
    def test_rmmod_under_traffic(self):
        stop, sent = threading.Event(), []
        flood = threading.Thread(target=self.client.call, args=(self.flood, stop, sent))
        flood.start()
        self.addCleanup(flood.join)
        self.addCleanup(stop.set)
        for _ in range(3):
            self.gateway.load("bad", [*LISTED, "ads.example"])
            sent.clear()
            wait_for(lambda: {"reset", "ok"} <= set(sent), "blocked and passed requests")
            rmmod()
            for address in LISTED + TWIN:
                self.assertEqual(self.client.http(address, "ads.example"), "ok")
            insmod()
