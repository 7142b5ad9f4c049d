# SPDX-License-Identifier: GPL-2.0-only
"""Markdown tables from the results. A comparison is made within each round: median (range)."""
from operator import sub, truediv
from statistics import median

from .rows import ADDRESS_ROWS, ADDRESSES, EMPTY, FEW, LIVE, OURS, ROWS, SPREAD

TRAFFIC = {"dns": "DNS question", "http": "HTTP request", "tls": "ClientHello",
           "bulk-tls": "TCP, TLS download", "bulk-http": "TCP, HTTP download", "bulk-udp": "UDP"}
LOADS = {"load": ("`load`, 1M addresses", 10), "add": ("`add -`, 100k addresses", 1)}


def number(value):
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 3 else 2}f}"


class Comparison:
    def __init__(self, operation, left, right):
        self.rounds = list(map(operation, left, right))
        self.value = median(self.rounds)
        self.unit = "×" if operation is truediv else " ns"

    def __str__(self):
        spread = f" ({number(min(self.rounds))} to {number(max(self.rounds))})"
        return number(self.value) + self.unit + (spread if len(self.rounds) > 1 else "")

    def at_least(self, target):
        verdict = "met" if self.value >= target else "MISSED"
        return [self, f"≥ {target}: {verdict}" if target else ""]

    def at_most(self, target):
        return [self, f"≤ {target}: {'met' if self.value <= target else 'MISSED'}"]


def against_best(figures, peers):
    """The peer with the least, and how many times ours that is."""
    best = min(peers, key=lambda peer: median(figures[peer]))
    return best, Comparison(truediv, figures[best], figures[OURS])


def peers_of(name, figures):
    return [peer for peer in ROWS[name].peers if peer in figures]


def versus(figures, peers, target):
    ours = number(median(figures[OURS]))
    if not peers:
        return [ours, "", "", ""]
    best, ratio = against_best(figures, peers)
    return [ours, f"{number(median(figures[best]))} {best}", *ratio.at_least(target)]


def addresses(results, traffic):
    for name, row in ADDRESS_ROWS.items():
        if name in results:
            times = results[name]["ns"][traffic]
            cells = versus(times, peers_of(name, times), row.target)
            yield [row.title, *(cells if traffic == "unlisted" else cells[:-1])]


def variant(results, contender, target):
    for name, row in ROWS.items():
        if name in results and contender in row.ours:
            times = results[name]["ns"][row.traffic[0]]
            yield [row.title, number(median(times[OURS])), number(median(times[contender])),
                   *Comparison(truediv, times[contender], times[OURS]).at_most(target)]


def names(results):
    every = results.get("names", {}).get("ns", {})
    for traffic, times in every.items():
        if traffic in TRAFFIC:
            yield [TRAFFIC[traffic], *Comparison(sub, times[OURS], times[EMPTY]).at_most(300),
                   *Comparison(truediv, times[OURS], times[FEW]).at_most(2),
                   number(median(every[f"listed-{traffic}"][OURS]))]


def bulk(results):
    for traffic, times in results.get("bulk", {}).get("ns", {}).items():
        yield [TRAFFIC[traffic], number(median(times[ADDRESSES])), number(median(times[OURS])),
               *Comparison(sub, times[OURS], times[ADDRESSES]).at_most(30)]


def megabytes(result):
    return {name: [used / 1e6] for name, used in result["bytes"].items()}


def memory(results):
    for name in "ipv4-1m", "prefixes-1m", "ipv6-1m", "names":
        if name in results:
            used = megabytes(results[name])
            yield [ROWS[name].title, *versus(used, peers_of(name, used), 5)]


def loads(results):
    for name, (title, target) in LOADS.items():
        if name in results:
            seconds = results[name]["seconds"]
            peaks = ", ".join(f"{number(used)} {who}"
                              for who, (used,) in megabytes(results[name]).items())
            yield [title, *versus(seconds, seconds.keys() - {OURS}, target), peaks]


def everyone(results):
    for name, row in ROWS.items():
        for contender, used in results.get(name, {}).get("bytes", {}).items():
            times = ", ".join(f"{traffic} {number(median(each[contender]))}"
                              for traffic, each in results[name]["ns"].items() if contender in each)
            yield [row.title, contender, times, "" if contender == EMPTY else number(used / 1e6)]


def table(title, head, lines):
    lines = ["| " + " | ".join(map(str, line)) + " |\n" for line in lines]
    rule = "|---" * (head.count("|") + 1)
    return f"### {title}\n\n| {head} |\n{rule}|\n{''.join(lines)}\n" if lines else ""


def markdown(results):
    race = "List | bloomwall, ns | Best peer, ns | Faster by"
    return "".join([
        table("Every contender", "List | Contender | ns a packet | MB", everyone(results)),
        table("Unlisted sources", f"{race} | Target", addresses(results, "unlisted")),
        table("Listed sources", race, addresses(results, "listed")),
        table("Unlisted sources, one packet at a time", race, addresses(results, "fenced")),
        table("The same entries in 32 lists", "List | One, ns | 32, ns | Ratio | Target",
              variant(results, SPREAD, 1.3)),
        table("With 100k live entries", "List | Without, ns | With, ns | Ratio | Target",
              variant(results, LIVE, 2)),
        table("Requests, with 1M names", "Unlisted | Over an empty hook | Target | "
              "Against 1,000 names | Target | Listed, ns", names(results)),
        table("Bulk data", "Packets | Addresses only, ns | With 1M names, ns | More | Target",
              bulk(results)),
        table("Kernel memory", "List | bloomwall, MB | Smallest peer, MB | Smaller by | Target",
              memory(results)),
        table("Loading", "Work | bloomwall, s | Best peer, s | Faster by | Target | "
              "Process memory, MB", loads(results)),
    ])
