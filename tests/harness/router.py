# SPDX-License-Identifier: GPL-2.0-only
"""A router made of tun devices. A packet written to one has met its fate when write() returns."""
import fcntl
import os
import select
import socket
import struct
from collections import namedtuple
from ipaddress import ip_address

from .namespace import Namespace

TUNSETIFF, TUN_WITHOUT_HEADER = 0x400454ca, 0x1001
ENTRANCES = ["in0", "in1"]
EXITS = ["passed", "marked1", "marked2"]  # by mark
SYN, ACK = 0x02, 0x10
MULTICAST = 0xff


def checksum(data):
    total = int.from_bytes(data + bytes(len(data) % 2), "big") % 0xffff
    return struct.pack("!H", 0xffff - total if total else 0xffff)


class Packet(namedtuple("Packet", "source destination protocol port syn name interface",
                        defaults=["udp", 7, False, None, "in0"])):
    """With a name, it is a DNS question."""

    def segment(self):
        if self.protocol == "tcp":
            return struct.pack("!HHIIBBH4x", 40000, self.port, 1, 0 if self.syn else 1, 0x50,
                               SYN if self.syn else ACK, 1000), 16
        data = b""
        if self.name:
            labels = b"".join(bytes([len(it)]) + it.encode() for it in self.name.split("."))
            data = struct.pack("!3H6x", 7, 0x100, 1) + labels + struct.pack("!xHH", 1, 1)
        return struct.pack("!3H2x", 40000, self.port, 8 + len(data)) + data, 6

    def __bytes__(self):
        ends = ip_address(self.source).packed + ip_address(self.destination).packed
        number = socket.IPPROTO_TCP if self.protocol == "tcp" else socket.IPPROTO_UDP
        segment, at = self.segment()
        check = checksum(ends + struct.pack("!HH", number, len(segment)) + segment)
        segment = segment[:at] + check + segment[at + 2:]
        if len(ends) == 32:
            return struct.pack("!IHBB", 6 << 28, len(segment), number, 64) + ends + segment
        head = struct.pack("!BxH4xBB", 0x45, 20 + len(segment), 64, number)
        return head + checksum(head + ends) + ends + segment


def _ends(packet):
    return packet[12:20] if packet[0] >> 4 == 4 else packet[8:40]


class Router(Namespace):
    def __init__(self, name="router"):
        super().__init__(name)
        for setting, value in {"ipv4.ip_forward": 1, "ipv6.conf.all.forwarding": 1,
                               "ipv4.conf.all.rp_filter": 0, "ipv4.conf.default.rp_filter": 0,
                               "ipv6.conf.default.addr_gen_mode": 1,
                               "ipv6.icmp.ratemask": "\n"}.items():
            self.sysctl(f"net.{setting}", value)
        self.devices = {}
        for device in ENTRANCES + EXITS:
            tun = self.call(os.open, "/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
            fcntl.ioctl(tun, TUNSETIFF, struct.pack("16sH22x", device.encode(), TUN_WITHOUT_HEADER))
            self.devices[device] = tun
        self.ip(*(f"link set {device} up" for device in self.devices),
                "address add 10.9.9.9 dev passed", "address add fd00:9::9 dev passed nodad",
                *(f"route add {everywhere} dev {device} table {mark or 'main'}"
                  for mark, device in enumerate(EXITS) for everywhere in ("0.0.0.0/0", "::/0")))
        for version in "-4", "-6":
            self.run("ip", version, "-batch", "-",
                     input="rule add fwmark 1 table 1\nrule add fwmark 2 table 2\n")
        self._names = {tun: device for device, tun in self.devices.items()}

    def close(self):
        for tun in self.devices.values():
            os.close(tun)
        super().close()

    def send(self, packet, interface="in0"):
        os.write(self.devices[interface], packet)

    def sent(self):
        """Each packet that has left, with its device. The router's own multicast is left out."""
        while ready := select.select(self._names, [], [], 0)[0]:
            for tun in ready:
                packet = os.read(tun, 65536)
                if packet[0] >> 4 == 4 or packet[24] != MULTICAST:
                    yield self._names[tun], packet

    def fate_of(self, packet):
        """The exit that a packet has taken, or "refused" if it was only answered, or "silent"."""
        fates = {device if _ends(out) == _ends(packet) else "refused"
                 for device, out in self.sent()}
        return "+".join(sorted(fates)) or "silent"

    def fate(self, packet):
        """The same for a Packet, which is sent first."""
        data = bytes(packet)
        self.send(data, packet.interface)
        return self.fate_of(data)
