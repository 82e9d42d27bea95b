"""Requesting the pages of a baseline or of the published sitemap that the crawl did not reach.

They are no resources: their links are not followed, and only the checks of changes and the sitemap use their answers.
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
from crawlkit.urls.link import REFRESH, Link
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
        self._follows_baseline = "removed" in facts_to_read(crawl.options)
        self._rules = UrlRules(crawl.options.filters)
        self._queued = 0

    def begin(self) -> Callable[[], Awaitable[None]] | None:
        """Queue the baseline's pages, the first time. Return the step that queues the sitemap's, if it has any."""
        if not (self._is_due and self._crawl.commit()):
            return None
        self._is_due = False
        if self._follows_baseline:
            for url in filter(self._crawl.permissions.allow_link, self._of_the_baseline()):
                self._queue(url)
        if self._options.content:
            for url in filter(self._crawl.permissions.allow_link, self._with_a_text()):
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
        refresh = next((link for link in document.links if link.flags & REFRESH and not link.malformed), None)
        target = refresh.url if refresh and document.refreshes else None
        self._files.end(queued.row_id, 200, outcome.content_type, unfit, target, document.sketch, document.words)
        if target and len(queued.chain or ()) < self._options.max_redirects:
            self.follow(queued.hop(target, False, ""))

    def follow(self, hop: QueuedUrl) -> None:
        """Queue the URL that a former page redirects to, if the checks need it and no link has led there."""
        crawl = self._crawl
        if not ((self._follows_baseline or self._options.content) and self._is_unmet(hop.url) and self._has_room()):
            return
        is_harmless = not crawl.actions.forbids(hop.url) and crawl.permissions.allow_link(hop.url)
        if is_harmless and self._files.add(hop.url, Role.FORMER):
            hop.row_id = self._files.id_of(hop.url)
            self._frontier.queue.push(hop)
            self._queued += 1

    def _is_unmet(self, url: str) -> bool:
        """Tell whether the crawl has not met a URL that its scope and its filters would let it request."""
        is_filtered = self._rules.excludes(url) or self._rules.skips(url)
        return self._crawl.writer.id_of(url) is None and url in self._crawl.scope and not is_filtered

    def _of_the_baseline(self) -> Iterator[str]:
        """Yield its pages that no link has led to. Only a request can tell whether they are live."""
        options = self._options
        with baseline_crawl(self._crawl.writer.database, options) as earlier:
            if earlier is None:
                return
            for page in earlier.published():
                if self._is_unmet(page.url) and not 0 <= options.max_depth < (page.depth or 0):
                    yield page.url

    def _with_a_text(self) -> Iterator[str]:
        """Yield the previous crawl's texts that no link has led to. Only a request can show one removed."""
        from crawlkit.content.changes import previous_with_content
        from crawlkit.content.texts import Texts

        with previous_with_content(self._crawl.database) as previous:
            if previous is None:
                return
            for url in map(previous.origins.url_now, Texts(previous.database).known_urls(self._options.max_depth)):
                if self._is_unmet(url) and not self._crawl.actions.forbids(url):
                    yield url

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
