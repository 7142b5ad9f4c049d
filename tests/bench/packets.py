# SPDX-License-Identifier: GPL-2.0-only
"""In User Mode Linux: time one row's packets. The arguments are ROW ROUNDS [peers] [baseline]."""
import json
import sys
import time

from harness.guest import unclaimed

from . import RESULTS
from .data import directory
from .rows import BARRIER, BASELINE, EMPTY, LIVE, ROWS, SPREAD, XDP_ROWS
from .timer import Traffic, insert_modules, new_namespace


def settled_memory():
    """What was needed only for loading is freed after a grace period."""
    time.sleep(0.3)
    return unclaimed()


def set_up(contenders, data):
    namespaces, targets, memory = {}, {}, {}
    for name, make in contenders.items():
        namespaces[name] = new_namespace()
        before = settled_memory()
        targets[name] = namespaces[name].call(make, data)
        memory[name] = before - settled_memory()
    return namespaces, targets, memory


def takes_part(contender, kind):
    """An empty hook drops nothing, and two of the kinds of traffic are enough for a variant."""
    if contender == EMPTY:
        return not kind.startswith("listed")
    return contender not in (SPREAD, LIVE) or kind not in ("listed", "unlisted" + BARRIER)


def take_turns(data, kind, namespaces, targets, rounds):
    """All get the same packets in a round, and each round is a moment of the machine's mood."""
    traffic = Traffic(data / kind.removesuffix(BARRIER))
    times = {name: [] for name in namespaces if takes_part(name, kind)}
    for number in range(rounds):
        for name in reversed(times) if number % 2 else times:
            first = number * traffic.slices // rounds
            traffic.aim(targets[name], kind.endswith(BARRIER))
            times[name].append(namespaces[name].call(traffic.time, first))
    return times


def main(name, rounds, *extras):
    row = ROWS[name]
    data = directory(row.data[0])
    contenders = row.contenders(extras)
    if name in XDP_ROWS:
        del contenders[EMPTY]
    insert_modules(BASELINE in contenders)
    namespaces, targets, memory = set_up(contenders, data)
    for contender, files in row.checks.items():
        for file in files:
            namespaces[contender].call(Traffic(data / file).send, 0, 64)
    times = {kind: take_turns(data, kind, namespaces, targets, int(rounds)) for kind in row.traffic}
    (RESULTS / f"{name}.json").write_text(json.dumps({"ns": times, "bytes": memory}))


if __name__ == "__main__":
    main(*sys.argv[1:])
