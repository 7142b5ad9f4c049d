# SPDX-License-Identifier: GPL-2.0-only
"""`top` finds the addresses in logs, and nothing that only looks like one."""
import gzip
import ipaddress
import random
from collections import Counter

from harness import Case, peak_memory, tool, tool_json

FOUND = {
    '192.0.2.1 - - [10/Oct/2025:13:55:36 +0000] "GET / HTTP/1.1" 200 5 "-" "Chrome/120.0.0.0"':
        "192.0.2.1",
    "Oct 10 13:55:36 gw sshd[7]: Failed password for root from 2001:DB8:0::7 port 22 ssh2":
        "2001:db8::7",
    '{"ts":"2025-10-10T13:55:36.123Z","ip":"198.51.100.7","app_version":"1.2.3.4"}': "198.51.100.7",
    "connect to [2001:db8::8]:443 from 192.0.2.9:51000.": "192.0.2.9 2001:db8::8",
    "peer ::ffff:203.0.113.5, SRC=203.0.113.6 (203.0.113.7)": "203.0.113.5 203.0.113.6 203.0.113.7",
    "MAC=00:11:22:33:44:55 std::vector 1.3.6.1.4.1 7.2.0.192.in-addr.arpa 300.1.1.1 v1.2.3.4": "",
}
LOG = "x 192.0.2.1 y 198.51.100.1 z 203.0.113.1\n"


def top(log, *flags):
    return [line.split("\t") for line in tool("top", "-", *flags, input=log).stdout.splitlines()]


class Top(Case):
    def test_what_is_an_address(self):
        for line, addresses in FOUND.items():
            with self.subTest(line):
                self.assertEqual(top(line), [[address, "1"] for address in addresses.split()])

    def test_one_address_of_each_line(self):
        self.assertEqual(top(LOG, "--first"), [["192.0.2.1", "1"]])
        self.assertEqual(top(LOG, "--last"), [["203.0.113.1", "1"]])
        self.assertEqual(top(LOG, "--field", 4), [["198.51.100.1", "1"]])
        self.assertEqual(top(LOG, "--field", 3), [])

    def test_ties_go_by_address_and_at_least_lifts_the_limit(self):
        log = "".join(f"192.0.2.{number}\n" * 2 for number in range(120, 0, -1)) + "192.0.2.200\n"
        ranked = [[f"192.0.2.{number}", "2"] for number in range(1, 121)]
        self.assertEqual(top(log), ranked[:10])
        self.assertEqual(top(log, "--at-least", 2), ranked)
        self.assertEqual(top(log, "--at-least", 2, "-k", 3), ranked[:3])

    def test_a_ban_list_of_networks(self):
        log = gzip.compress(b"192.0.2.1\n192.0.2.2\n2001:db8::1\n2001:db8::2\n198.51.100.1\n")
        bans = tool("top", "-", "--at-least", 2, "--prefix", "24,64", input=log).stdout
        self.assertEqual(bans, "192.0.2.0/24\t2\n2001:db8::/64\t2\n")
        self.assertEqual(tool("merge", "-", input=bans).stdout, "192.0.2.0/24\n2001:db8::/64\n")
        self.assertEqual(tool_json("top", "-", input=LOG * 2)["entries"][0],
                         {"entry": "192.0.2.1", "count": 2})

    def test_counts_are_exact_in_little_memory(self):
        rng, bound = random.Random(1), 20 << 20
        numbers = [rng.getrandbits(40) if rng.random() < 0.8 else
                   int(rng.paretovariate(0.5)) % 2**40 for _ in range(600_000)]
        log = self.write("log", [f"at 13:55:36 from 2001:db8::{n >> 32:x}:{n >> 16 & 0xffff:x}:"
                                 f"{n & 0xffff:x} port 22" for n in numbers])
        ranked = sorted(Counter(numbers).items(), key=lambda pair: (-pair[1], pair[0]))[:2000]
        expected = "".join(f"{ipaddress.ip_address('2001:db8::') + number}\t{count}\n"
                           for number, count in ranked)
        self.assertEqual(tool("top", "-k", 2000, log).stdout, expected)
        done, peak = peak_memory("top", "-k", 2000, "--memory", bound, log)
        self.assertEqual(done.stdout, expected)
        self.assertLessEqual(peak, bound)
