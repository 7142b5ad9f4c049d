# SPDX-License-Identifier: GPL-2.0-only
"""The tracepoint says which list matched which packet."""
import re
import unittest

from harness import KERNEL, run
from harness.guest import RouterCase
from harness.network import LISTED, PUBLIC_CLIENT, TWIN
from harness.router import Packet


@unittest.skipIf(KERNEL in ("debug", "uml"), "this kernel has no tracing")
class Trace(RouterCase):
    def test_each_match_is_traced(self):
        tracing = self.tmp / "tracing"
        tracing.mkdir()
        run("mount", "-t", "tracefs", "none", tracing)
        self.addCleanup(run, "umount", tracing)
        self.router.load("bad", [*LISTED, "ads.example"], "--action", "drop")
        self.router.load("seen", ["www.ads.example"], "--action", "log")
        enable = tracing / "events/bloomwall/bloomwall_match/enable"
        enable.write_text("1")
        self.addCleanup(enable.write_text, "0")
        (tracing / "trace").write_text("")

        packets = [Packet(LISTED.v4, TWIN.v4, "tcp", 22), Packet(LISTED.v6, TWIN.v6),
                   Packet(PUBLIC_CLIENT.v4, TWIN.v4, port=53, name="www.ads.example"),
                   Packet(PUBLIC_CLIENT.v4, TWIN.v4, port=53, name="news.example")]
        self.assertEqual([self.router.fate(it) for it in packets], 3 * ["silent"] + ["passed"])
        question = (f"protocol=17 saddr=::ffff:{PUBLIC_CLIENT.v4} sport=40000 "
                    f"daddr=::ffff:{TWIN.v4} dport=53 host=www.ads.example")
        self.assertEqual(re.findall("bloomwall_match: (.*)", (tracing / "trace").read_text()), [
            f"list=bad action=drop protocol=6 saddr=::ffff:{LISTED.v4} sport=40000 "
            f"daddr=::ffff:{TWIN.v4} dport=22 host=",
            f"list=bad action=drop protocol=17 saddr={LISTED.v6} sport=40000 "
            f"daddr={TWIN.v6} dport=7 host=",
            f"list=bad action=drop {question}", f"list=seen action=log {question}"])
        self.assertEqual(self.router.stats("bad")["packets"], 3)
