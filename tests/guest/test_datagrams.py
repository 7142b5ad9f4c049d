# SPDX-License-Identifier: GPL-2.0-only
"""DNS and QUIC over UDP, datagram by datagram."""
import random
import socket
import struct
from pathlib import Path

from harness import also_on_debug, shared
from harness.clients import dns_question
from harness.messages import (QUIC_V1, QUIC_V2, crypto_frame, dns_query, handshake, initial,
                              quic_hello)
from harness.network import Addresses
from harness.packets import ICMP, ICMPV6, UDP, ip, patched, sealed, udp
from harness.wire import BROADCAST, ROUTER, Flow, WireCase

IP_MULTICAST_ALL = 49
LISTED, UNLISTED = "www.ads.example", "www.notads.example"
NOERROR, NXDOMAIN = 0, 3
OPT = b"\0\0\x29\x10\0\0\0\x80\0"


@also_on_debug
class Dns(WireCase):
    lists = {**WireCase.lists, "log": ["noted.example"],
             "block": [*WireCase.lists["block"], "cdn.example", "@@good.cdn.example",
                       "203.0.113.7"]}

    def answer(self, question, **options):
        flow = Flow(self.router, 53, **options)
        reply = self.only_reply(flow.send(question), flow)
        self.assertEqual((reply.source, reply.dport, reply.sport), (flow.addresses[1], *flow.ports))
        self.assertLessEqual(len(reply.data), len(flow.datagram(question)))
        return reply.payload

    def assert_answers(self, name, code, qtype=1, **options):
        question = dns_question(name, qtype)
        self.assertEqual(self.answer(question, **options), patched(question, 2, 0x8180 | code))

    def assert_asks(self, question, port=53, **options):
        self.assert_passes(Flow(self.router, port, **options).send(question), question)

    def test_questions_of_any_type_behind_any_header(self):
        for version in (4, 6):
            for options in (False, True):
                for qtype in (1, 28, 65, 255):
                    self.assert_answers("wWw.ADS.example", NXDOMAIN, qtype, version=version,
                                        options=options)
                    self.assert_asks(dns_question(UNLISTED, qtype), version=version,
                                     options=options)

    def test_nxdomain_only_where_nothing_below_resolves(self):
        self.assert_answers("ads.example", NXDOMAIN)
        self.assert_answers("exact.example", NOERROR)
        self.assert_asks(dns_question("below.exact.example"))
        self.assert_answers("cdn.example", NOERROR)
        self.assert_answers("bad.cdn.example", NXDOMAIN)
        self.assert_asks(dns_question("good.cdn.example"))

    def test_a_dot_inside_a_label_is_no_boundary(self):
        self.assert_asks(dns_question("x-ads.example").replace(b"-", b"."))

    def test_only_queries_to_port_53_are_matched(self):
        self.assert_asks(dns_question(LISTED), port=5353)
        self.assert_asks(patched(dns_question(LISTED), 2, 0x8180))
        self.assert_asks(dns_question("files.example"))

    def test_edns_is_answered_without_its_options(self):
        question = patched(dns_question(LISTED), 10, 1)
        self.assertEqual(self.answer(question + OPT + b"\0\x0c\0\x0a\0\x08a cookie"),
                         patched(question, 2, 0x8183) + patched(OPT, 3, 1232) + b"\0\0")

    def test_a_second_question(self):
        both = dns_query(UNLISTED, LISTED)
        self.assertEqual(self.answer(both), patched(dns_question(LISTED), 2, 0x8183))

    def test_drop_is_silent(self):
        self.assert_silence(Flow(self.router, 53).send(dns_question("quiet.example")))
        self.assert_silence(Flow(self.router, 443).send(quic_hello("quiet.example")))

    def test_a_dropped_name_silences_a_blocked_address(self):
        flow = Flow(self.router, 53, server=Addresses("203.0.113.7", None))
        self.assert_silence(flow.send(dns_question("quiet.example")))
        for name in (LISTED, UNLISTED, "noted.example"):
            self.assertTrue(self.only_reply(flow.send(dns_question(name)), flow).is_prohibition())
        self.assertEqual(self.router.stats("log")["packets"], 1)

    def test_nothing_answers_a_broadcast(self):
        for port, message in ((53, dns_question), (443, quic_hello)):
            for version, to in ((4, BROADCAST), (4, "255.255.255.255"), (4, "224.0.0.1"),
                                (6, "ff02::1")):
                with self.subTest(to), self.router.listen_udp(port) as sock:
                    sock.setsockopt(socket.IPPROTO_IP, IP_MULTICAST_ALL, 1)
                    for name in LISTED, UNLISTED:
                        flow = Flow(self.router, port, version, Addresses(to, to))
                        self.assert_silence(flow.send(message(name)))
                    self.assertEqual(sock.recv(2000), message(UNLISTED))

    def test_nothing_answers_an_error(self):
        flow = Flow(self.router, 53, server=Addresses("203.0.113.7", None))
        quoted = ip(*flow.addresses[::-1], UDP, udp(53, 1024, b""))
        self.assert_silence(self.router.send(flow.packet(ICMP, b"\3\3" + bytes(6) + quoted)))
        ping = self.router.send(flow.packet(ICMP, b"\x08" + bytes(7)))
        self.assertTrue(self.only_reply(ping, flow).is_prohibition())

    def test_a_question_quoted_by_an_error_passes(self):
        flow = Flow(self.router, 53, 6)
        error = flow.packet(ICMPV6, b"\1\4" + bytes(6) + flow.datagram(dns_question(LISTED)))
        self.assertEqual(len(self.router.send(error).passed), 1)

    def test_fragments_that_cut_the_name(self):
        for version, first in ((4, 24), (6, 1232)):
            for name in (UNLISTED, LISTED):
                flow = Flow(self.router, 53, version)
                others = (first - 20) // 7
                question = dns_query(*["a"] * others, name)
                body = sealed(*flow.addresses, UDP, udp(*flow.ports, question))
                result = self.router.send(
                    ip(*flow.addresses, UDP, body[first:], fragment=(flow.ports[0], first, False)),
                    ip(*flow.addresses, UDP, body[:first], fragment=(flow.ports[0], 0, True)))
                if name == LISTED:
                    self.assertEqual(result.passed, [])
                    self.assertEqual(self.only_reply(result, flow).payload[3] & 15, NXDOMAIN)
                else:
                    self.assertEqual(b"".join(packet.body for packet in result.passed), body)

    def test_malformed_questions_pass_and_are_counted(self):
        before = self.uninspected()
        header = dns_question(LISTED)[:12]
        for question in (header[:11], dns_question(LISTED)[:-1], header + b"\xc0\x0c\0\1\0\1",
                         dns_question("a." * 121 + "a.ads.example")):
            self.assert_asks(question)
        self.assert_answers("a." * 121 + "ads.example", NXDOMAIN)
        self.assertEqual(self.uninspected() - before, {"malformed_dns": 4})

    def test_a_question_is_read_if_it_ends_within_16000_bytes(self):
        def ending_at(size):
            others, spare = divmod(size - len(dns_question(LISTED)), 7)
            return dns_query("a" * (1 + spare), *["a"] * (others - 1), LISTED)
        before = self.uninspected()
        self.assertEqual(self.answer(ending_at(16000))[3] & 15, NXDOMAIN)
        self.assert_asks(ending_at(16001))
        self.assertEqual(self.uninspected() - before, {"malformed_dns": 1})


@also_on_debug
class Quic(WireCase):
    lists = {"block": ["ads.example", "example.com"]}

    def assert_prohibited(self, flow, datagram):
        result = flow.send(datagram)
        self.assertEqual(result.passed, [])
        self.assertTrue(self.only_reply(result, flow).is_prohibition())

    def twins(self, make, **options):
        """make(hello) gives datagrams, of which the last completes the name."""
        for version in (4, 6):
            datagrams = make(handshake(UNLISTED, 2000))
            self.assert_passes(Flow(self.router, 4433, version, **options).send(*datagrams),
                               *datagrams)
            *datagrams, last = make(handshake(LISTED, 2000))
            flow = Flow(self.router, 4433, version, **options)
            self.assert_passes(flow.send(*datagrams), *datagrams)
            self.assert_prohibited(flow, last)
            self.assert_prohibited(flow, last)

    def set_rate(self, rate):
        parameter = Path("/sys/module/bloomwall/parameters/quic_rate")
        self.addCleanup(parameter.write_text, parameter.read_text())
        parameter.write_text(str(rate))

    def test_the_examples_of_the_rfcs(self):
        for rfc in (9001, 9369):
            packet = shared(f"corpus/vectors/rfc{rfc}_client_initial.hex").read_text()
            self.assert_prohibited(Flow(self.router, 443), bytes.fromhex(packet))

    def test_shuffled_frames_in_three_packets(self):
        def make(hello):
            frames = [crypto_frame(hello[at:at + 170], at) + b"\1\0" for at in range(0, 2004, 170)]
            generator.shuffle(frames)
            return [initial(b"".join(frames[number::3]), number, version) for number in (1, 0, 2)]

        generator = random.Random(1)
        for version in (QUIC_V1, QUIC_V2):
            self.twins(make)
            self.twins(make, options=True)

    def test_coalesced_packets(self):
        early_data = struct.pack("!BIxxB", 0xd0, QUIC_V1, 30) + bytes(30)
        self.twins(lambda hello: [initial(crypto_frame(hello[900:], 900), size=0) + early_data +
                                  initial(crypto_frame(hello[:900]), 1, size=0) + b"\x40short"])

    def test_the_connection_id_changes_within_the_hello(self):
        self.twins(lambda hello: [initial(crypto_frame(hello[:1000])),
                                  initial(crypto_frame(hello[1000:], 1000), 1, to=b"server's")])

    def test_a_retry_changes_the_keys(self):
        retry = {"keyed": b"from the retry", "token": b"token"}
        self.twins(lambda hello: [quic_hello(UNLISTED),
                                  initial(crypto_frame(hello[:1000]), 1, **retry),
                                  initial(crypto_frame(hello[1000:], 1000), 2, **retry)])

    def test_a_second_hello(self):
        self.twins(lambda hello: [quic_hello(UNLISTED),
                                  initial(crypto_frame(hello, 304), 1, to=b"server's")])

    def test_connections_that_share_their_ports(self):
        flow = Flow(self.router, 443)
        self.assert_prohibited(flow, quic_hello(LISTED))
        for other in (quic_hello(UNLISTED, source=b"other", keyed=b"second id"),
                      quic_hello(UNLISTED, keyed=b"third id")):
            self.assert_passes(flow.send(other), other)

    def test_what_cannot_be_read_passes_and_is_counted(self):
        before = self.uninspected()
        hello = quic_hello(LISTED)
        for datagram in (hello[:-1], quic_hello(LISTED, to=b"other id"),
                         hello[:1] + b"\xff\0\0\x1c" + hello[5:], hello.ljust(16001, b"\0")):
            self.assert_passes(Flow(self.router, 443).send(datagram), datagram)
        self.assert_prohibited(Flow(self.router, 443), hello.ljust(16000, b"\0"))
        self.assertEqual(self.uninspected() - before,
                         {"malformed_quic": 2, "quic_version": 1, "too_long": 1})

    def test_a_packet_is_worth_64_decryptions(self):
        def after(count):
            return initial(b"\1", size=0) * count + quic_hello(LISTED, number=1)

        before = self.uninspected()
        self.assert_prohibited(Flow(self.router, 443), after(63))
        self.assert_passes(Flow(self.router, 443).send(after(64)), after(64))
        self.assertEqual(self.uninspected() - before, {"work_limit": 1})

    def test_past_the_rate_only_known_flows_stay_blocked(self):
        before = self.uninspected()
        flow, hello = Flow(self.router, 443), quic_hello(LISTED)
        self.assert_prohibited(flow, hello)
        self.set_rate(0)
        self.assert_prohibited(flow, quic_hello(LISTED, number=1))
        self.assert_passes(Flow(self.router, 443).send(hello), hello)
        self.assertEqual(self.uninspected() - before, {"quic_rate": 1})

    def test_icmp_keeps_the_kernels_rate_limit(self):
        self.addCleanup(self.router.sysctl, "net.ipv4.icmp_ratemask", 0)
        self.router.sysctl("net.ipv4.icmp_ratemask", 1 << 3)
        self.router.sysctl("net.ipv4.icmp_ratelimit", 10000)
        result = Flow(self.router, 443, server=ROUTER).send(*[quic_hello(LISTED)] * 40)
        self.assertIn(len(result.replies), range(1, 20))
