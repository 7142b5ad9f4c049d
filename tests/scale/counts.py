# SPDX-License-Identifier: GPL-2.0-only
"""`count` on the most skewed input and on the densest, streamed through a pipe."""
import subprocess
import sys
import time

from harness import peak_memory
from scale import require

REPEATS = 10**9
TWICE = ["0.0.0.0", "198.51.100.7", "255.255.255.255"]
THRICE = ["192.0.2.1", "255.255.255.254"]


def print_every_address():
    block = "".join(f"#{low >> 8}.{low & 255}\n" for low in range(1 << 16)).encode()
    for high in range(1 << 16):
        sys.stdout.buffer.write(block.replace(b"#", f"{high >> 8}.{high & 255}.".encode()))
    sys.stdout.buffer.write("\n".join(TWICE + THRICE * 2).encode())


def check(what, command, mebibytes, expected, *flags):
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as source:
        done, peak = peak_memory("count", "-", "--memory", f"{mebibytes}M", *flags,
                                 stdin=source.stdout, timeout=None)
    require(done.stdout == "".join(f"{entry}\t{count}\n" for entry, count in expected) and
            peak <= mebibytes << 20,
            f"{what} in {time.monotonic() - began:.0f} s and {peak >> 20} of {mebibytes} MiB")


def main():
    for key in "192.0.2.1", "a.example":
        check(f"{key} {REPEATS:,} times", ["sh", "-c", f"yes {key} | head -n {REPEATS}"], 32,
              [(key, REPEATS)])
    for mebibytes in 1024, 512:
        check("every IPv4 address", [sys.executable, "-B", __file__, "print"], mebibytes,
              [(address, 2) for address in TWICE], "--exactly", 2)


if __name__ == "__main__":
    (print_every_address if sys.argv[1:] == ["print"] else main)()
