# SPDX-License-Identifier: GPL-2.0-only
"""The README's chart: how many times less a packet costs than with the best peer."""
import math

from .report import against_best, number, peers_of
from .rows import ADDRESS_ROWS, WITH_BARRIER

LEFT, DECADE, TOP, BAR, PITCH = 160, 250, 66, 16, 42
SERIES = {"Unlisted source": "#2a6f97", "Listed source": "#d9822b"}  # as in WITH_BARRIER


def groups(results):
    """Each list's title, and its best peer and ratio for each series."""
    for name, row in ADDRESS_ROWS.items():
        if name in results:
            series = [results[name]["ns"][traffic] for traffic in WITH_BARRIER]
            if peers := peers_of(name, series[0]):
                yield row.title, [against_best(times, peers) for times in series]


def text(x, y, words, anchor="start"):
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{words}</text>'


def bar(x, y, width, colour):
    return f'<rect x="{x}" y="{y}" width="{width:.0f}" height="{BAR - 1}" fill="{colour}"/>'


def svg(results):
    rows = list(groups(results))
    bottom = TOP + PITCH * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{bottom + 26}" '
             'font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(LEFT, 22, "One packet at a time: times faster than ipset and nftables")]
    for index, (label, colour) in enumerate(SERIES.items()):
        x = LEFT + 150 * index
        parts += [bar(x, 34, BAR, colour), text(x + BAR + 6, 46, label)]
    for power in range(3):
        x = LEFT + DECADE * power
        parts += [f'<path d="M{x} {TOP - 6}V{bottom}" stroke="#ccc"/>',
                  text(x, bottom + 16, f"{10**power}×", "middle")]
    for index, (title, series) in enumerate(rows):
        y = TOP + PITCH * index
        parts.append(text(LEFT - 8, y + BAR + 4, title, "end"))
        for colour, (peer, ratio) in zip(SERIES.values(), series):
            width = DECADE * math.log10(max(ratio.value, 1))
            label = f"{number(ratio.value)}× {peer.split(',')[0]}"
            parts += [bar(LEFT, y, width, colour), text(LEFT + width + 6, y + 12, label)]
            y += BAR
    return "\n".join([*parts, "</svg>\n"])
