# SPDX-License-Identifier: GPL-2.0-only
"""Print a list of a million entries. This runs on the host, being too slow for a guest."""
import ipaddress
import itertools
import random
import re
import string
import sys
from pathlib import Path

COUNT = 1_000_000
CORPUS = Path(__file__).resolve().parents[3] / "shared/corpus/lists"
NAME = re.compile(r"^(?:0\.0\.0\.0 |\|\|)((?:[a-z0-9-]+\.)+[a-z]+)\^?$", re.M)


def addresses():
    return map(ipaddress.IPv4Address, random.Random(1).sample(range(1 << 32), COUNT))


def parents(name):
    while name := name.partition(".")[2]:
        yield name


def names():
    """The corpus's names again and again, with the letters before the last label swapped."""
    real = {name for file in ("hosts_stevenblack.txt", "adguard_dns_filter.txt")
            for name in NAME.findall((CORPUS / file).read_text())}
    real = sorted(name.rpartition(".") for name in real
                  if real.isdisjoint(parents(name)) and "xn--" not in name)
    made, letters = {}, string.ascii_lowercase
    for seed in itertools.count():
        swap = str.maketrans(letters, "".join(random.Random(seed).sample(letters, len(letters))))
        made.update((f"{head.translate(swap)}.{top}", None) for head, _, top in real)
        kept = [name for name in made if made.keys().isdisjoint(parents(name))]
        if len(kept) >= COUNT:
            return kept[:COUNT]


if __name__ == "__main__":
    print(*{"addresses": addresses, "names": names}[sys.argv[1]](), sep="\n")
