# SPDX-License-Identifier: GPL-2.0-only
"""`merge` against iprange, and on ten times the input."""
from harness import helper

from .race import lap, mebibytes, race, ratio, require, scratch, seconds
from .report import table

with scratch() as directory:
    lap(directory, f"{helper('sample')} addresses 5e7 >large; head -n 5000000 large >small")
    ours, peer = race(directory, "bloomwall merge small", "iprange small")
    require(ours[0].output == peer[0].output, "merge and iprange differ")
    small, large = race(directory, "bloomwall merge small | wc -l",
                        "bloomwall merge large | wc -l")
    print(table("`merge`", "Random IPv4 lines | bloomwall, s | MiB | Against, s | Ratio | Target", [
        ["5M", seconds(ours), mebibytes(ours), f"{seconds(peer)} iprange",
         *ratio(peer, ours).at_least(1)],
        ["50M", seconds(large), mebibytes(large), f"{seconds(small)} 5M lines",
         *ratio(large, small).at_most(12)]]), end="")
