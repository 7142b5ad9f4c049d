# SPDX-License-Identifier: GPL-2.0-only
"""In User Mode Linux: time `load` of a list of one name, alone and beside 1M names.

The arguments are ROW ROUNDS [peers] [baseline].
"""
import json
import sys
import time
from collections import defaultdict

from harness import TOOL, run

from . import RESULTS, baseline
from .contenders import load_command
from .data import directory
from .rows import BASELINE, OURS
from .timer import Traffic, insert_modules, new_namespace

DATA = directory("names")


def seconds(*command):
    time.sleep(0.1)  # for what the last command left to be freed
    start = time.monotonic()
    run(*command)
    return time.monotonic() - start


def load_twice(program, samples):
    """The seconds for a new list, for replacing it, and for a command that does nothing."""
    load = load_command(DATA / "one", "one", program)
    times = {"start": seconds(program, "--version")}
    for work in "new", "replace":
        times[work] = seconds(*load)
        for traffic in samples:
            traffic.send(0, 4)
    run(program, "unload", "one")
    return times


def main(row, rounds, *extras):
    programs = {OURS: TOOL} | ({BASELINE: baseline.TOOL} if "baseline" in extras else {})
    insert_modules(BASELINE in programs)
    alone = [Traffic(DATA / "listed-one"), Traffic(DATA / "dns")]
    samples = {"alone": alone, "beside": [*alone, Traffic(DATA / "listed-dns")]}
    namespaces = {(name, place): new_namespace() for name in programs for place in samples}
    for name, program in programs.items():
        namespaces[name, "beside"].run(*load_command(DATA / "list", program=program))
    times = {name: defaultdict(list) for name in programs}
    for _ in range(int(rounds)):
        for (name, place), namespace in namespaces.items():
            for work, took in namespace.call(load_twice, programs[name], samples[place]).items():
                times[name][f"{work} {place}"].append(took)
    (RESULTS / f"{row}.json").write_text(json.dumps({"seconds": times}))


if __name__ == "__main__":
    main(*sys.argv[1:])
