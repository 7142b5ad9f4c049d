# SPDX-License-Identifier: GPL-2.0-only
"""Under `scripts/vm -e`: count a packet's instructions from the driver to its drop or its socket.

An XDP program sends frames into a veth pair, so they arrive without an skb, as from a network card.
The arguments are ROW ROUNDS [peers] [baseline].
"""
import json
import socket
import struct
import sys
import time
from pathlib import Path

from harness import run, tool, wait_for
from harness.guest import insmod
from harness.namespace import Namespace

from . import BUILD, RESULTS, baseline, bpf, contenders, elements, traffic
from .data import ROUTABLE, directory
from .rows import (ATTACHED, BASELINE, DRIVER_ROWS, FLOOR, IPSET_RAW, NFT_INGRESS, OURS, UNFILTERED,
                   XDP_HASH)

WARM_UP, COUNTED = 512, 8192  # as in xdp.bpf.c
FRAMES = WARM_UP + COUNTED + 1
DEVICE, MAC, PORT = "bench", "02:00:00:00:00:01", 9
ROOM = 4  # Cache misses are not counted, so a peer is at its best with a large table.

PACKET = traffic.ip(traffic.UDP, bytes(4), traffic.SERVER,
                    struct.pack("!HHHxx", 40000, PORT, 26) + bytes(18))
FRAME = bytes.fromhex(MAC.replace(":", "") + "020000000002" "0800") + PACKET


def drop_all(programs, data):
    programs.attach("drop_all", socket.if_nametoindex(DEVICE))


def xdp_hash(programs, data):
    bpf.fill(programs.map("listed"), 4, (data / "bpf-hash").read_bytes())
    programs.attach("drop_listed", socket.if_nametoindex(DEVICE))


def nft_ingress(programs, data):
    run("nft", "-f", "-", input=f"""table netdev bench {{
        set listed {{ type ipv4_addr; size {ROOM * contenders.count(data)}; }}
        chain early {{
            type filter hook ingress device {DEVICE} priority 0; ip saddr @listed drop;
        }}
    }}\n""")
    elements.send(data / "nft-ingress")


def attached(programs, data):
    contenders.bloomwall(data)
    tool("attach", DEVICE)


def choose(extras):
    """Each contender's set-up, which takes the BPF programs and the row's data."""
    chosen = {FLOOR: drop_all, UNFILTERED: lambda programs, data: None}
    if "peers" in extras:
        chosen |= {XDP_HASH: xdp_hash, NFT_INGRESS: nft_ingress,
                   IPSET_RAW: lambda _, data: contenders.ipset("hash:ip", ROOM)(data)}
    if "baseline" in extras:
        chosen[BASELINE] = lambda _, data: contenders.bloomwall_baseline(data)
    return chosen | {OURS: lambda _, data: contenders.bloomwall(data), ATTACHED: attached}


def counters():
    """How many frames the driver has received, and how many packets IP has delivered."""
    net = Path("/proc/thread-self/net")
    received = (net / "dev").read_text().partition(f"{DEVICE}:")[2].split()[1]
    names, values = (line.split() for line in (net / "snmp").read_text().splitlines()[:2])
    return int(received), int(values[names.index("InDelivers")])


def count_round(programs, sources, to_deliver):
    """The instructions for one frame, with those that send it."""
    job = struct.pack("16x3I", 0, socket.if_nametoindex("sender"),
                      sum(struct.unpack_from("10H", PACKET))) + sources
    before = counters()
    job = programs.send_frames("send", job, FRAME, FRAMES)
    received, delivered = (now - then for now, then in zip(counters(), before))
    if (received, delivered) != (FRAMES, to_deliver):
        raise AssertionError(f"of {FRAMES} frames, {received} arrived and {delivered} were "
                             f"delivered; {to_deliver} should have been delivered")
    start, end = struct.unpack_from("2Q", job)
    return (end - start) / COUNTED


def count_contender(name, programs, data, rounds):
    """Each round has other sources. The socket is never read, so it soon discards what it gets."""
    counts = {}
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 0)
        receiver.bind(("", PORT))
        for kind in "listed", "unlisted":
            sources = 2 * (data / f"{kind}-routable").read_bytes()
            passes = name == UNFILTERED or (kind == "unlisted" and name != FLOOR)
            firsts = (number * FRAMES % ROUTABLE for number in range(rounds))
            counts[kind] = [count_round(programs, sources[4 * first:4 * (first + FRAMES)],
                                        FRAMES if passes else 0) for first in firsts]
    return counts


def measure(name, set_up, programs, data, rounds):
    """Hooks and XDP programs add instructions in every namespace, so only one exists at a time."""
    namespace = Namespace("bench")
    namespace.sysctl("net.ipv6.conf.default.disable_ipv6", 1)
    namespace.ip(f"link add {DEVICE} address {MAC} type veth peer name sender",
                 f"address add {socket.inet_ntoa(traffic.SERVER)}/32 dev {DEVICE}",
                 f"link set {DEVICE} up", "link set sender up")
    try:
        with namespace:
            run("ethtool", "-K", DEVICE, "gro", "on")
            set_up(programs, data)
            time.sleep(2)  # for deferred work; the guest skips idle time
            return count_contender(name, programs, data, rounds)
    finally:
        namespace.close()
        time.sleep(2)
        wait_for(lambda: Path("/sys/module/bloomwall/refcnt").read_text() == "0\n",
                 "the XDP program to release the module")


def main(row, rounds, *extras):
    data = directory(DRIVER_ROWS[row].data[0])
    insmod()
    if "baseline" in extras:
        insmod(path=baseline.MODULE)
    programs = bpf.Object(BUILD / "xdp.bpf.o", listed=ROOM * contenders.count(data))
    counts = {}
    for name, set_up in choose(extras).items():
        counts[name] = measure(name, set_up, programs, data, int(rounds))
        (RESULTS / f"{row}.json").write_text(json.dumps({"instructions": counts}))


if __name__ == "__main__":
    main(*sys.argv[1:])
