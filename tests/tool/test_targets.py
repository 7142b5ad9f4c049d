# SPDX-License-Identifier: GPL-2.0-only
"""`merge --to`: what a target can express reads back unchanged, and the rest is told."""
from harness import Case, tool
from harness.lists import MIXED

EXPRESSED = {
    "ipset": ["192.0.2.0/24", "198.51.100.77", "2001:db8::1", "2001:db8:1::/48",
              "@@192.0.2.128/26"],
    "hosts": ["=exact.example"],
    "dnsmasq": ["ads.example", "=exact.example", "@@good.ads.example"],
    "unbound": ["ads.example", "=exact.example", "@@good.ads.example"],
    "rpz": ["ads.example", "=exact.example", "@@good.ads.example"],
    "adblock": ["ads.example", "=exact.example", "http://host.example/dir",
                "http://shop.example/page?id=7", "@@good.ads.example"],
}


def write(target, entries):
    return tool("merge", "-", "--to", target, input="\n".join(entries))


def read(text):
    return tool("merge", "-", "--strict", input=text).stdout.split()


class Targets(Case):
    def test_what_can_be_expressed_reads_back(self):
        for target, entries in EXPRESSED.items():
            with self.subTest(target):
                done = write(target, entries)
                self.assertCountEqual(read(done.stdout), entries)
                self.assertNotIn("cannot express", done.stderr)

    def test_the_rest_is_told_and_never_widened(self):
        for target, entries in EXPRESSED.items():
            with self.subTest(target):
                done = write(target, MIXED)
                narrowed = ["=ads.example"] if target == "hosts" else []
                self.assertCountEqual(read(done.stdout), entries + narrowed)
                self.assertRegex(done.stderr, f"{target} cannot express .*: \\d+ left out, such as")

    def test_nft_gets_addresses_with_the_exceptions_cut_out(self):
        done = write("nft", MIXED)
        self.assertEqual([line.strip("\t,") for line in done.stdout.splitlines() if "\t" in line],
                         ["192.0.2.0/25", "192.0.2.192/26", "198.51.100.77", "2001:db8::1",
                          "2001:db8:1::/48"])
        self.assertIn("nft cannot express these URLs: 2 left out", done.stderr)

    def test_an_entry_never_becomes_the_targets_syntax(self):
        urls = ["http://a.example/*", "http://a.example/x$important", "http://a.example/^",
                "http://a.example/%0A||b.example"]
        self.assertEqual(write("adblock", urls).stdout, "[Adblock Plus 2.0]\n")
        self.assertNotIn("rpz-", write("rpz", ["1.0.0.0.0.rpz-client-ip"]).stdout)
        self.assertEqual(write("hosts", ["=localhost.localdomain"]).stdout, "")

    def test_an_unknown_target(self):
        self.assertIn("--to takes nft", tool("merge", "-", "--to", "pf", status=2).stderr)
