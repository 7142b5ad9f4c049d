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
from harness.netlink import CREATE, LOAD, REMOVE, outcome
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
        ballast = self.enterContext(open(os.memfd_create("ballast")))
        os.posix_fallocate(ballast.fileno(), 0, meminfo("MemAvailable") - reserve - (8 << 20))
        self.assertEqual(outcome(self.kernel.change, "a", LOAD, endless_urls(available)), "ENOMEM")
        self.assertGreater(min(available), reserve // 2)
        self.assertEqual(oom_kills(), kills)
        self.assertEqual(self.router.fate(Packet("203.0.113.7", "198.51.100.1")), "silent")
        self.assertEqual(self.router.fate(Packet("203.0.113.8", "198.51.100.1")), "passed")
