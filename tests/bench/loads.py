# SPDX-License-Identifier: GPL-2.0-only
"""In QEMU: time putting addresses in, from text. The arguments are ROW ROUNDS [peers]."""
import json
import shutil
import sys
import time
from pathlib import Path

from harness import TOOL, run, tool

from . import RESULTS
from .contenders import count, create_ipset, create_nft_set, load_command
from .data import directory
from .rows import OURS
from .timer import Traffic, insert_modules, new_namespace

MEMORY = Path("/dev/shm")
ROWS = {"load": "ipv4-1m", "add": "ipv4-100k"}


def commands(row, entries):
    """For each contender: its input, what is not timed before, what is, and how to clean up."""
    ipset = ("ipset.txt", lambda: create_ipset("hash:ip", entries, entries),
             ["ipset", "restore"], lambda: run("ipset", "flush"))
    nft = ("nft.txt", lambda: create_nft_set(f"size {entries}"),
           ["nft", "-f", MEMORY / "nft.txt"], lambda: run("nft", "flush ruleset"))
    ours = ("list", lambda: tool("--version"),
            load_command(MEMORY / "list") if row == "load" else [TOOL, "add", "listed", "-"],
            lambda: tool("unload", "listed"))
    return {OURS: ours, "ipset restore": ipset} | ({"nft -f": nft} if row == "load" else {})


def measure(file, prepare, command, clean_up, samples):
    prepare()
    with open(MEMORY / file) as entries:
        start = time.monotonic()
        run("time", "-f", "%M", "-o", MEMORY / "peak", *command, stdin=entries)
        seconds = time.monotonic() - start
    for traffic in samples:
        traffic.send(0, 16)
    clean_up()
    return seconds, 1024 * int((MEMORY / "peak").read_text())


def main(row, rounds, *extras):
    data = directory(ROWS[row])
    contenders = {name: how for name, how in commands(row, count(data)).items()
                  if "peers" in extras or name == OURS}
    insert_modules()
    run("time", "true")
    samples = [Traffic(data / "listed"), Traffic(data / "unlisted")]
    for file, *_ in contenders.values():
        shutil.copy(data / file, MEMORY)
    seconds, peak = {name: [] for name in contenders}, {}
    for _ in range(int(rounds)):
        for name, how in contenders.items():
            took, used = new_namespace().call(measure, *how, samples)
            seconds[name].append(took)
            peak[name] = max(used, peak.get(name, 0))
    (RESULTS / f"{row}.json").write_text(json.dumps({"seconds": seconds, "bytes": peak}))


if __name__ == "__main__":
    main(*sys.argv[1:])
