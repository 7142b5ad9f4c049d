# SPDX-License-Identifier: GPL-2.0-only
"""Real lists and published vectors, against what a separate reader made of them."""
import csv
import hashlib
import ipaddress
import re

from harness import Case, helper, run, shared, tool
from harness.lists import verdicts


def table(path):
    with open(shared(path), newline="") as rows:
        return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE))


def count(pattern, text):
    return sum(int(number.replace(",", "")) for number in re.findall(pattern, text))


class Corpus(Case):
    def test_every_row(self):
        rows = table("corpus/lists/expected.tsv")
        self.assertGreaterEqual(len(rows), 15)
        for row in rows:
            with self.subTest(row["file"]):
                lines = tool("merge", shared(f"corpus/lists/{row['file']}")).stdout.splitlines(True)
                self.assertEqual(len(lines), int(row["lines"]))
                self.assertEqual(hashlib.sha256("".join(sorted(lines)).encode()).hexdigest(),
                                 row["sha256_of_sorted_merge"])
                self.assertEqual(sum(ipaddress.ip_network(line.strip()).num_addresses
                                     for line in lines if re.fullmatch(r"[\d./]+\n", line)),
                                 int(row["ipv4_addresses"]))

    def test_every_case(self):
        cases = sorted(shared("cases").glob("*.in"))
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case.stem):
                self.assertCountEqual(tool("merge", case).stdout.splitlines(),
                                      case.with_suffix(".out").read_text().splitlines())

    def test_every_line_is_read_or_accounted_for(self):
        for name in "adguard_dns_filter.txt", "urlhaus_online.csv":
            path = shared(f"corpus/lists/{name}")
            rules = [line for line in path.read_text().split("\n") if line.strip()[:1] not in "!#"]
            said = tool("merge", path).stderr
            read = count(r"([\d,]+) (?:IPv\d entr|name|URL|exception)", said.partition(";")[0])
            skipped = count(r"skipped ([\d,]+) line", said)
            self.assertEqual(read + skipped, len(rules), said)
            self.assertEqual(count(r"(?m)^bloomwall:   ([\d,]+): ", said), skipped)
            self.assertLess(skipped, read / 50)

    def test_adguards_own_exceptions_hold(self):
        done = tool("check", "--file", shared("corpus/lists/adguard_dns_filter.txt"),
                    "www.googleadservices.com", "googleadservices.com")
        self.assertEqual(verdicts(done.stdout), ["unlisted", "blocked"])

    def test_urlhaus_blocks_neither_itself_nor_whole_hosts(self):
        done = tool("check", "--file", shared("corpus/lists/urlhaus_online.csv"), "github.com",
                    "https://urlhaus.abuse.ch/url/3564454/", status=1)
        self.assertEqual(verdicts(done.stdout), ["unlisted", "unlisted"])

    def test_safe_browsing_vectors(self):
        rows = table("corpus/vectors/safebrowsing_canonicalization.tsv")
        self.assertGreater(len(rows), 25)
        for row in rows:
            with self.subTest(row["input"]):
                url = row["input"].encode().decode("unicode_escape").encode("latin-1")
                # The routine keeps neither scheme nor port.
                expected = re.sub(r"^https?(://[^/:]*)(:\d+)?", r"http\1", row["expected"])
                self.assertEqual(run(helper("canonical_url"), input=url).stdout, expected)
