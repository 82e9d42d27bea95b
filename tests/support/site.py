"""A real HTTP server on loopback, with scripted answers and a record of what it was asked.

Keys are paths with their query, or whole URLs for hosts that are reached through `site.proxy`. A key that ends
in `*` answers every URL with that prefix. A value is a body, a `Reply`, a list of answers to give in turn (the
last one repeats), or a function from the `Hit` to an answer. Anything else is a 404. A probe of
the host is not counted, and takes no turn.
"""

import socket
import ssl
import struct
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import PurePosixPath
from socketserver import TCPServer

TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".txt": "text/plain",
    ".xml": "application/xml",
}


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = ""  # pieces are sent as they come, with no Content-Length
    status: int = 200
    headers: dict = field(default_factory=dict)  # a list repeats the header
    type: str | None = None  # by extension if None; "" sends none
    wait: float = 0
    fault: str | None = None  # "drop", "reset" or "cut"


def redirect(location, status=301, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def links(*hrefs):
    return "\n".join(f'<a href="{href}">{href}</a>' for href in hrefs)


@dataclass
class Hit:
    target: str  # the path and query, or the whole URL through the proxy
    headers: Message
    time: float
    method: str
    body: bytes
    address: str
    in_flight: int  # this one included

    @property
    def is_probe(self):
        return self.headers["Cache-Control"] == "no-cache"


class Site(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, pages, certificate=None, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.pages, self.hits, self.in_flight = pages, [], 0
        self.counts, self.lock, self.closing = Counter(), threading.Lock(), threading.Event()
        self.url = f"{'https' if certificate else 'http'}://{host}:{self.server_port}"
        self.proxy = {"http_proxy": self.url}
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def server_bind(self):
        """Leave out `HTTPServer`'s reverse look-up of the address, which takes 35 s on GitHub's Macs."""
        TCPServer.server_bind(self)
        self.server_name, self.server_port = self.server_address[:2]

    def __truediv__(self, path):
        """`site / "a"` is the URL of /a."""
        return f"{self.url}/{path.removeprefix('/')}"

    @property
    def page_hits(self):
        return [hit for hit in self.hits if not (hit.target.endswith("/robots.txt") or hit.is_probe)]

    @property
    def probes(self):
        return [hit.target for hit in self.hits if hit.is_probe]

    @property
    def requested(self):
        """Every request but probes and those for robots.txt, sorted, repeats included."""
        return sorted(hit.target for hit in self.page_hits)

    @property
    def gaps(self):
        return [later.time - earlier.time for earlier, later in pairwise(self.page_hits)]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # a crawler may hang up at any time
            super().handle_error(request, client_address)

    def answer(self, hit, turn):
        answer = self.pages.get(hit.target)
        if answer is None and not hit.target.endswith("/robots.txt"):
            prefixes = [key for key in self.pages if key.endswith("*") and hit.target.startswith(key[:-1])]
            answer = self.pages[max(prefixes, key=len)] if prefixes else None
        if isinstance(answer, list):
            answer = answer[min(turn, len(answer)) - 1]
        if callable(answer):
            answer = answer(hit)
        if answer is None:
            return Reply("Not found", 404)
        return answer if isinstance(answer, Reply) else Reply(answer)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        site, now, target = self.server, time.monotonic(), self.requestline.split()[1]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with site.lock:
            site.in_flight += 1
            hit = Hit(target, self.headers, now, self.command, body, self.client_address[0], site.in_flight)
            site.counts[target] += not hit.is_probe
            turn = max(site.counts[target], 1)
            site.hits.append(hit)
        try:
            reply = site.answer(hit, turn)
            site.closing.wait(reply.wait)
        finally:
            with site.lock:
                site.in_flight -= 1
        self._send(reply, target)

    do_POST = do_HEAD = do_GET

    def _send(self, reply, target):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.close_connection = bool(reply.fault) or not isinstance(body, bytes)
        if reply.fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        if reply.fault in ("drop", "reset"):
            return
        usual = TYPES.get(PurePosixPath(target.partition("?")[0]).suffix, "text/html; charset=utf-8")
        headers = {"Content-Type": usual if reply.type is None else reply.type}
        if isinstance(body, bytes):
            headers["Content-Length"] = len(body) + (1000 if reply.fault == "cut" else 0)
        self.send_response(reply.status, "-")
        for name, values in (headers | reply.headers).items():
            for value in values if isinstance(values, list) else [values]:
                if value != "":
                    self.send_header(name, str(value).encode().decode("latin-1"))
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)
            if self.server.closing.is_set():
                break
