"""The limits that end a crawl which would go on: depth, redirect hops, and variants of a query."""

from collections import Counter
from itertools import chain

from crawlkit.core.crawl import Crawl
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.outcomes import Reason

MANY_VARIANTS = 1000


class Limits:
    """Admits the entries that are within `max_redirects`, `max_depth`, `visit` and `max_variants`."""

    def __init__(self, crawl: Crawl) -> None:
        self._options = crawl.options
        self._permissions = crawl.permissions
        self._notice = crawl.notices.add
        self._writer = writer = crawl.writer
        self._reported: dict[str, str] = writer.database.get("traps", {})  # URL -> what it stands for
        self._series = set(self._reported.values())
        starts = (url for url in writer.unaccepted(crawl.plan.starts) if "?" in url)
        accepted = writer.database.execute("SELECT url FROM url WHERE skipped ISNULL AND instr(url, '?')")
        requested = chain((url for (url,) in accepted), starts)
        self._variants = Counter(url.partition("?")[0] for url in requested)  # path -> its distinct queries

    def admit(self, queued: QueuedUrl, exempt: bool) -> bool:
        """Tell whether the URL is within the limits. If it is not, the reason is recorded."""
        options, url = self._options, queued.url
        if queued.chain and len(queued.chain) > options.max_redirects:
            self._writer.skip(url, Reason.MAX_REDIRECTS, queued.details())
        elif 0 <= options.max_depth < queued.depth:
            self._writer.skip(url, Reason.MAX_DEPTH, queued.details())
        elif not self._permissions.allow(queued):
            self._writer.skip(url, Reason.UNAPPROVED, queued.details())
        else:
            return "?" not in url or exempt or queued.repeat or self._has_room_for_variant(url)
        return False

    def _has_room_for_variant(self, url: str) -> bool:
        path = url.partition("?")[0]
        limit = self._options.max_variants
        if limit and self._variants[path] >= limit:
            self._cut_off(url, Reason.MAX_VARIANTS, f"{path} has more than {limit:,} distinct queries")
            return False
        self._variants[path] += 1
        if not limit and self._variants[path] == MANY_VARIANTS + 1:
            self._notice(
                f"{path} has passed {MANY_VARIANTS:,} distinct queries; if they never end, "
                "max_variants, drop_params, ignore_query or filters will stop them"
            )
        return True

    def _cut_off(self, url: str, reason: str, series: str) -> None:
        """Skip a URL of an endless series. The first stands for all, as a finding."""
        if series not in self._series and self._writer.skip(url, Reason.TRAP):
            self._series.add(series)
            self._reported[url] = series
            self._writer.remember("traps", self._reported)
        else:
            self._writer.skip(url, reason)
