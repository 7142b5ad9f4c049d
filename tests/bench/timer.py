# SPDX-License-Identifier: GPL-2.0-only
"""The guest's side of module/hook_timer.c."""
import array
import fcntl
import os
import statistics
import struct
from pathlib import Path

from harness import KERNEL
from harness.guest import insmod
from harness.namespace import Namespace

from . import BUILD, baseline

FILES = Path("/sys/kernel/debug/hook_timer")
RESULT_SIZE = 8
SET_TARGET = 0x40107401
HOOKS, FUNCTION, MAP = range(3)
WARM_NS, TIMED_NS = 120e6, 30e6


def insert_modules(with_baseline=False):
    insmod()
    if with_baseline:
        insmod(path=baseline.MODULE)
    insmod(path=BUILD / KERNEL / "hook_timer.ko")


def new_namespace():
    """Even an empty table of another contender's would cost time."""
    namespace = Namespace(f"bench{len(os.listdir('/run/netns'))}")
    namespace.ip("link add bench type dummy")
    return namespace


class Traffic:
    """Every packet of a file named listed* has to be dropped, and none of any other."""

    def __init__(self, path):
        content = path.read_bytes()
        self.name = path.name
        self.slices, self.slice_len = struct.unpack_from("2I", content, 8)
        self.file = os.open(FILES / "traffic", os.O_RDWR)
        os.write(self.file, content)

    def aim(self, target, barrier):
        """target is a contender's (FUNCTION, address) or (MAP, descriptor), or None for hooks."""
        kind, value = target or (HOOKS, 0)
        fcntl.ioctl(self.file, SET_TARGET, struct.pack("IIQ", kind, barrier, value))

    def send(self, first, count):
        """The nanoseconds that each slice took in the current namespace."""
        results = array.array("I", os.pread(self.file, count * RESULT_SIZE, first * RESULT_SIZE))
        dropped, sent = sum(results[1::2]), count * self.slice_len
        if dropped != (sent if self.name.startswith("listed") else 0):
            raise AssertionError(f"{dropped} of {sent} packets of '{self.name}' were dropped")
        return results[::2]

    def time(self, first):
        """Nanoseconds for one packet, once the caches hold what this contender needs.

        The median slice is one that nothing interrupted.
        """
        pace = min(self.send(first, 8))
        warm, timed = int(WARM_NS / pace), max(int(TIMED_NS / pace), 9)
        return statistics.median(self.send(first + 8, warm + timed)[warm:]) / self.slice_len
