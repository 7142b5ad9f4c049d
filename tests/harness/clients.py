# SPDX-License-Identifier: GPL-2.0-only
"""Clients that run in this process and say what became of one request.

Each returns its answer, or how it failed: "timeout", "reset", "refused", "unreachable"
(any ICMP error, prohibited included), "denied" (the local kernel dropped it) or "closed".
All take source=ADDRESS and timeout=SECONDS.
"""
import errno
import functools
import socket
import struct

from . import DEADLINE

SILENCE = 0.5  # the timeout for a request that should get no answer
FAILURES = {
    errno.ECONNRESET: "reset", errno.EPIPE: "reset", errno.ECONNREFUSED: "refused",
    errno.EHOSTUNREACH: "unreachable", errno.ENETUNREACH: "unreachable",
    errno.EACCES: "unreachable", errno.EPERM: "denied",
}


def family(address):
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def connect(address, port, kind=socket.SOCK_STREAM, protocol=0, source=None, timeout=DEADLINE):
    sock = socket.socket(family(address), kind, protocol)
    try:
        sock.settimeout(timeout)
        if source:
            sock.bind((source, 0))
        sock.connect((address, port))
    except OSError:
        sock.close()
        raise
    return sock


def outcome(client):
    """Turn a client's network errors into the words above."""
    @functools.wraps(client)
    def wrapper(*arguments, **options):
        try:
            return client(*arguments, **options)
        except TimeoutError:
            return "timeout"
        except EOFError:
            return "closed"
        except OSError as error:
            if error.errno not in FAILURES:
                raise
            return FAILURES[error.errno]
    return wrapper


def receive(sock):
    data = sock.recv(65536)
    if not data:
        raise EOFError
    return data


@outcome
def ping(address, **options):
    """Returns "ok"."""
    if family(address) == socket.AF_INET6:
        protocol, request, errors = socket.IPPROTO_ICMPV6, 128, (socket.IPPROTO_IPV6, 25)
    else:
        protocol, request, errors = socket.IPPROTO_ICMP, 8, (socket.IPPROTO_IP, 11)
    with connect(address, 0, socket.SOCK_DGRAM, protocol, **options) as sock:
        sock.setsockopt(*errors, 1)  # IP_RECVERR and IPV6_RECVERR
        sock.send(struct.pack("!B7x", request))
        receive(sock)
    return "ok"


@outcome
def echo(address, data=b"hello", port=7, tcp=False, **options):
    """Returns "ok" once an echo server has sent all of data back."""
    kind = socket.SOCK_STREAM if tcp else socket.SOCK_DGRAM
    with connect(address, port, kind, **options) as sock:
        sock.sendall(data)
        answer = b""
        while len(answer) < len(data):
            answer += receive(sock)
    assert answer == data
    return "ok"


def dns_question(name, qtype=1):
    labels = b"".join(bytes([len(label)]) + label for label in name.encode().split(b"."))
    return struct.pack("!6H", 0x1234, 0x100, 1, 0, 0, 0) + labels + struct.pack("!xHH", qtype, 1)


@outcome
def dns(address, name, qtype=1, port=53, tcp=False, **options):
    """Returns "ok" for an answer with records, "NODATA" for one without, or "NXDOMAIN"."""
    question = dns_question(name, qtype)
    length = struct.pack("!H", len(question)) if tcp else b""
    kind = socket.SOCK_STREAM if tcp else socket.SOCK_DGRAM
    with connect(address, port, kind, **options) as sock:
        sock.sendall(length + question)
        answer = receive(sock)[len(length):]
    ident, flags, _, records = struct.unpack_from("!4H", answer)
    assert ident == 0x1234 and flags & 0x8000
    return {0: "ok" if records else "NODATA", 3: "NXDOMAIN"}[flags & 15]


def get(sock, host, path):
    sock.sendall(f"GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
    status = receive(sock).split()[1].decode()
    return "ok" if status == "200" else status


@outcome
def http(address, host, path="/", port=80, **options):
    """Returns "ok" for status 200, or any other status as text."""
    with connect(address, port, **options) as sock:
        return get(sock, host, path)


@functools.cache
def tls_context():
    import ssl  # slow to load in a guest, so only when it is used
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


@outcome
def https(address, host, path="/", port=443, **options):
    with connect(address, port, **options) as plain:
        with tls_context().wrap_socket(plain, server_hostname=host) as sock:
            return get(sock, host, path)
