# SPDX-License-Identifier: GPL-2.0-only
"""The guest is what it should be, and the KUnit suites pass in it."""
import re

from harness import ROOT
from machine import MipsCase

ELF_32_BIT_BIG_ENDIAN = b"\x7fELF\1\2"


class KUnit(MipsCase):
    module = None

    def test_the_machine_is_32_bit_and_big_endian(self):
        for name in "bloomwall", "bloomwall.ko":
            self.assertEqual((ROOT / "build/mips" / name).read_bytes()[:6], ELF_32_BIT_BIG_ENDIAN)

    def test_suites(self):
        self.guest.ask("insmod", "/kunit.ko", "")
        self.guest.ask("rmmod")
        log = self.kernel_log()
        reports = re.findall(r"(?ms)^    # Subtest: (.*?)^(not ok|ok) \d+ (\S+)", log)
        for report, result, suite in reports:
            for name, skipped in re.findall(r"(?m)^    ok \d+ (\S+)( # SKIP)?", report):
                print("skip" if skipped else "ok", f"kunit.{suite}.{name}")
            with self.subTest(suite):
                self.assertEqual(result, "ok", report)
        self.assertEqual(len(reports), sum(path.read_text().count("kunit_test_suite(")
                                           for path in ROOT.glob("tests/kunit/*.c")))
