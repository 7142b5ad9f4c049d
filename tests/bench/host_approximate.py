# SPDX-License-Identifier: GPL-2.0-only
"""What approximate filters miss, match wrongly and take."""
import json

from harness import helper, run, tool_json

from .report import number, table

ENTRIES = 10**6


def row(kind, rate, strangers):
    built = json.loads(run(helper("filter_rate"), kind, ENTRIES, rate, strangers).stdout)
    size = built["bits"] / tool_json("size", "-n", ENTRIES, "-p", rate)["bits"]
    met = not built["missed"] and built["wrong"] <= rate * strangers and size <= 1.2
    return [kind, f"{rate:.0e}", built["missed"], f"{built['wrong']:,} of {strangers:,}",
            f"{built['wrong'] / strangers:.1e}", number(built["bits"] / ENTRIES),
            number(size) + "×", "met" if met else "MISSED"]


print(table("Approximate lists of 1M entries",
            "Entries | P | Missed | Wrong | Rate | Bits each | Of the textbook's | ≤ P, ≤ 1.2×",
            [row(kind, rate, strangers) for kind in ("names", "urls")
             for rate, strangers in ((1e-2, 10**7), (1e-4, 10**7), (1e-6, 10**8))]), end="")
