# SPDX-License-Identifier: GPL-2.0-only
"""Files mean the same here as on a 64-bit little-endian machine, whichever of them wrote them."""
import gzip
import ipaddress
import os
import random
import re
import time

from harness import ROOT, run, tool
from harness.documents import SHAPES
from harness.lists import BLOCKED, MIXED, SAMPLES, STORED, UNLISTED, verdicts
from machine import MipsCase

STORED_SAMPLES = ROOT / "tests/samples"
ANSWERS = ["blocked"] * len(BLOCKED) + ["unlisted"] * len(UNLISTED)
APPROXIMATE = ("--approximate", "1e-9")
X86_KERNEL = os.environ.get("X86_KERNEL", "6.1")
YEAR_2040 = 2208988800


def many_entries(seed, count=400):
    """Addresses, names and URLs that look random. Seeds 1 and 2 have none in common."""
    choose = random.Random(seed)
    for _ in range(count):
        yield str(ipaddress.IPv4Address("198.18.0.0") + choose.getrandbits(16) + (seed % 2 << 16))
        yield str(ipaddress.IPv6Address("2001:db8::") + choose.getrandbits(96))
        yield f"{choose.getrandbits(choose.randint(40, 200)):x}.example"
        yield f"http://files.example/{choose.getrandbits(64):x}"


def text(entries):
    return "".join(f"{entry}\n" for entry in entries)


class Samples(MipsCase):
    def samples(self, pattern):
        names = sorted(path.name for path in STORED_SAMPLES.glob(pattern))
        self.assertTrue(names)
        return [f"/samples/{name}" for name in names]

    def assert_answers(self, *flags):
        done = self.guest.tool("check", *flags, *BLOCKED, *UNLISTED)
        self.assertEqual(verdicts(done.stdout), ANSWERS)

    def test_compiled_lists(self):
        for path in self.samples("exact-*.bwl") + self.samples("approximate-*.bwl"):
            with self.subTest(path):
                self.assert_answers("--file", path)
                self.reload_module()
                self.guest.tool("load", "list", path)
                self.assert_answers()
                if "exact" in path:
                    self.assertCountEqual(self.guest.tool("merge", path).stdout.split(), STORED)
                    self.assertCountEqual(self.guest.tool("dump", "list").stdout.split(), STORED)

    def test_saved_state(self):
        for path in self.samples("state-*"):
            with self.subTest(path):
                self.reload_module()
                self.guest.tool("restore", path)
                stats = self.guest.tool("stats").stdout
                for part in ("paused", "inbound", "invert", "wan", "tcp/22", "udp/5000-5099",
                             "mark=0x10/0xf0", "10.0.0.9"):
                    self.assertIn(part, stats)
                self.assertRegex(self.guest.tool("dump", "bans").stdout,
                                 r"\A203\.0\.113\.7\n203\.0\.113\.8.*\nbanned\.example\n\Z")
                self.assertCountEqual(self.guest.tool("dump", "exact").stdout.split(), STORED)
                done = self.guest.tool("check", "--all", *BLOCKED, *UNLISTED)
                self.assertEqual(verdicts(done.stdout), ["blocked", "logged"] * len(BLOCKED) +
                                 ["unlisted"] * len(UNLISTED))


class BothMachines(MipsCase):
    def assert_same(self, *arguments, input=""):
        here, there = (it(*arguments, input=input) for it in (tool, self.guest.tool))
        self.assertEqual((there.stdout, there.stderr), (here.stdout, here.stderr))

    def test_each_format_is_read_alike(self):
        for name, sample in (*SAMPLES.items(), *SHAPES.items()):
            if sample.format not in ("json", "yaml"):
                with self.subTest(name):
                    self.assert_same("merge", "-", *getattr(sample, "flags", "").split(),
                                     input=sample.text.replace("bücher", "xn--bcher-kva"))

    def test_sorting_counting_and_sizes(self):
        entries = text(many_entries(1))
        self.assert_same("merge", "-", input=gzip.compress(entries.encode()))
        self.assert_same("count", "-", input=entries + entries[:entries.index("\n", 9999)])
        self.assert_same("top", "-", input="192.0.2.1 a\n2001:db8::1 b\n192.0.2.1 c\n")
        self.assert_same("size", "-n", "1e10", "-p", "0.0001")

    def test_an_exact_list_compiles_to_the_same_bytes(self):
        entries = text([*MIXED, *many_entries(1)])
        tool("compile", "-", "-o", self.tmp / "list", input=entries)
        self.guest.tool("compile", "-", "-o", "/tmp/list", input=entries)
        self.assertEqual(self.guest.read("/tmp/list"), (self.tmp / "list").read_bytes())

    def test_lists_compiled_on_one_answer_on_the_other(self):
        listed, others = list(many_entries(1, 100)), list(many_entries(2, 25))
        expected = ["blocked"] * len(listed) + ["unlisted"] * len(others)
        for flags in (), APPROXIMATE:
            tool("compile", "-", "-o", self.tmp / "host", *flags, input=text(listed))
            self.guest.write("/tmp/host", (self.tmp / "host").read_bytes())
            self.guest.tool("compile", "-", "-o", "/tmp/mips", *flags, input=text(listed))
            self.reload_module()
            self.guest.tool("load", "list", "/tmp/host")
            copy = self.write("mips", self.guest.read("/tmp/mips"))
            for each, where in ((tool, ["--file", copy]),
                                (self.guest.tool, ["--file", "/tmp/host"]), (self.guest.tool, [])):
                with self.subTest(flags=flags, where=where):
                    done = each("check", *where, "-", input=text(listed + others))
                    self.assertEqual(verdicts(done.stdout), expected)

    def test_state_saved_here_is_restored_on_x86(self):
        self.guest.tool("restore", "/samples/state-1.bws")
        self.guest.load("big", many_entries(1), "--port", "udp/53", "--client", "2001:db8:c::/48")
        self.guest.tool("add", "big", "192.0.2.200", "2001:db8:add::/48", "added.example")
        self.guest.tool("save", "/tmp/state")
        commands = [["dump", "big"], ["dump", "exact"], ["dump", "country"],
                    ["check", "--all", *BLOCKED, *UNLISTED]]
        script = ["insmod build/bloomwall.ko", 'bloomwall restore "$0"', "exec 2>/dev/null",
                  "echo DUMPS",
                  *("bloomwall " + " ".join(f"'{word}'" for word in it) for it in commands),
                  "echo STATS", "bloomwall stats"]
        done = run(ROOT / "scripts/vm", "-k", X86_KERNEL, "sh", "-ec", "\n".join(script),
                   self.write("state", self.guest.read("/tmp/state")), cwd=ROOT)
        output, _, stats = done.stdout.partition("STATS\n")
        self.assertEqual(output.partition("DUMPS\n")[2].splitlines(),
                         "".join(self.guest.tool(*it).stdout for it in commands).splitlines())
        for part in "udp/53", "2001:db8:c::/48", "udp/5000-5099", "mark=0x10/0xf0", "paused":
            self.assertIn(part, stats)


class Time(MipsCase):
    def test_a_timeout_is_saved_and_ends_after_2038(self):
        self.addCleanup(lambda: self.guest.set_clock(time.time()))
        self.guest.set_clock(YEAR_2040)
        self.guest.tool("add", "bans", "203.0.113.1", "--timeout", "1h")
        self.guest.tool("add", "bans", "203.0.113.3", "--timeout", "100d")
        self.guest.tool("save")
        self.reload_module()
        self.guest.set_clock(YEAR_2040 + 60 * 86400)
        self.guest.tool("restore")
        self.assertEqual(re.findall(r"(?m)^[\d.]+", self.guest.tool("dump", "bans").stdout),
                         ["203.0.113.3"])
