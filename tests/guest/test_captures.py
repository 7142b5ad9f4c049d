# SPDX-License-Identifier: GPL-2.0-only
"""Captures of real clients, replayed through a router under documentation addresses."""
import csv
import functools
import itertools
from collections import defaultdict

from harness import also_on_debug, shared
from harness.captures import ip_packets
from harness.packets import RST, TCP, UDP, Packet, ip, sealed
from harness.wire import WireCase

DRAFT_VERSION = "version 0xff"


@functools.cache
def capture(name):
    path = shared(f"corpus/captures/{name}")
    return [(number, Packet(data)) for number, data in ip_packets(path)]


def expected():
    with shared("corpus/captures/expected.tsv").open() as table:
        return list(csv.DictReader(table, delimiter="\t"))


def promised():
    return [row for row in expected() if row["name"] and DRAFT_VERSION not in row["note"]]


def host_of(row):
    return row["name"].partition(":")[0].lower()


@also_on_debug
class Captures(WireCase):
    lists = {}
    _hosts = itertools.count()

    def replay(self, name):
        """Each frame's number, what was sent and the result. Addresses are new each time."""
        hosts = defaultdict(lambda: next(self._hosts))

        def rename(address):
            host = hosts[address]
            return f"2001:db8:a::{host + 1:x}" if ":" in address else f"198.51.100.{host % 250 + 1}"

        for number, packet in capture(name):
            addresses, body = (rename(packet.source), rename(packet.destination)), packet.body
            if packet.protocol in (TCP, UDP) and not packet.fragment:
                body = sealed(*addresses, packet.protocol, body)
            data = ip(*addresses, packet.protocol, body, fragment=packet.fragment)
            yield number, Packet(data), self.router.send(data)

    def test_every_frame_passes_when_its_name_is_not_listed(self):
        near_misses = {f"{prefix}{host_of(row)}" for row in promised() for prefix in ("*.x", "x.")}
        self.router.load("names", [*near_misses, "http://www.mozilla.org/style/enhanced"])
        before = self.uninspected()
        for name in sorted({row["file"] for row in expected()}):
            with self.subTest(name):
                sent, passed = [], []
                for _, packet, result in self.replay(name):
                    sent.append(packet.body)
                    passed += (each.body for each in result.passed)
                    self.assertEqual(result.replies, [])
                self.assertEqual(b"".join(passed), b"".join(sent))
        self.assertEqual(set(self.uninspected() - before), {"quic_version"})

    def assert_blocked(self, rows):
        for name in sorted({row["file"] for row in rows}):
            frames = {number: rest for number, *rest in self.replay(name)}
            for row in (row for row in rows if row["file"] == name):
                with self.subTest(name, frame=row["frame"]):
                    packet, result = frames[int(row["frame"])]
                    self.assertEqual([each.flags for each in result.passed],
                                     [RST] * (packet.protocol == TCP))
                    self.assertEqual([each.destination for each in result.replies],
                                     [packet.source])

    def test_every_name_is_blocked_at_the_frame_that_completes_it(self):
        self.router.load("names", {f"*.{host_of(row)}" for row in promised()})
        self.assert_blocked(promised())

    def test_a_url_is_blocked_late_in_a_connection(self):
        row = [row for row in expected() if row["file"] == "http_keepalive_pipelined.pcap"][-1]
        self.router.load("names", [f"http://{row['name']}{row['path']}"])
        held_back = [number for number, packet, result in self.replay(row["file"])
                     if [each.body for each in result.passed] != [packet.body]]
        self.assertEqual(held_back[0], int(row["frame"]))
