# SPDX-License-Identifier: GPL-2.0-only
"""DNS, HTTP, TLS and echo servers, as threads in the caller's network namespace."""
import functools
import socket
import struct
import tempfile
import threading
from pathlib import Path

from . import run
from .clients import family


@functools.cache
def _certificate_directory():
    directory = tempfile.TemporaryDirectory(prefix="bloomwall-test.")
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
        "-nodes", "-subj", "/CN=server.example", "-keyout", "key.pem", "-out", "cert.pem",
        "-addext", "subjectAltName=DNS:server.example,DNS:localhost,IP:127.0.0.1",
        cwd=directory.name)
    return directory


def certificate():
    """The paths of a self-signed certificate and of its key."""
    directory = Path(_certificate_directory().name)
    return directory / "cert.pem", directory / "key.pem"


class Server:
    """Listens on a port of each address (port 0 picks one). self.seen lists what was asked."""

    def __init__(self, addresses, port, udp=False):
        self.seen = []
        self.port = port
        self._sockets = []
        for address in addresses:
            self._listen(address, socket.SOCK_STREAM, self._accept)
            if udp:
                self._listen(address, socket.SOCK_DGRAM, self._datagrams)

    def _listen(self, address, kind, loop):
        sock = socket.socket(family(address), kind)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind((address, self.port))
        self.port = sock.getsockname()[1]
        if kind == socket.SOCK_STREAM:
            sock.listen(128)
        self._sockets.append(sock)
        self._spawn(loop, sock)

    def _spawn(self, function, sock):
        threading.Thread(target=self._until_error, args=(function, sock), daemon=True).start()

    @staticmethod
    def _until_error(function, sock):
        with sock:
            try:
                function(sock)
            except OSError:
                pass  # resets are what the tests are about

    def _accept(self, sock):
        while True:
            self._spawn(self.stream, sock.accept()[0])

    def _datagrams(self, sock):
        while True:
            data, peer = sock.recvfrom(65536)
            if not peer:
                return
            try:
                sock.sendto(self.answer(data), peer)
            except (PermissionError, IndexError, struct.error):
                pass  # a blocked answer, or a question that is malformed on purpose

    def close(self):
        for sock in self._sockets:
            try:
                sock.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass  # a datagram socket reports ENOTCONN, but wakes its reader all the same


class EchoServer(Server):
    def __init__(self, addresses, port=7):
        super().__init__(addresses, port, udp=True)

    def answer(self, data):
        return data

    def stream(self, sock):
        while data := sock.recv(65536):
            sock.sendall(data)


class DnsServer(Server):
    """Gives every name the same two addresses. self.seen holds the names."""

    def __init__(self, addresses, ipv4, ipv6, port=53):
        self._records = {1: socket.inet_aton(ipv4), 28: socket.inet_pton(socket.AF_INET6, ipv6)}
        super().__init__(addresses, port, udp=True)

    def answer(self, question):
        labels, end = [], 12
        while length := question[end]:
            labels.append(question[end + 1:end + 1 + length])
            end += 1 + length
        self.seen.append(b".".join(labels).decode("latin-1"))
        qtype, = struct.unpack_from("!H", question, end + 1)
        data = self._records.get(qtype)
        record = struct.pack("!HHHIH", 0xc00c, qtype, 1, 0, len(data)) + data if data else b""
        header = question[:2] + struct.pack("!5H", 0x8180, 1, bool(record), 0, 0)
        return header + question[12:end + 5] + record

    def stream(self, sock):
        with sock.makefile("rb") as reader:
            while length := int.from_bytes(reader.read(2), "big"):
                answer = self.answer(reader.read(length))
                sock.sendall(struct.pack("!H", len(answer)) + answer)


class HttpServer(Server):
    """Answers 200 to every request, keeping the connection. self.seen holds (host, target)."""

    def __init__(self, addresses, port=80):
        super().__init__(addresses, port)

    def stream(self, sock):
        with sock.makefile("r", encoding="latin-1") as reader:
            while len(request := reader.readline().split()) == 3:
                headers = {}
                while line := reader.readline().strip():
                    name, _, value = line.partition(":")
                    headers[name.lower()] = value.strip()
                self.seen.append((headers.get("host"), request[1]))
                sock.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nhello\n")


@functools.cache
def tls_context():
    import ssl  # slow to load in a guest, so only when it is used
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate())
    return context


class HttpsServer(HttpServer):
    # Two threads would each make a certificate, and one would be deleted while it is in use.
    _making_context = threading.Lock()

    def __init__(self, addresses, port=443):
        super().__init__(addresses, port)

    def stream(self, sock):
        with self._making_context:
            context = tls_context()
        with context.wrap_socket(sock, server_side=True) as secure:
            super().stream(secure)
