"""A crawl's record while it is being written, and its outputs when it ends."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlkit.core import ending as outputs
from crawlkit.core.notices import Notices
from crawlkit.core.plan import plan_of
from crawlkit.core.stopping import Stopper, explained
from crawlkit.core.workspace import Workspace
from crawlkit.engine.registry import shared
from crawlkit.errors import CrawlkitError, StorageError
from crawlkit.exporters.source import StoredCrawl
from crawlkit.frontier.stored_requests import requeue_held_pages
from crawlkit.items import PageItem
from crawlkit.store import batch as sql
from crawlkit.store.writer import CrawlWriter
from crawlkit.urls.outcomes import Reason

PAGES_IN_A_BATCH = 200


class Record:
    def __init__(self, crawler: Crawler) -> None:
        self.plan = plan_of(crawler)
        if not self.plan.is_crawl:
            raise NotConfigured
        self._stopper, self._notices = shared(crawler, Stopper), shared(crawler, Notices)
        self.outputs: set[str] = set()  # each pipeline adds its own
        self.on_page: Callable[[PageItem], Awaitable[None]] | None = None  # may refuse it with `StoppedError`
        self.awaits_first_page = False  # whether `on_page` has yet to get a page
        self.on_closing: list[Callable[[str], Awaitable[str | None]]] = []  # each may return another finish reason
        self.on_written: list[Callable[[StoredCrawl, list[Path]], object]] = []
        self.error: CrawlkitError | None = None  # why nothing more can be written
        self.exit_code, self.is_closed, self.writes_in_a_thread = 3, False, False
        self._workspace: Workspace | None = None
        self._writing: asyncio.Future[None] | None = None
        self._added = 0
        crawler.signals.connect(self.close, signals.spider_closed)

    @cached_property
    def writer(self) -> CrawlWriter:
        """The first use takes the folder, so whatever can show an option to be wrong must come before."""
        self._workspace = Workspace(self.plan)
        self._stopper.cleanups.callback(self._workspace.close)
        if self.plan.resuming:
            requeue_held_pages(self._workspace.database)
        return CrawlWriter(self._workspace.database)

    @property
    def is_open(self) -> bool:
        return self._workspace is not None

    def add(self, page: PageItem) -> None:
        """Store a page and its links, unless that has been done."""
        if not (page.is_stored or page.queued.repeat):
            for url in () if page.batch.is_recorded else page.batch.targets():
                self.writer.skip(url, page.verdicts.get(url, Reason.MIDDLEWARE if self.plan.is_site else Reason.RULE))
            self.writer.record(page.queued.row_id, page.outcome, page.document)
            self._added += 1
            if not self._added % PAGES_IN_A_BATCH:
                self.commit()
        page.is_stored = True

    def commit(self) -> bool:
        """Returns whether all is well. If not, a `SiteSpider` stops, and any other goes on without a record."""
        try:
            if not (self.error or self.is_closed):
                self._commit()
        except Exception as error:
            self.fail(error)
        return not self.error

    def fail(self, error: Exception) -> None:
        self.error = explained(error)
        if self.plan.is_site:
            self._stopper.stop("storage_error" if isinstance(error, StorageError) else "error", error)

    async def close(self, reason: str) -> None:
        """Pipelines close before the reason for the end is known, so the outputs are written from here."""
        self.is_closed = True
        self._notices.sum_up()
        try:
            while self.on_closing:
                reason = await self.on_closing.pop(0)(reason) or reason
            if self._writing is None and self.is_open and not self.error:
                if self.writes_in_a_thread:
                    self._writing = asyncio.get_running_loop().run_in_executor(None, self._write, reason)
                else:
                    self._write(reason)
            if self._writing:  # a caller that was cancelled here calls again
                await asyncio.shield(self._writing)
        except Exception as error:
            self.error = explained(error)
        self._stopper.cleanups.close()
        self.error = self.error or self._stopper.error
        if self.error:
            self.exit_code, can_resume = 3, isinstance(self.error, StorageError) and self.plan.is_site
            self._notices.error(f"{self.error}{'; once there is room, resume=true carries on' if can_resume else ''}")

    def _commit(self) -> None:
        while self._notices.unsaved:
            self.writer.batch.add(sql.ADD_NOTICE, self._notices.unsaved.pop())
        self.writer.commit()

    def _write(self, reason: str) -> None:
        self.writer.remember("outputs", sorted(self.outputs))
        self._commit()
        self.writer.forget()
        crawl = StoredCrawl(self.writer.database, self.plan.options)
        outputs.conclude(crawl, reason)
        paths = outputs.write(crawl, self.outputs)
        self.exit_code = crawl.database.get("exit_code")
        for notice in [*crawl.database.notices(), *crawl.notices]:
            self._notices.add(notice, save=False)
        for written in self.on_written:
            written(crawl, paths)
