"""Serve a folder of HTML from memory, answering each request after a fixed wait.

python slow_server.py ROOT PORT SECONDS ACCESS_LOG
"""

import asyncio
import sys
from pathlib import Path
from typing import BinaryIO, cast

HEAD = b"HTTP/1.1 %s\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"


class Connection(asyncio.Protocol):
    def __init__(self, pages: dict[bytes, bytes], latency: float, log: BinaryIO) -> None:
        self.pages, self.latency, self.log, self.unread = pages, latency, log, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        *heads, self.unread = (self.unread + data).split(b"\r\n\r\n")
        for head in heads:
            asyncio.get_running_loop().call_later(self.latency, self.answer, head.partition(b"\r\n")[0])

    def answer(self, request_line: bytes) -> None:
        if self.transport.is_closing():
            return
        method, path, _ = request_line.split(b" ", 2)
        status, body = (b"200 OK", self.pages[path]) if path in self.pages else (b"404 Not Found", b"Not found")
        response = HEAD % (status, len(body)) + (b"" if method == b"HEAD" else body)
        self.transport.write(response)
        self.log.write(b'"%s" %s %d\n' % (request_line, status[:3], len(response)))


async def main(root: Path, port: int, latency: float, log_path: Path) -> None:
    pages = {b"/" + bytes(file.relative_to(root)): file.read_bytes() for file in root.rglob("*.html")}
    pages[b"/"] = pages[b"/index.html"]
    with log_path.open("ab", buffering=0) as log:
        loop = asyncio.get_running_loop()
        server = await loop.create_server(lambda: Connection(pages, latency, log), "127.0.0.1", port)
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]), Path(sys.argv[4])))
