# SPDX-License-Identifier: GPL-2.0-only
"""Where a FILE's bytes come from: archives, pipes and servers."""
import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

from harness import Case, free_port, peak_memory, run, tool
from harness.feeds import FeedServer
from harness.servers import Server, certificate, tls_context

TEXT = "".join(f"host{number:05}.example\n" for number in range(30_000))


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(data):
    packed, member = io.BytesIO(), tarfile.TarInfo("list")
    member.size = len(data)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


PACKERS = {"gzip": gzip.compress, "xz": lzma.compress, "bzip2": bz2.compress,
           "zstd": lambda data: run("zstd", input=data, text=False).stdout,
           "zip": lambda data: zipped(list=data), "tar": tarred}


class SourceCase(Case):
    def refused(self, cause, source="-", **options):
        done = tool("merge", source, status=2, **options)
        self.assertRegex(done.stderr, cause)
        self.assertEqual(done.stdout, "")
        return done.stderr


class Archives(SourceCase):
    def test_from_a_file_and_a_pipe(self):
        for name, pack in PACKERS.items():
            with self.subTest(name):
                packed = pack(TEXT.encode())
                self.assertEqual(tool("merge", self.write("list.txt", packed)).stdout, TEXT)
                self.assertEqual(tool("merge", "-", input=packed).stdout, TEXT)

    def test_truncated_or_corrupt(self):
        for name, pack in PACKERS.items():
            packed = pack(TEXT.encode())
            for at in len(packed) // 3, len(packed) * 2 // 3:
                with self.subTest(name, at=at):
                    self.refused("truncated", input=packed[:at])
                    flipped = packed[:at] + bytes([packed[at] ^ 0x10]) + packed[at + 1:]
                    self.refused("corrupt", input=flipped)

    def test_joined_streams(self):
        for name in "gzip", "xz", "bzip2", "zstd":
            joined = b"".join(map(PACKERS[name], (b"a.example\n", b"b.example\n")))
            self.assertEqual(tool("merge", "-", input=joined).stdout, "a.example\nb.example\n")

    def test_each_member_has_its_format_and_a_readme_is_no_list(self):
        done = tool("merge", "-", input=zipped(hosts="0.0.0.0 a.example", rules="||b.example^",
                                               README="https://publisher.example/about"))
        self.assertEqual(done.stdout, "=a.example\nb.example\n")
        self.assertIn("(README): not read", done.stderr)

    def test_the_limit_of_nesting(self):
        packed = TEXT.encode()
        for name in "gzip", "zip", "xz", "gzip":
            packed = PACKERS[name](packed)
        self.assertEqual(tool("merge", "-", input=packed).stdout, TEXT)
        self.refused("nested more than 4 deep", input=zipped(list=packed))

    def test_the_limit_of_size(self):
        mebibyte = PACKERS["zstd"]((b"#" * 1023 + b"\n") * 1024)
        entry = PACKERS["zstd"](b"a.example\n")
        done, peak = peak_memory("merge", "-", input=entry + mebibyte * 127)
        self.assertEqual(done.stdout, "a.example\n")
        self.assertLess(peak, 48 << 20)
        self.refused("unpacks to more than the limit", input=entry + mebibyte * 100_000)


class CannedServer(Server):
    """Sends its bytes to whoever asks, and then closes or says no more."""

    def __init__(self, answer, secure=False, stall=False):
        self.response, self.secure, self.stall = answer.encode(), secure, stall
        super().__init__(["127.0.0.1"], 0)
        self.url = f"http{'s' * secure}://127.0.0.1:{self.port}/list"

    def stream(self, sock):
        with tls_context().wrap_socket(sock, server_side=True) if self.secure else sock as sock:
            sock.recv(65536)
            sock.sendall(self.response)
            if self.stall:
                sock.recv(1)


class Downloads(SourceCase):
    def setUp(self):
        super().setUp()
        self.server = FeedServer()
        self.addCleanup(self.server.close)

    def canned(self, head, body="", **options):
        server = CannedServer(f"HTTP/1.1 {head}\r\n\r\n{body}", **options)
        self.addCleanup(server.close)
        return server.url

    def test_every_command_takes_a_url(self):
        url = self.server.publish("/list", TEXT)
        self.assertEqual(tool("merge", url).stdout, TEXT)
        self.assertEqual(tool("intersect", url, url).stdout, TEXT)
        self.assertEqual(tool("count", url).stdout, TEXT.replace("\n", "\t1\n"))
        tool("check", "--file", url, "host00007.example")
        log = self.server.publish("/log", ["from 192.0.2.1"])
        self.assertEqual(tool("top", log).stdout, "192.0.2.1\t1\n")

    def test_the_limit_of_redirects(self):
        url = self.server.publish("/0", TEXT)
        for hops in range(1, 7):
            last, url = url, self.server.publish(f"/{hops}", "", 302, {"Location": url})
        self.assertEqual(tool("merge", last).stdout, TEXT)
        self.refused("redirects", url)

    def test_a_redirect_stays_on_the_web(self):
        secret = self.write("secret", TEXT)
        self.refused("another protocol", self.canned(f"302 Found\r\nLocation: file://{secret}"))

    def test_errors_name_their_cause_and_no_secret(self):
        url = self.server.publish("/list?key=secret", TEXT, 503).replace("//", "//me:secret@")
        self.assertNotIn("secret", self.refused("HTTP status 503", url))
        self.refused("cannot fetch .*onnect", f"http://127.0.0.1:{free_port()}/list")

    def test_only_the_host_of_a_url_is_shown(self):
        shown = f"http://127.0.0.1:{self.server.port}/..."
        url = self.server.publish("/secret/list", ["a.example", "b.example", "no entry!"])
        done = tool("check", "--file", url, "a.example")
        self.assertEqual(done.stdout, f"a.example\tblocked\t{shown}\ta.example\n")
        self.assertIn(f"{shown}:3: ", done.stderr)
        gone = url.replace("list", "gone")
        for command in (["merge"], ["count"], ["top"], ["intersect", url], ["subtract", url],
                        ["compile", "-o", self.tmp / "out"], ["map", "-o", self.tmp / "out"],
                        ["shard", "--node", "a:1", "-o", self.tmp / "out"],
                        ["check", "a.example", "--file"], ["squid-helper", "--file"]):
            with self.subTest(command[0]):
                error = tool(*command, gone, status=2).stderr
                self.assertIn(shown, error)
                self.assertNotIn("secret", error)

    def test_no_secret_is_shown_from_a_malformed_url_a_redirect_or_a_proxy(self):
        closed = f"127.0.0.1:{free_port()}"
        for url in (f"http://me:secret/x@{closed}/", f"http://me:secret#x@{closed}/",
                    f"http://{closed}?secret", f"http://{closed}/a secret",
                    f"http://{closed};secret",
                    self.canned(f"302 Found\r\nLocation: http://{closed}/secret"),
                    self.canned("302 Found\r\nLocation: secret://127.0.0.1/secret")):
            with self.subTest(url):
                self.assertNotIn("secret", self.refused("cannot fetch", url))
        self.assertNotIn("secret", self.refused("cannot fetch", f"http://{closed}/", env={
            "http_proxy": f"wrong://me:secret@{closed}", "no_proxy": "", "NO_PROXY": ""}))

    def test_a_body_that_is_cut_off(self):
        self.refused("truncated", self.canned(f"200 OK\r\nContent-Length: {len(TEXT) + 1}", TEXT))
        self.refused("truncated", self.canned("200 OK\r\nTransfer-Encoding: chunked",
                                              "a\r\na.example\n\r\n"))

    def test_a_body_that_is_too_large(self):
        self.refused("limit of 4 GiB", self.canned(f"200 OK\r\nContent-Length: {2**32 + 1}", TEXT))

    def test_a_stall(self):
        self.refused("stalled", self.canned("200 OK\r\nContent-Length: 99", "a.example\n",
                                            stall=True))

    def test_certificates_are_checked_and_https_is_not_left(self):
        url = self.canned("200 OK\r\nContent-Length: 10", "a.example\n", secure=True)
        trust = {"SSL_CERT_FILE": str(certificate()[0])}
        self.refused("certificate", url)
        self.assertEqual(tool("merge", url, env=trust).stdout, "a.example\n")
        plain = self.server.publish("/list", TEXT)
        self.refused("another protocol",
                     self.canned(f"302 Found\r\nLocation: {plain}", secure=True), env=trust)
