# SPDX-License-Identifier: GPL-2.0-only
"""`top` and `intersect` against the usual pipelines, on input ten times the memory bound."""
from harness import helper

from .race import lap, mebibytes, race, ratio, require, scratch, seconds
from .report import table

MEBIBYTES = 32
BOUND, INPUT = f"{MEBIBYTES}M", 10 * MEBIBYTES << 20
SORT = f"sort -S {BOUND}"
HALF = f"sort -uS {MEBIBYTES // 2}M"  # two of them run at once
GREP = r"grep -oE '([0-9]{1,3}\.){3}[0-9]{1,3}'"


def row(directory, title, ours, peer, target, same):
    ours, peer = race(directory, f"bloomwall {ours} --memory {BOUND}", peer)
    require(same(ours[0].output.split(), peer[0].output.split()), f"the results of {title} differ")
    require(all(each.peak <= MEBIBYTES << 20 for each in ours), f"{title} exceeded its bound")
    return [title, seconds(ours), mebibytes(ours), seconds(peer),
            *ratio(peer, ours).at_least(target)]


def make(directory, name, kind, first=0):
    lap(directory, f"{helper('sample')} {kind} 1e9 {first} | head -c {INPUT} | sed '$d' >{name}")


with scratch() as directory:
    make(directory, "log", "log")
    make(directory, "a", "urls")
    make(directory, "b", "urls", 2_000_000)
    top = row(directory, "`top`", "top log", f"{GREP} log | {SORT} | uniq -c | {SORT} -rn | head",
              5, lambda ours, peer: ours[::2] == peer[1::2] and ours[1::2] == peer[::2])
    both = row(directory, "`intersect`", "intersect a b", f"comm -12 <({HALF} a) <({HALF} b)",
               1, lambda ours, peer: ours and sorted(ours) == peer)
    print(table(f"{INPUT >> 20} MiB of input in {MEBIBYTES} MiB",
                "Work | bloomwall, s | MiB | Pipeline, s | Faster by | Target", [top, both]),
          end="")
