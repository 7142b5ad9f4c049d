# SPDX-License-Identifier: GPL-2.0-only
"""Inside a guest: show real clients working, then blocked. `make demo` and `make shell` run it."""
import argparse
import ipaddress
import os
import shlex
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

from harness import run, tool
from harness.network import LISTED, SERVER, TWIN, Network

BUILT_IN = f"{LISTED.v4}\n{LISTED.v6}\nads.example\nhttp://news.example/tracker\n"
CURL = "curl -sSgk -m 30"
SHELL_HELP = f"""
This is Debian's kernel in a guest with no way out, and the module is in. Changes to files are
forgotten at `exit`. Every name resolves to a server that answers ping, DNS, HTTP and HTTPS, at
{SERVER.v4}, {LISTED.v4}, {TWIN.v4} and {LISTED.v6}. Try:

    curl http://ads.example/
    bloomwall add test ads.example {LISTED.v4}
    curl http://ads.example/; dig ads.example; ping -c1 {LISTED.v4}
    bloomwall stats

You are on "client"; `ip netns exec gateway bash` enters the NAT gateway on the way.
"""

# A probe is a shell command that succeeds when its traffic passes; item is what to check.
Probe = namedtuple("Probe", "item command")


def heading(text):
    print(f"\n== {text}\n")


def show(command):
    print(f"$ {command}")
    if subprocess.run(command, shell=True).returncode:
        sys.exit(f"the demo stopped because `{command}` failed")


def url_probe(url):
    # Connecting by address keeps DNS out of it, so that HTTP and TLS are seen to be judged.
    return Probe(url, f"{CURL} --connect-to ::{SERVER.v4}: {shlex.quote(url)}")


def is_address(item):
    try:
        return ipaddress.ip_address(item)
    except ValueError:
        return None


def probes(item):
    if is_address(item):
        return [Probe(item, f"ping -c1 -W5 {item}")]
    if "/" in item:
        return [url_probe(item)]
    return [Probe(item, f"dig +short +time=30 -q {shlex.quote(item)} | grep ."),
            url_probe(f"http://{item}/"), url_probe(f"https://{item}/")]


def blocked(item):
    return tool("check", item, status=None).returncode == 0


def pick_items(path):
    """Something listed of each kind that the list holds, and unlisted twins."""
    tool("load", "demo", path)
    kinds = {}
    for entry in sorted(tool("dump", "demo", "--sample", 200).stdout.splitlines()):
        if entry.startswith(("@@", "#")):
            continue
        item = entry.lstrip("=")
        if address := is_address(item.partition("/")[0]):
            kind, item = address.version, str(address + ("/" in item))
        else:
            kind = "/" in item
        if kind not in kinds and blocked(item):
            kinds[kind] = item
    twins = [item for item in (SERVER.v4, "news.example") if not blocked(item)]
    tool("unload", "demo")
    return list(kinds.values()), twins


def attempt(items, should_pass):
    as_expected = True
    for probe in (probe for item in items for probe in probes(item)):
        done = run("sh", "-c", probe.command, status=None)
        passed = done.returncode == 0
        reason = "" if passed else done.stderr.strip().partition("\n")[0]
        print(f"  {'works  ' if passed else 'BLOCKED'}  {probe.command}")
        if reason:
            print(f"           {reason}")
        as_expected &= passed == should_pass
    if not as_expected:
        sys.exit("the demo stopped because that was not what should have happened")


def demo(network, path):
    listed, twins = pick_items(path)
    # The server stands in for the listed addresses: nothing leaves the guest.
    network.server.ip(*(f"address replace {item} dev eth0" for item in listed if is_address(item)))
    heading("With no list, everything works")
    attempt(listed + twins, should_pass=True)
    heading("Load the list")
    show(f"bloomwall load demo {shlex.quote(str(path))}")
    heading("What is listed now fails")
    attempt(listed, should_pass=False)
    heading("What is not listed still works")
    attempt(twins, should_pass=True)
    heading("Statistics")
    show("bloomwall stats")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", nargs="?", type=Path)
    parser.add_argument("--shell", action="store_true")
    options = parser.parse_args()
    heading(f"Linux {os.uname().release}, in a guest")
    show("insmod build/bloomwall.ko")
    network = Network()
    Path("/etc/resolv.conf").write_text(f"nameserver {SERVER.v4}\n")
    with network.client:
        if options.shell:
            print(SHELL_HELP)
            subprocess.run(["bash", "--norc"], env={**os.environ, "PS1": "client:\\W# "})
            return
        if not options.list:
            options.list = Path("/run/demo.txt")
            options.list.write_text(BUILT_IN)
            show(f"cat {options.list}")
        demo(network, options.list)


if __name__ == "__main__":
    try:
        main()
    except AssertionError as error:
        sys.exit(str(error))
