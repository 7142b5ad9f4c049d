# SPDX-License-Identifier: GPL-2.0-only
"""The commands that change and show the kernel's lists, as the tool runs them."""
import gzip
import json
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from harness import TOOL, one_stock_kernel, run, tool, tool_json, wait_for
from harness.clients import dns_question
from harness.guest import ModuleCase, RouterCase, install_module, module_loaded, rmmod
from harness.lists import BLOCKED, MIXED, STORED, UNLISTED, verdicts
from harness.network import LISTED, PUBLIC_CLIENT, TWIN
from harness.packets import UDP, ip, sealed, udp
from harness.router import Packet

AS_NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")


@one_stock_kernel("6.12")
class Lists(RouterCase):
    def check(self, *items):
        return verdicts(self.router.tool("check", *items, status=None).stdout)

    def assert_mixed(self):
        self.assertEqual(self.check(*BLOCKED, *UNLISTED),
                         ["blocked"] * len(BLOCKED) + ["unlisted"] * len(UNLISTED))

    def test_a_dump_reads_back(self):
        self.router.load("list", MIXED)
        self.assert_mixed()
        dump = self.router.tool("dump", "list").stdout.split()
        self.assertCountEqual(dump, STORED)
        self.router.tool("unload", "list")
        self.router.tool("add", "list", "-", input="\n".join(dump))
        self.assert_mixed()
        stats = self.router.stats("list")
        self.assertEqual([stats[key] for key in ("action", "paused", "ipv4_addresses",
                                                 "ipv6_prefixes", "names", "urls", "packets")],
                         ["block", False, 193, 2, 2, 2, 0])

    def test_approximate_lists_from_text_and_from_a_file(self):
        self.router.load("list", MIXED, "--approximate", "1e-9", "-n", 1000)
        self.assert_mixed()
        filter_ = self.router.stats("list")["approximate"]
        self.assertEqual(filter_["bits"],
                         8 * tool_json("size", "-n", 1000, "-p", "1e-9")["allocated"]["bytes"])
        self.assertIn("cannot be listed", self.router.tool("dump", "list").stderr)
        overfilled = self.router.tool("load", "list", "-", "--approximate", "1e-9", "-n", 1,
                                      input="a.example\nb.example", status=2)
        self.assertIn("raise -n", overfilled.stderr)
        self.router.tool("add", "list", "@@www.ads.example", "new.example")
        self.router.tool("load", "list", "tests/samples/approximate-1.bwl")
        names = "ads.example", "new.example", "www.ads.example", "b.example"
        self.assertEqual([self.router.fate(Packet(PUBLIC_CLIENT.v6, TWIN.v6, port=53, name=name))
                          for name in names],
                         ["refused", "refused", "passed", "passed"])

    def test_bans_expire_and_are_renewed(self):
        self.router.tool("add", "bans", LISTED.v4, "short.example", "renewed.example",
                         "--timeout", "4s")
        self.router.tool("add", "bans", "renewed.example", "--timeout", "1h")
        wait_for(lambda: self.router.fate(Packet(LISTED.v4, TWIN.v4)) == "passed", "the expiry")
        self.assertRegex(self.router.tool("dump", "bans", "--added").stdout,
                         r"\Arenewed\.example\t# 59m\d+s left\n\Z")
        self.assertIn("not among", self.router.tool("del", "bans", LISTED.v4).stderr)
        self.assertEqual(self.check(LISTED.v4, "renewed.example"), ["unlisted", "blocked"])

    def test_del_and_flush_undo_only_what_was_added(self):
        self.router.load("feed", ["ads.example"])
        self.router.tool("add", "mine", "ads.example", "a.example", "b.example")
        said = self.router.tool("del", "mine", "-", input="ads.example\na.example").stderr
        self.assertIn("ads.example is still blocked by feed", said)
        self.assertEqual(self.check("a.example", "b.example"), ["unlisted", "blocked"])
        self.router.tool("flush", "mine", "feed")
        self.assertEqual(self.check("ads.example", "b.example"), ["blocked", "unlisted"])

    def test_settings_stay_until_they_are_named(self):
        self.router.load("list", [LISTED.v4], "--port", "udp/7", "--interface", "in1", "--action",
                         "drop")
        self.router.tool("add", "list", "--interface", "any")
        self.assertEqual([self.router.fate(Packet(TWIN.v4, LISTED.v4, port=port))
                          for port in (7, 8)], ["silent", "passed"])
        self.assertIn("settings: --port udp/7\n", self.router.tool("stats", "list").stdout)

    def test_a_published_allow_list(self):
        self.router.load("ads", ["ads.example"])
        self.router.load("good", ["@@||ok.ads.example^"], "--action", "allow")
        self.assertEqual(self.router.tool("check", "--all", "ok.ads.example", status=1).stdout,
                         "ok.ads.example\tallowed\tgood\tok.ads.example\n"
                         "ok.ads.example\tblocked\tads\tads.example\n")

    def test_a_sample_is_uniform(self):
        self.router.load("list", [f"n{number:04}.example" for number in range(3000)])
        self.router.tool("add", "list", *(f"n{number}.example" for number in range(3000, 4000)))
        sample = self.router.tool("dump", "list", "--sample", 1000).stdout.split()
        self.assertEqual(len(set(sample)), 1000)
        quarters = Counter(name[1] for name in sample)
        for quarter in "0123":
            self.assertAlmostEqual(quarters[quarter], 250, delta=75)  # over six deviations

    def test_metrics_pass_promtool(self):
        self.router.load("exact", MIXED)
        self.router.load("rough", MIXED, "--approximate", "0.01", "--action", "log")
        self.router.fate(Packet("198.51.100.77", TWIN.v4))
        metrics = self.router.tool("metrics").stdout
        self.assertIn('bloomwall_list_packets_total{list="rough"} 1\n', metrics)
        done = run("promtool", "check", "metrics", input=metrics)
        self.assertEqual(done.stdout + done.stderr, "")


@one_stock_kernel("6.12")
class Watch(RouterCase):
    def watch(self, *flags):
        watch = self.router.call(self.start, TOOL, "watch", *flags, text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        watch.stderr.readline()
        return watch

    def test_a_strangers_name_stays_text(self):
        self.router.load("ads", ["ads.example"], "--action", "log")
        text, objects = self.watch("-c1"), self.watch("-c1", "--json")
        ends = PUBLIC_CLIENT.v6, TWIN.v6
        question = dns_question('\x1b[2j\n"\t\\\x9b.ads.example')
        self.router.send(ip(*ends, UDP, sealed(*ends, UDP, udp(1024, 53, question))))
        name = "%1B%5B2j%0A%22%09%5C%C2%9B.ads.example"
        self.assertEqual(text.stdout.read().split("\t")[1:],
                         ["logged", "ads", "ads.example", "dns", f"[{ends[0]}]:1024",
                          f"[{ends[1]}]:53", f"{name}\n"])
        self.assertEqual(json.loads(objects.stdout.read())["name"], name)

    def test_in_a_flood_each_match_is_shown_or_counted_as_lost(self):
        Path("/sys/module/bloomwall/parameters/watch_rate").write_text("5")
        self.router.load("bad", [LISTED.v4])
        watch, packet = self.watch(), bytes(Packet(LISTED.v4, TWIN.v4))
        began = time.monotonic()
        for _ in range(1000):
            self.router.send(packet)
        allowed = 5 * (time.monotonic() - began + 2)
        lost = 0
        while lost < 1000 - allowed:
            lost += int(watch.stderr.readline().split()[2])
        time.sleep(2)
        watch.terminate()
        lost += sum(int(line.split()[2]) for line in watch.stderr)
        self.assertEqual(len(watch.stdout.readlines()) + lost, 1000)


@one_stock_kernel("6.1")
class Guards(ModuleCase):
    def setUp(self):
        super().setUp()
        self.here = self.host("guarded")
        self.here.load("list", ["old.example"])

    def refused(self, cause, *arguments, **options):
        self.assertRegex(self.here.tool(*arguments, status=2, **options).stderr, cause)

    def assert_old(self):
        self.assertEqual(self.here.tool("dump", "list").stdout, "old.example\n")

    def test_local_addresses_gateways_and_resolvers_are_cut_out(self):
        self.here.ip("link add wan up type dummy", "address add 203.0.113.2/24 dev wan",
                     "route add default via 203.0.113.1")
        resolvers = Path("/etc/resolv.conf")
        self.addCleanup(resolvers.write_text, resolvers.read_text())
        resolvers.write_text("nameserver 2001:db8::53\n")
        feed = ["10.0.0.0/8", "127.0.0.1", "100.64.0.0/10", "169.254.0.0/16", "224.0.0.0/4", "::1",
                "192.0.0.0/29", "fe80::/10", "64:ff9b::/96", "203.0.113.0/31", "2001:db8::52/127"]
        said = self.here.load("list", feed).stderr
        self.assertEqual(self.here.tool("dump", "list").stdout, "203.0.113.0\n2001:db8::52\n")
        self.assertRegex(said, r"(?s)10\.0\.0\.0/8.*203\.0\.113\.1.*--include-local")
        self.here.load("list", feed, "--include-local")
        self.assertCountEqual(self.here.tool("dump", "list").stdout.split(), feed)

    def test_bad_input_leaves_the_old_list(self):
        packed = gzip.compress("".join(f"n{n}.example\n" for n in range(9999)).encode())
        damaged = bytearray(Path("tests/samples/exact-1.bwl").read_bytes())
        damaged[-200] ^= 1
        for cause, text in ((r"0\.0\.0\.0/0.*--force", "0.0.0.0/1\n128.0.0.0/1"),
                            ("no entries", "# nothing\n"), ("HTML", "<html><body>404"),
                            ("unreadable", "Try again\nlater on\nnew.example"),
                            ("truncated", packed[:-99]), ("damaged", bytes(damaged))):
            self.refused(cause, "load", "list", "-", input=text)
        self.refused("::/0", "add", "list", "::/1", "8000::/1")
        self.refused("not a valid address", "add", "list", "new.example", "300.1.1.1")
        self.refused("31 characters", "add", "n" * 32, "new.example")
        self.here.tool("add", "n" * 31, "0.0.0.0/0", "--force")
        self.assert_old()

    def test_the_ssh_connection_of_an_ancestor_is_protected(self):
        def under_sudo(*arguments, **options):
            return self.here.run("sh", "-c", 'env -u SSH_CONNECTION "$@"; exit', "-", TOOL,
                                 *arguments, env={"SSH_CONNECTION": f"{TWIN.v4} 999 10.0.0.1 22"},
                                 **options).stderr

        country = ("load", "list", "-", "--invert", "--match", "inbound", "--port", "tcp/22")
        self.assertIn("your own SSH", under_sudo("add", "list", "198.51.100.0/24", status=2))
        self.assertIn("your own SSH", under_sudo(*country, input="203.0.113.0/24", status=2))
        self.assert_old()
        under_sudo(*country, input="198.51.100.0/24")
        under_sudo("add", "web", TWIN.v4, "--port", "tcp/80")
        under_sudo("add", "bans", TWIN.v4, "--force")

    def test_a_kill_at_any_stage_leaves_the_old_list_or_the_new(self):
        feed = self.write("feed", [f"n{number}.example" for number in range(30_000)])
        began = time.monotonic()
        self.here.tool("load", "trial", feed)
        took = time.monotonic() - began
        for step in range(1, 9):
            load = self.here.call(self.start, TOOL, "load", "list", feed, stderr=subprocess.DEVNULL)
            time.sleep(took * step / 10)
            load.send_signal(signal.SIGKILL)
            load.wait()
            self.assertIn(self.here.stats("list")["names"], (1, 30_000))

    def test_without_privilege_or_the_module(self):
        self.assertIn("sudo", run(*AS_NOBODY, "bloomwall", "stats", status=2).stderr)
        rmmod()
        install_module(self)
        self.assertIn("modprobe bloomwall", tool("check", "a.example", status=2).stderr)
        self.assertFalse(module_loaded())
        tool("add", "list", "a.example")
        tool("check", "a.example")
