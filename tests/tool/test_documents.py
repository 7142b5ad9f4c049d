# SPDX-License-Identifier: GPL-2.0-only
"""Documents, tables and rule sets give what their publishers meant, or are refused."""
import collections
import io
import ipaddress
import json
import re
import subprocess
import zipfile

from harness import Case, peak_memory, shared, tool
from harness.documents import CLOUD, REFUSALS, SHAPES


def merge(text, *flags, **options):
    return tool("merge", "-", *flags, input=text, **options)


def skipped(done):
    found = re.search(r"skipped ([\d,]+) line", done.stderr)
    return int(found[1].replace(",", "")) if found else 0


def archive(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as out:
        for name, text in members.items():
            out.writestr(name, text)
    return packed.getvalue()


def networks(texts):
    """The fewest prefixes that cover these, by Python's own arithmetic."""
    parsed = [ipaddress.ip_network(text) for text in texts]
    return [network for version in (4, 6) for network in ipaddress.collapse_addresses(
        each for each in parsed if each.version == version)]


class Shapes(Case):
    def check(self, shape, text, *flags):
        done = merge(text, *shape.flags.split(), *flags)
        self.assertCountEqual(done.stdout.split(), shape.entries.split(), done.stderr)
        self.assertEqual(skipped(done), shape.skipped, done.stderr)
        self.assertRegex(done.stderr, rf" as {shape.format}\b")

    def test_each_shape_is_recognised_or_named(self):
        for name, shape in SHAPES.items():
            with self.subTest(name):
                self.check(shape, shape.text)
                self.check(shape, shape.text, "--format", shape.format)

    def test_saved_on_windows(self):
        for name, shape in SHAPES.items():
            with self.subTest(name):
                self.check(shape, ("\n" + shape.text).replace("\n", "\r\n").encode("utf-16"))

    def test_no_break_spaces_and_bare_carriage_returns(self):
        for name in "nginx", "hosts.deny":
            self.check(SHAPES[name], re.sub(r"(?<=[,;:ywT]) ", "\xa0 ", SHAPES[name].text))
        table = SHAPES["action column"]
        self.check(table, re.sub("(?<!two)\n", "\r", table.text))

    def test_json_in_any_layout_and_order(self):
        for name, shape in SHAPES.items():
            if shape.format != "json" or name in ("JSON lines", "joined documents"):
                continue
            for layout in {"separators": ",:"}, {"indent": "\t", "sort_keys": True}:
                with self.subTest(name, **layout):
                    self.check(shape, json.dumps(json.loads(shape.text), **layout))

    def test_refusals_name_the_cause(self):
        for name, (text, flags, message) in REFUSALS.items():
            with self.subTest(name):
                done = merge(text, *flags.split(), status=2)
                self.assertRegex(done.stderr, message)
                self.assertEqual(done.stdout, "")

    def test_scan_is_suggested_only_where_it_finds_something(self):
        self.assertNotIn("scan", merge("Service unavailable\nTry later\n", status=2).stderr)

    def test_scan_loses_nothing_in_a_long_line(self):
        addresses = [f"2001:db8::{n:x}:1" for n in range(1, 60_000)]
        done = merge(" to ".join(addresses), "--format", "scan")
        self.assertEqual(done.stdout.split(), addresses)

    def test_typed_rules_late_in_a_long_list_of_names(self):
        done = merge("".join(f"h{n}.example\n" for n in range(50_000)) + "full:a.example\n")
        self.assertIn("=a.example", done.stdout.split())


class Archives(Case):
    def test_a_member_that_is_named_as_an_allow_list(self):
        for name in "whitelist.txt", "lists/Allow-List/domains", "exceptions.json":
            with self.subTest(name):
                done = merge(archive({"blacklists/proxy/domains": "a.example",
                                      name: '["ok.a.example"]'}))
                self.assertEqual(done.stdout.split(), ["a.example", "@@ok.a.example"])
                self.assertIn(f"({name}): read as exceptions", done.stderr)

    def test_where_chooses_members(self):
        packed = archive({"blocked-or-allowed.txt": "a.example", "other.txt": "b.example"})
        self.assertIn("--where member=", merge(packed, status=2).stderr)
        self.assertEqual(merge(packed, "--where", "member=blocked-or-allowed.txt").stdout,
                         "a.example\n")


class Accounting(Case):
    def test_every_command_names_all_top_level_domains_and_skipped_exceptions(self):
        domains = [f"*.zone{n}" for n in range(200)]
        rules = [f"DOMAIN-KEYWORD,word{n},DIRECT" for n in range(9)]
        path = self.write("list", [f"DOMAIN-SUFFIX,{name[2:]},REJECT" for name in domains] + rules)
        for command in (["merge", path], ["count", path], ["intersect", path, path],
                        ["compile", path, "-o", self.tmp / "out"],
                        ["check", "--file", path, "a.zone1"]):
            with self.subTest(command[0]):
                said = tool(*command).stderr
                self.assertEqual(set(re.findall(r"\*\.zone\d+", said)), set(domains))
                for rule in rules:
                    self.assertRegex(said, f"skipped an exception.*{rule}")

    def test_strict_sees_every_kind_of_skip(self):
        for text, quoted in (("Our list\nip,note\n192.0.2.1,x\n", "1: Our list"),
                             ('[\n"a.example",\n"a b"]', "3: a b"),
                             ("payload:\n- DOMAIN-KEYWORD,ads\n", "2: DOMAIN-KEYWORD")):
            self.assertIn(f"input:{quoted}", merge(text, "--strict", status=2).stderr)

    def test_one_match_among_several_files_is_enough(self):
        paths = [self.write(code, f"ip,country\n192.0.2.{n},{code}\n")
                 for n, code in enumerate(("DE", "FR"))]
        for command in ["merge"], ["compile", "-o", self.tmp / "out"]:
            said = tool(*command, *paths, "--where", "country=FR").stderr
            self.assertRegex(said, "(?s)DE: --where matches nothing.*read 1 IPv4 entry")
            said = tool(*command, *paths, "--where", "country=IT", status=2).stderr
            self.assertIn("country are: DE, FR", said)

    def test_rows_that_where_leaves_out_are_counted(self):
        self.assertIn("2 left out by --where", merge(CLOUD, "--where", "service=VM").stderr)


class Limits(Case):
    def document(self, count):
        return self.write("list", json.dumps({"prefixes": [
            {"ip_prefix": f"2001:db8:{n >> 16:x}:{n & 65535:x}::/64", "region": "north"}
            for n in range(count)]}))

    def test_nesting(self):
        self.assertEqual(merge("[" * 64 + '"a.example"' + "]" * 64).stdout, "a.example\n")
        merge("[" * 65 + '"a.example"' + "]" * 65, status=2)

    def test_memory(self):
        path = self.document(300_000)
        self.assertLess(peak_memory("count", path)[1], 5 * path.stat().st_size)
        self.assertIn("larger --memory", tool("count", "--memory", "24M", path, status=2).stderr)

    def test_size(self):
        spaces = self.start("sh", "-c", "echo [; yes \"$(printf %999s)\"", stdout=subprocess.PIPE)
        done = tool("merge", "-", stdin=spaces.stdout, status=2)
        self.assertIn("larger than 256 MiB", done.stderr)


class Corpus(Case):
    def merge(self, name, *flags):
        path = shared(f"corpus/documents/{name}")
        return path.read_text(), tool("merge", path, *flags).stdout.split()

    def check_names(self, printed, exact, suffixes):
        def covered(name):
            return any(name.endswith("." + suffix) for suffix in suffixes)
        self.assertCountEqual(printed, {name for name in suffixes if not covered(name)} |
                              {"=" + name for name in exact if not covered("." + name)})

    def test_every_input(self):
        cases = sorted(shared("inputs").glob("*.in"))
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case.stem):
                flags = case.with_suffix(".args")
                expected = case.with_suffix(".out").read_text().splitlines()
                done = tool("merge", case, *(flags.read_text().split() if flags.exists() else []),
                            status=None)
                if "# or refused" in expected:
                    expected.remove("# or refused")
                    if done.returncode == 2:
                        self.assertRegex(done.stderr, "unclear.*--(where|column)")
                        continue
                self.assertEqual(done.returncode, 0, done.stderr)
                # An exception that no entry covers may be printed or not.
                entries = self.write("entries", [line for line in expected if line[0] != "@"])
                printed = [line for line in done.stdout.splitlines()
                           if line in expected or line[0] != "@" or not tool(
                               "check", "--file", entries, re.sub(r"^@@=?|/\d+$", "", line),
                               status=None).returncode]
                self.assertCountEqual(printed, expected)

    def test_cloud_ranges(self):
        for flags, services in ([], None), (["--where", "service=S3,EC2"], ("S3", "EC2")):
            text, printed = self.merge("aws_ip_ranges.json", *flags)
            rows = json.loads(text)["prefixes"] + json.loads(text)["ipv6_prefixes"]
            self.assertCountEqual(map(ipaddress.ip_network, printed), networks(
                row.get("ip_prefix") or row["ipv6_prefix"] for row in rows
                if not services or row["service"] in services))

    def test_warning_list(self):
        text, printed = self.merge("misp_url_shorteners.json")
        self.check_names(printed, [], [name.lower().encode("idna").decode()
                                       for name in json.loads(text)["list"]])

    def test_rule_sets(self):
        text, printed = self.merge("clash_classical.yaml")
        self.check_names(printed, re.findall("- DOMAIN,(.*)", text),
                         re.findall("- DOMAIN-SUFFIX,(.*)", text))
        text, printed = self.merge("v2ray_geosite.txt")
        self.check_names(printed, re.findall("full:(.*)", text), re.findall(r"(?m)^[^:\n]+$", text))
        printed = self.merge("quantumult_pass_rules.list")[1]
        self.assertEqual({line[:2] for line in printed}, {"@@"})

    def test_registry(self):
        text, everything = self.merge("rir_delegated_afrinic.txt")
        countries = collections.defaultdict(list)
        for country, start, size in re.findall(r"\|(\w\w)\|ipv.\|(.*?)\|(\d+)", text):
            first = ipaddress.ip_address(start)
            countries[country] += [f"{start}/{size}"] if first.version == 6 else \
                ipaddress.summarize_address_range(first, first + int(size) - 1)
        self.assertCountEqual(map(ipaddress.ip_network, everything),
                              networks(sum(countries.values(), [])))
        printed = self.merge("rir_delegated_afrinic.txt", "--where", "country=KE")[1]
        self.assertCountEqual(map(ipaddress.ip_network, printed), networks(countries["KE"]))
