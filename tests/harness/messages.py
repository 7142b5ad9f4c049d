# SPDX-License-Identifier: GPL-2.0-only
"""What clients say: HTTP requests, ClientHellos, and QUIC Initials sealed by libcrypto."""
import ctypes
import functools
import struct

from .clients import dns_question

QUIC_V1, QUIC_V2 = 1, 0x6b3343cf
SALTS = {QUIC_V1: "38762cf7f55934b34d179ae6a4c80cadccbb7f0a",
         QUIC_V2: "0dede3def700a6db819381be6e269dcbf9bd2ed9"}
EVP_CTRL_GCM_GET_TAG = 0x10


def sized(width, data):
    return len(data).to_bytes(width, "big") + data


def request(host, path="/", method="GET", headers="", body=b""):
    return f"{method} {path} HTTP/1.1\r\n{headers}Host: {host}\r\n\r\n".encode() + body


def dns_query(*names):
    """One message with a question for each name."""
    header = dns_question(names[0])[:12]
    questions = b"".join(dns_question(name)[12:] for name in names)
    return header[:4] + struct.pack("!H", len(names)) + header[6:] + questions


def dns_over_tcp(*names):
    return b"".join(sized(2, dns_question(name)) for name in names)


def handshake(name, size=300):
    """A ClientHello of size bytes after its header. The name comes last, behind padding."""
    start = b"\3\3" + bytes(32) + sized(1, bytes(32)) + sized(2, b"\x13\1") + sized(1, b"\0")
    server_name = b"\0\0" + sized(2, sized(2, b"\0" + sized(2, name.encode())))
    padding = b"\0\x15" + sized(2, bytes(size - len(start) - 6 - len(server_name)))
    return b"\1" + sized(3, start + sized(2, padding + server_name))


def cut(data, size):
    return [data[at:at + size] for at in range(0, len(data), size)]


def hello(name, size=300, record=2**14):
    return b"".join(b"\x16\3\1" + sized(2, part) for part in cut(handshake(name, size), record))


@functools.cache
def _libcrypto():
    library = ctypes.CDLL("libcrypto.so.3")
    for name in ("EVP_CIPHER_CTX_new", "EVP_aes_128_gcm", "EVP_aes_128_ecb", "EVP_sha256"):
        getattr(library, name).restype = type("Handle", (ctypes.c_void_p,), {})
    return library


def _hmac(key, text):
    crypto, out = _libcrypto(), ctypes.create_string_buffer(32)
    crypto.HMAC(crypto.EVP_sha256(), key, len(key), text, ctypes.c_size_t(len(text)), out, None)
    return out.raw


def _encrypt(key, text, nonce=None, associated=None):
    """AES-128 of one block or, with a nonce, in GCM with its tag."""
    crypto, length = _libcrypto(), ctypes.byref(ctypes.c_int())
    out, tag = ctypes.create_string_buffer(len(text)), ctypes.create_string_buffer(16)
    context = crypto.EVP_CIPHER_CTX_new()
    cipher = crypto.EVP_aes_128_gcm() if nonce else crypto.EVP_aes_128_ecb()
    crypto.EVP_EncryptInit(context, cipher, key, nonce)
    if nonce:
        crypto.EVP_EncryptUpdate(context, None, length, associated, len(associated))
    crypto.EVP_EncryptUpdate(context, out, length, text, len(text))
    if nonce:
        crypto.EVP_EncryptFinal(context, tag, length)
        crypto.EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, len(tag), tag)
    crypto.EVP_CIPHER_CTX_free(context)
    return out.raw + (tag.raw if nonce else b"")


@functools.cache
def _initial_keys(version, connection):
    def expand(secret, label, size):
        return _hmac(secret, bytes([0, size]) + sized(1, b"tls13 " + label) + b"\0\1")[:size]

    secret = expand(_hmac(bytes.fromhex(SALTS[version]), connection), b"client in", 32)
    prefix = b"quic " if version == QUIC_V1 else b"quicv2 "
    return [expand(secret, prefix + label, size)
            for label, size in ((b"key", 16), (b"iv", 12), (b"hp", 16))]


def crypto_frame(data, offset=0):
    return struct.pack("!BIH", 6, 2 << 30 | offset, 1 << 14 | len(data)) + data


def initial(frames, number=0, version=QUIC_V1, keyed=b"first id", to=None, source=b"me",
            token=b"", size=1200):
    """A client's Initial packet, padded to size. Its keys come from keyed, wherever it goes."""
    key, iv, header_key = _initial_keys(version, keyed)
    header = struct.pack("!BI", 0xc1 if version == QUIC_V1 else 0xd1, version)
    header += sized(1, to or keyed) + sized(1, source) + sized(1, token)
    frames = frames.ljust(max(size - len(header) - 20, 2), b"\0")
    header += struct.pack("!HH", 1 << 14 | len(frames) + 18, number)
    nonce = (int.from_bytes(iv, "big") ^ number).to_bytes(12, "big")
    payload = _encrypt(key, frames, nonce, header)
    mask = _encrypt(header_key, payload[2:18])
    return (bytes([header[0] ^ mask[0] & 15]) + header[1:-2] +
            bytes([header[-2] ^ mask[1], header[-1] ^ mask[2]]) + payload)


def quic_hello(name, **options):
    return initial(crypto_frame(handshake(name)), **options)
