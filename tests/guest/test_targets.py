# SPDX-License-Identifier: GPL-2.0-only
"""The real programs take what `merge --to` writes for them."""
from harness import one_stock_kernel, run, tool
from harness.guest import ModuleCase
from harness.lists import MIXED

AWKWARD = ["*.zip", "_dmarc.-a.example", "@@=exact.ads.example", "203.0.113.1-203.0.113.9"]


@one_stock_kernel("6.12")
class Targets(ModuleCase):
    def written(self, target):
        return self.write(target, tool("merge", "-", "--to", target,
                                       input="\n".join(MIXED + AWKWARD)).stdout)

    def test_nft(self):
        host, path = self.host("nft"), self.written("nft")
        host.run("nft", "-c", "-f", path)
        host.run("nft", "-f", path)
        for address, status in ("192.0.2.1", 0), ("192.0.2.129", 1):
            host.run("nft", f"get element inet bloomwall blocked4 {{ {address} }}", status=status)

    def test_ipset(self):
        host = self.host("ipset")
        host.run("ipset", "restore", "-file", self.written("ipset"))
        for address, status in ("192.0.2.1", 0), ("192.0.2.129", 1):
            host.run("ipset", "test", "bloomwall4", address, status=status)

    def test_dns_servers(self):
        run("dnsmasq", "--test", "-C", self.written("dnsmasq"))
        server = ["server:", 'username: ""', 'chroot: ""', f"directory: {self.tmp}"]
        zones = self.written("unbound")
        run("unbound-checkconf", self.write("zones", [*server, f"include: {zones}"]))
        run("unbound-checkconf", self.write("policy", [
            *server, 'module-config: "respip iterator"', "rpz:", "name: rpz.example",
            f"zonefile: {self.written('rpz')}"]))
