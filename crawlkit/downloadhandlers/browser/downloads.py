"""What pages in the browser have asked for, whoever fetches it."""

import asyncio
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, NamedTuple

from scrapy.http import Response

_MOST_KEPT_BYTES = 128 * 1024 * 1024
_BYTES_FOR_AN_ENTRY = 4096
_PASSING_STATUSES = (408, 429)


class PageRequest(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]
    page: str  # the URL of the page that makes it
    is_shared: bool  # a script or a style, which is fetched once for all pages


class Download(ABC):
    """One request with its retries. It is dropped when the last page that waits for it is closed."""

    def __init__(self, work: Coroutine[Any, Any, Response | None]) -> None:
        self.dropped = False
        self._waiters = 0
        self.task = asyncio.create_task(work)

    @property
    @abstractmethod
    def is_held(self) -> bool:
        """Whether it waits for crawlkit (a delay, a lane, a retry) rather than for the site."""

    async def outcome(self) -> Response | None:
        """None: it was refused, or got no answer."""
        self._waiters += 1
        try:
            return await asyncio.shield(self.task)
        finally:
            self._waiters -= 1
            if not self._waiters and not self.task.done():
                self.dropped = True
                self._drop()

    @abstractmethod
    def _drop(self) -> None: ...


Load = Callable[[PageRequest], Download | None]  # None: it may not be sent


class SharedDownloads:
    """Keeps the downloads of scripts and styles, which most pages of a site share."""

    def __init__(self) -> None:
        self._running: dict[Hashable, Download] = {}
        self._kept: OrderedDict[Hashable, tuple[Download, Response]] = OrderedDict()
        self._kept_bytes = 0

    def share(self, key: Hashable, start: Callable[[], Download]) -> Download:
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key][0]
        if key not in self._running or self._running[key].dropped:
            download = self._running[key] = start()
            download.task.add_done_callback(lambda _: self._ended(key, download))
        return self._running[key]

    def kept(self, key: Hashable) -> Response | None:
        return self._kept[key][1] if key in self._kept else None

    def _ended(self, key: Hashable, download: Download) -> None:
        if self._running.get(key) is not download:
            return
        del self._running[key]
        response = None if download.task.cancelled() else download.task.result()
        if response is not None and response.status < 500 and response.status not in _PASSING_STATUSES:
            self._kept[key] = download, response
            self._kept_bytes += _weight(response)
            while self._kept_bytes > _MOST_KEPT_BYTES:
                _, (_, oldest) = self._kept.popitem(last=False)
                self._kept_bytes -= _weight(oldest)


def _weight(response: Response) -> int:
    return len(response.body) + _BYTES_FOR_AN_ENTRY
