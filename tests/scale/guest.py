# SPDX-License-Identifier: GPL-2.0-only
"""guest.py FILE COUNT: the part of scale.py that runs in the guest."""
import resource
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

from harness import helper, run, tool
from harness.guest import insmod, meminfo
from harness.network import SERVER, Network
from scale import gib, require

SAMPLE = 10_000


def verdicts(output):
    return dict(line.split("\t")[:2] for line in output.splitlines())


def load(gateway, path, count):
    size = path.stat().st_size
    began = time.monotonic()
    gateway.tool("load", "urls", path, timeout=None)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    stats = gateway.stats("urls")
    require(stats["urls"] == count,
            f"the kernel took {stats['urls']:,} URLs in {time.monotonic() - began:.0f} s")
    require(stats["memory_bytes"] < size + (4 << 20) and peak < 64 << 20,
            f"the filter is held once: {gib(stats['memory_bytes'])} in the kernel, at most "
            f"{peak >> 20} MiB in the tool, in a guest of {gib(meminfo('MemTotal'))}")


def request(client, url):
    parts = urlsplit(url)
    return client.http(SERVER.v4, parts.hostname, parts.path)


def main(path, count):
    insmod()
    net = Network()
    members = run(helper("urls"), 0, SAMPLE, count // SAMPLE).stdout
    others = run(helper("urls"), count, SAMPLE, 1).stdout
    listed = members.split()[-1]
    require(request(net.client, listed) == "ok", f"{listed} is served before the load")

    load(net.gateway, path, count)
    found = verdicts(net.gateway.tool("check", "-", input=members + others).stdout)
    require(all(found[url] == "blocked" for url in members.split()),
            f"the kernel blocks all of {SAMPLE:,} members")
    twins = [url for url in others.split() if found[url] == "unlisted"]
    wrong = sorted(set(others.split()) - set(twins))
    in_file = verdicts(tool("check", "--file", path, *wrong, *twins[:20], status=None).stdout)
    require(in_file.items() <= found.items() and len(in_file) == len(wrong) + 20,
            f"it matches {len(wrong)} of {SAMPLE:,} others, as does the file")

    require(request(net.client, listed) == "reset", f"a request for {listed} is reset")
    require(request(net.client, twins[0]) == "ok", f"one for {twins[0]} is served")
    net.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
