# SPDX-License-Identifier: GPL-2.0-only
"""The README's chart: how many times less a packet costs than with the best peer."""
import math

from .report import against_best, number, peers_of
from .rows import ADDRESS_ROWS

LEFT, DECADE, TOP, PITCH = 160, 190, 44, 24


def bars(results):
    for name, row in ADDRESS_ROWS.items():
        times = results.get(name, {}).get("ns", {}).get("unlisted", {})
        if peers := peers_of(name, times):
            yield row.title, *against_best(times, peers)


def text(x, y, words, anchor="start"):
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{words}</text>'


def svg(results):
    rows = list(bars(results))
    bottom = TOP + PITCH * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{bottom + 26}" '
             'font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(LEFT, 24, "An unlisted packet: times faster than the best of ipset and nftables")]
    for power in range(3):
        x = LEFT + DECADE * power
        parts += [f'<path d="M{x} {TOP - 6}V{bottom}" stroke="#ccc"/>',
                  text(x, bottom + 16, f"{10**power}×", "middle")]
    for index, (title, peer, ratio) in enumerate(rows):
        y, width = TOP + PITCH * index, DECADE * math.log10(max(ratio.value, 1))
        parts += [text(LEFT - 8, y + 13, title, "end"),
                  f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="17" fill="#2a6f97"/>',
                  text(LEFT + width + 6, y + 13, f"{number(ratio.value)}× {peer.split(',')[0]}")]
    return "\n".join([*parts, "</svg>\n"])
