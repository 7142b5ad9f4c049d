# SPDX-License-Identifier: GPL-2.0-only
"""IP packets, built and taken apart byte by byte."""
import socket
import struct

from .clients import family

ICMP, TCP, UDP, FRAGMENT, ICMPV6 = 1, 6, 17, 44, 58
HOP_BY_HOP, ROUTING, NO_NEXT_HEADER, DESTINATION_OPTIONS = 0, 43, 59, 60
FIN, SYN, RST, ACK = 1, 2, 4, 16
CHECKSUM_AT = {TCP: 16, UDP: 6, ICMP: 2, ICMPV6: 2}


def packed(address):
    return socket.inet_pton(family(address), address)


def add_up(data):
    """The ones' complement sum, which is 0xffff over bytes that hold a right checksum."""
    return int.from_bytes(data + b"\0" * (len(data) % 2), "big") % 0xffff or 0xffff


def patched(data, at, number):
    return data[:at] + struct.pack("!H", number) + data[at + 2:]


def pseudo_header(source, destination, protocol, body):
    if protocol == ICMP:
        return b""
    return packed(source) + packed(destination) + struct.pack("!II", protocol, len(body))


def sealed(source, destination, protocol, body, offloaded=False):
    """A transport header and its payload, with the checksum set, or left for a device to end."""
    body = patched(body, CHECKSUM_AT[protocol], 0)
    pseudo = pseudo_header(source, destination, protocol, body)
    check = add_up(pseudo) if offloaded else 0xffff - add_up(pseudo + body) or 0xffff
    return patched(body, CHECKSUM_AT[protocol], check)


def ip(source, destination, protocol, body, options=False, fragment=None):
    """options adds IPv4 options or IPv6 extension headers. fragment is (id, offset, more)."""
    addresses = packed(source) + packed(destination)
    ident, offset, more = fragment or (0, 0, False)
    if family(source) == socket.AF_INET:
        extra = b"\1" * 39 + b"\0" if options else b""
        header = struct.pack("!BxHHHBBxx", 0x45 + len(extra) // 4, 20 + len(extra) + len(body),
                             ident, more << 13 | offset // 8, 64, protocol) + addresses + extra
        return patched(header, 10, 0xffff - add_up(header)) + body
    if fragment:
        body, protocol = struct.pack("!BxHI", protocol, offset | more, ident) + body, FRAGMENT
    for kind in (DESTINATION_OPTIONS, ROUTING, HOP_BY_HOP) if options else ():
        body, protocol = struct.pack("!BxBB4x", protocol, 1, 4 * (kind != ROUTING)) + body, kind
    return struct.pack("!IHBB", 6 << 28, len(body), protocol, 64) + addresses + body


def behind_options(packet, sizes):
    """An IPv6 packet with one more header of padding for each size, which counts 8 more bytes."""
    protocol, body = packet[6], packet[40:]
    for size in reversed(sizes):
        protocol, body = DESTINATION_OPTIONS, bytes([protocol, size]) + bytes(8 * size + 6) + body
    return packet[:4] + struct.pack("!HB", len(body), protocol) + packet[7:40] + body


def tcp(sport, dport, seq, ack, flags, payload=b""):
    return struct.pack("!HHIIBBH4x", sport, dport, seq % 2**32, ack % 2**32, 5 << 4, flags,
                       0xffff) + payload


def udp(sport, dport, payload):
    return struct.pack("!HHHxx", sport, dport, 8 + len(payload)) + payload


class Packet:
    """body is what follows the IP headers, and payload what follows a TCP or UDP header."""

    def __init__(self, data):
        self.data = data
        self.fragment = None
        (self._ipv4 if data[0] >> 4 == 4 else self._ipv6)(data)
        self.flags, self.payload = 0, b""
        if self.fragment or self.protocol not in (TCP, UDP) or len(self.body) < 8:
            return
        self.sport, self.dport = struct.unpack_from("!HH", self.body)
        self.payload = self.body[8:]
        if self.protocol == TCP and len(self.body) >= 20:
            self.seq, self.ack, size, self.flags = struct.unpack_from("!IIBB", self.body, 4)
            self.payload = self.body[size >> 4 << 2:]

    def _ipv4(self, data):
        length, ident, place, self.protocol = struct.unpack_from("!HHHxB", data, 2)
        self.source, self.destination = map(socket.inet_ntoa, (data[12:16], data[16:20]))
        self.body = data[(data[0] & 15) * 4:length]
        if place & 0x3fff:
            self.fragment = ident, (place & 0x1fff) * 8, bool(place & 0x2000)

    def _ipv6(self, data):
        length, self.protocol = struct.unpack_from("!HB", data, 4)
        self.source, self.destination = (socket.inet_ntop(socket.AF_INET6, data[at:at + 16])
                                         for at in (8, 24))
        self.body = data[40:40 + length]
        while self.protocol in (HOP_BY_HOP, ROUTING, DESTINATION_OPTIONS, FRAGMENT):
            if self.protocol == FRAGMENT:
                place, ident = struct.unpack_from("!HI", self.body, 2)
                self.fragment = ident, place & ~7, bool(place & 1)
            self.protocol, self.body = self.body[0], self.body[8 + 8 * self.body[1]:]

    def checksum_is_right(self):
        pseudo = pseudo_header(self.source, self.destination, self.protocol, self.body)
        return add_up(pseudo + self.body) == 0xffff

    def is_prohibition(self):
        return (self.protocol, *self.body[:2]) in ((ICMP, 3, 13), (ICMPV6, 1, 1))
