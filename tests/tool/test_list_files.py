# SPDX-License-Identifier: GPL-2.0-only
"""What one FILE of a command means for another."""
from harness import Case, tool


class Together(Case):
    def entries(self, *paths):
        """As `merge` prints them, after checking that `compile` stores the same."""
        merged = tool("merge", *paths).stdout.split()
        tool("compile", *paths, "-o", self.tmp / "compiled")
        self.assertCountEqual(tool("merge", self.tmp / "compiled").stdout.split(), merged)
        return sorted(merged)

    def test_badfilter_and_important_reach_other_files(self):
        rules = self.write("rules", ["||a.example^", "||b.example^", "@@||c.example^"])
        fixes = self.write("fixes", ["||a.example^$badfilter", "||c.example^$important"])
        for paths in (rules, fixes), (fixes, rules):
            self.assertEqual(self.entries(*paths), ["b.example", "c.example"])
            self.assertIn(f"{rules}:1: ||a.example^\n", tool("merge", *paths).stderr)

    def test_an_exception_still_protects_a_plain_list(self):
        rules = self.write("rules", ["||ads.a.example^$important", "@@||a.example^"])
        plain = self.write("plain", ["www.a.example", "b.example"])
        self.assertEqual(self.entries(rules), ["ads.a.example"])
        self.assertEqual(self.entries(rules, plain), ["@@a.example", "b.example"])
        self.assertIn("$important rule inside a wider", tool("merge", rules, plain).stderr)

    def test_the_title_of_a_list_that_is_subtracted(self):
        blocked = self.write("blocked", ["a.example", "b.example", "c.example"])
        allowed = self.write("allowed", "# Whitelist\na.example\n\n# Shops\nb.example\n")
        self.assertEqual(tool("subtract", blocked, allowed).stdout, "c.example\n")
        both = self.write("both", "[block]\na.example\n[allow]\nb.example\n")
        self.assertIn("--where section=", tool("subtract", blocked, both, status=2).stderr)
