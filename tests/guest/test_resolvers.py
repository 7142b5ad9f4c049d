# SPDX-License-Identifier: GPL-2.0-only
"""No list takes away the servers that this machine's resolver asks."""
import ipaddress
import shutil
import subprocess
from pathlib import Path

from harness import daemon, one_stock_kernel, run, tool, wait_for
from harness.clients import SILENCE
from harness.guest import ModuleCase, NetworkCase
from harness.network import LISTED, TWIN
from harness.resolvers import replace_file, start_dnsmasq, start_unbound


@one_stock_kernel("6.12")
class Daemons(NetworkCase):
    def assert_resolves(self, upstream, other):
        self.assertIn(f"resolver {upstream}", self.gateway.load("bad", [upstream, other]).stderr)
        self.assertEqual(self.gateway.dns("127.0.0.1", "news.example"), "ok")
        self.assertNotEqual(self.gateway.ping(other, timeout=SILENCE), "ok")

    def test_dnsmasq(self):
        servers = self.write("servers", [f"server=/example/{LISTED.v4}#53@wan"])
        start_dnsmasq(self, self.gateway, "-C", self.write("main", [f"servers-file={servers}"]))
        self.assert_resolves(LISTED.v4, TWIN.v4)

    def test_unbound(self):
        self.write("parts/up.conf", [f"forward-addr: {LISTED.v6}@53#dns.example"])
        start_unbound(self, self.gateway, 'include: "parts/*.conf"')
        self.assert_resolves(LISTED.v6, TWIN.v6)


@one_stock_kernel("6.12")
class Files(ModuleCase):
    """Addresses of 203.0.113.0/24 and 2001:db8::/120 are named by their last byte."""

    def files(self, files):
        for path, text in files.items():
            replace_file(self, path, text.replace("A.", "203.0.113.").replace("B:", "2001:db8::"))

    def protected(self, *flags):
        tool("load", "all", "-", *flags, input="203.0.113.0/24\n2001:db8::/120\n")
        listed = {address for line in tool("dump", "all").stdout.split()
                  for address in ipaddress.ip_network(line)}
        return [address.packed[-1] for prefix in ("203.0.113.0/24", "2001:db8::/120")
                for address in ipaddress.ip_network(prefix) if address not in listed]

    def test_dnsmasq(self):
        self.files({
            "/etc/dnsmasq.conf": f"""server=A.1\r
                server = /a.example/b.example/A.2#5353@eth0  # server=A.100
                #server=A.101
                server=A.3@A.102#99
                local=/c.example/A.4
                server=/blocked.example/
                address=/d.example/A.103
                rev-server=A.104/32,A.5#53
                server="B:1%lo#53"
                resolv-file={self.tmp}/resolv
                conf-file="{self.tmp}/with space"
                conf-dir={self.tmp}/only,*.conf
                conf-dir={self.tmp}/except,.bak\n""",
            f"{self.tmp}/resolv": "nameserver A.6\n",
            f"{self.tmp}/with space": "server=A.7\nconf-file=/etc/dnsmasq.conf\n",
            f"{self.tmp}/only/a.conf": "server=A.8\n", f"{self.tmp}/only/b": "server=A.105\n",
            f"{self.tmp}/except/a": "server=A.9\n", f"{self.tmp}/except/b.bak": "server=A.106\n",
            f"{self.tmp}/except/c~": "server=A.107\n", f"{self.tmp}/except/.d": "server=A.108\n",
            "/etc/dnsmasq.d/up": "server=A.10\n", "/etc/dnsmasq.d/up.dpkg-old": "server=A.109\n",
            "/etc/NetworkManager/dnsmasq.d/up": "server=A.11\n",
            "/var/etc/dnsmasq.conf.cfg01411c": "server=A.12\n"})
        run(daemon("dnsmasq"), "--test", "-C", "/etc/dnsmasq.conf")
        self.assertEqual(self.protected(), [*range(1, 13), 1])
        self.assertEqual(self.protected("--include-local"), [])

    def test_command_lines_of_system_users_only(self):
        start_dnsmasq(self, self.host("dns"), "--server", "203.0.113.1", "-bS203.0.113.2",
                      "-S", "/a.example/203.0.113.3", "--address=/b.example/203.0.113.100",
                      "-7", self.write("parts/a", ["server=203.0.113.4"]).parent)
        self.tmp.chmod(0o755)
        other = self.start(shutil.copy("/bin/sh", self.tmp / "dnsmasq"), "-c", "read line",
                           "--server=203.0.113.101", user=1000, stdin=subprocess.PIPE)
        wait_for(lambda: Path(f"/proc/{other.pid}/comm").read_text() == "dnsmasq\n")
        self.assertEqual(self.protected(), [1, 2, 3, 4])

    def test_unbound(self):
        self.files({
            "/etc/unbound/unbound.conf": """server: chroot: "" username: ""
                local-data: "a.example TXT 'forward-addr: A.100'"
                include-toplevel: "/etc/unbound/unbound.conf.d/*.conf"\n""",
            "/etc/unbound/unbound.conf.d/a.conf": """forward-zone: name: "." forward-addr: A.1
                forward-addr:A.2@853#dns.example  # forward-addr: A.101
                forward-addr: "B:1@853"
                stub-zone:
                name: 'b.example'
                stub-addr: 'A.3'\n""",
            "/etc/unbound/unbound.conf.d/b.off": "forward-addr: A.102\n",
            "/var/lib/unbound/unbound.conf": "forward-zone:\nforward-addr: A.4\n"})
        self.assertEqual(self.protected(), [1, 2, 3, 4, 1])

    def test_systemd_resolved(self):
        self.files({
            "/etc/systemd/resolved.conf": "[Resolve]\nDNS=A.100\nFallbackDNS=A.1\n#DNS=A.101\n",
            "/usr/lib/systemd/resolved.conf.d/1.conf": "[Resolve]\nDNS=\nDNS=A.2:853%eth0#a.test\n",
            "/etc/systemd/resolved.conf.d/2.conf": "[Resolve]\nDNS = A.3 [B:1]:53 B:2#b.test\n",
            "/usr/lib/systemd/resolved.conf.d/2.conf": "[Resolve]\nDNS=A.102\n",
            "/run/systemd/resolve/resolv.conf": "nameserver A.4\n",
            "/run/systemd/resolve/netif/2": "SERVERS=A.5:5353\n",
            "/run/systemd/netif/links/2": "DNS=A.6\nNTP=A.103\n"})
        self.assertEqual(self.protected(), [1, 2, 3, 4, 5, 6, 1, 2])

    def test_an_unchanged_feed_is_loaded_again_for_a_new_resolver(self):
        for directory in "/var/lib/bloomwall", "/var/cache/bloomwall", "/run/bloomwall":
            self.addCleanup(shutil.rmtree, directory, ignore_errors=True)
        config = self.write("feeds.conf", [
            "[bad]", f"source = {self.write('bad', ['203.0.113.0/24'])}",
            "[country]", f"source = {self.write('country', ['192.0.2.0/24'])}", "invert = yes"])
        tool("update", "--config", config)
        tool("check", "203.0.113.53")
        self.files({"/etc/dnsmasq.conf": "server=A.53\n"})
        for result in "loaded", "unchanged":
            self.assertEqual(tool("update", "--config", config).stdout,
                             f"bad\t{result}\ncountry\t{result}\n")
        tool("check", "203.0.113.53", status=1)
        tool("check", "203.0.113.54")
