# SPDX-License-Identifier: GPL-2.0-only
"""A router between two TUN devices, to show exactly what becomes of each packet.

What is written to "near" is forwarded to "far", whatever its addresses, and what the router
itself sends comes back out of "near". The kernel has done all that when the write returns, so
silence needs no waiting.
"""
import itertools
import os
import socket
import struct
from collections import Counter, namedtuple

from . import Case
from .guest import insmod, rmmod
from .network import PUBLIC_CLIENT, TWIN, Addresses, Host
from .packets import ACK, CHECKSUM_AT, SYN, TCP, UDP, Packet, ip, sealed, tcp, udp

ROUTER = Addresses("192.0.2.1", "2001:db8:c::1")
BROADCAST = "192.0.2.255"
OFFLOAD_HEADER = struct.Struct("=BBHHHH")
GSO_TCPV4, GSO_TCPV6 = 1, 4

Result = namedtuple("Result", "passed replies")


class WireRouter(Host):
    def __init__(self):
        super().__init__("router")
        self.sysctl("net.ipv4.ip_forward", 1)
        self.sysctl("net.ipv6.conf.all.forwarding", 1)
        self.near, self.far = (self.tun(name, offload_header=True) for name in ("near", "far"))
        self.ip("link set near mtu 65535 up", "link set far mtu 65535 up",
                f"address add {ROUTER.v4}/24 broadcast {BROADCAST} dev near",
                f"address add {ROUTER.v6}/64 dev near nodad",
                *(command for everything in ("0.0.0.0/0", "::/0") for command in (
                    f"route add {everything} dev near",
                    f"route add {everything} dev far table 7")),
                "rule add iif near table 7")
        self.run("ip", "-6", "rule", "add", "iif", "near", "table", "7")

    @staticmethod
    def drain(device):
        packets = []
        try:
            while True:
                packets.append(Packet(os.read(device, 2**17)[OFFLOAD_HEADER.size:]))
        except BlockingIOError:
            return [packet for packet in packets if not packet.destination.startswith("ff02:")]

    def write(self, packet, offload=bytes(OFFLOAD_HEADER.size)):
        os.write(self.near, offload + packet)

    def send(self, *packets, **options):
        for packet in packets:
            self.write(packet, **options)
        return Result(self.drain(self.far), self.drain(self.near))

    def listen_udp(self, port):
        """A socket for both families and all addresses, which never waits."""
        sock = self.call(socket.socket, socket.AF_INET6, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        sock.bind(("::", port))
        return sock

    def close(self):
        os.close(self.near)
        os.close(self.far)
        super().close()


class Flow:
    """A client's packets to one port. Each flow has a source port of its own."""

    _ports = itertools.cycle(range(1024, 65536))

    def __init__(self, router, port, version=4, server=TWIN, client=PUBLIC_CLIENT, **options):
        self.router, self.options = router, options
        self.addresses = client[version == 6], server[version == 6]
        self.ports = next(self._ports), port

    def packet(self, protocol, body, back=False, offloaded=False):
        addresses = self.addresses[::-1] if back else self.addresses
        return ip(*addresses, protocol, sealed(*addresses, protocol, body, offloaded),
                  **self.options)

    def datagram(self, payload):
        return self.packet(UDP, udp(*self.ports, payload))

    def send(self, *payloads):
        return self.router.send(*map(self.datagram, payloads))


class Connection(Flow):
    """Offsets count the client's bytes. Its sequence numbers soon wrap."""

    FIRST = 2**32 - 100

    def __init__(self, router, port=443, syn=True, **options):
        super().__init__(router, port, **options)
        self.sent, self.ack = 0, 5000
        for reply in router.send(self.syn()).replies if syn else ():
            self.ack = reply.seq + 1

    def syn(self, data=b""):
        return self.packet(TCP, tcp(*self.ports, self.FIRST - 1, 0, SYN, data))

    def segment(self, data, offset, flags=ACK, **options):
        body = tcp(*self.ports, self.FIRST + offset, self.ack, flags, data)
        return self.packet(TCP, body, **options)

    def send(self, *pieces):
        """Each piece is the next bytes, or (offset, bytes)."""
        segments = []
        for piece in pieces:
            offset, data = piece if isinstance(piece, tuple) else (self.sent, piece)
            self.sent = max(self.sent, offset + len(data))
            segments.append(self.segment(data, offset))
        return self.router.send(*segments)

    def send_merged(self, data, size):
        """One paged packet that stands for segments of that size, as GRO and TSO make."""
        packet = self.segment(data, self.sent, offloaded=True)
        self.sent += len(data)
        headers, kind = len(packet) - len(data), GSO_TCPV4 if packet[0] >> 4 == 4 else GSO_TCPV6
        return self.router.send(packet, offload=OFFLOAD_HEADER.pack(
            1, kind, headers, size, headers - 20, CHECKSUM_AT[TCP]))

    def answer(self, data):
        """The server's next bytes."""
        body = tcp(*self.ports[::-1], self.ack, self.FIRST + self.sent, ACK, data)
        self.ack += len(data)
        return self.router.send(self.packet(TCP, body, back=True))


class WireCase(Case):
    """The tests of a class share one module and self.router, with these lists loaded."""

    parameters = ""
    lists = {"block": ["ads.example", "=exact.example", "http://files.example/malware"],
             "drop": ["quiet.example"]}

    @classmethod
    def setUpClass(cls):
        cls.addClassCleanup(rmmod)
        insmod(cls.parameters)
        cls.router = WireRouter()
        cls.addClassCleanup(cls.router.close)
        for action, entries in cls.lists.items():
            cls.router.load(action, entries, "--action", action)

    def uninspected(self):
        return +Counter(self.router.stats()["uninspected"])

    def assert_passes(self, result, *payloads):
        self.assertEqual([packet.payload for packet in result.passed], list(payloads))
        self.assertTrue(all(packet.checksum_is_right() for packet in result.passed))
        self.assertEqual(result.replies, [])

    def assert_silence(self, result):
        self.assertEqual(result, ([], []))

    def only_reply(self, result, flow):
        """The one packet that the router sent back, where it forwarded no data."""
        self.assertEqual([packet.payload for packet in result.passed if packet.payload], [])
        reply, = result.replies
        self.assertEqual(reply.destination, flow.addresses[0])
        self.assertTrue(reply.checksum_is_right())
        return reply
