# SPDX-License-Identifier: GPL-2.0-only
"""The memory that lists take: what `stats` says, and what the kernel really gave up."""
import time

from harness import ROOT, shared, tool, tool_json
from harness.guest import ModuleCase, unclaimed

MB = 1_000_000
# Slabs and page tables that the kernel keeps or lets go of on its own between two readings.
NOISE = MB // 2


def settled():
    """Free memory, once what is freed after a grace period has been."""
    last = unclaimed()
    while True:
        time.sleep(0.5)
        last, earlier = unclaimed(), last
        if abs(last - earlier) < NOISE // 8:
            return last


class Footprint(ModuleCase):
    def measure(self, path):
        """Its stats, the memory that it took, and how much of that did not come back."""
        before = settled()
        tool("load", "list", path, "--include-local")
        stats, taken = tool_json("stats"), before - settled()
        tool("unload", "list")
        return stats, taken, before - settled()

    def check(self, path, limit):
        # A first load brings in other modules, and the kernel may tidy up after earlier tests.
        for _ in range(5):
            stats, taken, kept = self.measure(path)
            if abs(kept) <= NOISE // 4:
                break
        print(f"    stats: {stats['memory_bytes']} bytes; free memory: {taken} bytes less")
        self.assertLessEqual(kept, NOISE)
        self.assertLessEqual(max(stats["memory_bytes"], taken), limit)
        self.assertAlmostEqual(taken, stats["memory_bytes"], delta=NOISE)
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
