# SPDX-License-Identifier: GPL-2.0-only
"""map, against a flood fill and a decoding of its picture."""
import collections
import ipaddress
import random
import struct
import zlib

from harness import Case, tool, tool_json

SIDE = 4096


def place(cell):
    """The Hilbert curve as a state machine, from the largest square inwards."""
    shapes = {"U": ("0D", "2U", "3U", "1C"), "D": ("0U", "1D", "3D", "2A"),
              "C": ("3A", "2C", "0C", "1U"), "A": ("3C", "1A", "0A", "2D")}
    x, y, shape = 0, 0, "U"
    for shift in range(22, -2, -2):
        corner, shape = shapes[shape][cell >> shift & 3]
        x, y = 2 * x + int(corner) % 2, 2 * y + int(corner) // 2
    return x, y


def islands(listed):
    """What --json gives for each, from the number of addresses in each cell."""
    unseen, found = {place(cell): cell for cell in listed}, []
    while unseen:
        at, cell = unseen.popitem()
        edge, cells = [at], [cell]
        for x, y in edge:
            for near in (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1):
                if near in unseen:
                    cells.append(unseen.pop(near))
                    edge.append(near)
        found.append(sorted(cells))
    return [{"cells": len(cells), "addresses": sum(listed[cell] for cell in cells),
             "prefixes": [str(prefix) for prefix in ipaddress.collapse_addresses(
                 ipaddress.ip_network((cell << 8, 24)) for cell in cells)]}
            for cells in sorted(found, key=lambda cells: (-len(cells), cells))]


class Picture:
    def __init__(self, path):
        data, at, chunks = path.read_bytes(), 8, collections.defaultdict(bytes)
        while at < len(data):
            size, kind = struct.unpack_from(">I4s", data, at)
            chunks[kind] += data[at + 8:at + 8 + size]
            at += size + 12
        self.width, self.height, *kind = struct.unpack_from(">IIBB", chunks[b"IHDR"])
        pixels, step = zlib.decompress(chunks[b"IDAT"]), self.width + 1
        assert kind == [8, 3] and not any(pixels[::step]), "not unfiltered palette indices"
        self.rows = [pixels[at + 1:at + step] for at in range(0, len(pixels), step)]
        self.palette = list(struct.iter_unpack("BBB", chunks[b"PLTE"]))


class Map(Case):
    def draw(self, entries, *flags):
        return tool_json("map", self.write("list", entries), "-o", self.tmp / "map.png", *flags)

    def test_the_model_is_a_hilbert_curve(self):
        points = [place(cell) for cell in range(0x7ff000, 0x801000)]
        self.assertEqual({abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in zip(points, points[1:])},
                         {1})
        self.assertEqual([place(octet << 16)[0] // 256 + place(octet << 16)[1] // 256 * 1j
                          for octet in (0, 1, 2, 3, 255)], [0, 1, 1 + 1j, 1j, 15])

    def test_islands_and_pixels_agree_with_the_model(self):
        chance = random.Random(8)
        listed, entries = {}, []
        # Two corners, and all four squares that meet in the middle.
        for start in 0, 0xfff000, 0x2aa000, 0x7ff000, 0x800000, 0xd55000:
            for cell in chance.sample(range(start, start + 4096), 2300):
                count = chance.choice((1, 256, chance.randint(1, 256)))
                first = ipaddress.ip_address((cell << 8) + chance.randint(0, 256 - count))
                entries += [f"{first}-{first + count - 1}", first]
                listed[cell] = count
        expected = islands(listed)
        self.assertEqual(self.draw(entries, "-k", "1e6"), {
            "addresses": sum(listed.values()), "cells": len(listed), "islands": len(expected),
            "largest": expected})

        picture = Picture(self.tmp / "map.png")
        levels = bytes(index % 16 for index in range(256))
        wanted = [bytearray(SIDE) for _ in range(SIDE)]
        for cell, count in listed.items():
            x, y = place(cell)
            wanted[y][x] = count.bit_length()
        self.assertTrue([row.translate(levels) for row in picture.rows[:SIDE]] == wanted)
        self.assertEqual(len({*picture.palette[:10], *picture.palette[16:26]}), 20)
        self.assertLessEqual(set(range(10)), set(b"".join(picture.rows[SIDE:])))
        labels = {b"".join(row[x:x + 256] for row in picture.rows[y:y + 64]).translate(
            bytes(index // 16 for index in range(256)))
            for x in range(0, SIDE, 256) for y in range(0, SIDE, 256)}
        self.assertEqual(len(labels), 256)

    def test_sides_touch_but_corners_and_opposite_edges_do_not(self):
        done = tool("map", "-", "-o", self.tmp / "map.png", input="\n".join([
            "10.0.0.0/24", "10.0.3.7", "20.0.0.0/24", "20.0.2.0/24", "0.0.0.0", "255.255.255.255",
            "ads.example", "2001:db8::/32"]))
        self.assertEqual([line.split() for line in done.stdout.splitlines()], [
            "5 islands: 771 addresses in 6 of the /24s".split(), ["/24s", "ADDRESSES", "PREFIXES"],
            ["2", "257", "10.0.0.0/24", "10.0.3.0/24"], ["1", "1", "0.0.0.0/24"],
            ["1", "256", "20.0.0.0/24"], ["1", "256", "20.0.2.0/24"],
            ["1", "1", "255.255.255.0/24"]])
        self.assertIn("only IPv4", done.stderr)

    def test_nothing_and_everything_but_exceptions(self):
        self.assertEqual(self.draw(["ads.example"]),
                         {"addresses": 0, "cells": 0, "islands": 0, "largest": []})
        whole = {"addresses": 2**32 - 2**24 - 1, "cells": 2**24 - 2**16}
        prefixes = [f"{1 << bit}.0.0.0/{8 - bit}" for bit in range(8)]
        self.assertEqual(self.draw(["0.0.0.0/0", "@@0.0.0.0/8", "@@192.0.2.1"]),
                         {**whole, "islands": 1, "largest": [{**whole, "prefixes": prefixes}]})

    def test_a_failure_keeps_the_old_picture(self):
        old, entries = self.write("map.png", "old"), self.write("list", ["192.0.2.1"])
        for arguments, cause in (((self.tmp / "absent", "-o", old), "absent"),
                                 ((entries, "-o", old, "-k", "0"), "-k takes"),
                                 ((entries, "-o", self.tmp / "no/map.png"), "cannot write"),
                                 ((entries, "-o", "/dev/full"), "No space left"),
                                 ((entries, "-o", "-"), "-o OUT.png"), ((entries,), "-o OUT.png")):
            done = tool("map", *arguments, status=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")
        self.assertEqual(old.read_text(), "old")
