"""Trying again, later each time, and when the server says."""

import asyncio
import re
import time
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.misc import load_object

from crawlkit.crawling import meta
from crawlkit.crawling.engine_hooks import place_lent
from crawlkit.crawling.pacing import Pacing
from crawlkit.crawling.shared import notify, options_of, shared
from crawlkit.outcomes import FetchError

LONGEST_WAIT = 300.0
_WORTH_A_NOTICE = 10.0


class RetryMiddleware:
    """Retries passing failures with a wait that doubles. `Retry-After` pauses the whole host."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("RETRY_ENABLED"):
            raise NotConfigured
        self._crawler = crawler
        self._options = options_of(crawler)
        self._pacing = shared(crawler, Pacing)
        self._statuses = {int(status) for status in crawler.settings.getlist("RETRY_HTTP_CODES")}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        while (wait := self._wait_for(request)) > 0:
            with place_lent(self._crawler):
                await asyncio.sleep(wait)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in self._statuses:
            return response
        if pause := min(_retry_after(response), LONGEST_WAIT):
            self._pacing.host(request.url).pause(pause)
            self._crawler.stats.inc_value("crawlkit/retry/pauses")
            if pause >= _WORTH_A_NOTICE:
                notify(
                    self._crawler,
                    f"{request.url.split('/')[2]} sent Retry-After, so it is paused for a while",
                )
        return self._retry(request, str(response.status)) or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, FetchError):
            return self._retry(request, exception.kind) if exception.transient else None
        kinds = tuple(map(load_object, self._crawler.settings.getlist("RETRY_EXCEPTIONS")))
        return self._retry(request, type(exception).__name__) if isinstance(exception, kinds) else None

    def _wait_for(self, request: Request) -> float:
        wait: float = request.meta.get(meta.NOT_BEFORE, 0.0) - time.time()
        if self._pacing.is_kept:
            return wait
        return max(wait, self._pacing.host(request.url).paused_until - time.monotonic())

    def _retry(self, request: Request, reason: str) -> Request | None:
        if request.meta.get("dont_retry"):
            return None
        done, limit = request.meta.get("retry_times", 0), request.meta.get("max_retry_times")
        stats = self._crawler.stats
        if done >= (self._options.retries if limit is None else limit):
            stats.inc_value("retry/max_reached")
            request.meta["dont_retry"] = True  # or Scrapy's own middleware, if it is on too, would go further
            return None
        stats.inc_value("retry/count")
        stats.inc_value(f"retry/reason_count/{reason}")
        adjust = request.meta.get("priority_adjust", self._crawler.settings.getint("RETRY_PRIORITY_ADJUST"))
        retry = request.replace(dont_filter=True, priority=request.priority + adjust)
        retry.meta["retry_times"] = done + 1
        retry.meta[meta.NOT_BEFORE] = time.time() + min(self._options.retry_delay * 2 ** min(done, 30), LONGEST_WAIT)
        return retry


def _retry_after(response: Response) -> float:
    """RFC 9110, 10.2.3, in seconds. A date is read against the server's own clock, if it gives it."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        return float(value)
    until = _timestamp(value)
    now = _timestamp((response.headers.get("Date") or b"").decode("latin-1")) or time.time()
    return max(until - now, 0.0) if until else 0.0


def _timestamp(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
