"""From an entry of the frontier to its `Request`, and what is kept of a request while its entry waits."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.settings import BaseSettings

from crawlkit import urls
from crawlkit.engine import meta
from crawlkit.frontier.packing import UnstorableError, without_private_parts
from crawlkit.frontier.stored_requests import StoredRequests
from crawlkit.store.queued_url import QueuedUrl

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

# What keeps Scrapy's own middlewares from changing the URL, or from hiding an answer from the spider.
RAW_ANSWERS = {"verbatim_url": True, "dont_redirect": True, "handle_httpstatus_all": True}
_USUAL_META = {*RAW_ANSWERS, meta.QUEUED, "depth", "rule", "link_text"}

Prepare = Callable[[Request, QueuedUrl], None]


class Requests:
    """A plain request is made again when its turn comes. One that a user's code has changed is kept, and stored."""

    def __init__(self, settings: BaseSettings, callback: Any, errback: Any, prepare: Prepare) -> None:
        self._sends_referrer = settings.getbool("REFERER_ENABLED") and not settings.getpriority("REFERRER_POLICY")
        self._callback, self._errback, self._prepare = callback, errback, prepare
        self.changed: dict[int, Request] = {}

    def open(self, crawl: "SiteCrawl") -> None:
        """Begin to store changed requests, and read back those of an earlier run."""
        self._packer, self._stored = crawl.packer, StoredRequests(crawl.writer.batch)
        for queue_id, packed in self._stored.changed():
            if request := self._packer.unpack(packed):
                request.callback = request.callback or self._callback
                request.errback = request.errback or self._errback
                self.changed[queue_id] = request

    def new(self, queued: QueuedUrl, like: Request | None = None) -> Request:
        notes = {meta.QUEUED: queued, "depth": queued.depth, "rule": queued.rule, "link_text": queued.text}
        if like:
            return like.replace(url=queued.written, meta=like.meta | notes | RAW_ANSWERS)
        return Request(queued.written, self._callback, errback=self._errback, meta=notes | RAW_ANSWERS)

    def keep(self, queued: QueuedUrl, request: Request) -> None:
        extras = request.headers or request.cookies or request.body or request.cb_kwargs or request.flags
        usual = request.callback == self._callback and request.errback == self._errback and request.method == "GET"
        if extras or not usual or request.meta.keys() != _USUAL_META:
            self.changed[queued.id] = request
            self._store(queued, request)

    def to_send(self, queued: QueuedUrl) -> Request:
        request = self.new(queued, self.changed.get(queued.id))
        if queued.id in self.changed:
            request.meta[meta.OWN_CALLBACKS] = self._own_callbacks(request)
            request.callback, request.errback = self._callback, self._errback
        if queued.referrer and self._sends_referrer and (referrer := urls.referrer(queued.referrer, queued.url)):
            request.headers.setdefault(b"Referer", referrer)
        self._prepare(request, queued)
        return request

    def _own_callbacks(self, request: Request) -> tuple[Any, Any]:
        return (
            None if request.callback == self._callback else request.callback,
            None if request.errback == self._errback else request.errback,
        )

    def _store(self, queued: QueuedUrl, request: Request) -> None:
        callback, errback = self._own_callbacks(request)
        changes = request.replace(url="data:,", callback=callback, errback=errback)  # the entry has the URL
        try:
            self._stored.add_changed(queued.id, self._packer.pack(changes))
        except UnstorableError as error:
            self._packer.note_caveat("a resume requests its link without that change by your code", error)
            with suppress(UnstorableError):
                self._stored.add_changed(queued.id, self._packer.pack(without_private_parts(changes)))
