# SPDX-License-Identifier: GPL-2.0-only
"""merge, intersect, subtract and count against iprange, comm and uniq, in memory and spilled."""
import itertools
import os
import random
import resource
import signal
import socket
import subprocess
from collections import Counter
from pathlib import Path

from harness import TOOL, Case, peak_memory, run, tool, tool_json, wait_for
from harness.lists import verdicts

BOUND = 20 << 20
SPILL = ("--memory", BOUND)


def address(number):
    return socket.inet_ntoa(number.to_bytes(4, "big"))


def addresses(rng, count):
    return [address(rng.getrandbits(32)) + rng.choice([""] * 30 + ["/30", "/24", "/21"])
            for _ in range(count)]


def skewed(rng, count):
    """Most of them in one /12, and some very often."""
    return [address(0xc6100000 + int(rng.paretovariate(0.15)) % 2**20) for _ in range(count)]


def urls(rng, count):
    return [f"http://h{rng.randrange(50)}.example/{'p' * 60}{rng.randrange(count):07}"
            for _ in range(count)]


def shell(script, *arguments):
    return run("bash", "-c", script, "-", *arguments, env={"LC_ALL": "C"}).stdout.splitlines()


class SetCase(Case):
    def both_ways(self, *arguments):
        """The lines that a command prints, which are the same when it has to spill."""
        roomy = tool(*arguments).stdout
        spilled, peak = peak_memory(*arguments, *SPILL, env={"TMPDIR": str(self.tmp)})
        self.assertTrue(spilled.stdout == roomy, "the result differs when it spills")
        self.assertLessEqual(peak, BOUND)
        self.assertIn("temporary", tool(*arguments, *SPILL, env={"TMPDIR": str(self.tmp / "none")},
                                        status=2).stderr)
        return roomy.splitlines()

    def assert_same(self, lines, expected):
        self.assertTrue(expected)
        for line, other in itertools.zip_longest(lines, expected):
            self.assertEqual(line, other)


class AgainstPeers(SetCase):
    def test_addresses_as_iprange(self):
        rng = random.Random(1)
        a, b = (self.write(name, addresses(rng, 400_000) + skewed(rng, 300_000)) for name in "ab")
        for command, peer in (("merge", '"$1" "$2"'), ("intersect", '--common "$1" "$2"'),
                              ("subtract", '"$1" --except "$2"')):
            with self.subTest(command):
                self.assert_same(self.both_ways(command, a, b), shell(f"iprange {peer}", a, b))

    def test_urls_as_comm(self):
        rng = random.Random(2)
        common = urls(rng, 20_000)
        a, b = (self.write(name, urls(rng, 100_000) + common) for name in "ab")
        for command, columns in ("intersect", "-12"), ("subtract", "-23"):
            with self.subTest(command):
                self.assert_same(sorted(self.both_ways(command, a, b)),
                                 shell(f'comm {columns} <(sort -u "$1") <(sort -u "$2")', a, b))

    def test_long_urls_that_share_any_length(self):
        rng = random.Random(4)
        lines = [f"http://h.example/{'p' * rng.randrange(600)}{rng.randrange(30)}"
                 f"{'q' * rng.choice([0] * 99 + [7500])}" for _ in range(60_000)]
        self.assert_same(sorted(self.both_ways("count", self.write("list", lines))),
                         sorted(f"{url}\t{count}" for url, count in Counter(lines).items()))

    def test_sorted_and_reversed_input(self):
        lines = sorted(set(urls(random.Random(6), 150_000)))
        merged = self.both_ways("merge", self.write("list", lines))
        self.assert_same(sorted(merged), lines)
        for order in merged, merged[::-1]:
            self.assert_same(self.both_ways("merge", self.write("list", order)), merged)

    def test_counts_as_uniq(self):
        rng = random.Random(3)
        path = self.write("list", skewed(rng, 500_000) + urls(rng, 90_000) * 2 + urls(rng, 9000)
                          + ["2001:db8::1"] * 4)
        counts = [line.split() for line in shell('sort "$1" | uniq -c', path)]
        for flags, wanted in (((), lambda n: True), (("--exactly", 1), lambda n: n == 1),
                              (("--at-most", 2), lambda n: n <= 2),
                              (("--at-least", 4), lambda n: n >= 4)):
            with self.subTest(flags):
                lines = self.both_ways("count", path, *flags)
                self.assert_same(sorted(lines), sorted(f"{entry}\t{n}" for n, entry in counts
                                                       if wanted(int(n))))
                numbers = [int(line.split("\t")[1]) for line in lines]
                self.assertTrue(numbers == sorted(numbers, reverse=True))


class Coverage(Case):
    HOSTS = [".".join([*labels, "example"]) for depth in (1, 2)
             for labels in itertools.product("ab", repeat=depth)]
    PATHS = ["/p", "/p/q", "/p?x", "/r"]

    def entries(self, rng):
        return [rng.choice(["", "", "", "@@"]) + rng.choice(
            [host, f"={host}", f"http://{host}{rng.choice(self.PATHS)}",
             f"192.0.2.{rng.randrange(16)}/{rng.randint(28, 32)}\t1"])
            for host in rng.choices(self.HOSTS, k=5)]

    def covered(self, path):
        hosts = self.HOSTS + [f"w.{host}" for host in self.HOSTS]
        items = [f"192.0.2.{number}" for number in range(17)] + hosts + [
            f"http://{host}{path}" for host in hosts for path in self.PATHS + ["/p/z", "/z"]]
        found = verdicts(tool("check", "--file", path, *items, status=None).stdout)
        return {item for item, verdict in zip(items, found) if verdict == "blocked"}

    def test_results_cover_what_they_should_or_say_what_is_left_out(self):
        rng, exact = random.Random(4), 0
        for _ in range(60):
            lists = [self.entries(rng), self.entries(rng)]
            paths = [self.write(name, entries) for name, entries in zip("ab", lists)]
            a, b = map(self.covered, paths)
            for command, expected in ("intersect", a & b), ("subtract", a - b):
                done = tool(command, *paths)
                result = self.covered(self.write("result", done.stdout))
                self.assertLessEqual(result, expected, (command, lists))
                if result != expected:
                    self.assertRegex(done.stderr, "left out|also removes", (command, lists))
                exact += bool(result) and result == expected
        self.assertGreater(exact, 70)

    def test_approximate_intersection(self):
        a = self.write("a", [f"in{number}.example" for number in range(20_000)])
        members = {f"http://www.in{number}.example/p" for number in range(0, 20_000, 7)}
        b = "\n".join([*members, *(f"http://www.out{number}.example/p" for number in range(10**5))])
        found = set(tool("intersect", "--approximate", "0.01", a, "-", input=b).stdout.split())
        self.assertLessEqual(members, found)
        self.assertLessEqual(len(found - members), 1100)

    def test_what_feeds_agree_on(self):
        feeds = [self.write(str(number), entries) for number, entries in enumerate((
            ["192.0.2.1", "a.example", "b.example", "b.example", "b.example"],
            ["192.0.2.001", "A.example."], ["192.0.2.1:80", "||a.example^"]))]
        agreed = tool("count", "--per-file", "--at-least", 3, *feeds).stdout
        self.assertEqual(agreed, "192.0.2.1\t3\na.example\t3\n")
        self.assertEqual(tool("merge", "-", input=agreed).stdout, "192.0.2.1\na.example\n")
        self.assertEqual(tool_json("count", "--exactly", 2, feeds[0], feeds[1])["entries"],
                         [{"entry": "192.0.2.1", "count": 2}, {"entry": "a.example", "count": 2}])


class TemporaryFiles(Case):
    LINES = "\n".join(urls(random.Random(5), 150_000)).encode()

    def test_one_key_again_and_again(self):
        for key in "192.0.2.1", "a.example":
            with subprocess.Popen(f"yes {key} | head -n 5000000", shell=True,
                                  stdout=subprocess.PIPE) as source:
                done, peak = peak_memory("count", "-", *SPILL, stdin=source.stdout)
            self.assertEqual(done.stdout, f"{key}\t5000000\n")
            self.assertLessEqual(peak, BOUND)

    def test_no_thread_is_needed(self):
        def forbid_threads():
            """A thread's stack is as large as this limit, and so cannot be had."""
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 46, 1 << 46))

        alone = tool("merge", "-", *SPILL, input=self.LINES, preexec_fn=forbid_threads)
        self.assertTrue(alone.stdout == tool("merge", "-", input=self.LINES).stdout)

    def test_none_is_left_by_a_kill(self):
        process = self.start(TOOL, "merge", "-", *SPILL, stdin=subprocess.PIPE,
                             env={"TMPDIR": self.tmp})
        process.stdin.write(self.LINES)
        wait_for(lambda: any(str(self.tmp) in os.readlink(link)
                             for link in Path(f"/proc/{process.pid}/fd").iterdir()), "a spill")
        process.kill()
        process.wait()
        self.assertEqual(list(self.tmp.iterdir()), [])

    def test_a_write_that_fails_is_an_error(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        done = tool("merge", "-", *SPILL, input=self.LINES, preexec_fn=limit_files, status=2)
        self.assertRegex(done.stderr, "temporary.*File too large")
        self.assertEqual(done.stdout, "")
        with open("/dev/full", "w") as full:
            self.assertIn("No space left", tool("merge", "-", input="a.example", stdout=full,
                                                status=2).stderr)
