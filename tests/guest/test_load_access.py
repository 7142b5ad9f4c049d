# SPDX-License-Identifier: GPL-2.0-only
"""`load` reaches a URL that the lists block, and leaves the names of resolvers alone."""
from harness import one_stock_kernel, tool
from harness.feeds import FeedServer
from harness.guest import ModuleCase, NetworkCase
from harness.network import LISTED, TWIN
from harness.resolvers import replace_file


@one_stock_kernel("6.12")
class Url(NetworkCase):
    def test_a_list_that_blocks_its_own_server(self):
        feeds = self.server.call(FeedServer, addresses=[LISTED.v4])
        self.addCleanup(feeds.close)
        for version in "old.example", "new.example":
            feeds.publish("/secret", [LISTED.v4, version])
            said = self.gateway.tool("load", "bad", f"http://{LISTED.v4}:{feeds.port}/secret")
            self.assertNotIn("secret", said.stderr)
        self.assertEqual(self.gateway.tool("dump", "bad").stdout, f"{LISTED.v4}\nnew.example\n")
        self.assertEqual([each["name"] for each in self.gateway.stats()["lists"]], ["bad"])
        self.assertNotEqual(self.gateway.ping(LISTED.v4), "ok")
        self.assertEqual(self.gateway.ping(TWIN.v4), "ok")

    def test_a_misplaced_or_unsupported_url_is_not_quoted(self):
        for words in (["bad", "ftp://me:secret@feeds.example/secret"],
                      ["https://feeds.example/secret", "-"]):
            self.assertNotIn("secret", tool("load", *words, status=2).stderr)


@one_stock_kernel("6.12")
class ResolverNames(ModuleCase):
    def test_the_names_for_dns_over_tls_get_exceptions(self):
        replace_file(self, "/etc/unbound/unbound.conf",
                     "forward-addr: 192.0.2.53@853#dot.b.example\nforward-host: d.example@853\n")
        replace_file(self, "/etc/systemd/resolved.conf", "[Resolve]\nDNS=192.0.2.54#f.example\n")
        items = ["dot.b.example", "d.example", "f.example", "b.example", "x.dot.b.example"]
        feed = "b.example\n=d.example\nf.example\n"
        for text, flags, blocked in (
                (feed, [], items[3:]), (feed, ["--approximate", "1e-9"], items[3:]),
                (feed + "@@a.b.example\n@@z.b.example\n@@=f.example\n", [], items[3:]),
                (feed + "@@a.b.example\n", ["--approximate", "1e-9"], items[3:]),
                (feed, ["--include-local"], items)):
            with self.subTest(text=text, flags=flags):
                tool("load", "bad", "-", *flags, input=text)
                lines = tool("check", *items).stdout.splitlines()
                self.assertEqual([line.split()[0] for line in lines if "\tblocked" in line],
                                 blocked)
        self.assertIn("exception for =dot.b.example", tool("load", "bad", "-", input=feed).stderr)
        tool("load", "bad", "-", input="c.example\n")
        self.assertEqual(tool("dump", "bad").stdout, "c.example\n")
