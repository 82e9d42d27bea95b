"""The servers, and what their logs say a crawler fetched."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from harness import BENCHMARKS, BenchmarkError
from harness.command import need
from harness.measure import cpu_seconds

PORT = 8080  # always free, in a namespace of our own
ORIGIN = f"http://127.0.0.1:{PORT}"

_LOG_LINE = re.compile(r'"(\w+) (\S+) HTTP/[\d.]+" (\d+) (\d+)')
_NOT_HTML = re.compile(r"[^?]*\.(?!html?(?:\?|$))\w+(?:\?|$)")
_NGINX_CONF = """
{user} daemon off; master_process off; pid {folder}/pid; error_log stderr crit;
events {{ worker_connections 4096; }}
http {{
  include /etc/nginx/mime.types; default_type text/html;
  log_format whole '"$request" $status $bytes_sent';
  access_log {folder}/access.log whole; keepalive_requests 1000000; sendfile on; tcp_nodelay on;
  server {{ listen 127.0.0.1:{port}; root "{root}"; {directives} }}
}}
"""


@dataclass(frozen=True)
class Traffic:
    requests: Counter[tuple[str, str, int]]  # method, path and status -> how often
    sent_bytes: int
    server_cpu_seconds: float

    def pages(self) -> set[str]:
        """The paths of the HTML pages that were fetched. These servers choose the type by the extension."""
        return {
            path
            for method, path, status in self.requests
            if method == "GET" and status in (200, 304) and not _NOT_HTML.match(path)
        }


class Server:
    def __init__(self, pid: int, log: Path) -> None:
        self._pid, self._log, self._cpu_seconds = pid, log, cpu_seconds(pid)

    def take_traffic(self) -> Traffic:
        """What was served since the last call."""
        time.sleep(0.1)  # a request is logged after its answer has gone out
        requests: Counter[tuple[str, str, int]] = Counter()
        sent = 0
        with self._log.open(errors="replace") as lines:
            for match in filter(None, map(_LOG_LINE.search, lines)):
                requests[sys.intern(match[1]), unquote(match[2]), int(match[3])] += 1
                sent += int(match[4])
        os.truncate(self._log, 0)
        before, self._cpu_seconds = self._cpu_seconds, cpu_seconds(self._pid)
        return Traffic(requests, sent, round(self._cpu_seconds - before, 2))


@contextmanager
def serve(root: Path, shared_tools: Path) -> Iterator[Server]:
    """serve.sh, which also has the made-up trees."""
    need("nginx", "nginx-light")
    with _folder() as folder:
        yield from _run([shared_tools / "serve.sh", root, str(PORT), folder / "access.log"], folder, root)


@contextmanager
def serve_with(root: Path, directives: str = "") -> Iterator[Server]:
    """nginx as serve.sh runs it, with directives of our own, and a log whose byte counts include the headers."""
    with _folder() as folder:
        user, conf = "user root;" if os.geteuid() == 0 else "", folder / "nginx.conf"
        conf.write_text(_NGINX_CONF.format(user=user, folder=folder, port=PORT, root=root, directives=directives))
        yield from _run([need("nginx", "nginx-light"), "-p", folder, "-c", conf], folder, root)


@contextmanager
def serve_slowly(root: Path, latency: float) -> Iterator[Server]:
    with _folder() as folder:
        program = BENCHMARKS / "programs" / "slow_server.py"
        yield from _run([sys.executable, program, root, str(PORT), str(latency), folder / "access.log"], folder, root)


@contextmanager
def _folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="benchmark-server-") as name:
        yield Path(name)


def _run(words: list[str | Path], folder: Path, root: Path) -> Iterator[Server]:
    for file in root.rglob("*.html"):
        file.read_bytes()  # or the first crawler alone would wait for the disk
    with subprocess.Popen(words, env={**os.environ, "TMPDIR": str(folder)}) as process:
        try:
            deadline = time.monotonic() + 60
            while not _listening():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchmarkError(f"the server for {root} did not start")
                time.sleep(0.05)
            yield Server(process.pid, folder / "access.log")
        finally:
            process.kill()


def _listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0
