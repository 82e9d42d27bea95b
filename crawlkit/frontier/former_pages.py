"""Requesting the pages of a baseline or of the published sitemap that the crawl did not reach.

They are no resources: their links are not followed, and only `removed_page` and the sitemap use their answers.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from itertools import chain, islice

from crawlkit import urls
from crawlkit.auth.unapproved import lacks_permission
from crawlkit.checks.analysis import start_failure
from crawlkit.core.crawl import Crawl
from crawlkit.core.outputs import write_sitemap
from crawlkit.frontier.frontier import Frontier
from crawlkit.frontier.robots_files import RobotsFiles
from crawlkit.gate.baseline import baseline_crawl
from crawlkit.hooks import logged
from crawlkit.items import LinkBatch
from crawlkit.options.checks import facts_to_read
from crawlkit.parsing import media
from crawlkit.parsing.reader import Reader
from crawlkit.parsing.scan import Received
from crawlkit.sitemap import writer as sitemap
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.reader import StoredResponse
from crawlkit.store.topology import Topology
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import NO_ANSWER, Outcome, Reason
from crawlkit.urls.rules import UrlRules

_ENTRIES_AT_ONCE = 1000
# A `skip` filter lists a URL unrequested, a `Rule` may need the page that its link stood on, and `visit` only keeps us
# from looking. Such an entry stays in the sitemap as it is.
_REASONS_THAT_SHOW_NOTHING = (Reason.LISTED, Reason.RULE, Reason.UNAPPROVED)


class FormerPages:
    """Queues them when the queue is empty, and records their responses."""

    def __init__(
        self,
        crawl: Crawl,
        frontier: Frontier,
        reader: Reader,
        robots_files: RobotsFiles,
        filter_entries: Callable[[LinkBatch], Awaitable[None]],
    ) -> None:
        self._crawl = crawl
        self._options = crawl.options
        self._frontier = frontier
        self._files = frontier.side_files
        self._reader = reader
        self._robots_files = robots_files
        self._filter_entries = filter_entries
        self._is_due = crawl.options.follow
        self._queued = 0

    def begin(self) -> Callable[[], Awaitable[None]] | None:
        """Queue the baseline's pages, the first time. Return the step that queues the sitemap's, if it has any."""
        if not (self._is_due and self._crawl.commit()):
            return None
        self._is_due = False
        if "removed" in facts_to_read(self._options):
            for url in filter(self._crawl.permissions.allow_link, self._of_the_baseline()):
                self._queue(url)
        entries = self._of_the_sitemap()
        first = next(entries, None)
        return partial(self._queue_entries, chain([first], entries)) if first else None

    def record(self, queued: QueuedUrl, response: Received, outcome: Outcome) -> None:
        """Record a response that is a 200. Its error says why it is not fit for a sitemap."""
        document = None
        with logged("reading the page", queued.url):
            document = self._reader.read(response)
        if outcome.fault or document is None:
            self._files.end(queued.row_id, NO_ANSWER, error=outcome.error or "crawlkit could not read the page")
            return
        unfit = StoredResponse(
            *(0, queued.url, 200, outcome.content_type, True, None, None),
            *(document.is_html, document.noindex, document.canonical, None, document.refreshes),
        ).why_not_indexable()
        if not media.is_document(outcome.content_type):
            unfit = "neither a page nor a document"
        self._files.end(queued.row_id, 200, outcome.content_type, unfit, sketch=document.sketch)

    def _of_the_baseline(self) -> Iterator[str]:
        """Yield its pages that no link has led to. Only a request can tell whether they are live."""
        options, writer = self._options, self._crawl.writer
        rules = UrlRules(options.filters)
        scope = self._crawl.scope
        with baseline_crawl(writer.database, options) as earlier:
            if earlier is None:
                return
            for page in earlier.published():
                is_unmet = writer.id_of(page.url) is None and not 0 <= options.max_depth < (page.depth or 0)
                if is_unmet and page.url in scope and not (rules.excludes(page.url) or rules.skips(page.url)):
                    yield page.url

    def _of_the_sitemap(self) -> Iterator[str]:
        """Yield its entries that a hole may have hidden, unless the crawl will leave the sitemap alone anyway."""
        database, options = self._crawl.writer.database, self._options
        if write_sitemap not in self._crawl.writers or lacks_permission(database, options):
            return
        entries = sitemap.unreached_entries(database, options)
        if (first := next(entries, None)) and not start_failure(Topology(database)):
            yield first
            yield from entries

    async def _queue_entries(self, entries: Iterator[str]) -> None:
        while self._has_room() and not self._crawl.stopper.reason:
            links = [Link(url, "", "sitemap", None, url) for url in islice(entries, _ENTRIES_AT_ONCE)]
            if not links:
                break
            batch = LinkBatch(self._crawl.plan.first_start or "", links)
            await self._judge(batch)
            for url, reason in batch.verdicts.items():
                if reason not in _REASONS_THAT_SHOW_NOTHING and self._files.add(url, Role.FORMER):
                    self._files.end(self._files.id_of(url), None, error=f"not requested: {reason}")
            for url in batch.undecided:
                self._queue(url)
            await asyncio.sleep(0)

    async def _judge(self, batch: LinkBatch) -> None:
        """Give the entries the verdicts that those of any other sitemap would get."""
        await self._filter_entries(batch)
        for url in list(batch.undecided):
            if self._crawl.actions.forbids(url):
                batch.reject(url, Reason.ACTION)
            elif not self._crawl.permissions.allow_link(url):  # other credentials may have listed it
                batch.reject(url, Reason.UNAPPROVED)
            elif self._options.robots:
                robots = await self._robots_files.of(urls.origin(url))
                if robots.rules and not robots.allows(url):
                    batch.reject(url, Reason.ROBOTS)

    def _has_room(self) -> bool:
        return not 0 < self._options.max_pages <= self._frontier.requested + self._queued

    def _queue(self, url: str) -> None:
        if self._has_room() and self._files.add(url, Role.FORMER):
            self._frontier.queue.push(QueuedUrl(url, self._files.id_of(url), role=Role.FORMER))
            self._queued += 1
