# SPDX-License-Identifier: GPL-2.0-only
"""Timing shell commands against each other on the host."""
import os
import tempfile
import time
from collections import namedtuple
from operator import truediv
from pathlib import Path
from statistics import median

from harness import TOOL, run

from . import BUILD
from .report import Comparison, number

ROUNDS = 3
Lap = namedtuple("Lap", "seconds peak output")


def scratch():
    return tempfile.TemporaryDirectory(prefix="host.", dir=BUILD)


def lap(directory, script):
    """peak is the most bytes that any one process had resident."""
    with open(Path(directory, "output"), "w+b") as output:
        began = time.monotonic()
        run("time", "-f", "%M", "-o", "peak", "bash", "-c", script, cwd=directory, stdout=output,
            env={"LC_ALL": "C", "TMPDIR": directory, "PATH": f"{TOOL.parent}:{os.environ['PATH']}"})
        seconds = time.monotonic() - began
        output.seek(0)
        return Lap(seconds, 1024 * int(Path(directory, "peak").read_text()), output.read())


def race(directory, *scripts):
    """Each script's laps. They take turns."""
    return list(zip(*([lap(directory, script) for script in scripts] for _ in range(ROUNDS))))


def seconds(laps):
    return number(median(each.seconds for each in laps))


def ratio(slower, faster):
    return Comparison(truediv, *([each.seconds for each in laps] for laps in (slower, faster)))


def mebibytes(laps):
    return number(max(each.peak for each in laps) / 2**20)


def require(holds, what):
    if not holds:
        raise AssertionError(what)
