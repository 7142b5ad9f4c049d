# SPDX-License-Identifier: GPL-2.0-only
"""Loads that take long, or that cannot fit. `make stress` makes the first ten million entries."""
import itertools
import os
import re
import struct
from array import array
from pathlib import Path

from harness import STRESS, also_on_debug
from harness import netlink as nl
from harness.guest import RouterCase, meminfo
from harness.netlink import CREATE, FLUSH, LOAD, REMOVE, Command, outcome
from harness.router import Packet

ENTRIES = 100_000 * STRESS**2
PER_MESSAGE = 2000


def addresses():
    step = 2**31 // ENTRIES
    for first in range(0, ENTRIES * step, PER_MESSAGE * step):
        records = array("I", range(first, first + PER_MESSAGE * step, step)) * 2
        records[::2] = records[1::2] = records[:PER_MESSAGE]
        yield nl.IPV4, records.tobytes()


def names():
    records = b"".join(nl.record(b"example.@@@@@.n%04d." % n) for n in range(PER_MESSAGE))
    for number in range(ENTRIES // PER_MESSAGE):
        yield nl.KEYS, records.replace(b"@@@@@", b"%05d" % number)


def endless_urls(available):
    for number in itertools.count():
        available.append(meminfo("MemAvailable"))
        yield nl.KEYS, b"".join(nl.record(b"example.a.\2%08d%d" % (number, n) + b"x" * 8000)
                                for n in range(7))


def oom_kills():
    return re.search(r"oom_kill (\d+)", Path("/proc/vmstat").read_text())[1]


class BigLoads(RouterCase):
    def leave_available(self, size):
        ballast = self.enterContext(open(os.memfd_create("ballast")))
        os.posix_fallocate(ballast.fileno(), 0, meminfo("MemAvailable") - size)

    @also_on_debug
    def test_loading_and_freeing_stalls_nothing(self):
        for data, item in (addresses(), "0.0.0.0"), (names(), "n1999.00049.example"):
            self.kernel.change("big", CREATE | LOAD, data)
            self.assertEqual(sum(struct.unpack("5Q", self.kernel.lists()["big"]["loaded"])),
                             ENTRIES)
            self.assertEqual(self.kernel.decider(item), "big")
        self.kernel.change("big", REMOVE)
        self.assertEqual(self.kernel.memory(), 0)

    @also_on_debug
    def test_load_that_cannot_fit(self):
        self.kernel.load("a", ["203.0.113.7"])
        kills, reserve, available = oom_kills(), meminfo("MemTotal") // 16, []
        # Leave a little more than the module keeps in reserve, so that the end comes soon.
        self.leave_available(reserve + (8 << 20))
        self.assertEqual(outcome(self.kernel.change, "a", LOAD, endless_urls(available)), "ENOMEM")
        self.assertGreater(min(available), reserve // 2)
        self.assertEqual(oom_kills(), kills)
        self.assertEqual(self.router.fate(Packet("203.0.113.7", "198.51.100.1")), "silent")
        self.assertEqual(self.router.fate(Packet("203.0.113.8", "198.51.100.1")), "passed")

    @also_on_debug
    def test_lists_are_read_and_removed_when_only_the_reserve_is_left(self):
        for name, data in ("one", names()), ("two", names()), ("three", addresses()):
            self.kernel.change(name, CREATE | LOAD, data)
        count = meminfo("MemTotal") // 64 // 2000  # enough to be dumped in several parts
        urls = [f"http://a.example/{number:06}{'x' * 3000}" for number in range(count)]
        size = len(nl.added(urls[:1]))
        for at in range(0, count, 10):
            self.kernel.add("bans", urls[at:at + 10])
        kills = oom_kills()
        self.leave_available(meminfo("MemTotal") // 16 * 3 // 4)
        self.assertEqual(outcome(self.kernel.add, "bans", ["new.example"]), "ENOMEM")
        self.assertEqual(list(self.kernel.lists()), ["bans", "one", "three", "two"])

        # Renewing an entry moves it in its list. It must still come exactly once.
        other, dumped = self.connect(), []
        self.kernel.send(Command.DUMP_ADDED, nl.pack(list="bans"))
        for number, reply in enumerate(self.kernel.replies()):
            records = reply["records"]
            dumped += [hash(records[at:at + size]) for at in range(0, len(records), size)]
            other.add("bans", [urls[number * 7 % count]])
        self.assertCountEqual(dumped, [hash(nl.added([url])) for url in urls])

        self.kernel.change("bans", pause=nl.FOR_EVER)
        self.kernel.change("one", REMOVE)
        self.assertEqual(self.kernel.decider("n1999.00049.example"), "two")
        self.kernel.change("two", LOAD | FLUSH)
        self.assertIsNone(self.kernel.decider("n1999.00049.example"))
        self.assertEqual(oom_kills(), kills)
