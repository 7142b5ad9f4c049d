# SPDX-License-Identifier: GPL-2.0-only
"""An allow list that is loaded from several files."""
from harness import one_stock_kernel, tool
from harness.guest import ModuleCase


@one_stock_kernel("6.12")
class AllowFiles(ModuleCase):
    def dump(self, *files):
        paths = [self.write(f"list{number}", lines) for number, lines in enumerate(files)]
        tool("load", "good", *paths, "--action", "allow")
        return tool("dump", "good").stdout.split()

    def test_badfilter_works_across_files(self):
        rules = ["@@||a.example^", "@@||b.example^"]
        self.assertCountEqual(self.dump(rules), ["a.example", "b.example"])
        self.assertEqual(self.dump(rules, ["@@||b.example^$badfilter"]), ["a.example"])

    def test_each_file_decides_what_its_exceptions_mean(self):
        self.assertCountEqual(self.dump(["@@||a.example^"], ["||b.example^", "@@||x.b.example^"]),
                              ["a.example", "b.example", "@@x.b.example"])

    def test_important_works_across_files(self):
        self.assertEqual(self.dump(["||a.example^", "@@||x.a.example^"],
                                   ["||a.example^$important"]), ["a.example"])

    def test_a_dumped_url_reads_back(self):
        self.assertEqual(self.dump(["http://a.example/x%2C"]), ["http://a.example/x%2C"])
