"""The limits that end a crawl which would go on: depth, redirect hops, and variants of a query."""

from collections import Counter
from collections.abc import Callable
from itertools import chain

from crawlkit.auth.permissions import Permissions
from crawlkit.core.plan import Plan
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.store.writer import CrawlWriter
from crawlkit.urls.outcomes import Reason

MANY_VARIANTS = 1000


class Limits:
    def __init__(
        self, plan: Plan, writer: CrawlWriter, notice: Callable[[str], None], permissions: Permissions
    ) -> None:
        self._permissions = permissions
        self._options, self._writer, self._notice = plan.options, writer, notice
        self._reported: dict[str, str] = writer.database.get("traps", {})  # URL -> what it stands for
        self._series = set(self._reported.values())
        requested = chain(writer.accepted_with_query(), (url for url in writer.unaccepted(plan.starts) if "?" in url))
        self._variants = Counter(url.partition("?")[0] for url in requested)  # path -> its distinct queries

    def admit(self, queued: QueuedUrl, exempt: bool) -> bool:
        """Whether the URL is within the limits. If it is not, the reason is recorded."""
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
        path, limit = url.partition("?")[0], self._options.max_variants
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
