# SPDX-License-Identifier: GPL-2.0-only
"""The IP packets in little-endian pcap and pcapng files of Ethernet frames."""
import struct

VLANS, IP = (b"\x81\0", b"\x88\xa8"), (b"\x08\0", b"\x86\xdd")
PCAPNG, ENHANCED_PACKET = b"\n\r\r\n", 6


def _pcap_frames(data):
    at = 24
    while at < len(data):
        length, = struct.unpack_from("<I", data, at + 8)
        yield data[at + 16:at + 16 + length]
        at += 16 + length


def _pcapng_frames(data):
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        if kind == ENHANCED_PACKET:
            length, = struct.unpack_from("<I", data, at + 20)
            yield data[at + 28:at + 28 + length]
        at += size


def ip_packets(path):
    """Pairs of a frame's number, from 1, and its packet."""
    data = path.read_bytes()
    frames = _pcapng_frames(data) if data.startswith(PCAPNG) else _pcap_frames(data)
    for number, frame in enumerate(frames, 1):
        at = 12
        while frame[at:at + 2] in VLANS:
            at += 4
        if frame[at:at + 2] in IP:
            yield number, frame[at + 2:]
