"""The requests that a subclass makes itself, kept in crawl.db so that a stop loses none.

One that cannot be stored keeps its source unfinished instead, so that the source's callback makes it again on a resume.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from scrapy import Request

from crawlkit.core.finish_reasons import FINISHED
from crawlkit.engine.fingerprints import fingerprinter_of
from crawlkit.engine.packing import CredentialsError, UnstorableError
from crawlkit.frontier.stored_requests import StoredRequests
from crawlkit.store.queued_url import QueuedUrl

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_OUTAGE = "outage"


@dataclass(eq=False, slots=True)
class OwnRequest:
    """One of a subclass's requests, with its retries and redirects."""

    id: int
    fingerprint: bytes | None = None
    source: "Source | None" = None  # what it keeps unfinished, if it is not stored
    dependants: int = 0  # the unfinished requests that keep it so
    is_answered: bool = False


Source = QueuedUrl | OwnRequest  # whose callback or errback made a request

# `start` runs again on a resume, and has to: it may sign in. So nothing that descends from it is kept.
FROM_START = OwnRequest(0)


class OwnRequests:
    """Keeps each request from when it is made until its callback's output has gone as far as it goes."""

    def __init__(self, crawl: "SiteCrawl") -> None:
        record = crawl
        self._stored = StoredRequests(record.writer.batch)
        self._packer = crawl.packer
        self._fingerprint = fingerprinter_of(crawl.crawler)
        self._ids = count(self._stored.last_id() + 1)
        self._unfinished: set[OwnRequest] = set()
        self._failed: list[OwnRequest] = []
        self._page_dependants: Counter[int] = Counter()  # by the page's id in the queue
        self._to_restore = self._stored.unfinished()
        self.finished_before = self._stored.finished_count()  # in earlier runs
        record.on_closing.append(self._close)

    @property
    def any_unanswered(self) -> bool:
        return any(not own.is_answered for own in self._unfinished.difference(self._failed))

    def add(self, request: Request, source: Source | None) -> OwnRequest:
        if source is FROM_START:
            return FROM_START
        own = OwnRequest(next(self._ids), None if request.dont_filter else self._fingerprint(request))
        self._unfinished.add(own)
        try:
            self._stored.add(own.id, own.fingerprint, self._packer.pack(request))
        except UnstorableError as error:
            if isinstance(error, CredentialsError):
                own.fingerprint = None
            self._depend(own, source, error)
        return own

    def restore(self) -> Iterator[tuple[Request, OwnRequest]]:
        """Yield what an earlier run has left. A request that cannot be unpacked stays stored, for the right spider."""
        rows = self._to_restore
        self._to_restore = []
        self._packer.tell_caveats()
        for request_id, fingerprint, packed in rows:
            if request := self._packer.unpack(packed):
                own = OwnRequest(request_id, fingerprint)
                self._unfinished.add(own)
                yield request, own

    def answered(self, own: OwnRequest, has_failed: bool = False) -> None:
        """Finish a request whose output is dealt with.

        A failure stands only when the crawl ends, and not in an outage.
        """
        if own not in self._unfinished or own.is_answered:
            return
        if has_failed:
            self._failed.append(own)
            return
        own.is_answered = True
        self._finish(own)

    def page_answered(self, queued: QueuedUrl) -> None:
        """Hold a page that is about to leave the queue, if a request that could not be stored depends on it."""
        if queued.id in self._page_dependants:
            self._stored.hold_page(queued.id)

    def _depend(self, own: OwnRequest, source: Source | None, error: UnstorableError) -> None:
        if source is None:
            self._packer.note_caveat("it was given to the engine directly, so a resume does not send it", error)
            return
        self._packer.note_caveat("a resume runs the callback that made it again, which may repeat items", error)
        own.source = source
        if isinstance(source, OwnRequest):
            source.dependants += 1
        else:
            self._page_dependants[source.id] += 1

    def _finish(self, own: OwnRequest) -> None:
        """Finish it unless something depends on it, and then each source that has only waited for that."""
        while own.is_answered and not own.dependants and own in self._unfinished:
            self._unfinished.remove(own)
            self._stored.finish(own.id, own.fingerprint)
            source = own.source
            own.source = None
            if isinstance(source, OwnRequest):
                source.dependants -= 1
                own = source
            elif source:
                self._release_page(source.id)

    def _release_page(self, queue_id: int) -> None:
        self._page_dependants[queue_id] -= 1
        if not self._page_dependants[queue_id]:
            del self._page_dependants[queue_id]
            self._stored.release_page(queue_id)

    async def _close(self, reason: str) -> None:
        if reason == FINISHED:  # what is left has failed, or a middleware or a signal has dropped it
            settled = list(self._unfinished)
        else:
            settled = [] if reason == _OUTAGE else self._failed
            self._packer.tell_caveats()
        for own in settled:
            self.answered(own)
