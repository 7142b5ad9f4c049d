# SPDX-License-Identifier: GPL-2.0-only
"""Stream URLs into `compile`, sample the file, and for `kernel` also load it in a guest."""
import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT, TOOL, helper, tool, tool_json

MEMBERS = 1_000_000
FALSE_MATCHES = 1000  # to expect at the rate P, so that chance moves the measured rate by 3%
GUEST_SPARE = 768 << 20


def require(holds, claim):
    print(f"{'ok' if holds else 'FAIL'} {claim}")
    if not holds:
        sys.exit(1)


def gib(size):
    return f"{size / 2**30:.2f} GiB"


def urls(first, count, step=1):
    return subprocess.Popen([helper("urls"), str(first), str(count), str(step)],
                            stdout=subprocess.PIPE)


def allocated(count, rate):
    return tool_json("size", "-n", count, "-p", rate)["allocated"]["bytes"]


def compile_list(path, count, rate):
    began = time.monotonic()
    with urls(0, count) as source:
        subprocess.run([TOOL, "compile", "-", "--approximate", str(rate), "-n", str(count),
                        "-o", path], stdin=source.stdout, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"compiled {count:,} URLs in {time.monotonic() - began:.0f} s, of which "
          f"{usage.ru_utime + usage.ru_stime:.0f} s on a processor; peak memory "
          f"{gib(usage.ru_maxrss * 1024)}, file {gib(path.stat().st_size)}")


def count_blocked(path, first, count, step=1):
    lines = blocked = 0
    with urls(first, count, step) as source, subprocess.Popen(
            [TOOL, "check", "--file", path, "-"], stdin=source.stdout,
            stdout=subprocess.PIPE) as check:
        while chunk := check.stdout.read(1 << 20) + check.stdout.readline():
            lines += chunk.count(b"\n")
            blocked += chunk.count(b"\tblocked\t")
    if lines != count or check.returncode not in (0, 1):
        require(False, f"check answered {lines:,} of {count:,}, with status {check.returncode}")
    return blocked


def sample(path, count, rate):
    members = min(count, MEMBERS)
    step = count // members
    missed = members - count_blocked(path, count - 1 - (members - 1) * step, members, step)
    require(not missed, f"{missed} of {members:,} members missed, spread over the whole stream")
    strangers = max(MEMBERS, round(FALSE_MATCHES / rate))
    wrong = count_blocked(path, count, strangers)
    require(wrong <= rate * strangers, f"{wrong:,} of {strangers:,} other URLs matched: "
            f"a rate of {wrong / strangers:.2e}, for P = {rate:g}")


def load_in_guest(path, count, kernel):
    memory = (path.stat().st_size + GUEST_SPARE) >> 20
    done = subprocess.run([ROOT / "scripts/vm", "-k", kernel, "-m", str(memory), "-t", "7200",
                           "python3", Path(__file__).with_name("guest.py"), path, str(count)])
    require(not done.returncode, f"the guest, on kernel {kernel} with {memory} MiB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["file", "kernel"])
    parser.add_argument("count", type=lambda text: int(float(text)))
    parser.add_argument("rate", type=float)
    parser.add_argument("--kernel", default="6.1", help="the guest's")
    options = parser.parse_args()
    count, rate = options.count, options.rate
    print(tool("--version").stdout.strip(), f"with {count:,} URLs: the filter takes",
          ", and ".join(f"{gib(allocated(count, p))} at P = {p:g}" for p in sorted({rate, 1e-4})))
    with tempfile.TemporaryDirectory(prefix="scale.", dir=ROOT / "build") as directory:
        path = Path(directory, "urls.bwl")
        compile_list(path, count, rate)
        sample(path, count, rate)
        if options.job == "kernel":
            load_in_guest(path, count, options.kernel)


if __name__ == "__main__":
    main()
