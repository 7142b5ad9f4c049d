# SPDX-License-Identifier: GPL-2.0-only
"""A publisher of feeds, which answers conditional requests and can misbehave."""
import zlib
from collections import namedtuple

from .servers import Server, tls_context

Page = namedtuple("Page", "body status headers")
CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class FeedServer(Server):
    """self.seen holds (path, status). self.before_answer is called for each request."""

    def __init__(self, port=0, addresses=("127.0.0.1",), secure=False):
        self.pages = {}
        self.before_answer = lambda: None
        self._secure = secure
        super().__init__(addresses, port)

    def publish(self, path, body, status=200, headers=None):
        """Serve text or a list of lines, by default with an ETag, and return the URL."""
        if not isinstance(body, str):
            body = "".join(f"{line}\n" for line in body)
        if headers is None:
            headers = {"ETag": f'"{zlib.crc32(body.encode())}"'}
        self.pages[path] = Page(body, status, headers)
        return f"http://127.0.0.1:{self.port}{path}"

    def stream(self, sock):
        with tls_context().wrap_socket(sock, server_side=True) if self._secure else sock as sock:
            self._answer(sock)

    def _answer(self, sock):
        with sock.makefile("r", encoding="latin-1") as reader:
            path = reader.readline().split()[1]
            lines = iter(lambda: reader.readline().strip(), "")
            asked = dict(line.split(": ", 1) for line in lines)
        self.before_answer()
        body, status, headers = self.pages.get(path, Page("", 404, {}))
        for validator, condition in CONDITIONS.items():
            if status == 200 and asked.get(condition, False) == headers.get(validator):
                body, status = "", 304
        self.seen.append((path, status))
        fields = {"Content-Length": len(body.encode()), "Connection": "close", **headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        sock.sendall(f"HTTP/1.1 {status} Status\r\n{head}\r\n{body}".encode())
