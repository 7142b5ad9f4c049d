# SPDX-License-Identifier: GPL-2.0-only
"""In User Mode Linux: time one row's packets. The arguments are ROW ROUNDS all|ours."""
import json
import sys
import time

from harness.guest import unclaimed

from . import RESULTS
from .data import directory
from .rows import EMPTY, ROWS
from .timer import Traffic, insert_modules, new_namespace


def settled_memory():
    """What was needed only for loading is freed after a grace period."""
    time.sleep(0.3)
    return unclaimed()


def set_up(contenders, data):
    namespaces, memory = {}, {}
    for name, make in contenders.items():
        namespaces[name] = new_namespace()
        before = settled_memory()
        namespaces[name].call(make, data)
        memory[name] = before - settled_memory()
    return namespaces, memory


def take_turns(traffic, namespaces, rounds):
    """All get the same packets in a round, and each round is a moment of the machine's mood."""
    times = {name: [] for name in namespaces
             if name != EMPTY or not traffic.name.startswith("listed")}
    for number in range(rounds):
        for name in reversed(times) if number % 2 else times:
            first = number * traffic.slices // rounds
            times[name].append(namespaces[name].call(traffic.time, first))
    return times


def main(name, rounds, who):
    row = ROWS[name]
    data = directory(row.data[0])
    insert_modules()
    namespaces, memory = set_up(row.contenders(who == "all"), data)
    for contender, files in row.checks.items():
        for file in files:
            namespaces[contender].call(Traffic(data / file).send, 0, 64)
    times = {file: take_turns(Traffic(data / file), namespaces, int(rounds))
             for file in row.traffic}
    (RESULTS / f"{name}.json").write_text(json.dumps({"ns": times, "bytes": memory}))


if __name__ == "__main__":
    main(*sys.argv[1:])
