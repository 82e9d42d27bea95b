"""Loopback servers that send exactly the bytes a test gives them."""

import select
import socket
import ssl
import struct
import threading
import time
from contextlib import suppress


def response(body=b"", *headers, status=200, length=True):
    lines = [b"HTTP/1.1 %d X" % status, *headers]
    if length:
        lines.append(b"Content-Length: %d" % (len(body) if length is True else length))
    return b"\r\n".join(lines) + b"\r\n\r\n" + body


OK = response(b"hello")
HTML = b"Content-Type: text/html"


def hang_up(sock):
    sock.close()


def reset(sock):
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    sock.close()


def endless(block):
    def send(sock):
        while True:
            sock.sendall(block)

    return send


class Server:
    """Answers the nth request by the nth script, and the rest by the last.

    A script is a step or a list of steps: bytes to send, seconds to wait, or a function of the socket.
    """

    def __init__(self, *scripts, certificate=None, host="127.0.0.1"):
        self.scripts = scripts
        self.requests = []
        self.peers = []
        self.server_names = []
        self.ended = 0
        self._context = None
        if certificate:
            self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._context.load_cert_chain(*certificate)
            self._context.sni_callback = lambda _sock, name, _context: self.server_names.append(name)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._listener = socket.create_server((host, 0), family=family)
        self.port = self._listener.getsockname()[1]
        authority = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
        self.url = f"{'https' if certificate else 'http'}://{authority}/"
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def connections(self):
        return len(self.peers)

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                sock, peer = self._listener.accept()
                self.peers.append(peer[0])
                threading.Thread(target=self._talk, args=(sock,), daemon=True).start()

    def _talk(self, sock):
        with suppress(OSError):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._context:
                sock = self._context.wrap_socket(sock, server_side=True)
            while request := sock.recv(1 << 20):
                self.requests.append(request)
                script = self.scripts[min(len(self.requests), len(self.scripts)) - 1]
                for step in script if isinstance(script, list) else [script]:
                    if isinstance(step, bytes):
                        sock.sendall(step)
                    elif callable(step):
                        step(sock)
                    else:
                        time.sleep(step)
        sock.close()
        self.ended += 1


def tunnel_to(server):
    """A proxy's script: accept a CONNECT, then pass bytes to and from `server`, whatever host it named."""

    def relay(sock):
        with socket.create_connection(("127.0.0.1", server.port)) as far:
            while True:
                for near in select.select([sock, far], [], [])[0]:
                    data = near.recv(1 << 16)
                    if not data:
                        sock.close()
                        return
                    (far if near is sock else sock).sendall(data)

    return [b"HTTP/1.0 200 Connection established\r\n\r\n", relay]
