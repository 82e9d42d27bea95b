"""From an entry of the frontier to its `Request`, and what is kept of a request while its entry waits."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapy import Request

from crawlkit import urls
from crawlkit.engine import meta
from crawlkit.engine.packing import UnstorableError, without_private_parts
from crawlkit.frontier.stored_requests import StoredRequests
from crawlkit.items import PageItem
from crawlkit.store.queued_url import QueuedUrl

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

# What keeps Scrapy's own middlewares from changing the URL, or from hiding a response from the spider.
RAW_RESPONSES = {"verbatim_url": True, "dont_redirect": True, "handle_httpstatus_all": True}
_USUAL_META = {*RAW_RESPONSES, meta.QUEUED, "depth", "rule", "link_text"}

_MOST_KEPT = 10_000  # unchanged requests, of about 1 kB each

Prepare = Callable[[Request, QueuedUrl], None]


class Requests:
    """Makes the frontier's requests.

    The queue keeps URLs, since it can hold millions. So in a long queue a plain request is made again when its turn
    comes. One that a user's code has changed is always kept, with a copy in crawl.db.
    """

    def __init__(self, crawl: "SiteCrawl", callback: Any, errback: Any, prepare: Prepare) -> None:
        """`prepare` adds to a request what is decided only when it is sent."""
        settings = crawl.crawler.settings
        self._sends_referrer = settings.getbool("REFERER_ENABLED") and not settings.getpriority("REFERRER_POLICY")
        self._crawl = crawl
        self._callback = callback
        self._errback = errback
        self._prepare = prepare
        self.changed: dict[int, Request] = {}  # by the entry's id
        self._waiting: dict[int, Request] = {}  # likewise: some of the unchanged ones
        self.held: dict[str, Request] = {}  # by URL: the changed requests of links that may be part of a trap

    def open(self) -> None:
        """Begin to store changed requests, and read back those of an earlier run."""
        self._stored = StoredRequests(self._crawl.writer.batch)
        self._crawl.frontier.on_finish = self._forget
        for queue_id, packed in self._stored.changed():
            if request := self._crawl.packer.unpack(packed):
                request.callback = request.callback or self._callback
                request.errback = request.errback or self._errback
                self.changed[queue_id] = request

    def new(self, queued: QueuedUrl, like: Request | None = None) -> Request:
        """Make an entry's request, with the changes that `like` has."""
        if like:
            return like.replace(url=queued.written, meta=like.meta | _notes_for(queued))
        return Request(queued.written, self._callback, errback=self._errback, meta=_notes_for(queued))

    def enqueue(self, offered: QueuedUrl, request: Request) -> bool:
        """Queue a request that has passed the spider middlewares. They may have given it another URL."""
        frontier = self._crawl.frontier
        queued = replace(offered)  # a middleware may have made several requests of one
        if request.url != offered.written:
            if (url := urls.identity(request.url)) is None:
                return False
            if url != offered.url:
                frontier.renamed[offered.url] = url
            queued.url = url
            queued.spelling = urls.spelling(request.url)
        if not frontier.add(queued, urgent=request.priority > 0):
            return False
        if self._is_changed(request):
            self.changed[queued.id] = request
            self._store(queued, request)
        elif len(self._waiting) < _MOST_KEPT and request.url == queued.written:
            self._waiting[queued.id] = request
        return True

    def to_send(self, queued: QueuedUrl) -> Request:
        """Make the request of an entry whose turn has come."""
        if request := self._waiting.pop(queued.id, None):
            request.meta.update(_notes_for(queued))
        else:
            request = self.new(queued, self.changed.get(queued.id))
        if queued.id in self.changed:
            request.meta[meta.OWN_CALLBACKS] = self._own_callbacks(request)
            request.callback = self._callback
            request.errback = self._errback
        if queued.referrer and self._sends_referrer and (referrer := urls.referrer(queued.referrer, queued.url)):
            request.headers.setdefault(b"Referer", referrer)
        self._prepare(request, queued)
        return request

    def carry_over(self, redirect: PageItem) -> None:
        """Give the next hop of a redirect what a user's code has added to this one."""
        if changed := self.changed.get(redirect.queued.id):
            hop = changed.replace(method="GET", body=b"")
            for target in redirect.batch.targets():
                is_same_origin = urls.origin(target) == urls.origin(redirect.queued.url)
                redirect.batch.requests[target] = hop if is_same_origin else hop.replace(headers=None, cookies=None)

    def _forget(self, queued: QueuedUrl) -> None:
        self.changed.pop(queued.id, None)
        self._waiting.pop(queued.id, None)

    def _is_changed(self, request: Request) -> bool:
        has_extras = request.headers or request.cookies or request.body or request.cb_kwargs or request.flags
        is_usual = request.callback == self._callback and request.errback == self._errback and request.method == "GET"
        return bool(has_extras) or not is_usual or request.meta.keys() != _USUAL_META

    def _own_callbacks(self, request: Request) -> tuple[Any, Any]:
        return (
            None if request.callback == self._callback else request.callback,
            None if request.errback == self._errback else request.errback,
        )

    def _store(self, queued: QueuedUrl, request: Request) -> None:
        packer = self._crawl.packer
        callback, errback = self._own_callbacks(request)
        changes = request.replace(url="data:,", callback=callback, errback=errback)  # the entry has the URL
        try:
            self._stored.add_changed(queued.id, packer.pack(changes))
        except UnstorableError as error:
            packer.note_caveat("a resume requests its link without that change by your code", error)
            with suppress(UnstorableError):
                self._stored.add_changed(queued.id, packer.pack(without_private_parts(changes)))


def _notes_for(queued: QueuedUrl) -> dict[str, Any]:
    return {meta.QUEUED: queued, "depth": queued.depth, "rule": queued.rule, "link_text": queued.text, **RAW_RESPONSES}
