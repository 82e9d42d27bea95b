"""`workers=N`: the N - 1 processes that this one starts."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import orjson

from crawlkit.downloadhandlers.workers.briefing import OWN_OPTIONS
from crawlkit.errors import CrawlkitError
from crawlkit.options import Options

_SECONDS_TO_LEAVE = 3.0


class LocalWorkers:
    """Each gets its options through a pipe, where `ps` shows no credential, and exits when that pipe closes."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self) -> None:
        own = orjson.dumps({name: getattr(self._options, name) for name in OWN_OPTIONS})
        # On scrapyd, crawlkit is in an egg that only this process has on its path.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)}
        for _ in range(self._options.workers - 1):
            try:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "crawlkit.downloadhandlers.workers.child"],
                    stdin=subprocess.PIPE,
                    env=environment,
                    start_new_session=True,  # Ctrl-C is for the parent, which then stops them
                )
                self._processes.append(process)
                assert process.stdin
                process.stdin.write(own + b"\n")
                process.stdin.flush()
            except OSError as error:
                raise CrawlkitError(f"workers: cannot start a process: {error.strerror}") from None

    def stop(self) -> None:
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_LEAVE)
            process.kill()
            process.communicate()
        self._processes.clear()
