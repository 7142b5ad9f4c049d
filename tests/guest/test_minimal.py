# SPDX-License-Identifier: GPL-2.0-only
"""The tool of `make tool MINIMAL=1` does what a router needs."""
import gzip
import shutil

from harness import ROOT, one_stock_kernel
from harness.guest import RouterCase, insmod, rmmod
from harness.lists import verdicts
from harness.network import LISTED, PUBLIC_CLIENT, TWIN
from harness.router import Packet


@one_stock_kernel("6.1")
class Minimal(RouterCase):
    def minimal(self, *arguments, **options):
        return self.router.run(ROOT / "build/minimal/bloomwall", *arguments, **options)

    def assert_in_force(self):
        packets = [Packet(PUBLIC_CLIENT.v4, LISTED.v4), Packet(PUBLIC_CLIENT.v6, LISTED.v6),
                   Packet(PUBLIC_CLIENT.v4, TWIN.v4, port=53, name="ads.example"),
                   Packet(PUBLIC_CLIENT.v4, TWIN.v4), Packet(PUBLIC_CLIENT.v6, TWIN.v6),
                   Packet(PUBLIC_CLIENT.v4, TWIN.v4, port=53, name="news.example")]
        self.assertEqual(list(map(self.router.fate, packets)), ["silent"] * 3 + ["passed"] * 3)
        done = self.minimal("check", LISTED.v4, LISTED.v6, "ads.example", TWIN.v4)
        self.assertEqual(verdicts(done.stdout), ["blocked"] * 3 + ["unlisted"])

    def test_load_add_check_save_and_restore(self):
        self.addCleanup(shutil.rmtree, "/run/bloomwall", ignore_errors=True)
        feed = self.write("feed.gz", gzip.compress(f"{LISTED.v4}\nads.example\n".encode()))
        self.minimal("load", "bad", feed, "--action", "drop")
        self.minimal("add", "bad", LISTED.v6)
        self.assertIn("needs ICU", self.minimal("add", "bad", "bücher.example", status=2).stderr)
        self.assert_in_force()
        self.assertRegex(self.minimal("stats").stdout, r"(?m)^bad +drop ")
        self.minimal("save", self.tmp / "state")
        rmmod()
        insmod()
        self.assertEqual(self.router.fate(Packet(PUBLIC_CLIENT.v4, LISTED.v4)), "passed")
        self.minimal("restore", self.tmp / "state")
        self.assert_in_force()
