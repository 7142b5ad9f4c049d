# SPDX-License-Identifier: GPL-2.0-only
"""Handshakes that never end, against the limit on the memory for following connections."""
import itertools
import os
from pathlib import Path

from harness import also_on_debug
from harness.guest import ModuleCase, insmod, meminfo, rmmod
from harness.messages import hello, quic_hello
from harness.wire import Connection, Flow, WireCase

FULL = "BLOOMWALL_FULL_FLOOD" in os.environ  # make flood
HANDSHAKES, LIMIT_KB, TRIALS = (10**6, 16384, 200) if FULL else (4000, 256, 20)
GAPS = (0, 100, 1000, 10000, 100000) if FULL else (0, 100, 1000)
SLAB_SLACK = 1.15  # partly used slabs, and whatever else the kernel does meanwhile
LISTED, UNLISTED = hello("ads.example"), hello("bds.example")
CUT = len(LISTED) - 5
SOURCE = slice(20, 24)  # the end of an IPv6 source address


@also_on_debug
class Flood(WireCase):
    parameters = "" if FULL else f"flow_memory_kb={LIMIT_KB}"
    lists = {"drop": ["ads.example"]}
    _sources = itertools.count(2**16)

    def flood(self, count):
        """Each from its own address: a SYN, and for every other one a hello cut in its name."""
        model = Connection(self.router, version=6, syn=False)
        packets = [bytearray(model.syn()), bytearray(model.segment(UNLISTED[:CUT], 0))]
        for number in itertools.islice(self._sources, count):
            for packet in packets[:1 + number % 2]:
                packet[SOURCE] = number.to_bytes(4, "big")
                self.router.write(packet)
        self.router.drain(self.router.far)

    def memory(self):
        return self.router.stats()["memory_bytes"]

    def begin_split_hellos(self):
        connections = [Connection(self.router) for _ in range(TRIALS)]
        for connection in connections:
            self.assert_passes(connection.send(LISTED[:CUT]), LISTED[:CUT])
        return connections

    def assert_whole_hellos_are_matched(self):
        for syn in (True, False):
            self.assert_silence(Connection(self.router, syn=syn).send(LISTED))
            self.assert_passes(Connection(self.router, syn=syn).send(UNLISTED), UNLISTED)
        self.assert_silence(Flow(self.router, 443).send(quic_hello("ads.example")))

    def test_flood(self):
        empty, slab = self.memory(), meminfo("SUnreclaim")
        blocked_early = Connection(self.router)
        self.assert_silence(blocked_early.send(LISTED))
        for _ in range(20):
            self.flood(HANDSHAKES // 20)
            self.assert_whole_hellos_are_matched()
        self.assert_silence(blocked_early.send((0, LISTED)))

        stats, slab = self.router.stats(), meminfo("SUnreclaim") - slab
        held, evicted = stats["memory_bytes"] - empty, stats["uninspected"]["flow_evicted"]
        self.assertIn(held, range(LIMIT_KB * 1024 // 4, LIMIT_KB * 1024))
        self.assertGreater(evicted, HANDSHAKES * 0.75)
        self.assertEqual(stats["uninspected"]["no_memory"], 0)
        if FULL:
            self.assertLess(slab, LIMIT_KB * 1024 * SLAB_SLACK)
            print(f"{HANDSHAKES} handshakes: {evicted} evicted, {held} bytes held, "
                  f"{slab} more in slabs")

        blocked = []
        for gap in GAPS:
            connections = self.begin_split_hellos()
            self.flood(gap)
            blocked.append(sum(not each.send(LISTED[CUT:]).passed for each in connections))
            print(f"split hellos blocked, {gap} handshakes apart: {blocked[-1]} of {TRIALS}")
        # Eviction is random. Fewer than half would happen once in 10^9 runs.
        self.assertGreaterEqual(blocked[0], TRIALS // 2)


class Limit(ModuleCase):
    def test_the_range_of_the_parameter(self):
        for size in (255, 2**20 + 1):
            rmmod()
            self.assertRaises(OSError, insmod, f"flow_memory_kb={size}")
        for size in (256, 2**20):
            rmmod()
            insmod(f"flow_memory_kb={size}")
            parameter = Path("/sys/module/bloomwall/parameters/flow_memory_kb")
            self.assertEqual(int(parameter.read_text()), size)
