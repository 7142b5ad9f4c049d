# SPDX-License-Identifier: GPL-2.0-only
"""Compiled lists answer as their text does, and a damaged one is refused with the reason."""
import gzip
import json
import struct
import subprocess
import zlib

from harness import ROOT, TOOL, Case, helper, peak_memory, run, tool
from harness.lists import BLOCKED, MIXED, STORED, UNLISTED, verdicts

SAMPLES = ROOT / "tests/samples"
APPROXIMATE = ("--approximate", "1e-9")


class Compiled(Case):
    def compile(self, entries, *flags, **options):
        path = self.tmp / "list.bwl"
        self.said = tool("compile", "-", "-o", path, *flags, input="\n".join(entries),
                         **options).stderr
        return path

    def assert_answers(self, path, **options):
        self.assertEqual(verdicts(tool("check", "--file", path, *BLOCKED, *UNLISTED,
                                       **options).stdout),
                         ["blocked"] * len(BLOCKED) + ["unlisted"] * len(UNLISTED))

    def test_text_and_each_kind_of_file_answer_alike(self):
        self.assert_answers(self.write("text", MIXED))
        for flags in (), APPROXIMATE, (*APPROXIMATE, "-n", 100):
            path = self.compile(MIXED, *flags)
            self.assert_answers(path)
            self.assert_answers("-", input=gzip.compress(path.read_bytes()))

    def test_the_files_of_each_release_open(self):
        for kind in "exact", "approximate":
            paths = list(SAMPLES.glob(f"{kind}-*.bwl"))
            self.assertTrue(paths)
            for path in paths:
                self.assert_answers(path)
        self.assertCountEqual(tool("merge", SAMPLES / "exact-1.bwl").stdout.split(), STORED)

    def test_the_columns_and_status_of_check(self):
        path = self.compile(MIXED)
        done = tool("check", "--file", path, "-", input="WWW.Ads.example.\nx.example")
        self.assertEqual(done.stdout, f"WWW.Ads.example.\tblocked\t{path}\tads.example\n"
                                      "x.example\tunlisted\t-\t-\n")
        done = tool("check", "--json", "--file", path, 'http://x.example/"\x1b', status=1)
        self.assertEqual(json.loads(done.stdout), {"item": r'http://x.example/"\x1b', "entry": None,
                                                   "verdict": "unlisted", "list": None})
        self.assertEqual(tool("check", "--file", path, "http://x.example/\t\x1b", status=1).stdout,
                         "http://x.example/\\x09\\x1b\tunlisted\t-\t-\n")

    def test_an_exact_file_keeps_its_entries_and_an_approximate_one_says_it_cannot(self):
        entries = STORED + [f"host{number}.example" for number in range(20_000)]
        first = self.compile(entries).read_bytes()
        self.assertEqual(self.compile(entries[::-1]).read_bytes(), first)
        self.assertCountEqual(tool("merge", "-", input=first).stdout.split(), entries)
        self.assertIn("approximate", tool("merge", self.compile(MIXED, *APPROXIMATE),
                                          status=2).stderr)

    def test_overfilling_is_refused_and_the_old_file_stays(self):
        names = [f"host{number}.example" for number in range(1000)]
        path = self.compile(names * 2, *APPROXIMATE, "-n", 1000)
        before = path.read_bytes()
        self.compile([*names, "more.example"], *APPROXIMATE, "-n", 1000, status=2)
        self.assertIn("1,000", self.said)
        self.compile([], status=2)
        self.assertEqual(path.read_bytes(), before)

    def test_a_kill_leaves_the_old_file_and_no_other(self):
        path = self.compile(MIXED)
        process = self.start(TOOL, "compile", "-", "-o", path, stdin=subprocess.PIPE)
        process.stdin.write(b"a.example\n" * 300_000)
        process.kill()
        process.wait()
        self.assertEqual(list(self.tmp.iterdir()), [path])
        self.assert_answers(path)

    def test_a_link_is_followed_or_refused_but_never_replaced(self):
        link = self.tmp / "list.bwl"
        link.symlink_to("real")
        self.compile(MIXED, status=2)
        self.assertIn("a link to a file that does not exist", self.said)
        self.assertEqual(list(self.tmp.iterdir()), [link])

        real = self.write("real", "old")
        self.assertTrue(self.compile(MIXED).is_symlink())
        self.assert_answers(real)

    def test_a_cut_or_a_flipped_byte_is_found_in_every_field(self):
        sound = self.compile(MIXED).read_bytes()
        for at in range(8, len(sound), 3):
            for damaged in sound[:at], sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1:]:
                self.assertIn("is damaged at byte", tool("merge", "-", input=damaged,
                                                         status=2).stderr, at)

    def test_check_verifies_what_it_touches_and_reads_no_more(self):
        members = run(helper("urls"), 0, 1000, 1).stdout.split()
        path = self.compile(members, "--approximate", "1e-2", "-n", "1e8")
        done, peak = peak_memory("check", "--file", path, *members[:3])
        self.assertEqual(verdicts(done.stdout), ["blocked"] * 3)
        self.assertLess(peak, path.stat().st_size / 4)
        with open(path, "r+b") as file:
            file.seek(path.stat().st_size // 4)
            file.write(b"\xff" * (path.stat().st_size // 4))
        done = tool("check", "--file", path, *members, status=2)
        self.assertIn("is damaged at byte", done.stderr)
        self.assertNotIn("unlisted", done.stdout)

    def test_a_newer_version_is_refused(self):
        sound = self.compile(MIXED).read_bytes()
        header = sound[:8] + struct.pack("<HH", 2, 1)
        path = self.write("newer", header + struct.pack("<I", zlib.crc32(header)) + sound[16:])
        for command in ("merge", path), ("check", "--file", path, "ads.example"):
            self.assertIn("needs a newer bloomwall", tool(*command, status=2).stderr)
