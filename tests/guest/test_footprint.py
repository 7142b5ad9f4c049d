# SPDX-License-Identifier: GPL-2.0-only
"""The memory that lists take: what `stats` says, and what the kernel really gave up."""
from harness import ROOT, shared, tool, tool_json, wait_for
from harness.guest import ModuleCase, unclaimed

MB = 1_000_000
# Slabs and page tables that the kernel keeps or lets go of on its own between two readings.
NOISE = MB // 2


class Footprint(ModuleCase):
    def check(self, path, limit):
        # The first load also brings in the kernel's reject modules and the tool's libraries.
        tool("load", "list", "-", input="192.0.2.1\nwarm.example\n")
        tool("unload", "list")
        before = unclaimed()
        tool("load", "list", path, "--include-local")
        stats = tool_json("stats")
        reported = stats["memory_bytes"]
        self.assertLessEqual(reported, limit)
        wait_for(lambda: before - unclaimed() <= min(limit, reported + NOISE),
                 f"the kernel's use to fall to the {reported} bytes of stats", deadline=20)
        taken = before - unclaimed()
        print(f"    stats: {reported} bytes; the kernel's free memory: {taken} bytes less")
        self.assertGreaterEqual(taken, reported - NOISE)
        tool("unload", "list")
        wait_for(lambda: before - unclaimed() <= NOISE, "the memory to come back", deadline=20)
        return stats["lists"][0]

    def test_ten_entries(self):
        entries = ["192.0.2.1", "198.51.100.0/24", "203.0.113.9", "2001:db8::1", "2001:db8:1::/48",
                   "ads.example", "=exact.example", "@@good.ads.example", "http://a.example/b",
                   "http://a.example/c?d=e"]
        self.check(self.write("ten", entries), MB)

    def test_a_million_addresses(self):
        stats = self.check(ROOT / "build/data/addresses.txt", 5 * MB)
        self.assertEqual(stats["ipv4_addresses"], 1_000_000)

    def test_a_million_names(self):
        shared("corpus/lists")
        stats = self.check(ROOT / "build/data/names.txt", 16 * MB)
        self.assertGreaterEqual(stats["names"], 1_000_000)
