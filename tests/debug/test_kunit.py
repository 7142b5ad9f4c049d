# SPDX-License-Identifier: GPL-2.0-only
"""The KUnit suites, which run as the module that holds them is inserted."""
import re
from pathlib import Path

from harness import ROOT, Case
from harness.guest import insmod, rmmod


class KUnit(Case):
    def test_suites(self):
        self.addCleanup(rmmod)
        insmod(path=ROOT / "build/kunit/bloomwall.ko")
        reports = sorted(Path("/sys/kernel/debug/kunit").glob("*/results"))
        self.assertTrue(reports, "no suite ran")
        for path in reports:
            report = path.read_text()
            for name, skipped in re.findall(r"(?m)^    ok \d+ (\S+)( # SKIP)?", report):
                print("skip" if skipped else "ok", f"kunit.{path.parent.name}.{name}")
            with self.subTest(path.parent.name):
                self.assertTrue(re.search(r"(?m)^ok \d+ ", report), report)
