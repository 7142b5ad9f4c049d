# SPDX-License-Identifier: GPL-2.0-only
"""TCP, segment by segment: however a message is cut, and whatever comes before it."""
import random
import socket

from harness import also_on_debug
from harness.clients import family
from harness.messages import cut, dns_over_tcp, hello, request, sized
from harness.packets import (ACK, FIN, RST, SYN, TCP, Packet, behind_options, ip, patched, sealed,
                             tcp)
from harness.wire import ROUTER, Connection, WireCase

LISTED, UNLISTED = "www.ads.example", "www.notads.example"
MESSAGES = ((80, request), (443, hello), (53, dns_over_tcp),
            (8443, lambda name: hello(name, record=7)))
LIMIT = 16384
PROXY_V1 = b"PROXY TCP4 192.0.2.2 198.51.100.7 40000 443\r\n"
PROXY_V2 = b"\r\n\r\n\0\r\nQUIT\n\x21\x11" + sized(2, bytes(12))
CHANGE_CIPHER_SPEC = b"\x14\3\3\0\1\1"


def shuffled(generator, data):
    """(offset, bytes) pieces in any order, of which some overlap and one comes twice."""
    starts = [0, *sorted(generator.sample(range(1, len(data)), generator.randint(1, 6)))]
    pieces = [(start, data[start:end + generator.choice((0, 0, 3))])
              for start, end in zip(starts, [*starts[1:], len(data)])]
    pieces.append(generator.choice(pieces))
    generator.shuffle(pieces)
    return pieces


def read_to_end(sock):
    """What arrived, and whether a reset ended it."""
    data = b""
    try:
        while more := sock.recv(65536):
            data += more
    except ConnectionResetError:
        return data, True
    return data, False


@also_on_debug
class Segments(WireCase):
    def assert_reset(self, connection, *pieces):
        """Send them: all pass but the last, which becomes a reset for each end."""
        self.assert_passes(connection.send(*pieces[:-1]), *pieces[:-1])
        expected = connection.sent
        self.assert_both_reset(connection, connection.send(pieces[-1]), expected)

    def assert_both_reset(self, connection, result, offset):
        reply = self.only_reply(result, connection)
        self.assertEqual((reply.source, reply.dport, reply.sport, reply.flags, reply.seq),
                         (connection.addresses[1], *connection.ports, RST, connection.ack))
        onward, = result.passed
        self.assertEqual((onward.flags, onward.seq), (RST, (connection.FIRST + offset) % 2**32))
        self.assertTrue(onward.checksum_is_right())

    def twins(self, port, make, **options):
        """make(name) gives pieces, of which the last completes the name."""
        for version in (4, 6):
            pieces = make(UNLISTED)
            connection = Connection(self.router, port, version=version, **options)
            self.assert_passes(connection.send(*pieces), *pieces)
            self.assert_reset(Connection(self.router, port, version=version, **options),
                              *make(LISTED))

    def test_whole_messages_with_and_without_a_record(self):
        for port, message in MESSAGES:
            for syn in (True, False):
                self.twins(port, lambda name: [message(name)], syn=syn)

    def test_ip_options_and_extension_headers(self):
        for port, message in MESSAGES:
            self.twins(port, lambda name: [message(name)[:20], message(name)[20:]], options=True)

    def test_one_byte_at_a_time(self):
        self.twins(53, lambda name: cut(dns_over_tcp(name), 1))
        self.twins(80, lambda name: cut(request(name)[:-2], 1))
        self.twins(443, lambda name: cut(hello(name, 110), 1))

    def test_a_cut_message_is_followed_without_its_syn(self):
        for port, message in MESSAGES:
            self.twins(port, lambda name: [message(name)[:20], message(name)[20:]], syn=False)

    def deliver(self, listener, version, pieces, length):
        """What a real socket on the router reads of these pieces, and whether it is reset."""
        connection = Connection(self.router, listener.getsockname()[1], version=version,
                                server=ROUTER)
        self.router.send(connection.segment(b"", 0))
        with listener.accept()[0] as sock:
            sock.setblocking(False)
            connection.send(*pieces)
            self.router.send(connection.segment(b"", length, ACK | FIN))
            received = read_to_end(sock)
            self.router.send(connection.segment(b"", length + 1, RST))
        return received

    def test_shuffled_pieces_through_the_real_stack(self):
        generator = random.Random(1)
        for (port, message), version in zip(MESSAGES, (4, 6, 4, 6)):
            address = ROUTER[version == 6]
            with self.router.call(socket.create_server, (address, port),
                                  family=family(address)) as listener:
                for _ in range(12):
                    data = message(UNLISTED)
                    self.assertEqual(self.deliver(listener, version, shuffled(generator, data),
                                                  len(data)), (data, False))
                    data = message(LISTED)
                    received, reset = self.deliver(listener, version, shuffled(generator, data),
                                                   len(data))
                    self.assertLess(len(received), len(data))
                    self.assertTrue(reset)

    def test_the_servers_reset_is_at_the_byte_that_it_expects(self):
        data = request(LISTED)
        connection = Connection(self.router, 80)
        connection.send((5, data[5:20]), (0, data[:5]))
        self.assert_both_reset(connection, connection.send((10, data[10:])), 20)

    def test_drop_is_silent_and_outlasts_retransmissions(self):
        data = hello("quiet.example")
        connection = Connection(self.router)
        self.assert_passes(connection.send(data[:-5]), data[:-5])
        for piece in ((len(data) - 5, data[-5:]), (len(data) - 5, data[-5:-4]), (0, data)):
            self.assert_silence(connection.send(piece))
        self.router.send(connection.syn())
        self.assert_passes(connection.send((0, hello(UNLISTED))), hello(UNLISTED))

    def test_data_in_a_syn(self):
        for port, message in MESSAGES:
            connection = Connection(self.router, port, syn=False)
            self.assert_passes(self.router.send(connection.syn(message(UNLISTED))),
                               message(UNLISTED))
            connection = Connection(self.router, port, syn=False)
            result = self.router.send(connection.syn(message(LISTED)))
            self.assertEqual(result.passed, [])
            self.assertEqual(self.only_reply(result, connection).flags, RST | ACK)

            connection = Connection(self.router, port, syn=False)
            self.router.send(connection.syn(message(LISTED)[:3]))
            self.assert_both_reset(connection, connection.send((3, message(LISTED)[3:])), 3)

    def test_merged_segments(self):
        def pipelined(name):
            return request(UNLISTED) * 1000 + request(name)

        for version, make in ((4, pipelined), (6, lambda name: hello(name, 15000))):
            data = make(UNLISTED)
            result = Connection(self.router, version=version).send_merged(data, 1400)
            self.assert_passes(result, *cut(data, 1400))
            connection = Connection(self.router, version=version)
            self.assert_both_reset(connection, connection.send_merged(make(LISTED), 1400), 0)

    def test_every_request_of_a_connection(self):
        self.twins(80, lambda name: [request(UNLISTED), request(UNLISTED), request(name)])
        self.twins(80, lambda name: [request(UNLISTED) + request(name)])
        self.twins(53, lambda name: [dns_over_tcp(UNLISTED), dns_over_tcp(UNLISTED, name)])
        self.assert_reset(Connection(self.router, 80), request("files.example", "/malware2"),
                          request("files.example", "/a/../%6dalware/b?c"))

    def test_a_body_is_no_request(self):
        body = request(LISTED)
        sized_head = request(UNLISTED, method="PUT", headers=f"Content-Length: {len(body)}\r\n")
        chunked = request(UNLISTED, method="POST", headers="Transfer-Encoding: chunked\r\n")
        for syn in (True, False):
            self.twins(80, lambda name: [sized_head, body, request(name)], syn=syn)
            self.twins(80, lambda name: [chunked, b"%x\r\n" % len(body), body,
                                         b"\r\n0\r\n\r\n" + request(name)], syn=syn)

    def test_only_the_client_is_read(self):
        connection = Connection(self.router, 80)
        connection.send(request(UNLISTED))
        for data in (b"HTTP/1.1 200 OK\r\n\r\n", request(LISTED), hello(LISTED)):
            self.assert_passes(connection.answer(data), data)

    def test_other_protocols_may_only_go_on_to_tls(self):
        self.twins(25, lambda name: [b"EHLO a.example\r\n", request(LISTED), hello(name)])

    def test_proxy_requests(self):
        def tunnel(name):
            return request(f"{name}:443", f"{name}:443", "CONNECT")

        self.twins(3128, lambda name: [tunnel(name)])
        self.twins(3128, lambda name: [request(UNLISTED, f"http://{name}/a")])
        self.twins(3128, lambda name: [tunnel(UNLISTED), hello(name)[:2], hello(name)[2:]])

    def test_requests_behind_a_proxy_header(self):
        for header in PROXY_V1, PROXY_V2:
            for port, message in MESSAGES[:3]:
                self.twins(port, lambda name: [header, message(name)])
                self.twins(port, lambda name: [header + message(name)], syn=False)

    def test_requests_through_socks(self):
        greeting, password = b"\5\2\0\2", b"\1\4user\6secret"
        to_address = b"\5\1\0\1\xc6\x33\x64\7\1\xbb"
        self.twins(1080, lambda name: [greeting, b"\5\1\0\3" + sized(1, name.encode()) + b"\0P"])
        self.twins(1080, lambda name: [b"\4\1\0P\0\0\0\1user\0" + name.encode() + b"\0"])
        for message in request, hello:
            self.twins(1080, lambda name: [greeting, to_address, message(name)])
            self.twins(1080, lambda name: [greeting, password, to_address, message(name)])

    def test_a_body_that_is_announced_and_never_sent(self):
        def head(length):
            return request(UNLISTED, method="POST",
                           headers=f"Expect: 100-continue\r\nContent-Length: {length}\r\n")

        self.twins(80, lambda name: [head(2_000_000), request(name)])
        self.twins(80, lambda name: [head(4), b"BODY", request(name)])
        connection = Connection(self.router, 80)
        connection.send(head(len(request(LISTED))))
        connection.answer(b"HTTP/1.1 100 Continue\r\n\r\n")
        self.assert_reset(connection, request(LISTED), request(LISTED))

    def test_protocols_that_are_recognised_and_not_read_are_counted(self):
        before = self.uninspected()
        for pieces in ([b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"],
                       [b"\5\1\0", b"\5\3\0\1" + bytes(6)], [b"SSH-2.0-OpenSSH_9.2\r\n"]):
            self.assert_passes(Connection(self.router).send(*pieces), *pieces)
        self.assertEqual(self.uninspected() - before, {"unsupported_protocol": 2})

    def test_a_second_hello_after_a_retry(self):
        self.twins(443, lambda name: [hello(UNLISTED), CHANGE_CIPHER_SPEC + hello(name)[:9],
                                      hello(name)[9:]])
        early_data = b"\x17\3\3" + sized(2, b"secret")
        self.twins(443, lambda name: [hello(UNLISTED), CHANGE_CIPHER_SPEC + early_data,
                                      hello(name)[:9], hello(name)[9:]])

    def test_bytes_that_went_another_way_do_not_blind_it(self):
        connection = Connection(self.router, 80)
        connection.sent += len(request(UNLISTED))
        connection.answer(b"HTTP/1.1 204 No Content\r\n\r\n")
        self.assert_reset(connection, request(LISTED))

    def test_resets_and_damaged_segments_get_no_answer(self):
        connection = Connection(self.router, 80)
        self.assert_silence(self.router.send(connection.segment(request(LISTED), 0, RST | ACK)))
        damaged = Connection(self.router, 80).segment(request(LISTED), 0)
        self.assert_silence(self.router.send(patched(damaged, 34, 1)))

    def test_a_raw_socket_that_lies_about_its_version(self):
        connection = Connection(self.router, 80, syn=False, version=6, client=ROUTER)
        with self.router.call(socket.socket, socket.AF_INET6, socket.SOCK_RAW,
                              socket.IPPROTO_RAW) as raw:
            for name in UNLISTED, LISTED:
                raw.sendto(b"\x45" + connection.segment(request(name), 0)[1:],
                           (connection.addresses[1], 0))
        twin, onward = (Packet(b"\x60" + sent.data[1:]) for sent in self.router.send().replies)
        self.assertEqual(twin.payload, request(UNLISTED))
        self.assertEqual((onward.source, onward.destination, onward.flags, len(onward.body)),
                         (*connection.addresses, RST, 20))
        self.assertTrue(onward.checksum_is_right())

    def test_extension_headers_that_fill_the_largest_packet(self):
        """Newer kernels follow only 12 of them. On others, a reset is made right or not at all."""
        data = b"GET / HTTP/1.1\nHost:ads.example\n"
        before, passed = self.uninspected(), []
        for last in range(228, 244):
            connection = Connection(self.router, 80, version=6)
            packet = behind_options(connection.segment(data, 0), [*[255] * 31, last])
            passed += self.router.send(packet).passed
        unread = (self.uninspected() - before)["malformed_packet"]
        self.assertIn(unread, (0, len(passed)))
        self.assertEqual({(it.flags, it.payload, it.checksum_is_right()) for it in passed},
                         {(ACK, data, True) if unread else (RST, b"", True)})
        twin = data.replace(b"ads", b"sad")
        packet = Connection(self.router, 80, version=6).segment(twin, 0)
        self.assert_passes(self.router.send(behind_options(packet, [*[255] * 31, 243])), twin)

    def test_fragments(self):
        for version in (4, 6):
            for name in (UNLISTED, LISTED):
                connection = Connection(self.router, version=version)
                data = hello(name, 2000)
                body = sealed(*connection.addresses, TCP,
                              tcp(*connection.ports, connection.FIRST, connection.ack, ACK, data))
                result = self.router.send(*(
                    ip(*connection.addresses, TCP, body[at:at + 1232],
                       fragment=(connection.ports[0], at, not at)) for at in (1232, 0)))
                if name == LISTED:
                    self.assert_both_reset(connection, result, 0)
                else:
                    self.assertEqual(b"".join(packet.body for packet in result.passed), body)

    def test_what_cannot_be_read_passes_and_is_counted(self):
        def head(size):
            return request(LISTED, "/" * (size - len(request(LISTED, "")) + 2))

        before = self.uninspected()
        self.assert_reset(Connection(self.router), *cut(hello(LISTED, LIMIT), 1400))
        self.assert_reset(Connection(self.router), *cut(head(LIMIT)[:-2], 1400))
        for port, data in ((443, hello(LISTED, LIMIT + 1)), (80, head(LIMIT + 1)),
                           (443, b"\x16\3\1\0\x08\1\0\0\4\3\3xx"), (53, sized(2, b"short") * 2),
                           (80, request(UNLISTED, headers="Content-Length: x\r\n"))):
            self.assert_passes(Connection(self.router, port).send(*cut(data, 1400)),
                               *cut(data, 1400))
        self.assert_passes(Connection(self.router).send((2 * LIMIT, b"far ahead")), b"far ahead")
        connection = Connection(self.router, syn=False)
        short = ip(*connection.addresses, TCP, tcp(*connection.ports, 0, 0, SYN)[:19])
        self.assertEqual(len(self.router.send(short).passed), 1)
        self.assertEqual(self.uninspected() - before, {
            "too_long": 2, "malformed_tls": 1, "malformed_dns": 1, "malformed_http": 1,
            "out_of_window": 1, "malformed_packet": 1})

    def test_bulk_data_takes_no_memory_and_closing_frees_it(self):
        def memory():
            return self.router.stats()["memory_bytes"]

        upload = Connection(self.router, 80)
        upload.send(request(UNLISTED, method="PUT", headers="Content-Length: 1000000\r\n"))
        before = memory()
        upload.send(*((at, bytes(1000)) for at in range(90000, 0, -2000)))
        secure, plain, broken = (Connection(self.router) for _ in range(3))
        secure.send(hello(UNLISTED), b"\x17\3\3" + sized(2, bytes(999)), (9000, bytes(999)))
        plain.send(b"GET /unfinished")
        self.router.send(plain.segment(b"", plain.sent, FIN | ACK),
                         plain.packet(TCP, tcp(*plain.ports[::-1], 0, 0, FIN), back=True))
        broken.send((500, b"early"))
        self.router.send(broken.segment(b"", 0, RST))
        self.assertLessEqual(memory(), before)
