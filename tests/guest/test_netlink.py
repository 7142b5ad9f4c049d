# SPDX-License-Identifier: GPL-2.0-only
"""The netlink interface does what kmod/uapi/bloomwall.h says, whatever is sent to it."""
import random
import struct
import unittest

from harness import KERNEL, also_on_debug, wait_for
from harness import netlink as nl
from harness.guest import RouterCase, rmmod
from harness.netlink import CREATE, LOAD, REMOVE, A, Command, outcome
from harness.router import Packet

MIXED = ["192.0.2.0/25", "2001:db8::/48", "ads.example", "=one.example", "http://h.example/p?q",
         "@@192.0.2.1", "@@2001:db8::1", "@@ok.ads.example"]


def joined(pairs):
    whole = {}
    for section, records in pairs:
        whole[section] = whole.get(section, b"") + records
    return whole


def content(replies):
    return joined((reply["section"], reply["records"]) for reply in replies if "records" in reply)


def ranges(count, start=0x0b000000):
    return b"".join(struct.pack("<II", at, at + 1) for at in range(start, start + 4 * count, 4))


@also_on_debug
class Changes(RouterCase):
    def test_what_was_sent_is_read_back(self):
        data = nl.sections(MIXED + [f"http://h.example/{n}{'x' * 8000}" for n in range(9)])
        data.insert(0, (nl.IPV4, ranges(7000)))
        settings = {"action": 3, "mark": 5, "mark_mask": 7, "side": 2, "invert": 1,
                    "interfaces": b"eth0".ljust(16, b"\0"), "ports": struct.pack("3H", 6, 1, 9),
                    "clients": nl.prefixes(["10.0.0.0/8"]), "spared": nl.prefixes(["3fff::1"]),
                    "except_clients": nl.prefixes(["fd00::/8", "10.0.0.1"]),
                    "loaded_at": 1234, "content_id": 99, "pause": nl.FOR_EVER}
        self.kernel.change("all", CREATE | LOAD, data, nl.added(MIXED), **settings)

        self.assertEqual(content(self.kernel.request(Command.DUMP, list="all")), joined(data))
        added, = self.kernel.request(Command.DUMP_ADDED, list="all")
        self.assertEqual(added["records"], nl.added(MIXED))
        got = self.kernel.lists()["all"]
        self.assertEqual({name: got[name] for name in settings}, settings)
        self.assertEqual(struct.unpack("5Q", got["loaded"]), (14128, 1, 2, 10, 3))
        self.assertEqual(struct.unpack("5Q", got["added"]), (128, 1, 2, 1, 3))

    def test_a_filter_matches_whatever_its_header_counts(self):
        two_labels, ipv6 = 1 << 2, 1
        header = struct.pack("<IBBH8xQ40xQ144x", 1, 1, 1, ipv6, 1, two_labels)
        self.kernel.change("full", CREATE | LOAD,
                           [(nl.FILTER, header), (nl.FILTER_BITS, b"\xff" * 64)],
                           action=nl.ACTIONS.index("drop"))
        packets = [Packet("192.0.2.1", "198.51.100.1", port=53, name="any.example"),
                   Packet("2001:db8::1", "3fff::1"), Packet("192.0.2.1", "198.51.100.1")]
        self.assertEqual(list(map(self.router.fate, packets)), ["silent", "silent", "passed"])

    def test_dump_is_of_one_load(self):
        data = [(nl.IPV4, ranges(7000, start << 24)) for start in range(11, 17)]
        self.kernel.change("big", CREATE | LOAD, data)
        self.kernel.send(Command.DUMP, nl.pack(list="big"))
        self.connect().change("big", REMOVE)
        self.assertEqual(content(self.kernel.replies()), joined(data))

    def test_change_is_unseen_until_committed(self):
        self.kernel.load("a", ["old.example"])
        self.kernel.request(Command.BEGIN)
        self.kernel.step("a", LOAD, nl.sections(["new.example"]))
        self.kernel.step("b", CREATE, add=nl.added(["added.example"]))
        items = "old.example", "new.example", "added.example"
        self.assertEqual(list(map(self.kernel.decider, items)), ["a", None, None])
        self.kernel.request(Command.COMMIT)
        self.assertEqual(list(map(self.kernel.decider, items)), [None, "a", "b"])

    def test_change_belongs_to_its_socket(self):
        owner = self.connect()
        owner.request(Command.BEGIN)
        owner.step("a", CREATE | LOAD, nl.sections(MIXED))
        self.assertEqual(outcome(self.kernel.request, Command.COMMIT), "ENOENT")
        port = owner.socket.getsockname()[0]
        owner.close()
        heir = self.enterContext(self.router.call(nl.Client, port))
        self.assertEqual(outcome(heir.request, Command.COMMIT), "ENOENT")
        self.assertEqual(self.kernel.lists(), {})

    def test_unfinished_change_and_watch_survive_rmmod(self):
        self.kernel.request(Command.WATCH)
        self.kernel.request(Command.BEGIN)
        self.kernel.step("a", CREATE | LOAD, nl.sections(MIXED), nl.added(MIXED))
        rmmod()
        self.assertRaises(nl.Refusal, self.kernel.request, Command.COMMIT)

    def test_expired_entries_give_their_memory_back(self):
        self.kernel.load("a", ["192.0.2.1"])
        before = self.kernel.memory()
        entries = [f"n{number}.example" for number in range(500)]
        self.kernel.add("a", entries, 10**7)
        self.assertGreater(self.kernel.memory(), before + 500 * 64)
        self.kernel.add("a", entries, 1)
        wait_for(lambda: self.kernel.memory() == before, "the memory")

    def test_deleting_never_unblocks_another_entry(self):
        entries = [f"198.18.{number >> 8}.{number & 255}" for number in range(1200)]
        self.kernel.add("a", entries[:200])
        self.kernel.change("a", delete=nl.added(entries[100:]))
        self.kernel.change("a", delete=nl.added(entries[100:]))
        self.assertEqual([self.kernel.decider(entry) for entry in entries[:200]],
                         ["a"] * 100 + [None] * 100)

    @unittest.skipIf(KERNEL != "6.12", "this kernel cannot list its hooks")
    def test_hooks_are_there_only_while_needed(self):
        def hooks():
            return self.router.run("nft", "list", "hooks").stdout.count("[bloomwall]")

        self.kernel.load("a", ["192.0.2.1"])
        self.assertEqual(hooks(), 3)
        self.kernel.change("a", REMOVE)
        self.assertEqual(hooks(), 0)


@also_on_debug
class Lookups(RouterCase):
    def test_controller_reports_the_last_attribute(self):
        self.assertGreaterEqual(self.kernel.last_attribute, A.missing)

    def test_side(self):
        for side, name in enumerate(nl.SIDES):
            self.kernel.load(name, ["192.0.2.1", "ads.example"], side=side)
        for asked, expected in {"both": nl.SIDES, "src": ["both", "src"], "dst": ["both", "dst"],
                                "inbound": ["both", "src", "inbound"]}.items():
            for item, lists in ("192.0.2.1", expected), ("ads.example", nl.SIDES):
                matches = self.kernel.matches(item, side=nl.SIDES.index(asked), all=b"")
                self.assertCountEqual([match["list"] for match in matches], lists)

    def test_ports(self):
        self.kernel.load("ssh", ["192.0.2.1"], ports=nl.tcp_ports(22), action=0)
        self.kernel.add("web", ["192.0.2.1"], ports=struct.pack("3H", 6, 400, 500))
        self.assertEqual([self.kernel.decider("192.0.2.1", ports=nl.tcp_ports(*ports))
                          for ports in ([], [22], [80], [80, 443])], ["ssh", "ssh", None, "web"])
        self.assertIsNone(self.kernel.decider("192.0.2.1", ports=struct.pack("3H", 17, 22, 22)))

    def test_named_lists(self):
        for name in "abc":
            self.kernel.load(name, ["ads.example"])
        absent = [f"{number:031}" for number in range(254)]
        for names, missing in (["c", "b"], []), (["c", *absent, "b"], absent):
            reply, = self.kernel.request(Command.CHECK, key=nl.key("ads.example"), all=b"",
                                         lists=nl.list_names(names))
            self.assertEqual([(match["list"], "decides" in match) for match in reply["match"]],
                             [("b", True), ("c", False)])
            self.assertEqual(reply.get("missing", b""), nl.list_names(missing))


@also_on_debug
class Refusals(RouterCase):
    def setUp(self):
        super().setUp()
        self.kernel.load("old", ["203.0.113.7"])

    def tearDown(self):
        self.assertEqual(self.router.fate(Packet("203.0.113.7", "198.51.100.1")), "silent")
        self.assertEqual(self.router.fate(Packet("203.0.113.8", "198.51.100.1")), "passed")

    def test_malformed_content(self):
        def keys(*texts):
            return [(nl.KEYS, b"".join(map(nl.record, texts)))]

        for what, data in {
            "cut short": [(nl.IPV4, ranges(1)[:-1])],
            "backwards": [(nl.IPV4, struct.pack("<II", 2, 1))],
            "repeated": [(nl.IPV4, ranges(1) * 2)],
            "repeated across messages": [(nl.IPV4, ranges(1))] * 2,
            "sections out of order": nl.sections(MIXED)[::-1],
            "unknown section": [(8, b"")],
            "keys out of order": keys(b"example.b.", b"example.a."),
            "key past the end": [(nl.KEYS, b"\x09\0example.")],
            "empty key": keys(b""), "empty label": keys(b"example.."),
            "upper case": keys(b"example.A."), "newline": keys(b"example.a.\2\n"),
            "no final dot": keys(b"example.a"),
            "key too long": keys(b"example.a.\2".ljust(8193, b"x")),
            "bits with no filter": [(nl.FILTER_BITS, bytes(64))],
            "short filter": [(nl.FILTER, bytes(8))],
        }.items():
            with self.subTest(what):
                self.assertEqual(outcome(self.kernel.change, "old", LOAD, data), "EINVAL")
                self.assertEqual(outcome(self.kernel.request, Command.COMMIT), "ENOENT")

    def test_malformed_requests(self):
        change, request = self.kernel.change, self.kernel.request
        for function, arguments, options in [
            (change, ["", CREATE], {}), (change, ["a b", CREATE], {}), (change, ["old", 16], {}),
            (change, ["old", REMOVE | LOAD], {}), (change, ["old"], {"action": 5}),
            (change, ["old"], {"side": 4}), (change, ["old"], {"interfaces": b"x" * 16}),
            (change, ["old"], {"ports": struct.pack("3H", 6, 2, 1)}),
            (change, ["old"], {"clients": bytes([4, 33]) + bytes(16)}),
            (change, ["old"], {"clients": bytes([4, 8])}),
            (change, ["old"], {"data": nl.sections(MIXED)}),
            (change, ["old"], {"add": nl.added(MIXED)[:-1]}),
            (change, ["old"], {"add": bytes(9) + struct.pack("<II", 1, 2)}),
            (change, ["old"], {"delete": bytes(8) + b"\6" + bytes(8)}),
            (request, [Command.CHECK], {}), (request, [Command.CHECK], {"address": bytes(5)}),
            (request, [Command.CHECK], {"key": b""}), (request, [Command.CHECK], {"key": b"a"}),
            (request, [Command.CHECK], {"key": b"a.", "source": b""}),
            *((request, [Command.CHECK], {"key": b"a.", **bad}) for bad in [
                {"side": 4}, {"ports": nl.tcp_ports(80)[:-1]}, {"ports": bytes(6)},
                {"ports": struct.pack("3H", 6, 1, 2)}, {"ports": nl.tcp_ports(80) * 257},
                {"lists": b"old\0"}, {"lists": b"x" * 32},
                {"lists": nl.list_names(["old"]) * 257}]),
            (request, [Command.BEGIN], {"list": "old"}),
            (request, [Command.BEGIN, nl.attribute(999, b"")], {}),
            (request, [Command.CHECK, struct.pack("HH", 99, A.key)], {}),
        ]:
            with self.subTest(arguments=arguments, options=options):
                self.assertIn(outcome(function, *arguments, **options), ["EINVAL", "ERANGE"])
        self.assertEqual(outcome(request, Command.DUMP, list="missing"), "ENOENT")

    def test_damaged_messages(self):
        chance = random.Random(9)
        end = {"source": bytes(4), "destination": bytes(16), "source_port": 1,
               "destination_port": 2}
        script = [
            (Command.LIST, nl.pack(list="new", flags=CREATE | LOAD, action=4, side=1,
                                   clients=nl.prefixes(["10.0.0.0/8"]))),
            *((Command.DATA, nl.pack(section=section, records=records))
              for section, records in nl.sections(MIXED)),
            (Command.ADD, nl.pack(records=nl.added(MIXED, 9))),
            (Command.DEL, nl.pack(records=nl.added(MIXED[2:]))),
            (Command.CHECK, nl.pack(key=nl.key("http://a.h.example/p/q?r"), all=b"")),
            (Command.COMMIT, nl.pack(protect=end))]
        self.kernel.change("old", action=1)
        refused = 0
        for attempt in range(12 * len(script)):
            self.kernel.request(Command.BEGIN)
            try:
                for number, (command, payload) in enumerate(script):
                    if number == attempt % len(script):
                        payload = bytearray(payload)
                        payload[chance.randrange(len(payload))] ^= 1 << chance.randrange(8)
                    self.kernel.request(command, bytes(payload))
            except nl.Refusal:
                refused += 1
        self.assertTrue(0 < refused < attempt, refused)

    def test_limit_of_lists(self):
        self.kernel.request(Command.BEGIN)
        for number in range(255):
            self.kernel.step(f"{number:031}", CREATE | LOAD, [(nl.IPV4, ranges(1, number * 2))],
                             nl.added(["a.example"]))
        self.kernel.request(Command.COMMIT)
        self.assertEqual(len(self.kernel.lists()), 256)
        self.assertEqual(self.kernel.decider("0.0.1.253"), f"{254:031}")
        self.assertEqual(len(self.kernel.matches("a.example", all=b"")), 255)
        self.assertEqual(outcome(self.kernel.change, "more", CREATE), "ENOSPC")
        self.assertIn(outcome(self.kernel.change, "x" * 32, CREATE), ["EINVAL", "ERANGE"])

    def test_limit_of_settings(self):
        client = nl.prefixes(["10.0.0.1"])
        self.kernel.change("old", except_clients=client * 256)
        self.assertEqual(outcome(self.kernel.change, "old", except_clients=client * 257), "E2BIG")
