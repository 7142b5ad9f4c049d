# SPDX-License-Identifier: GPL-2.0-only
"""`update` in several namespaces, and after a restore that lost an allow list."""
import fcntl
import shutil
from pathlib import Path

from harness import one_stock_kernel, tool, tool_json
from harness.feeds import FeedServer
from harness.guest import ModuleCase, insmod, rmmod

STATE, CACHE, RUN = (Path(parent, "bloomwall") for parent in ("/var/lib", "/var/cache", "/run"))


@one_stock_kernel("6.12")
class UpdateState(ModuleCase):
    def setUp(self):
        super().setUp()
        for directory in STATE, CACHE, RUN:
            shutil.rmtree(directory, ignore_errors=True)
            self.addCleanup(shutil.rmtree, directory, ignore_errors=True)

    def config(self, *names):
        """Feeds on a server in the current namespace."""
        server = FeedServer()
        self.addCleanup(server.close)
        return self.write("feeds.conf", [
            f"[{name}]\nsource = {server.publish(f'/{name}', ['198.51.100.0/24'])}"
            for name in names])

    def test_each_namespace_has_its_own_status_downloads_and_lock(self):
        tool("update", "--config", self.config("ads", "main"))
        before = {path: path.read_bytes() for path in (STATE / "feeds.json", *CACHE.glob("*@*"))}
        self.assertEqual(len(before), 3)
        with open(RUN / "update.lock") as lock, self.host("blue"):
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assertEqual(tool_json("stats")["feeds"], [])
            tool("update", "--config", self.config("ads", "blue"), timeout=60)
            self.assertEqual([feed["name"] for feed in tool_json("stats")["feeds"]],
                             ["ads", "blue"])
            self.assertNotIn('"main"', tool("metrics").stdout)
        self.assertEqual({path: path.read_bytes() for path in before}, before)

    def damage_and_update(self, pattern):
        tool("load", "office", "-", "--action", "allow", input="198.51.100.7")
        tool("save")
        path, = STATE.glob(pattern)
        path.write_bytes(path.read_bytes()[:60])
        rmmod()
        insmod()
        tool("restore", "--boot", status=2)
        self.assertIn("bad starts paused", tool("update", "--config", self.config("bad")).stderr)
        self.assertNotIn("blocked", tool("check", "198.51.100.7", status=None).stdout)

    def test_a_new_feed_waits_for_a_damaged_allow_list(self):
        self.damage_and_update("content/office.*")
        tool("load", "office", "-", input="198.51.100.7")
        tool("save", "--auto")
        self.assertIn("blocked", tool("check", "198.51.100.8").stdout)

    def test_and_for_the_owner_if_one_may_be_lost(self):
        self.damage_and_update("state")
        tool("save")
        tool("update", "--config", self.config("later"), "later")
        self.assertEqual({each["name"]: each["paused"] for each in tool_json("stats")["lists"]},
                         {"bad": True, "later": False})
