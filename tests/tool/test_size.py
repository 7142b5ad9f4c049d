# SPDX-License-Identifier: GPL-2.0-only
"""`size`, and the filters that it describes."""
import json
import math

from harness import Case, helper, run, tool, tool_json


def size(*flags):
    return tool_json("size", *flags)


class Size(Case):
    def test_ten_billion(self):
        for n in "1e10", "10G":
            result = size("-n", n, "-p", "0.0001")
            self.assertEqual([result[key] for key in ("n", "p", "bits", "hashes", "bytes")],
                             [10**10, 1e-4, 191_701_167_548, 14, 23_962_645_944])
            self.assertAlmostEqual(result["true_p"], 1.008e-4, 7)
        self.assertRegex(tool("size", "-n", "1e10", "-p", "0.0001").stdout,
                         r"(?s)191,701,167,548.*22\.3 GiB.*hashes +14.*1\.008e-04")

    def test_memory_solves_for_the_other(self):
        n = size("--memory", "1G", "-p", "1e-4")["n"]
        self.assertLessEqual(size("-n", n, "-p", "1e-4")["bytes"], 2**30)
        self.assertGreater(size("-n", n + 1, "-p", "1e-4")["bytes"], 2**30)
        self.assertAlmostEqual(size("--memory", "1G", "-n", "1e9")["p"],
                               math.exp(-2**33 / 1e9 * math.log(2)**2), 8)

    def test_nonsense_is_refused(self):
        for flags in ("-n 0 -p 0.1", "-n 5 -p 1", "-n 5 -p 0", "-n -5 -p 0.1", "-n 5 -p nan",
                      "-n 1e30 -p 0.1", "-n 1e19 -p 1e-9", "-n 5", "-n 5 -p 0.1 --memory 1G"):
            with self.subTest(flags):
                done = tool("size", *flags.split(), status=2)
                self.assertEqual(done.stdout, "")
                self.assertIn("bloomwall", done.stderr)

    def test_filters_are_as_described(self):
        n = 200_000
        for rate, strangers in (1e-2, 10**6), (1e-4, 10**7), (1e-6, 10**7):
            described = size("-n", n, "-p", rate)
            built = json.loads(run(helper("filter_rate"), "urls", n, rate, strangers).stdout)
            with self.subTest(rate):
                self.assertEqual(built["bits"], 8 * described["allocated"]["bytes"])
                self.assertEqual(built["hashes"], described["allocated"]["hashes"])
                self.assertLessEqual(built["bits"], 1.2 * described["bits"])
                self.assertLessEqual(described["allocated"]["expected_p"], rate)
                self.assertEqual(built["missed"], 0)
                # Ten matches are too few to measure a rate: chance alone could double them.
                self.assertLessEqual(built["wrong"], max(rate * strangers, 30))
