# SPDX-License-Identifier: GPL-2.0-only
"""Base classes for tests that run in a guest, each on a freshly inserted module."""
import functools
import os
import re
from pathlib import Path

from . import KERNEL, MODULE, Case
from .namespace import libc
from .netlink import Client
from .network import NAT, Host, Network
from .router import Router


def module_loaded():
    return Path("/sys/module/bloomwall").exists()


def insmod(parameters="", path=MODULE):
    image = Path(path).read_bytes()
    libc("init_module", image, len(image), parameters.encode())


def rmmod():
    if module_loaded():
        libc("delete_module", b"bloomwall", os.O_NONBLOCK)


def install_module(case):
    """Let `modprobe bloomwall` find the module until the test ends, as if it were installed."""
    rule = Path("/run/modprobe.d/bloomwall.conf")
    rule.parent.mkdir(exist_ok=True)
    rule.write_text(f"install bloomwall /sbin/insmod {MODULE} $CMDLINE_OPTS\n")
    case.addCleanup(rule.unlink)


def meminfo(field):
    """A figure of /proc/meminfo, in bytes."""
    return 1024 * int(re.search(rf"^{field}: +(\d+)", Path("/proc/meminfo").read_text(), re.M)[1])


def unclaimed():
    """Free memory, plus what files and processes hold, so that only the kernel's use moves it."""
    if KERNEL != "uml":
        Path("/proc/sys/vm/stat_refresh").write_text("1")
    on_cpu_lists = re.findall(r"^ +count: +(\d+)", Path("/proc/zoneinfo").read_text(), re.M)
    return 4096 * sum(map(int, on_cpu_lists)) + sum(
        map(meminfo, ("MemFree", "Cached", "AnonPages", "SReclaimable")))


class ModuleCase(Case):
    """The module is in and holds no list. harness.tool() acts on the initial namespace."""

    parameters = ""

    def setUp(self):
        super().setUp()
        self.addCleanup(rmmod)
        insmod(self.parameters)

    def host(self, name):
        """A namespace of this test's own, with only a loopback device."""
        host = Host(name)
        self.addCleanup(host.close)
        return host


class RouterCase(ModuleCase):
    """Adds self.router, which all tests share, and self.kernel, a netlink client in it."""

    _shared_router = staticmethod(functools.cache(lambda: Router("shared-router")))

    def setUp(self):
        super().setUp()
        self.router = self._shared_router()
        list(self.router.sent())
        self.kernel = self.connect()

    def connect(self):
        return self.enterContext(self.router.call(Client))


class NetworkCase(ModuleCase):
    """Adds self.client, self.gateway, self.server and self.net, which all tests share.

    Undo any change to their addresses or routes, or set own_network.
    """

    own_network = False
    _shared_network = staticmethod(functools.cache(Network))

    def setUp(self):
        super().setUp()
        if self.own_network:
            self.net = Network("own-")
            self.addCleanup(self.net.close)
        else:
            self.net = self._shared_network()
        self.client, self.gateway, self.server = self.net.hosts
        for server in self.net.servers:
            server.seen.clear()

    def nft(self, host, rules):
        """Add firewall rules until the test ends."""
        self.addCleanup(host.nft, NAT if host is self.gateway else "flush ruleset")
        host.nft(rules)
