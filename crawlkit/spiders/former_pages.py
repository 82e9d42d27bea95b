"""Requesting the pages of a baseline or of the published sitemap that the crawl did not reach.

They are no resources: their links are not followed, and only `removed_page` and the sitemap use their answers.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from crawlkit import urls
from crawlkit.auth.unapproved import lacks_permission
from crawlkit.checks.analysis import start_failure
from crawlkit.core import ending as outputs
from crawlkit.gate.baseline import baseline_crawl
from crawlkit.hooks import logged
from crawlkit.items import LinkBatch
from crawlkit.options.checks import facts_to_read
from crawlkit.parsing import media
from crawlkit.parsing.reader import outcome_of
from crawlkit.sitemap import writer as sitemap
from crawlkit.spidermiddlewares.filters import FilterGroupMiddleware
from crawlkit.spiders.rules import Rules
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.reader import Answer
from crawlkit.store.topology import Topology
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import NO_ANSWER, Reason
from crawlkit.urls.rules import UrlRules

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_ENTRIES_AT_ONCE = 1000


class FormerPages:
    """Queues them when the frontier is empty, and records their answers."""

    def __init__(self, crawl: "SiteCrawl", rules: Rules | None) -> None:
        """`rules` are a subclass's own, if it has any."""
        self._crawler, self._rules = crawl.crawler, rules
        self._frontier, self._crawl = crawl.frontier, crawl
        self._options, self._files = self._crawl.options, self._frontier.side_files
        self._is_due = self._options.follow
        self._queued = 0

    def begin(self) -> bool:
        """Start queueing them, the first time. Returns whether the crawl has to go on for that."""
        if not (self._is_due and self._crawl.commit()):
            return False
        self._is_due = False
        if "removed" in facts_to_read(self._options):
            for url in filter(self._crawl.permissions.allow_link, self._of_the_baseline()):
                self._queue(url)
        entries = self._of_the_sitemap()
        if first := list(islice(entries, _ENTRIES_AT_ONCE)):
            # Filters and robots.txt have to be awaited, which takes a callback.
            arguments = {"some": first, "rest": entries}
            self._crawler.engine.crawl(Request("data:,", self._queue_entries, dont_filter=True, cb_kwargs=arguments))
        return bool(first or self._queued)

    def record_page(self, queued: QueuedUrl, response: Response) -> None:
        """Record an answer that is a 200. Its error says why it is not fit for a sitemap."""
        assert response.request
        outcome, document = outcome_of(response.request, response), None
        with logged("reading the page", queued.url):
            document = self._crawl.reader.read_without_extensions(response, queued.url)
        if outcome.fault or document is None:
            self._files.end(queued.row_id, NO_ANSWER, error=outcome.error or "crawlkit could not read the page")
            return
        unfit = Answer(
            *(0, queued.url, 200, outcome.content_type, True, None, None),
            *(document.is_html, document.noindex, document.canonical, None, document.refreshes),
        ).why_not_indexable()
        if not media.is_document(outcome.content_type):
            unfit = "neither a page nor a document"
        self._files.end(queued.row_id, 200, outcome.content_type, unfit, sketch=document.sketch)

    def _of_the_baseline(self) -> Iterator[str]:
        """Its pages that no link has led to. They may be live or redirect, which only a request can tell."""
        options, writer = self._options, self._crawl.writer
        rules, scope = UrlRules(options.filters), self._crawl.scope
        with baseline_crawl(writer.database, options) as earlier:
            for page in earlier.published() if earlier else ():
                is_unmet = writer.id_of(page.url) is None and not 0 <= options.max_depth < (page.depth or 0)
                if is_unmet and page.url in scope and not (rules.excludes(page.url) or rules.skips(page.url)):
                    yield page.url

    def _of_the_sitemap(self) -> Iterator[str]:
        """Its entries that a hole may have hidden, unless the crawl will leave the sitemap alone anyway."""
        database, options = self._crawl.writer.database, self._options
        if outputs.SITEMAP not in self._crawl.outputs or lacks_permission(database, options):
            return
        entries = sitemap.unreached_entries(database, options)
        if (first := next(entries, None)) and not start_failure(Topology(database)):
            yield first
            yield from entries

    async def _queue_entries(self, response: Response, some: list[str], rest: Iterator[str]) -> None:
        while some and self._has_room() and not self._crawl.stopper.reason:
            batch = LinkBatch(
                next(iter(self._crawl.plan.starts)), [Link(url, "", "sitemap", None, url) for url in some]
            )
            await self._judge(batch, response)
            for url, reason in batch.verdicts.items():
                # A `skip` filter lists a URL unrequested, and a `Rule` may need the page that its link stood on.
                # Those entries stay as they are, and so do those that `visit` keeps us from asking for.
                if reason not in (Reason.LISTED, Reason.RULE, Reason.UNAPPROVED) and self._files.add(url, Role.FORMER):
                    self._files.end(self._files.id_of(url), None, error=f"not requested: {reason}")
            for url in batch.undecided:
                self._queue(url)
            await asyncio.sleep(0)
            some = list(islice(rest, _ENTRIES_AT_ONCE))

    async def _judge(self, batch: LinkBatch, response: Response) -> None:
        """Give the entries the verdicts that those of any other sitemap would get."""
        if filters := self._crawler.get_spider_middleware(FilterGroupMiddleware):
            async for _ in filters.process_spider_output(response, _only(batch)):
                pass
        actions, robots_files = self._crawl.actions, self._crawl.robots_files
        for url in list(batch.undecided):
            if actions.forbids(url):
                batch.reject(url, Reason.ACTION)
            elif not self._crawl.permissions.allow_link(url):  # other credentials may have listed it
                batch.reject(url, Reason.UNAPPROVED)
            elif self._options.robots:
                robots = await robots_files.of(urls.origin(url))
                if robots.rules and not robots.allows(url):
                    batch.reject(url, Reason.ROBOTS)
        if self._rules:
            self._rules.apply_to_entries(batch)

    def _has_room(self) -> bool:
        return not 0 < self._options.max_pages <= self._frontier.requested + self._queued

    def _queue(self, url: str) -> None:
        if self._has_room() and self._files.add(url, Role.FORMER):
            self._frontier.queue.push(QueuedUrl(url, self._files.id_of(url), role=Role.FORMER))
            self._queued += 1


async def _only(batch: LinkBatch) -> AsyncIterator[LinkBatch]:
    yield batch
