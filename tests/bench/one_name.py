# SPDX-License-Identifier: GPL-2.0-only
"""In User Mode Linux: time the loading of a list of one name, alone and beside 1M names.

The arguments are ROW ROUNDS [peers] [baseline].
"""
import json
import struct
import sys
import time
from collections import defaultdict

from harness import TOOL, netlink, run

from . import RESULTS, baseline
from .contenders import load_command
from .data import ONE_NAME, directory
from .rows import BASELINE, OURS
from .timer import Traffic, insert_modules, new_namespace

DATA = directory("names")
CONTROLLER, GET_FAMILY, FAMILY_ID, FAMILY_NAME = 16, 3, 1, 2


def seconds(function):
    time.sleep(0.1)  # for what the last command left to be freed
    start = time.monotonic()
    function()
    return time.monotonic() - start


def connect(family):
    client = netlink.Client()
    client.family = CONTROLLER
    client.send(GET_FAMILY, netlink.attribute(FAMILY_NAME, family + b"\0"))
    reply, = client.payloads()
    client.family, = struct.unpack("H", dict(netlink.split(reply))[FAMILY_ID])
    return client


def load_twice(program, family, samples):
    """The seconds for a new list: by the whole command, and by its netlink requests alone.

    Starting a process is slow in a guest, and can hide what the kernel does.
    """
    load = load_command(DATA / "one", "one", program)
    data, drop = netlink.sections([ONE_NAME]), netlink.ACTIONS.index("drop")
    times = {}
    with connect(family) as client:
        ways = {"command": lambda: run(*load),
                "netlink": lambda: client.change("one", netlink.CREATE | netlink.LOAD, data,
                                                 action=drop)}
        for work, function in ways.items():
            times[work] = seconds(function)
            for traffic in samples:
                traffic.send(0, 4)
            client.change("one", netlink.REMOVE)
    return times


def main(row, rounds, *extras):
    programs = {OURS: (TOOL, b"bloomwall")}
    if "baseline" in extras:
        programs[BASELINE] = baseline.TOOL, baseline.renamed(b"bloomwall")
    insert_modules(BASELINE in programs)
    alone = [Traffic(DATA / "listed-one"), Traffic(DATA / "dns")]
    samples = {"alone": alone, "beside": [*alone, Traffic(DATA / "listed-dns")]}
    namespaces = {(name, place): new_namespace() for name in programs for place in samples}
    for name, (program, _) in programs.items():
        namespaces[name, "beside"].run(*load_command(DATA / "list", program=program))
    times = {name: defaultdict(list) for name in programs}
    for _ in range(int(rounds)):
        for (name, place), namespace in namespaces.items():
            loads = namespace.call(load_twice, *programs[name], samples[place])
            for work, took in loads.items():
                times[name][f"{work} {place}"].append(took)
    (RESULTS / f"{row}.json").write_text(json.dumps({"seconds": times}))


if __name__ == "__main__":
    main(*sys.argv[1:])
