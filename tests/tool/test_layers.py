# SPDX-License-Identifier: GPL-2.0-only
"""scripts/layers accepts a tree that keeps to the layers, and names each kind of violation."""
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, Case

CLEAN = {
    "kmod/lists/list.h": "struct bw_list {\n};\n",
    "userspace/util/a.h": "",
    "userspace/util/b.h": '#include "util/a.h"\n',
    "userspace/lists/list.h": '#include "util/b.h"\n',
    "userspace/cmd/load.c": '#include "lists/list.h"\n',
    **{f"userspace/set/{n}.c": "" for n in range(16)},
    **{f"userspace/cmd/{n}.c": "" for n in range(17)},
}


def check(changes):
    with tempfile.TemporaryDirectory() as root:
        for name, text in {**CLEAN, **changes, "scripts/layers": ""}.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        script = shutil.copy(ROOT / "scripts/layers", Path(root, "scripts"))
        return subprocess.run([script], capture_output=True, text=True)


class Layers(Case):
    def assert_only_error(self, changes, pattern):
        result = check(changes)
        self.assertEqual((result.returncode, result.stderr), (1, ""))
        self.assertRegex(result.stdout, rf"\A.*{pattern}.*\n\Z")

    def test_a_clean_tree_passes(self):
        result = check({})
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "", ""))

    def test_an_upward_include(self):
        self.assert_only_error({"userspace/util/c.c": '#include "lists/list.h"\n'},
                               "util/c.c includes userspace/lists/list.h")

    def test_a_cycle_through_a_source_and_its_header(self):
        self.assert_only_error({"userspace/util/a.c": '#include "util/b.h"\n'},
                               "include each other: .*util/a")

    def test_a_seventeenth_source(self):
        self.assert_only_error({"userspace/set/16.c": ""}, "userspace/set has more than 16")

    def test_a_tag_with_two_definitions(self):
        self.assert_only_error({"userspace/util/a.h": "struct bw_list {\n};\n"},
                               "bw_list is defined in kmod/lists/list.h and userspace/util/a.h")

    def test_a_folder_in_no_layer(self):
        self.assert_only_error({"userspace/new/a.c": ""}, "new/a.c: its folder is in no layer")
