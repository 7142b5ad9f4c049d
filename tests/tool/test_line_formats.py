# SPDX-License-Identifier: GPL-2.0-only
"""The formats that are read line by line never block what a file allows, nor change its reach."""
import random
import re

from harness import Case, tool
from harness.lists import verdicts

ZONE = "$TTL 300\n@ SOA localhost. root.localhost. 1 1 1 1 1\n@ NS localhost.\n"


def merge(text, *flags, **options):
    return tool("merge", "-", *flags, input=text, **options)


def skipped(done):
    found = re.search(r"skipped ([\d,]+) line", done.stderr)
    return int(found[1].replace(",", "")) if found else 0


class Lists(Case):
    def check(self, *rows, flags=()):
        """Each row is a text, its entries, and how many lines it skips if any."""
        for text, entries, *skips in rows:
            with self.subTest(text[:200]):
                done = merge(text, *flags)
                self.assertCountEqual(done.stdout.split(), entries.split(), done.stderr)
                self.assertEqual(skipped(done), sum(skips), done.stderr)

    def check_orders(self, *rows, head="", flags=()):
        """The order of the rules does not matter."""
        for text, *result in rows:
            for lines in text.split("\n"), text.split("\n")[::-1]:
                self.check((head + "\n".join(lines), *result), flags=flags)

    def check_lines(self, *rows):
        """Each row is one line and its entries. A line that gives none must be counted."""
        others = "x.example\ny.example\nz.example\n"
        for line, entries in rows:
            self.check((others + line, f"{others} {entries}", not entries))
            if entries:
                self.check((line, entries))


class Typed(Lists):
    def test_several_entries_on_a_line(self):
        for separator in (" ", "\t", ",", ", ", ";", "; ", " ; ", "|", " | ", "\u00a0", "，",
                          "\u3000"):
            for entries in (["192.0.2.1", "192.0.2.3", "2001:db8::1"],
                            ["192.0.2.0/25", "198.51.100.0/24", "203.0.113.0/24"],
                            ["a.example", "b.example", "c.example"]):
                self.check_lines((separator.join(entries), " ".join(entries)))
        self.check_lines(
            ("a.example, b.example and c.example", "a.example b.example c.example"),
            ("a.example, 192.0.2.1, http://b.example/x", "a.example 192.0.2.1 http://b.example/x"),
            ("a.example b.example # c.example", "a.example b.example"),
            ("http://a.example/x http://b.example/y", "http://a.example/x http://b.example/y"),
            ("http://a.example/x,http://b.example/y", "http://a.example/x http://b.example/y"),
            ("http://a.example/x, http://b.example/y,", "http://a.example/x http://b.example/y"))
        self.check(("192.0.2.1, 192.0.2.300, 192.0.2.5", "192.0.2.1 192.0.2.5", 1))

    def test_what_only_looks_like_several(self):
        self.check_lines(
            ("192.0.2.1 ; host.example", "192.0.2.1"),
            ("a.example ; b.example is its twin", "a.example"),
            ("192.0.2.0 255.255.255.0", "192.0.2.0/24"),
            ("192.0.2.0 0.0.0.255", ""),
            ("a.example 192.0.2.1", ""),
            ("see a.example for details", ""),
            ("a.example is down", ""),
            ("192.0.2.1 - 9", ""),
            ("192.0.2.4 - 192.0.2.7 # four", "192.0.2.4/30"),
            ("http://a.example/x 192.0.2.1", "http://a.example/x"))

    def test_bullets_numbers_and_quotes(self):
        for form in ("- %s", "* %s", "• %s", "•%s", "1. %s", "12) %s", "(3) %s", "- [ ] %s", '"%s"',
                     "'%s',", "“%s”", "<%s>", "`%s`", '2. "%s" # note'):
            for entry in "a.example", "192.0.2.0/24", "2001:db8::1", "http://a.example/x":
                self.check(("x.example\n" + form % entry, "x.example " + entry))

    def test_defanged(self):
        self.check_lines(
            ("a[.]example", "a.example"), ("a(.)b{.}example", "a.b.example"),
            ("a[dot]b(DOT)example", "a.b.example"), ("a [dot] example", "a.example"),
            ("192[.]0[.]2[.]0/24", "192.0.2.0/24"), ("192.0.2[.]1[:]80", "192.0.2.1"),
            ("2001[:]db8[:][:]1", "2001:db8::1"),
            ("hxxps[:]//a[.]example/x[.]php", "http://a.example/x.php"),
            ("hXXp[://]a.example/x", "http://a.example/x"),
            ("hxxp://a.example/x[.]php - phishing", "http://a.example/x.php"),
            ("http://a.example/x[.]y", "http://a.example/x[.]y"))

    def test_a_note_is_no_part_of_an_entry(self):
        for note in (" - phishing", " (seen 2024)", " phishing", "\tmalware", " [kit] 2024/01/02",
                     " — reported by cert.example", " | online", ",phishing,2024", " 12", ",",
                     ";malware"):
            self.check(("x.example\ny.example\nhttp://a.example/x" + note,
                        "x.example y.example http://a.example/x"))
        self.check_lines(("a.example (phishing)", "a.example"), ("192.0.2.1 - ssh", "192.0.2.1"))

    def test_a_url_keeps_what_is_its_own(self):
        self.check_lines(
            ("http://a.example/my file.exe", "http://a.example/my%20file.exe"),
            ("http://a.example/bill (1).zip - malware", "http://a.example/bill%20(1).zip"),
            ("http://a.example/x - drops evil.exe", ""),
            ("@@http://a.example/x", "@@http://a.example/x"),
            ("http://a.example/x,y", "http://a.example/x,y"),
            ("http://a.example/r?u=1,http://b.example", "http://a.example/r?u=1,http://b.example"))

    def test_glued_by_cat(self):
        for first in "198.51.100.0/24", "198.51.100.7", "2001:db8::/32":
            for second in "192.0.2.1", "192.0.2.0/24", "2001:db8:1::/48":
                self.check_lines((first + second, ""))
        self.check_lines(("198.51.100.0/24a.example", ""),
                         ("http://a.example/xhttp://b.example/y", ""),
                         ("198.51.100.9/24.exe", "http://198.51.100.9/24.exe"))

    def test_unicode_names_that_browsers_accept(self):
        self.check_lines(
            ("straße.😀.example", "xn--strae-oqa.xn--e28h.example"),
            ("ß😀.example", "xn--" + "ß😀".encode("punycode").decode() + ".example"),
            ("r3---sn._x.-bücher-.example", "r3---sn._x.xn---bcher--o2a.example"),
            ("ａ。ｂ．example", "a.b.example"),
            ("soft\u00adhyphen.example\u200b", "softhyphen.example"),
            ("http://BÜCHER。example/x", "http://xn--bcher-kva.example/x"),
            ("a\ufffd.example", ""))


class Verdicts(Lists):
    def test_a_verdict_on_the_line(self):
        for form in ("allow %s", "ALLOW: %s", "allow from %s", "permit %s", "whitelist = %s",
                     "- do not block %s", "%s allow", "%s (whitelisted)", "%s - false positive",
                     "%s # do not block", "%s\tALLOW"):
            for good in "ok.a.example", "192.0.2.7", "http://a.example/x":
                self.check((f"deny a.example\n192.0.2.0/24 block\n{form % good}\n",
                            f"a.example 192.0.2.0/24 @@{good}"))
        self.check(("deny 192.0.2.1\nallow 0.0.0.0/0\n", "192.0.2.1", 1),
                   ("deny ::1:2\ndeny =a.example\n", "::1:2 =a.example"),
                   ("a.example # removed from the whitelist\n", "a.example"),
                   ("a.example # bypass\nhttp://b.example/x OK\n", "a.example http://b.example/x"))

    def test_headings(self):
        for allow, block in (("[whitelist]", "[blacklist]"), ("[bypass_list]", "[block_list]"),
                             ("Whitelist:", "Blocked domains:"), ("WHITELIST", "BLOCKLIST"),
                             ("# Allowed hosts", "# Malware"), ("; do not block", "; block"),
                             ("## --- Partner whitelist ---", "## --- End ---"),
                             ("# Allowlist (never block these)", "# end of allowlist"),
                             ("=== Exceptions ===", "=== Ads ==="),
                             ("Whitelist: our partners", "# Section: blocked"),
                             ("# The following domains are allowed", "# Not allowed")):
            text = f"a.example\n\n{allow}\nok.a.example\n192.0.2.0/24\n\n{block}\nb.example\n"
            for flags in (), ("--format", "plain", "--strict"):
                self.check((text, "a.example @@ok.a.example @@192.0.2.0/24 b.example"), flags=flags)

    def test_headings_among_other_formats(self):
        hosts, rules = "0.0.0.0 a.example\n" * 4, "||a.example^\n" * 4
        self.check(
            (hosts + "# Whitelist\nok.example\n", "=a.example @@ok.example"),
            (hosts + "# Whitelist\n0.0.0.0 ok.example\n# More\n0.0.0.0 b.example\n",
             "=a.example =b.example", 1),
            ("# Whitelist\n# 0.0.0.0 ok.example\n" + hosts, "=a.example"),
            (rules + "! Whitelist\nok.a.example\n", "a.example @@ok.a.example"),
            ("! Exceptions\n@@||ok.a.example^\n" + rules + "b.example\n",
             "a.example b.example @@ok.a.example"),
            ("Bad:192.0.2.0-192.0.2.255\nWhitelist:192.0.2.8-192.0.2.11\n",
             "192.0.2.0/24 @@192.0.2.8/30"),
            ("192.0.2.0/24\n!192.0.2.7\n! 192.0.2.8 was here\n", "192.0.2.0/24 @@192.0.2.7"))

    def test_a_comment_that_only_mentions_a_whitelist(self):
        for remark in ("Whitelist: https://publisher.example/ok.txt", "Whitelist applied",
                       "To be whitelisted, write to us", "Whitelisted domains were removed",
                       "See the whitelist", "Whitelist: 12", "VPN bypass", "Safe browsing",
                       "Proxy list", "Title: no whitelist", "Report false positives here",
                       "False positives? Tell us", "Excluded private ranges"):
            self.check((f"# {remark}\na.example\n# {remark}\nb.example\n", "a.example b.example"))
        self.check(("# Feed\n# Minus Example whitelist\n# Daily\na.example\n", "a.example"))

    def test_an_unclear_section_is_refused_until_it_is_chosen(self):
        for text in ("[allow]\nok.example\n[other]\nb.example\n",
                     "# Whitelist\nok.example\n\n# Other\nb.example\n"):
            done = merge(text, status=2)
            self.assertRegex(done.stderr, r'(?i)input:\d: .*"other".*--where section=')
            self.assertEqual(done.stdout, "")
            self.check((text, "b.example"), flags=("--where", "section=other"))
        merge("# Exceptions:\n# ok.example\n\nb.example\n", status=2)
        merge("[block_list]\na.example\n[proxy_list]\nb.example\n", status=2)
        self.check(("[ads]\na.example\n[social]\nb.example\n", "a.example b.example"))

    def test_a_heading_far_into_a_long_list(self):
        def names(word):
            return [f"{word}{number}.example" for number in range(60_000)]
        for heading in "# whitelist", "[allow]", "whitelist:":
            lines = names("bad") + [heading] + names("good") + ["[block]"] + names("worse")
            self.assertEqual(set(tool("merge", self.write("list", lines)).stdout.split()),
                             set(names("bad") + names("@@good") + names("worse")))


class Holes(Lists):
    def test_dnsmasq(self):
        block = "address=/a.example/#\n"
        self.check_orders(
            (block + "server=/ok.a.example/b.example/192.0.2.53", "a.example @@ok.a.example", 1),
            (block + "address=/ok.a.example/192.0.2.1", "a.example @@ok.a.example"),
            (block + "host-record=ok.a.example,192.0.2.1", "a.example @@=ok.a.example"),
            (block + "cname=ok.a.example,b.example,60", "a.example @@=ok.a.example"),
            (block + "server=/example/192.0.2.53", "a.example", 1),
            (block + "server=/example/#", "a.example", 1),
            ("address=/*.a.example/#", "a.example @@=a.example"),
            (block + "address=/*.a.example/#", "a.example"))

    def test_unbound(self):
        block = 'local-zone: "a.example." refuse\n'
        self.check_orders(
            (block + 'local-zone: "ok.a.example." transparent', "a.example @@ok.a.example"),
            (block + 'local-data: "ok.a.example. A 192.0.2.1"', "a.example @@=ok.a.example"),
            (block + 'local-zone: "example." transparent', "a.example", 1),
            (block + 'local-zone: "ok.a.example." redirect\nlocal-data: "ok.a.example A 192.0.2.1"',
             "a.example @@ok.a.example"),
            ('local-zone: "a.example" static\nlocal-zone: "ok.a.example" inform',
             "a.example @@ok.a.example"),
            ('local-zone: "a.example" redirect\nlocal-data: "ok.a.example A 192.0.2.1"',
             "a.example @@=ok.a.example"), head="server:\n")
        self.check((block + 'forward-zone:\n name: "ok.a.example"\n',
                    "a.example @@ok.a.example", 1))

    def test_rpz(self):
        block = "a.example CNAME .\n*.a.example CNAME .\n"
        self.check_orders(
            ("*.a.example CNAME .", "a.example @@=a.example"),
            (block + "*.b.a.example CNAME .", "a.example"),
            (block + "ok.a.example A 192.0.2.1", "a.example @@=ok.a.example"),
            (block + "ok.a.example CNAME ok.a.example.", "a.example @@=ok.a.example"),
            (block + "*.ok.a.example CNAME rpz-passthru.", "a.example @@ok.a.example", 1),
            ("a.example CNAME .\n*.a.example CNAME rpz-passthru.", "=a.example", 1), head=ZONE)
        self.check_orders(("*.a.example CNAME .", "a.example"), head=ZONE,
                          flags=("--subdomains", "yes"))

    def test_hosts(self):
        self.check_orders(
            ("0.0.0.0 a.example b.example\n192.0.2.1 a.example", "=b.example @@=a.example"),
            ("0.0.0.0 a.example\n192.0.2.1 ok.a.example", "=a.example", 1))
        self.check_orders(("0.0.0.0 a.example\n192.0.2.1 ok.a.example", "a.example @@ok.a.example"),
                          flags=("--subdomains", "yes"))

    def test_a_hole_in_a_long_list(self):
        lines = [f"local=/host{number}.example/" for number in range(100_000)]
        path = self.write("list", ["server=/ok.host99999.example/192.0.2.53", *lines])
        done = tool("check", "--file", path, "ok.host99999.example", "www.host99999.example")
        self.assertEqual(verdicts(done.stdout), ["unlisted", "blocked"])

    def test_emule(self):
        self.check_orders(
            ("192.0.2.0 - 192.0.2.255 , 0 , bad\n192.0.2.8 – 192.0.2.15 , 200 , good\n"
             "198.51.100.0 - 198.51.100.9 , 200 , good", "192.0.2.0/24 @@192.0.2.8/29", 1))

    def test_ipset(self):
        add = "add bad 192.0.2.0/24\n"
        self.check((add + "add whitelist4 192.0.2.7\n", "192.0.2.0/24 @@192.0.2.7"),
                   (add + "add not_allowed 198.51.100.7\n", "192.0.2.0/24 198.51.100.7"),
                   (add + "del bad 192.0.2.7\n", "192.0.2.0/24 @@192.0.2.7"),
                   (add + "del bad 192.0.2.0/24\n" + add, "192.0.2.0/24", 1))


class Adblock(Lists):
    def test_important(self):
        self.check_orders(
            ("||a.example^$important\n@@||a.example^", "a.example", 1),
            ("||a.example^$important\n@@||ok.a.example^", "a.example", 1),
            ("||a.example^$important\n@@||ok.a.example^$important", "a.example @@ok.a.example"),
            ("||ads.a.example^$important\n||b.a.example^\n@@||a.example^", "ads.a.example", 2),
            ("||ads.ok.a.example^$important\n||a.example^\n@@||ok.a.example^",
             "a.example @@ok.a.example", 1),
            ("||a.example^$important\n||a.example^$important,badfilter\n@@||a.example^",
             "@@a.example", 2))

    def test_loose_exceptions(self):
        for rule, entry in (("@@://ok.a.example^", "@@=ok.a.example"),
                            ("@@ok.a.example^", "@@ok.a.example"),
                            ("@@|https://ok.a.example", "@@=ok.a.example"),
                            ("@@||ok.a.example/*", "@@ok.a.example"),
                            ("@@a.example/ok/", "@@http://a.example/ok")):
            self.check((f"||a.example^\n||b.example^\n{rule}\n", f"a.example b.example {entry}"))
        self.check(("||a.example^\n@@||*.a.example^\n", "=a.example", 1),
                   ("||a.example^\n@@.ok.a.example^\n", "a.example @@ok.a.example", 1))

    def test_open_ends(self):
        self.check(("||a.example/t.gif?\n||b.example/ads/*\n||c.example^*\n||d.example/\n",
                    "http://a.example/t.gif http://b.example/ads c.example d.example"),
                   ("||*.test^\n://a.example^\n", "*.test =a.example"),
                   ("||*.a.example^\n", "a.example @@=a.example"),
                   ("://*.a.example^\n|a.example^\n", "a.example"),
                   ("||a.example^\n||b.example/?\n||c.example/ad*\n", "a.example", 2))

    def test_each_skipped_exception_is_named(self):
        rules = [f"@@||ok{number}*.a.example^" for number in range(5)] + [
            "@@||ok.a.example^$script", "@@/ok[0-9]/", "@@-ok-"]
        said = merge("\n".join(["||a.example^", *rules])).stderr
        for rule in rules:
            self.assertRegex(said, "skipped an exception.*" + re.escape(rule))


class Models(Case):
    """Random rules, against what Adblock and a resolver would do with them."""
    NAMES = ["a.example", "b.a.example", "c.b.a.example", "d.a.example"]
    ASKED = NAMES + [f"w.{name}" for name in NAMES]

    def compare(self, lines, expected):
        """It never blocks more. It blocks less only if it says so. Returns if they are equal."""
        done = merge("\n".join(lines))
        entries = done.stdout.split()

        def covered(name, mark):
            return f"{mark}={name}" in entries or any(
                mark + name.split(".", labels)[-1] in entries for labels in range(5))
        blocked = {name for name in self.ASKED if covered(name, "") and not covered(name, "@@")}
        with self.subTest(lines):
            self.assertLessEqual(blocked, expected)
            if blocked != expected:
                self.assertRegex(done.stderr, "also lets through|inside a wider", entries)
        return blocked == expected

    @staticmethod
    def matches(pattern, name):
        if pattern.startswith("="):
            return name == pattern[1:]
        return name == pattern or name.endswith("." + pattern.removeprefix("*."))

    def test_adblock(self):
        rng, equal = random.Random(1), 0
        for _ in range(120):
            # From the weakest: a block, an exception, an important block, an important exception.
            rules = [(rng.choice([0, 0, 0, 1, 1, 2, 2, 3]),
                      rng.choice(["", "", "=", "*."]) + rng.choice(self.NAMES)) for _ in range(4)]
            lines = ["@@" * (rank % 2) + ("||" + pattern).replace("|=", "") + "^" +
                     "$important" * (rank // 2) for rank, pattern in rules]
            equal += self.compare(lines, {name for name in self.ASKED if max(
                (rank for rank, pattern in rules if self.matches(pattern, name)),
                default=1) % 2 == 0})
        self.assertGreater(equal, 90)

    def test_rpz(self):
        rng, equal = random.Random(2), 0
        owners = [star + name for name in self.NAMES for star in ("", "*.")]
        for _ in range(120):
            rules = {owner: rng.choice([".", ".", "rpz-passthru.", "other.example."])
                     for owner in rng.sample(owners, 4)}
            expected = set()
            for name in self.ASKED:
                tried = [name] + ["*." + name.split(".", labels)[-1] for labels in range(1, 5)]
                if next((rules[owner] for owner in tried if owner in rules), None) == ".":
                    expected.add(name)
            equal += self.compare([ZONE] + [f"{owner} CNAME {rules[owner]}" for owner in rules],
                                  expected)
        self.assertGreater(equal, 60)
