# SPDX-License-Identifier: GPL-2.0-only
"""Shapes that publishers use, in which an entry could be taken for an exception or the reverse."""
import json

from harness import Case, tool


def merge(text, *flags, **options):
    return tool("merge", "-", *flags, input=text if isinstance(text, str) else json.dumps(text),
                **options)


class Shapes(Case):
    def check(self, text, entries, *flags):
        done = merge(text, *flags)
        self.assertCountEqual(done.stdout.split(), entries.split(), done.stderr)
        return done.stderr


class Comments(Shapes):
    def test_a_remark_about_the_file_is_no_heading(self):
        for remark in ("Wildcards allowed", "Redistribution permitted", "allow 24h for updates",
                       "Allowed to be redistributed", "Comments allowed"):
            with self.subTest(remark):
                self.check(f"# {remark}\na.example\n", "a.example")

    def test_the_name_of_a_product_does_not_make_exceptions(self):
        for name in "Trusted Shops", "[Trusted Shops]", "Unblocked games":
            with self.subTest(name):
                self.check(f"0.0.0.0 a.example\n# {name}\n0.0.0.0 b.example\n",
                           "=a.example =b.example")
                self.assertIn("--where section=", merge(f"# {name}\nb.example\n", status=2).stderr)
        self.check("a.example\n# Trusted hosts\nb.example\n", "a.example @@b.example")

    def test_a_comment_that_makes_exceptions_is_named(self):
        said = self.check("a.example\n# Whitelist\nb.example\nc.example\n",
                          "a.example @@b.example @@c.example")
        self.assertEqual(said.count('under the comment "Whitelist"'), 1)

    def test_a_verdict_after_a_line_of_a_hosts_file(self):
        said = self.check("0.0.0.0 a.example # ads\n0.0.0.0 b.example # do not block\n",
                          "=a.example")
        self.assertIn("b.example", said)

    def test_comments_in_yaml(self):
        self.check("payload:\n  - DOMAIN-SUFFIX,a.example\n  # whitelist\n  - DOMAIN,ok.a.example\n"
                   "  - DOMAIN,b.example,REJECT\n  # blocklist\n  - DOMAIN,c.example\n",
                   "a.example @@=ok.a.example =b.example =c.example")
        self.check("domains:\n  - a.example\n  - 'b.example' # do not block\n  - c.example # ads",
                   "a.example @@b.example c.example")
        self.check("domains:\n  # allowed\n  - a.example\nips:\n  - 192.0.2.1\n",
                   "@@a.example 192.0.2.1")
        self.check("# allowed\nlan: true\ndomains:\n  # See the whitelist\n  - a.example\n",
                   "a.example")

    def test_an_unclear_comment_in_yaml(self):
        text = "domains:\n  # whitelist\n  - a.example\n  # other\n  - b.example\n"
        self.assertRegex(merge(text, status=2).stderr, "input:5: .*--column")
        self.check(text, "@@a.example b.example", "--column", "domains")

    def test_comments_far_into_yaml(self):
        names = [f"host{number}.example" for number in range(5000)]
        self.check("domains:\n" + "".join(f"  - {name} # whitelisted\n  - x{name}\n"
                                          for name in names),
                   " ".join(f"@@{name} x{name}" for name in names))


class Headings(Shapes):
    def test_sets_in_braces(self):
        self.check("define bad = {\n192.0.2.0/24,\n198.51.100.1,\n198.51.100.3\n}\n"
                   "define whitelist = {\n192.0.2.7\n}\n",
                   "192.0.2.0/24 198.51.100.1 198.51.100.3 @@192.0.2.7")
        self.check("{+block{ads}}\n.a.example\n{-block}\nok.a.example\n{+block}\nb.example\n",
                   "a.example @@ok.a.example b.example")

    def test_a_bare_heading_on_several_threads(self):
        def names(word):
            return [f"{word}{number}.example" for number in range(60_000)]
        for heading in "whitelist", "allow", "do not block ":
            path = self.write("list", names("bad") + [heading] + names("good"))
            said = tool("compile", path, "--approximate", "0.01", "-o", f"{path}.bwl").stderr
            self.assertIn("60,000 names, 60,000 exceptions", said)

    def test_postfix_access_table(self):
        self.check("a.example REJECT\nok.a.example OK\nb.example REJECT\n",
                   "a.example @@ok.a.example b.example")

    def test_hosts_allow(self):
        rules = "sshd: 192.0.2.7\nALL: 198.51.100. : deny\n"
        self.check(rules, "192.0.2.7 198.51.100.0/24")
        self.check("#\n# /etc/hosts.allow: who may connect\n" + rules,
                   "@@192.0.2.7 198.51.100.0/24")
        self.assertCountEqual(tool("merge", self.write("hosts.allow", rules.split("\n")))
                              .stdout.split(), ["@@192.0.2.7", "198.51.100.0/24"])


class Records(Shapes):
    def test_a_date_of_removal(self):
        self.check([{"DomainAddress": "a.example", "DeleteDate": None},
                    {"DomainAddress": "b.example", "DeleteDate": "2026-02-01T00:00:00"}],
                   "a.example")
        self.check("domain,removed_at\na.example,\nb.example,2026-02-01\nc.example,0000-00-00\n",
                   "a.example c.example")

    def test_a_severity_that_does_nothing(self):
        self.check("#domain,#severity\na.example,suspend\nb.example,noop\n", "a.example")

    def test_the_default_of_one_tracker(self):
        self.check({"trackers": {"a.example": {"default": "block"},
                                 "b.example": {"default": "ignore"}}}, "a.example @@b.example")

    def test_the_sites_on_which_a_rule_applies_are_not_blocked(self):
        block = {"type": "block"}
        said = self.check(
            [{"action": block, "condition": {"requestDomains": ["a.example"]}},
             {"action": block, "condition": {"requestDomains": ["b.example"],
                                             "initiatorDomains": ["news.example"]}},
             {"action": block, "trigger": {"url-filter": "ads", "if-domain": ["shop.example"]}}],
            "a.example")
        self.assertIn("skipped 2 lines", said)
        self.check({"action_map": {"a.example": {"heuristicAction": "block"}},
                    "snitch_map": {"a.example": ["news.example"]}}, "a.example")

    def test_a_category_that_is_a_priority(self):
        self.check([{"serviceArea": "Mail", "category": "Optimize", "ips": ["192.0.2.0/24"]},
                    {"serviceArea": "Mail", "category": "Allow", "ips": ["198.51.100.0/24"]}],
                   "192.0.2.0/24 198.51.100.0/24")
        self.check([{"category": "Allow", "ip": "192.0.2.1"}], "@@192.0.2.1")

    def test_a_relay_with_a_name_and_an_address(self):
        relays = [{"fqdn": "r.example", "ipv4_addr_in": "192.0.2.1"}]
        self.assertIn("--column", merge(relays, status=2).stderr)
        self.check(relays, "192.0.2.1", "--column", "ipv4_addr_in")

    def test_a_verdict_in_a_remark_a_status_or_a_flag(self):
        self.check("domain,comment\na.example,phishing\nb.example,false positive - do not block\n"
                   "c.example,removed from whitelist\n", "a.example @@b.example c.example")
        self.check("domain,status\na.example,offline\nb.example,delisted\n", "a.example")
        self.check("domain,should_block\na.example,true\nb.example,false\n", "a.example")

    def test_a_list_with_a_name(self):
        for name in "Allow list", "White list":
            self.check({"lists": [{"name": name, "entries": ["a.example"]},
                                  {"name": "Trusted Shops", "entries": ["b.example"]}]},
                       "@@a.example b.example")

    def test_ranges_under_the_name_of_their_cloud(self):
        city = [{"range": "192.0.2.0/24", "hostname": "paris.cloud.example"}]
        self.check({"cloud.example": {"Europe": {"Paris": city}}}, "192.0.2.0/24")

    def test_typed_sets(self):
        self.check("domain_set:\n  - a.example\ndomain_suffix_set:\n  - b.example\n"
                   "ip_cidr6_set:\n  - 2001:db8::/32\n", "=a.example b.example 2001:db8::/32")

    def test_bars_with_commas_in_a_field(self):
        self.check("64500 | Example, US | 192.0.2.1 | ssh\n64501 | Other | 192.0.2.3 | ssh\n"
                   "64502 | Third, Inc | 192.0.2.5 | ssh\n", "192.0.2.1 192.0.2.3 192.0.2.5")

    def test_two_nearby_addresses_on_each_line(self):
        text = "192.0.2.0 192.0.2.9\n198.51.100.6 198.51.100.7\n"
        self.assertIn("--column 1-2", merge(text, status=2).stderr)
        self.check(text, "192.0.2.0/29 192.0.2.8/31 198.51.100.6/31", "--column", "1-2")


class Output(Case):
    def test_urls_with_separators_read_back(self):
        ends = "a%2C", "b%2Cphishing", "c%3Bmalware%2Cspam%2C", "d,e", "f;", "g?h=,"
        text = "".join(f"http://a.example/{end}\n" for end in ends)
        self.assertEqual(merge(text).stdout, text)
