"""Trying again, later each time, and when the server says."""

import time

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.misc import load_object

from crawlkit.engine import meta
from crawlkit.engine.crawl import Component
from crawlkit.frontier.pacing import LONGEST_WAIT, retry_after
from crawlkit.urls.outcomes import FetchError

_WORTH_A_NOTICE = 10.0


class RetryMiddleware(Component):
    """Retries passing failures with a wait that doubles. `Retry-After` pauses the whole host."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not crawler.settings.getbool("RETRY_ENABLED"):
            raise NotConfigured
        self._options = self._crawl.options
        self._pacing = self._crawl.pacing
        self._waiting = self._crawl.waiting
        self._notices = self._crawl.notices
        self._statuses = {int(status) for status in crawler.settings.getlist("RETRY_HTTP_CODES")}

    async def process_request(self, request: Request, spider: Spider | None = None) -> None:
        if meta.NOT_BEFORE in request.meta:
            await self._waiting.until(request, request.meta[meta.NOT_BEFORE])
        pace = None if self._pacing.is_kept else self._pacing.pace(request.url)
        while pace and (pause := pace.paused_until - time.monotonic()) > 0:
            await self._waiting.until(request, time.time() + pause)

    async def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if response.status not in self._statuses:
            return response
        if pause := retry_after(response):
            self._pacing.pace(request.url).pause(pause)
            self._crawler.stats.inc_value("crawlkit/retry/pauses")
            if pause >= _WORTH_A_NOTICE:
                self._notices.add(f"{request.url.split('/')[2]} sent Retry-After, so it is paused for a while")
        return self._retry(request, str(response.status)) or response

    async def process_exception(
        self, request: Request, exception: Exception, spider: Spider | None = None
    ) -> Request | None:
        if again := self._waiting.put_back(request, exception):
            return again
        if isinstance(exception, FetchError):
            return self._retry(request, exception.kind) if exception.transient else None
        kinds = tuple(map(load_object, self._crawler.settings.getlist("RETRY_EXCEPTIONS")))
        return self._retry(request, type(exception).__name__) if isinstance(exception, kinds) else None

    def _retry(self, request: Request, reason: str) -> Request | None:
        if request.meta.get("dont_retry"):
            return None
        notes, stats = request.meta, self._crawler.stats
        done = notes.get("retry_times", 0)
        limit = notes.get("max_retry_times")
        # Throttling costs no try. A request that is refused with the host to itself was not throttled, now or before.
        throttled = notes.pop(meta.THROTTLED, None)
        refused = 0 if throttled is False else notes.get(meta.REFUSED, 0) + bool(throttled)
        most = self._options.retries if limit is None else limit
        if limit == 0 or (not throttled and done - refused >= most):
            stats.inc_value("retry/max_reached")
            notes["dont_retry"] = True  # or Scrapy's own middleware, if it is on too, would go further
            return None
        stats.inc_value("retry/count")
        stats.inc_value(f"retry/reason_count/{reason}")
        adjust = notes.get("priority_adjust", self._crawler.settings.getint("RETRY_PRIORITY_ADJUST"))
        retry = request.replace(dont_filter=True, priority=request.priority + adjust)
        retry.meta.update({"retry_times": done + 1, meta.REFUSED: refused, meta.ALONE: throttled and done + 1 >= most})
        retry.meta[meta.NOT_BEFORE] = time.time() + min(self._options.retry_delay * 2 ** min(done, 30), LONGEST_WAIT)
        return retry
