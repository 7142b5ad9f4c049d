# SPDX-License-Identifier: GPL-2.0-only
"""With little memory a command works or is refused, and the OOM killer never runs.

The guest keeps every file in memory, so temporary files and output count too.
"""
import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import KERNEL, Case, one_stock_kernel, run, tool, tool_json
from harness import netlink as nl
from harness.guest import ModuleCase, meminfo

MIB = 1 << 20


def oom_kills():
    return re.search(r"oom_kill (\d+)", Path("/proc/vmstat").read_text())[1]


def urls(count):
    """Each takes a kilobyte, and shares little with its neighbours."""
    return [f"http://h{number}.example/{'x' * 1000}" for number in range(count)]


class Cgroup:
    def test_commands_work_or_are_refused(self):
        small, large = self.write("small", urls(6000)), self.write("large", urls(40000))
        compiled = self.tmp / "compiled"
        tool("compile", large, "-o", compiled)
        kills, options = oom_kills(), self.limit(24 * MIB)
        tool("check", "--file", compiled, urls(1)[0], **options)
        self.assertEqual(len(tool("merge", small, **options).stdout.split()), 6000)
        # This would take 40 MB to sort at once, but its parts are small.
        repeated = "".join(f"{url}\n" for url in urls(100)).encode()
        feeder = self.start("sh", "-c", "for i in $(seq 40); do cat $0; done",
                            self.write("repeated", repeated * 10), stdout=subprocess.PIPE)
        merged = tool("merge", "-", stdin=feeder.stdout, **options).stdout
        self.assertEqual(len(merged.split()), 100)

        output = self.enterContext(open(self.tmp / "output", "w"))
        for arguments in (["merge", large], ["compile", large, "-o", self.tmp / "again"],
                          ["merge", "--memory", "1G", large], ["add", "a", "-"],
                          ["check", "--file", large, "a.example"],
                          ["compile", "--approximate", "1e-9", "-n", "1e7", small, "-o", "-"]):
            with self.subTest(arguments), open(large) as source:
                done = tool(*arguments, stdin=source, stdout=output, status=2, **options)
                self.assertRegex(done.stderr, "memory (than )?is available|too little memory")
        self.assertEqual(oom_kills(), kills)

    def limit(self, size):
        """Limit the parent of a new cgroup. Returns the options that run the tool in it."""
        root = self.tmp / "cgroup"
        root.mkdir()
        run("mount", *self.mount, "none", root)
        self.addCleanup(run, "umount", root)
        if "cgroup2" in self.mount:
            (root / "cgroup.subtree_control").write_text("+memory")
        for directory in root / "parent", root / "parent/child":
            directory.mkdir()
            self.addCleanup(directory.rmdir)
        (root / "parent" / self.limit_file).write_text(str(size))
        return {"preexec_fn": lambda: (directory / "cgroup.procs").write_text("0")}


@unittest.skipIf(KERNEL != "6.1", "it runs on 6.1")
class CgroupV1(Cgroup, Case):
    mount, limit_file = ("-t", "cgroup", "-o", "memory"), "memory.limit_in_bytes"


@unittest.skipIf(KERNEL != "6.12", "it runs on 6.12")
class CgroupV2(Cgroup, Case):
    mount, limit_file = ("-t", "cgroup2"), "memory.max"


@one_stock_kernel("6.12")
class Machine(ModuleCase):
    def limit(self, size):
        """The module leaves a 16th of the machine's memory to others."""
        self.ballast = self.enterContext(open(os.memfd_create("ballast")))
        os.posix_fallocate(self.ballast.fileno(), 0,
                           meminfo("MemAvailable") - meminfo("MemTotal") // 16 - size)

    def test_added_entries_fill_the_memory(self):
        kernel, kills, count = self.enterContext(nl.Client()), oom_kills(), 0
        kernel.load("feed", ["ads.example"])
        kernel.load("other", ["other.example"])
        self.limit(16 * MIB)
        for batch in 1000, 10:
            while nl.outcome(kernel.add, "bans", [f"n{number}.example" for number in
                                                  range(count, count + batch)]) == "ok":
                count += batch
        self.assertGreater(count, 10000)
        state = self.tmp / "state"
        for command in ["save", state], ["pause"], ["save", state], ["resume"], ["unload", "feed"]:
            tool(*command)
        self.assertEqual([each["name"] for each in tool_json("stats")["lists"]], ["bans", "other"])
        self.assertEqual(len(tool("dump", "bans").stdout.split()), count)
        tool("flush", "bans")
        self.assertIsNone(kernel.decider("n0.example"))
        # What was saved in full memory is whole.
        self.ballast.close()
        tool("restore", state)
        self.assertEqual(len(tool("dump", "bans").stdout.split()), count)
        self.assertEqual(oom_kills(), kills)
