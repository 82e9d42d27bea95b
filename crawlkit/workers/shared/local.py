"""`workers=N`: the N - 1 processes that this one starts."""

import subprocess
from contextlib import suppress
from typing import Any

import orjson
from scrapy.settings import BaseSettings
from scrapy.utils.python import global_object_name

from crawlkit.errors import CrawlkitError
from crawlkit.options import Options
from crawlkit.workers.processes import start_module
from crawlkit.workers.shared.briefing import OWN_OPTIONS

_SECONDS_TO_LEAVE = 3.0
_BROWSER_SETTINGS = ("PLAYWRIGHT_LAUNCH_OPTIONS", "PLAYWRIGHT_BROWSER_PROVIDER")


class LocalWorkers:
    """Each gets its options through a pipe, where `ps` shows no credential, and exits when that pipe closes."""

    def __init__(self, options: Options, settings: BaseSettings) -> None:
        self._options, self._settings = options, settings
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self) -> None:
        values = {name: getattr(self._options, name) for name in OWN_OPTIONS}
        for_browser = {name: self._settings[name] for name in _BROWSER_SETTINGS if self._options.render}
        own = orjson.dumps([values, for_browser], default=_plain)
        for _ in range(self._options.workers - 1):
            try:
                process = start_module("crawlkit.workers.shared.child", stdin=subprocess.PIPE)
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


def _plain(value: Any) -> str:
    """A class or a path in a setting."""
    return global_object_name(value) if isinstance(value, type) else str(value)
