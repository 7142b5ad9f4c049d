# SPDX-License-Identifier: GPL-2.0-only
"""Who may do what, and what one namespace sees of another."""
import os
import socket
from pathlib import Path

from harness import also_on_debug
from harness import netlink as nl
from harness.fork import Child
from harness.guest import RouterCase
from harness.namespace import CLONE_NEWNET, libc
from harness.netlink import Command, outcome
from harness.router import Packet

CLONE_NEWUSER = 0x10000000
ADD_MEMBERSHIP = 1
NOBODY, GROUP = 65534, 4321
LISTED = Packet("203.0.113.7", "198.51.100.1")
REQUESTS = {
    **{command: {} for command in Command if command != Command.EVENT},
    Command.LIST: {"list": "secret"}, Command.DUMP: {"list": "secret"},
    Command.DUMP_ADDED: {"list": "secret"}, Command.CHECK: nl.question(LISTED.source),
}


def become_nobody(*groups):
    os.setgroups(groups)
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def permitted(client):
    return {command for command, values in REQUESTS.items()
            if outcome(client.request, command, **values) != "EPERM"}


@also_on_debug
class Privilege(RouterCase):
    def setUp(self):
        super().setUp()
        self.kernel.load("secret", [LISTED.source])

    def permitted_after(self, change_credentials):
        def child():
            self.router.__enter__()  # for good: the child may lose the right to leave
            change_credentials()
            return permitted(nl.Client())
        return Child(child).result()

    def test_root_may_do_everything(self):
        self.assertEqual(self.permitted_after(lambda: None), set(REQUESTS))

    def test_user_may_do_nothing(self):
        self.assertEqual(self.permitted_after(lambda: become_nobody(0, GROUP)), set())

    def test_root_of_a_user_namespace_may_do_nothing(self):
        for flags in CLONE_NEWUSER, CLONE_NEWUSER | CLONE_NEWNET:
            self.assertEqual(self.permitted_after(lambda: libc("unshare", flags)), set())

    def test_check_gid_opens_lookups_alone(self):
        Path("/sys/module/bloomwall/parameters/check_gid").write_text(str(GROUP))
        self.assertEqual(self.permitted_after(lambda: become_nobody(GROUP)), {Command.CHECK})
        self.assertEqual(self.permitted_after(lambda: become_nobody(GROUP + 1)), set())

    def test_dropping_privilege_closes_an_open_socket(self):
        def child():
            become_nobody()
            return permitted(self.kernel)
        self.assertEqual(Child(child).result(), set())

    def test_events_reach_only_the_subscriber(self):
        eavesdropper, watcher, closed = self.connect(), self.connect(), self.connect()
        for group in range(1, 33):
            try:
                eavesdropper.socket.setsockopt(nl.SOL_NETLINK, ADD_MEMBERSHIP, group)
            except OSError:
                pass
        watcher.request(Command.WATCH)
        closed.request(Command.WATCH)
        port = closed.socket.getsockname()[0]
        closed.close()
        heir = self.enterContext(self.router.call(nl.Client, port))

        self.assertEqual(self.router.fate(LISTED), "silent")
        self.assertEqual(next(watcher.replies())["match"][0]["list"], "secret")
        for stranger in eavesdropper, heir:
            self.assertRaises(BlockingIOError, stranger.socket.recv, 1, socket.MSG_DONTWAIT)

    def test_namespaces_are_apart(self):
        outside = self.enterContext(nl.Client())
        self.assertEqual(outside.lists(), {})
        self.assertIsNone(outside.decider(LISTED.source))
        self.assertEqual(outcome(outside.change, "secret", nl.REMOVE), "ENOENT")
        outside.load("secret", [LISTED.destination])
        outside.request(Command.WATCH)
        self.assertEqual(self.router.fate(LISTED), "silent")
        self.assertEqual(self.router.fate(LISTED._replace(source="203.0.113.8")), "passed")
        self.assertRaises(BlockingIOError, outside.socket.recv, 1, socket.MSG_DONTWAIT)
