# SPDX-License-Identifier: GPL-2.0-only
"""Forwarded packets are blocked by address and by name, and their unlisted twins pass."""
import itertools

from harness.clients import dns_question
from harness.messages import QUIC_V1, QUIC_V2, cut, dns_over_tcp, hello, quic_hello, request
from harness.network import LISTED, TWIN
from harness.packets import RST, patched
from harness.wire import Connection, Flow, WireCase
from machine import MipsCase

ENTRIES = [*LISTED, "ads.example", "@@good.ads.example", "http://files.example/malware"]
NAME, OTHER_NAMES = "www.Ads.example", ["www.notads.example", "good.ads.example"]
NXDOMAIN_REPLY = 0x8183
# Each IP version, without and with IPv4 options or IPv6 extension headers.
HEADERS = [{"version": version, "options": options}
           for version, options in itertools.product((4, 6), (False, True))]


class Packets:
    """The same tests, for each way in which entries reach the kernel."""

    assert_passes, only_reply = WireCase.assert_passes, WireCase.only_reply

    def test_addresses(self):
        for header in HEADERS:
            flow = Flow(self.guest, 7, server=LISTED, **header)
            self.assertTrue(self.only_reply(flow.send(b"hello"), flow).is_prohibition())
            flow = Connection(self.guest, 22, syn=False, server=LISTED, **header)
            self.assertTrue(self.only_reply(self.guest.send(flow.syn()), flow).flags & RST)
            self.assert_passes(Flow(self.guest, 7, server=TWIN, **header).send(b"hello"), b"hello")

    def test_dns(self):
        for header in HEADERS:
            flow, question = Flow(self.guest, 53, **header), dns_question(NAME)
            self.assertEqual(self.only_reply(flow.send(question), flow).payload,
                             patched(question, 2, NXDOMAIN_REPLY))
            for question in map(dns_question, OTHER_NAMES):
                self.assert_passes(flow.send(question), question)

    def assert_resets(self, port, listed, others):
        """Each message is sent whole, and in segments of an odd size."""
        for header, size in itertools.product(HEADERS, (9999, 37)):
            flow = Connection(self.guest, port, **header)
            result = flow.send(*cut(listed, size))
            self.assertLess(sum(len(packet.payload) for packet in result.passed), len(listed))
            self.assertTrue(any(reply.flags & RST for reply in result.replies))
            self.assertTrue(all(reply.checksum_is_right() for reply in result.replies))
            for pieces in (cut(other, size) for other in others):
                self.assert_passes(Connection(self.guest, port, **header).send(*pieces), *pieces)

    def test_dns_over_tcp(self):
        self.assert_resets(53, dns_over_tcp(NAME), [dns_over_tcp(*OTHER_NAMES)])

    def test_http(self):
        self.assert_resets(80, request(NAME), list(map(request, OTHER_NAMES)))
        self.assert_resets(80, request("files.example", "/malware/a.exe"),
                           [request("files.example", "/manual")])

    def test_tls(self):
        self.assert_resets(443, hello(NAME), list(map(hello, OTHER_NAMES)))

    def test_quic(self):
        for header, version in itertools.product(HEADERS, (QUIC_V1, QUIC_V2)):
            flow = Flow(self.guest, 443, **header)
            result = flow.send(quic_hello(NAME, version=version))
            self.assertTrue(self.only_reply(result, flow).is_prohibition())
            for name in OTHER_NAMES:
                initial = quic_hello(name, version=version)
                self.assert_passes(Flow(self.guest, 443, **header).send(initial), initial)


class Loaded(Packets, MipsCase):
    def setUp(self):
        super().setUp()
        self.guest.load("bad", ENTRIES)

    def test_drop_is_silent_and_counted(self):
        self.guest.load("bad", ENTRIES, "--action", "drop")
        for version in 4, 6:
            self.assertEqual(Flow(self.guest, 7, version, LISTED).send(b"hello"), ([], []))
        self.assertRegex(self.guest.tool("metrics").stdout, r'(?m)^\w*packets\w*\{list="bad".* 2$')

    def test_ports_and_clients(self):
        self.guest.load("bad", ENTRIES, "--action", "drop", "--port", "udp/258-260", "--client",
                        "192.0.2.0/25", "--client", "2001:db8:c::/120")
        for version, client, port in itertools.product(
                (4, 6), [("192.0.2.2", "2001:db8:c::2"), ("192.0.2.130", "2001:db8:c::102")],
                (257, 258, 260, 261, 513)):
            passed = Flow(self.guest, port, version, LISTED, client).send(b"hello").passed
            self.assertEqual(not passed, client[0] == "192.0.2.2" and port in (258, 260))


class Added(Packets, MipsCase):
    def setUp(self):
        super().setUp()
        self.guest.tool("add", "bad", *ENTRIES)


class Approximate(Packets, MipsCase):
    def setUp(self):
        super().setUp()
        self.guest.load("bad", ENTRIES, "--approximate", "1e-9")


class Restored(Packets, MipsCase):
    def setUp(self):
        super().setUp()
        self.guest.load("bad", ENTRIES[::2])
        self.guest.tool("add", "bad", *ENTRIES[1::2])
        self.guest.tool("save", "/tmp/packets")
        self.reload_module()
        self.guest.tool("restore", "/tmp/packets")
