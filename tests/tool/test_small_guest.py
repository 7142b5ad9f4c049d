# SPDX-License-Identifier: GPL-2.0-only
"""A machine of 128 MiB. scripts/vm fails if its OOM killer runs."""
import random

from harness import ROOT, Case, run

SCRIPT = """insmod build/bloomwall.ko
for command in "load names $0" "load names $0" "load more $0" "add added -"; do
    bloomwall $command <$0
    echo "status $?"
done
bloomwall check $1 news.example
bloomwall pause && bloomwall stats >/dev/null && bloomwall unload names && echo unloaded"""


class SmallGuest(Case):
    def test_a_million_names_load_or_are_refused(self):
        generator = random.Random(1)
        names = [f"{generator.getrandbits(48):012x}.example" for _ in range(1_000_000)]
        done = run(ROOT / "scripts/vm", "-k", "6.12", "-m", 128, "sh", "-c", SCRIPT,
                   self.write("names", names), names[0], timeout=3600)
        *outputs, rest = done.stdout.split("status ")
        statuses = [text[0] for text in [*outputs[1:], rest]]
        self.assertEqual(len(statuses), 4)
        self.assertEqual(statuses[0], "0", done.stdout)
        for status, output in zip(statuses, outputs):
            self.assertTrue(status == "0" or status == "2" and "memory" in output, output)
        self.assertRegex(rest, f"{names[0]}\tblocked.*\nnews.example\tunlisted(?s:.*)unloaded")
