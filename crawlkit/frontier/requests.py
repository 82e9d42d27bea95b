"""From an entry of the frontier to its `Request`, and what is kept of a request while its entry waits."""

from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.settings import BaseSettings

from crawlkit.links import urls
from crawlkit.services import meta
from crawlkit.store.queued_url import QueuedUrl

# What keeps Scrapy's own middlewares from changing the URL, or from hiding an answer from the spider.
RAW_ANSWERS = {"verbatim_url": True, "dont_redirect": True, "handle_httpstatus_all": True}
_USUAL_META = len(RAW_ANSWERS) + 4

Prepare = Callable[[Request, QueuedUrl], None]


class Requests:
    """A plain request is made again when its turn comes. One that a user's code has changed stays in memory."""

    def __init__(self, settings: BaseSettings, callback: Any, errback: Any, prepare: Prepare) -> None:
        self._sends_referrer = settings.getbool("REFERER_ENABLED") and not settings.getpriority("REFERRER_POLICY")
        self._callback, self._errback, self._prepare = callback, errback, prepare
        self.changed: dict[int, Request] = {}

    def new(self, queued: QueuedUrl, like: Request | None = None) -> Request:
        notes = {meta.QUEUED: queued, "depth": queued.depth, "rule": queued.rule, "link_text": queued.text}
        if like:
            return like.replace(url=queued.written, meta=like.meta | notes | RAW_ANSWERS)
        return Request(queued.written, self._callback, errback=self._errback, meta=notes | RAW_ANSWERS)

    def keep(self, queued: QueuedUrl, request: Request) -> None:
        extras = request.headers or request.cookies or request.body or request.cb_kwargs or request.flags
        usual = request.callback == self._callback and request.errback == self._errback and request.method == "GET"
        if extras or not usual or len(request.meta) != _USUAL_META:
            self.changed[queued.id] = request

    def to_send(self, queued: QueuedUrl) -> Request:
        request = self.new(queued, self.changed.get(queued.id))
        if queued.id in self.changed:
            request.meta[meta.OWN_CALLBACKS] = (
                None if request.callback == self._callback else request.callback,
                None if request.errback == self._errback else request.errback,
            )
            request.callback, request.errback = self._callback, self._errback
        if queued.referrer and self._sends_referrer and (referrer := urls.referrer(queued.referrer, queued.url)):
            request.headers.setdefault(b"Referer", referrer)
        self._prepare(request, queued)
        return request
