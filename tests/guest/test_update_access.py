# SPDX-License-Identifier: GPL-2.0-only
"""`update` on a gateway reaches its sources, whatever the lists say, and clients do not."""
import os
import shutil
import socket
import threading
from urllib.parse import urlsplit

from harness import DEADLINE, TOOL, one_stock_kernel, wait_for
from harness.clients import SILENCE
from harness.feeds import FeedServer
from harness.guest import NetworkCase
from harness.network import LISTED, SERVER, TWIN
from harness.resolvers import replace_file, start_dnsmasq, start_unbound
from harness.servers import DnsServer, Server, certificate


class Proxy(Server):
    """Resolves the server's name itself, for CONNECT and for an absolute URI."""

    def stream(self, sock):
        head = sock.recv(65536)
        method, target, _ = head.decode().split(" ", 2)
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        self.seen.append(url.hostname)
        with socket.create_connection((url.hostname, url.port), DEADLINE) as server:
            if method == "CONNECT":
                sock.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=self.copy, args=(sock, server), daemon=True).start()
            else:
                server.sendall(head.replace(target.encode(), url.path.encode(), 1))
            self.copy(server, sock)

    @staticmethod
    def copy(source, destination):
        try:
            while data := source.recv(65536):
                destination.sendall(data)
        except OSError:
            pass  # the other direction has closed both


class AliasingDnsServer(DnsServer):
    """alias.example is a CNAME of cdn.test, which a resolver must ask about itself."""

    def answer(self, question):
        name = b"\5alias\7example\0"
        if not question[12:].lower().startswith(name):
            return super().answer(question)
        return (question[:2] + b"\x81\x80\0\1\0\1\0\0\0\0" + question[12:16 + len(name)] +
                b"\xc0\x0c\0\5\0\1\0\0\0\0\0\x0a\3cdn\4test\0")


class AccessCase(NetworkCase):
    """Every name resolves to LISTED, where the feeds are served."""

    def setUp(self):
        super().setUp()
        for directory in "/var/lib/bloomwall", "/var/cache/bloomwall", "/run/bloomwall":
            self.addCleanup(shutil.rmtree, directory, ignore_errors=True)
        self.server.ip("address replace 198.51.100.53 dev eth0")
        self.addCleanup(self.server.ip, "address del 198.51.100.53/32 dev eth0")
        self.feeds = self.serve(self.server, FeedServer, addresses=LISTED + TWIN)
        self.dns = self.serve(self.server, AliasingDnsServer, ["198.51.100.53"], *LISTED)
        replace_file(self, "/etc/resolv.conf", "nameserver 198.51.100.53\n")

    def serve(self, host, kind, *arguments, **options):
        server = host.call(kind, *arguments, **options)
        self.addCleanup(server.close)
        return server

    def url(self, host, path="/feed"):
        return f"http://{f'[{host}]' if ':' in host else host}:{self.feeds.port}{path}"

    def configure(self, url, *keys):
        self.config = self.write("feeds.conf", ["[feed]", f"source = {url}", *keys])

    def names(self):
        return [each["name"] for each in self.gateway.stats()["lists"]]

    def assert_updates(self, entries, feeds=None, **options):
        """A new version arrives as it was published, and no other list is left behind."""
        entries = [*entries, f"v{len(self.feeds.seen)}-{os.urandom(4).hex()}.example"]
        (feeds or self.feeds).publish("/feed", entries)
        done = self.gateway.tool("update", "--config", self.config, **options)
        self.assertEqual(done.stdout, "feed\tloaded\n")
        self.assertCountEqual(self.gateway.tool("dump", "feed").stdout.split(), entries)
        self.assertEqual([name for name in self.names() if name.startswith("_")], [])


@one_stock_kernel("6.12")
class Access(AccessCase):
    def test_a_feed_that_lists_its_own_server(self):
        entries = [*LISTED, "feeds.example"]
        self.configure(self.url(LISTED.v4), "action = drop")
        self.assert_updates(entries)
        for host in *LISTED, "www.feeds.example":
            with self.subTest(host):
                self.configure(self.url(host), "action = drop")
                self.assert_updates(entries)
        for address in LISTED:
            self.assertNotEqual(self.gateway.ping(address, timeout=SILENCE), "ok")
        self.assertEqual(self.gateway.ping(TWIN.v4), "ok")

    def test_other_lists_on_each_step_of_a_redirect(self):
        self.gateway.load("by-hand", ["second.example", self.url(TWIN.v4, "/third")])
        self.gateway.load("country", ["192.0.2.0/24", "2001:db8:c::/48"], "--invert")
        self.gateway.tool("add", "added", "198.51.100.53", "=first.example")
        steps = [self.url("first.example", "/first"), self.url("second.example", "/second"),
                 self.url(TWIN.v4, "/third"), self.url(TWIN.v6)]
        for step, target in zip(steps, steps[1:]):
            self.feeds.publish(urlsplit(step).path, "", 302, {"Location": target})
        self.configure(steps[0])
        self.assert_updates([])

    def test_https_and_proxies(self):
        secure = self.serve(self.server, FeedServer, addresses=LISTED, secure=True)
        near = self.serve(self.gateway, Proxy, ["127.0.0.1"], 0)
        far = self.serve(self.server, Proxy, LISTED, 0)
        self.gateway.load("bad", [*LISTED, "server.example", "proxy.example"])
        https = f"https://server.example:{secure.port}/feed"
        for url, variables in (
                (https, {}), (https, {"https_proxy": f"127.0.0.1:{near.port}"}),
                (self.url("server.example"), {"http_proxy": f"http://127.0.0.1:{near.port}"}),
                (https, {"ALL_PROXY": f"http://proxy.example:{far.port}"})):
            with self.subTest(url=url, **variables):
                self.configure(url)
                self.assert_updates([], secure if url == https else self.feeds,
                                    env={"SSL_CERT_FILE": str(certificate()[0]), **variables})
        self.assertEqual((len(near.seen), len(far.seen)), (2, 1))

    def test_through_dnsmasq_and_unbound(self):
        replace_file(self, "/etc/resolv.conf", "nameserver 127.0.0.1\n")
        self.configure(self.url("alias.example"))
        self.gateway.tool("add", "bad", "alias.example", "cdn.test", "198.51.100.53", *LISTED)
        with self.subTest("Unbound"):
            unbound = start_unbound(self, self.gateway, "forward-addr: 198.51.100.53")
            self.assert_updates([])
            unbound.kill()
            unbound.wait()
        with self.subTest("dnsmasq"):
            start_dnsmasq(self, self.gateway, "--server=198.51.100.53")
            self.configure(self.url("www.cdn.test"))
            self.assert_updates([])

    def hold_an_update(self, host):
        """Returns an update whose server does not answer until the event is set."""
        asked, answer = threading.Event(), threading.Event()
        self.addCleanup(answer.set)
        self.feeds.before_answer = lambda: (asked.set(), answer.wait(DEADLINE))
        self.feeds.publish("/feed", ["new.example"])
        self.configure(self.url(host))
        with self.gateway:
            update = self.start(TOOL, "update", "--config", self.config)
        self.assertTrue(asked.wait(DEADLINE))
        return update, answer

    def test_clients_stay_filtered_and_a_kill_leaves_nothing_in_force(self):
        self.gateway.load("bad", [*LISTED, "feeds.example"])
        update, answer = self.hold_an_update("feeds.example")
        self.assertEqual(self.names(), [f"_update.{update.pid}", "bad"])
        for address in LISTED:
            self.assertNotEqual(self.client.ping(address, timeout=SILENCE), "ok")
        self.assertNotEqual(self.client.dns(SERVER.v4, "feeds.example"), "ok")
        self.assertNotEqual(self.gateway.dns(SERVER.v4, "www.feeds.example"), "ok")
        self.assertEqual(self.client.dns(SERVER.v4, "news.example"), "ok")
        self.assertEqual(self.gateway.dns(SERVER.v4, "feeds.example"), "ok")
        update.kill()
        answer.set()
        wait_for(lambda: not self.gateway.stats(f"_update.{update.pid}")["added"]["names"],
                 "the entries to expire")
        self.assertNotEqual(self.gateway.dns(SERVER.v4, "feeds.example"), "ok")
        self.assertNotEqual(self.gateway.ping(LISTED.v4, timeout=SILENCE), "ok")
        self.assert_updates([])

    def test_nothing_is_allowed_unless_it_would_be_blocked(self):
        self.gateway.load("other", [TWIN.v4, "ads.example"])
        self.gateway.load("ssh", ["192.0.2.0/24", "2001:db8:c::/48"], "--invert", "--port", "22")
        self.gateway.load("inbound", LISTED, "--match", "inbound")
        update, answer = self.hold_an_update("feeds.example")
        self.assertEqual(self.names(), ["inbound", "other", "ssh"])
        answer.set()
        self.assertEqual(update.wait(), 0)

    def test_policy_routing_that_picks_another_interface(self):
        self.gateway.ip("link add unused up type dummy", f"route add {LISTED.v4} dev unused",
                        f"route add default via {SERVER.v4} table 7",
                        f"rule add dport {self.feeds.port} table 7")
        self.addCleanup(self.gateway.ip, "link del unused", "route flush table 7",
                        "rule del table 7")
        self.gateway.load("bad", [LISTED.v4])
        self.configure(self.url(LISTED.v4))
        self.assert_updates([])
