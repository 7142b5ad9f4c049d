# SPDX-License-Identifier: GPL-2.0-only
"""Each format gives what its publisher listed, however the file was saved, and says what not."""
import codecs
import os
import pty
import re
import subprocess
import time

from harness import TOOL, Case, peak_memory, tool
from harness.lists import SAMPLES

SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n\n")).encode(),
    "indented": lambda text: re.sub("(?m)^(?=.)", "  ", text).encode(),
    "trailing blanks": lambda text: text.replace("\n", "  \n").encode(),
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16LE": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "upper-case names": lambda text: text.replace(".example", ".EXAMPLE").encode(),
}


def merge(text, *flags, **options):
    return tool("merge", "-", *flags, input=text, **options)


def skipped(done):
    found = re.search(r"skipped ([\d,]+) line", done.stderr)
    return int(found[1].replace(",", "")) if found else 0


class Samples(Case):
    def check(self, done, sample):
        self.assertCountEqual(done.stdout.split(), sample.entries.split())
        self.assertEqual(skipped(done), sample.skipped, done.stderr)

    def test_each_format_is_recognised_or_named(self):
        for name, sample in SAMPLES.items():
            with self.subTest(name):
                done = tool("merge", self.write("list", sample.text))
                self.check(done, sample)
                self.assertRegex(done.stderr, rf" as {sample.format}\b")
                self.check(merge(sample.text, "--format", sample.format), sample)

    def test_however_it_was_saved(self):
        for name, sample in SAMPLES.items():
            for way, save in SAVED_AS.items():
                with self.subTest(name, saved=way):
                    self.check(merge(save(sample.text)), sample)

    def test_the_result_reads_back(self):
        for name, sample in SAMPLES.items():
            with self.subTest(name):
                printed = merge(sample.text).stdout
                self.assertEqual(merge(printed, "--strict").stdout, printed)


class Lines(Case):
    def test_skipped_lines_are_counted_by_cause_and_quoted(self):
        path = self.write("list", ["a.example"] * 9 + ["300.1.1.1"] * 5 + ["word"])
        said = tool("merge", path).stderr
        self.assertIn("read 9 names as plain; 8 duplicates", said)
        self.assertRegex(said, r"5: not a valid address\n" + "".join(
            rf".*{path}:{line}: 300\.1\.1\.1\n" for line in (10, 11, 12)) + ".*1: a word")

    def test_line_numbers_hold_in_a_long_file(self):
        lines = [f"host{number}.example" for number in range(100_000)]
        lines[77_776] = "192.0.2.256"
        self.assertIn("input:77777: 192.0.2.256", merge("\n".join(lines)).stderr)

    def test_strict_fails_on_unreadable_and_unsupported_lines_only(self):
        for line in "300.1.1.1", "||a.example^$third-party":
            done = merge(f"||b.example^\n||c.example^\n{line}\n", "--strict", status=2)
            self.assertIn(f"input:3: {line}", done.stderr)
            self.assertEqual(done.stdout, "")
        self.assertEqual(merge(SAMPLES["hosts"].text, "--strict").stdout.count("\n"), 3)

    def test_subdomains(self):
        self.assertEqual(merge("0.0.0.0 a.example", "--subdomains", "yes").stdout, "a.example\n")
        self.assertEqual(merge("||a.example^", "--subdomains", "no").stdout, "=a.example\n")

    def test_an_unclear_column_is_asked_for(self):
        table = "first,second\na.example,b.example\nc.example,d.example\n"
        self.assertRegex(merge(table, status=2).stderr, r"1 \(first\), 2 \(second\).*--column")
        for column in "second", "SECOND", "2":
            self.assertEqual(merge(table, "--column", column).stdout, "b.example\nd.example\n")
        self.assertIn('no column "third"', merge(table, "--column", "third", status=2).stderr)

    def test_address_and_digits_is_a_url_only_among_urls(self):
        self.assertEqual(merge("192.0.2.9/24\n").stdout, "192.0.2.0/24\n")
        self.assertEqual(merge("192.0.2.9/24\n", "--format", "urls").stdout,
                         "http://192.0.2.9/24\n")
        self.assertEqual(merge("198.51.100.1\n198.51.100.3\n192.0.2.9/33\n").stdout,
                         "198.51.100.1\n198.51.100.3\n")

    def test_a_range_in_a_remark_is_not_blocked(self):
        ours = "ours: 198.51.100.0-198.51.100.255"
        for line, entry in (("a.example", "a.example"), ("0.0.0.0 a.example", "=a.example"),
                            ("||a.example^", "a.example"), ("192.0.2.1\t8", "192.0.2.1"),
                            ("Label:192.0.2.0-192.0.2.3", "192.0.2.0/30")):
            texts = [f"{line}\n{line}\n{mark} {ours}\n" for mark in ("#", ";", "!", "//")]
            if not line.startswith("Label"):
                texts += [f"{line} # {ours}\n", f"{line} # {ours.replace(' ', '')}\n",
                          f"{line}\n{line}\nNever block {ours}\n"]
            for text in texts:
                with self.subTest(text):
                    self.assertEqual(merge(text).stdout, entry + "\n")
        url = "http://a.example/r?x:192.0.2.1-192.0.2.9\n"
        self.assertEqual(merge(url).stdout, url)
        self.assertEqual(merge("a.example\nb.example\nLabel:192.0.2.0-192.0.2.3\n").stdout,
                         "192.0.2.0/30\na.example\nb.example\n")

    def test_no_row_or_rule_is_dropped_unseen(self):
        for text, quoted in (("domain,note\nintranet,old host\na.example,x\n", "2: intranet"),
                             ("id,domain\n#1,b.example\n2,a.example\n", "2: #1,b.example")):
            done = merge(text)
            self.assertEqual(done.stdout, "a.example\n")
            self.assertIn(quoted, done.stderr)
        self.assertEqual(merge("||a.example^\n||a.example^\n[2001:db8::1]\n").stdout,
                         "2001:db8::1\na.example\n")

    def test_each_ipset_has_its_own_netmask(self):
        self.assertEqual(merge("create a hash:ip netmask 24\ncreate b hash:ip netmask 30\n"
                               "add a 192.0.2.9\nadd b 198.51.100.6\ndestroy a\n"
                               "create a hash:ip\nadd a 203.0.113.9\n").stdout,
                         "192.0.2.0/24\n198.51.100.4/30\n203.0.113.9\n")
        sets = [f"create s{number} hash:ip netmask 24\n" for number in range(257)]
        self.assertEqual(merge("".join(sets[:256]) + "add s0 192.0.2.9").stdout, "192.0.2.0/24\n")
        self.assertIn("input:257: more than 256", merge("".join(sets), status=2).stderr)

    def test_text_in_another_encoding_is_not_guessed(self):
        done = merge("a.example\nb.example\nbücher.example\n".encode("latin-1"))
        self.assertEqual(done.stdout, "a.example\nb.example\n")
        self.assertRegex(done.stderr, r"not UTF-8.*\n.*b\\xfccher")
        self.assertIn("byte-order mark", merge("a.example\n".encode("utf-16-le"), status=2).stderr)

    def test_control_characters_stay_text(self):
        done = merge("a.example\nb.example\nhttp://c.example/\x1b[2J\x7f\"\n\x1b]0;x\x07\x9b\n")
        self.assertIn('http://c.example/%1B[2J%7F"', done.stdout.split())
        self.assertIn(r"\x1b]0;x\x07\xc2\x9b", done.stderr)
        self.assertNotRegex(done.stdout + done.stderr, "[\0-\x09\x0b-\x1f\x7f-\x9f]")

    def test_what_is_no_list(self):
        for text, cause in (("<!DOCTYPE html>\n<a href=x>\npublisher.example\n", "HTML page"),
                            (bytes(range(256)) * 9, "binary file"),
                            ("Service unavailable\nTry again later\na.example\n", "unreadable")):
            done = merge(text, status=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")


class Limits(Case):
    def check(self, fits, too_much, cause):
        done = merge(f"x.example\ny.example\n{too_much}\n{fits}\n")
        self.assertEqual(done.stdout.count("\n"), 3, done.stderr)
        self.assertEqual(skipped(done), 1)
        self.assertRegex(done.stderr, f"1: .*{cause}.*\n.*input:3: ")

    def test_line(self):
        self.check("a.example #".ljust(2**16, "x"), "b.example #".ljust(2**16 + 1, "x"), "64 KiB")

    def test_name(self):
        labels = 3 * ("a" * 63 + ".")
        self.check(labels + "b" * 53 + ".example", labels + "b" * 54 + ".example", "253")
        self.check("a" * 63 + ".example", "a" * 64 + ".example", "63")

    def test_url(self):
        url = "http://a.example/"
        self.check(url.ljust(8192, "p"), url.ljust(8193, "q"), "8 KiB")

    def test_depth(self):
        self.check(f"http://{'a.' * 15}example/p", f"http://{'b.' * 16}example/p", "16 host labels")
        self.check("http://a.example" + "/p" * 32, "http://a.example" + "/q" * 33, "32 path")

    def test_a_deeper_request_is_judged_by_its_prefixes(self):
        path = self.write("list", ["http://a.example/p/p"])
        tool("check", "--file", path, f"http://{'w.' * 40}a.example" + "/p" * 100)
        tool("check", "--file", path, f"http://{'w.' * 40}a.example" + "/q" * 100, status=1)

    def test_memory_does_not_grow_with_the_text(self):
        for line in "||a.example^\n", "a.example #" + "x" * 1000:
            path = self.write("list", "||b.example^\n||c.example^\n" + line * (60**4 // len(line)))
            self.assertLess(peak_memory("merge", "--memory", "24M", path)[1], 24 << 20)


class Progress(Case):
    def test_a_bar_only_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        readers = [self.start(TOOL, "merge", "-", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                              stderr=where) for where in (terminal, subprocess.PIPE)]
        os.close(terminal)
        for _ in range(4):
            time.sleep(0.5)
            for reader in readers:
                reader.stdin.write(b"a.example\n" * 200_000)
        said = [reader.communicate()[1] for reader in readers]
        self.assertRegex(os.read(screen, 65536), rb"\r[^\n]*standard input")
        self.assertNotIn(b"\r", said[1])
