# SPDX-License-Identifier: GPL-2.0-only
"""Where packets are matched: on hosts, behind NAT, on loopback, and beside a firewall."""
import socket
import struct

from harness import also_on_debug
from harness.clients import SILENCE, connect, dns_question
from harness.guest import NetworkCase, RouterCase
from harness.messages import cut, request
from harness.network import GATEWAY_LAN, LISTED, PUBLIC_CLIENT, SERVER, TWIN
from harness.packets import ACK, NO_NEXT_HEADER, SYN, TCP, UDP, behind_options, ip, sealed, tcp, udp
from harness.router import Packet
from harness.servers import DnsServer, HttpServer

UDP_SEGMENT = 103


def table(chain, rule):
    return f"table inet test {{\nchain test {{\ntype {chain}\n{rule}\n}}\n}}"


@also_on_debug
class Places(NetworkCase):
    def test_a_destination_fails_at_once_from_a_host_and_through_nat(self):
        for host in self.client, self.gateway:
            host.load("bad", LISTED, "--match", "dst")
            for listed, twin in zip(LISTED, TWIN):
                self.assertEqual(self.client.echo(listed, tcp=True), "refused")
                self.assertIn(self.client.ping(listed), ("unreachable", "denied"))
                self.assertEqual(self.client.echo(twin, tcp=True), "ok")
            host.tool("unload", "bad")

    def test_a_machine_whose_own_address_is_listed_keeps_working(self):
        self.server.load("bad", [*LISTED, *SERVER], "--include-local")
        self.server.ip("neighbour flush all")
        for address in LISTED + SERVER:
            self.assertEqual(self.server.echo(address, tcp=True), "ok")
            self.assertEqual(self.client.echo(address, tcp=True), "ok")

    def test_names_are_matched_on_loopback(self):
        host = self.host("lonely")
        with host:
            servers = DnsServer(["127.0.0.1", "::1"], *SERVER), HttpServer(["127.0.0.1", "::1"])
        for server in servers:
            self.addCleanup(server.close)
        host.load("ads", ["ads.example"])
        for address in "127.0.0.1", "::1":
            self.assertEqual([client(address, name) for client in (host.dns, host.http)
                              for name in ("ads.example", "news.example")],
                             ["NXDOMAIN", "ok", "reset", "ok"])
        self.assertEqual(host.stats("ads")["packets"], 4)

    def test_destinations_and_port_53_after_nat(self):
        self.nft(self.gateway, table("nat hook prerouting priority dstnat", f"""
            ip daddr {GATEWAY_LAN.v4} tcp dport 7 dnat ip to {LISTED.v4}
            ip daddr {LISTED.v4} tcp dport 7 dnat ip to {TWIN.v4}
            ip daddr {GATEWAY_LAN.v4} udp dport 5353 dnat ip to {SERVER.v4}:53
            ip daddr {GATEWAY_LAN.v4} udp dport 53 dnat ip to {SERVER.v4}:7"""))
        self.gateway.load("bad", [LISTED.v4, "ads.example"])
        self.assertEqual(self.client.echo(GATEWAY_LAN.v4, tcp=True), "refused")
        self.assertEqual(self.client.echo(LISTED.v4, tcp=True), "ok")
        for port in 53, 5353:
            self.assertEqual(self.client.dns(GATEWAY_LAN.v4, "ads.example", port=port), "NXDOMAIN")
        self.assertEqual(self.client.dns(GATEWAY_LAN.v4, "news.example", port=5353), "ok")

    def test_what_the_firewall_drops_gets_no_answer(self):
        self.nft(self.gateway, table("filter hook forward priority 100", "udp dport 53 drop"))
        self.gateway.load("bad", [LISTED.v4, "ads.example"])
        for address in SERVER.v4, LISTED.v4:
            self.assertEqual(self.client.dns(address, "ads.example", timeout=SILENCE), "timeout")
        self.assertEqual(self.client.dns(SERVER.v4, "news.example", tcp=True), "ok")
        self.assertEqual(self.gateway.stats("bad")["packets"], 0)

    def test_a_name_marks_its_packet_and_conntrack_carries_that_on(self):
        self.nft(self.gateway, table("filter hook postrouting priority mangle", """
            meta mark 0x10 ct mark set 0x10
            ct mark 0x10 tcp sport 80 tcp flags psh drop"""))
        self.gateway.load("slow", ["ads.example"], "--action", "mark=0x10")
        self.assertEqual(self.client.http(SERVER.v4, "news.example"), "ok")
        with self.client.connect(SERVER.v4, 80) as sock:
            sock.sendall(request("ads.example"))
            sock.settimeout(2 * SILENCE)
            self.assertRaises(TimeoutError, sock.recv, 1)
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.assertEqual(self.gateway.stats("slow")["packets"], 1)

    def ask_in_one_batch(self, address, names):
        questions = [dns_question(name) for name in names]
        with self.client.call(connect, address, 53, socket.SOCK_DGRAM) as sock:
            sock.setsockopt(socket.IPPROTO_UDP, UDP_SEGMENT, len(questions[0]))
            sock.send(b"".join(questions))
            return sorted(sock.recv(512)[3] & 15 for _ in names)

    def test_a_batch_loses_only_its_listed_datagrams(self):
        # The server then answers only what the gateway has masqueraded.
        self.nft(self.server, table("filter hook input priority 0", """
            ip saddr 10.0.1.0/24 drop
            ip6 saddr fd00:1::/64 drop"""))
        for host in self.client, self.gateway, self.server:
            host.load("ads", ["ads.example"])
            for address in SERVER:
                for names, codes in ((("ads", "bds"), [0, 3]), (("ads", "ads"), [3, 3]),
                                     (("bds", "ads", "cds", "ads"), [0, 0, 3, 3])):
                    self.assertEqual(self.ask_in_one_batch(
                        address, [f"{name}.example" for name in names]), codes)
            host.tool("unload", "ads")
        self.assertNotIn("ads.example", self.net.dns.seen)

    def test_an_own_address_in_a_vrf(self):
        host = self.host("vrf")
        host.ip("link add blue up type vrf table 10", "link add port up master blue type dummy",
                f"address add {LISTED.v4}/24 dev port",
                f"address add {LISTED.v6}/64 dev port nodad")
        host.load("bad", ["203.0.113.0/24", "2001:db8:bad::/64"])
        for address in LISTED:
            host.run("ping", "-c1", "-W60", "-I", "blue", address)
        host.run("ping", "-c1", "-W1", "-I", "blue", "203.0.113.8", status=1)
        self.assertEqual(host.stats("bad")["packets"], 1)


@also_on_debug
class Fragments(RouterCase):
    """With addresses alone nothing is reassembled, and only a first fragment has ports."""

    def passed(self, source, target, protocol, body, size):
        pieces = cut(sealed(source, target, protocol, body), size)
        for index, piece in enumerate(pieces):
            self.router.send(ip(source, target, protocol, piece,
                                fragment=(7, index * size, index + 1 < len(pieces))))
        return [device for device, _ in self.router.sent()].count("passed") == len(pieces)

    def test_a_tiny_fragment_hides_neither_port_nor_flags(self):
        self.router.load("bad", LISTED, "--match", "inbound", "--port", "tcp/22")
        self.router.load("web", LISTED, "--action", "allow", "--port", "tcp/80")
        for listed, twin, target in zip(LISTED, TWIN, PUBLIC_CLIENT):
            for size in 8, 16, 24:
                syn = tcp(40000, 22, 1, 0, SYN, bytes(20))
                self.assertFalse(self.passed(listed, target, TCP, syn, size))
                self.assertTrue(self.passed(twin, target, TCP, syn, size))
            self.assertTrue(self.passed(listed, target, TCP, tcp(1, 22, 1, 1, ACK, bytes(20)), 24))

    def test_nor_does_a_long_chain_of_extension_headers(self):
        self.router.load("bad", LISTED, "--match", "inbound", "--port", "tcp/22")
        for source, fate in (LISTED.v6, "silent"), (TWIN.v6, "passed"):
            for count in 12, 13, 100:
                syn = bytes(Packet(source, PUBLIC_CLIENT.v6, "tcp", 22, syn=True))
                self.router.send(behind_options(syn, [0] * count))
                self.assertEqual(self.router.fate_of(syn), fate)

    def test_a_packet_with_no_next_header_hides_nothing(self):
        self.router.load("bad", LISTED, "--port", "tcp/22")
        for count in 0, 2:
            packet = ip(LISTED.v6, PUBLIC_CLIENT.v6, NO_NEXT_HEADER, b"")
            self.router.send(behind_options(packet, [0] * count))
            self.assertEqual(self.router.fate_of(packet), "passed")

    def test_later_fragments_of_an_allowed_datagram_pass(self):
        self.router.load("bad", LISTED)
        self.assertIn("not the replies", self.router.load("vpn", LISTED, "--action", "allow",
                                                          "--port", "udp/500").stderr)
        for listed, target in zip(LISTED, PUBLIC_CLIENT):
            self.assertTrue(self.passed(listed, target, UDP, udp(1, 500, bytes(99)), 48))
            self.assertFalse(self.passed(listed, target, UDP, udp(1, 501, bytes(99)), 48))
