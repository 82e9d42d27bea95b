"""The one object that the parts of a crawl share.

The record and the outputs are imported on first use, so that a middleware in another project does not load them.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from crawlkit.core.notices import Notices
from crawlkit.core.plan import Plan
from crawlkit.core.scope import CrawlScope
from crawlkit.core.stopping import Stopper, explained
from crawlkit.errors import CrawlkitError, StorageError
from crawlkit.options import Options
from crawlkit.urls.outcomes import Reason

if TYPE_CHECKING:
    from crawlkit.auth.actions import Actions
    from crawlkit.auth.permissions import Permissions
    from crawlkit.core.outputs import OutputWriter
    from crawlkit.core.workspace import Workspace
    from crawlkit.exporters.source import StoredCrawl
    from crawlkit.gate.external_cache import GoodAnswer
    from crawlkit.inputs.kinds import Input
    from crawlkit.items import PageItem
    from crawlkit.store.database import Database
    from crawlkit.store.writer import CrawlWriter

PAGES_IN_A_BATCH = 200


class Crawl:
    """A crawl's options, database, notices and stopping, from its plan until its outputs are written."""

    def __init__(self, plan: Plan, notices: Notices, stopper: Stopper, scope: CrawlScope) -> None:
        self.plan = plan
        self.notices = notices
        self.stopper = stopper
        self.scope = scope
        self.writers: set[OutputWriter] = set()  # each pipeline adds its own
        # It returns whether the user's code took the page without an error, or refuses it with `StoppedError`.
        self.on_page: Callable[[PageItem], Awaitable[bool]] | None = None
        self.awaits_first_page = False  # whether `on_page` has yet to get a page
        self.on_closing: list[Callable[[str], Awaitable[str | None]]] = []  # each may return another finish reason
        self.on_written: list[Callable[[StoredCrawl, list[Path]], object]] = []
        self.error: CrawlkitError | None = None  # why nothing more can be written
        self.exit_code = 3
        self.is_closed = False
        self.writes_in_a_thread = False
        self._workspace: Workspace | None = None
        self._writing: asyncio.Future[None] | None = None
        self._pages_stored = 0

    @property
    def options(self) -> Options:
        return self.plan.options

    @property
    def input(self) -> Input:
        return self.plan.input

    @cached_property
    def actions(self) -> Actions:
        from crawlkit.auth.actions import Actions

        return Actions(self.plan)

    @cached_property
    def permissions(self) -> Permissions:
        from crawlkit.auth.permissions import Permissions

        return Permissions(self.plan, self.scope)

    @cached_property
    def cached_answers(self) -> dict[str, GoodAnswer]:
        """What `external_cache` has for this crawl, by URL."""
        from crawlkit.gate.external_links import cached_answers

        return cached_answers(self.options)

    @cached_property
    def writer(self) -> CrawlWriter:
        """The writer of crawl.db. Its first use takes the folder, so every option must have been checked before."""
        from crawlkit.core.workspace import Workspace
        from crawlkit.frontier.stored_requests import requeue_held_pages
        from crawlkit.store.writer import CrawlWriter

        self._workspace = Workspace(self.plan)
        self.stopper.cleanups.callback(self._workspace.close)
        if self.plan.resuming:
            requeue_held_pages(self._workspace.database)
        return CrawlWriter(self._workspace.database)

    @property
    def database(self) -> Database:
        """crawl.db, as of the last commit."""
        return self.writer.database

    @property
    def is_open(self) -> bool:
        """Whether the folder has been taken."""
        return self._workspace is not None

    def store(self, page: PageItem) -> None:
        """Store a page and its links, unless that has been done."""
        if not (page.is_stored or page.queued.repeat):
            if not page.batch.is_recorded:
                unjudged = Reason.MIDDLEWARE if self.plan.is_site else Reason.RULE
                for url in page.batch.targets():
                    self.writer.skip(url, page.verdicts.get(url, unjudged))
            self.writer.record(page.queued.row_id, page.outcome, page.document)
            if page.document.blocks is not None:
                from crawlkit.content.texts import store_text

                store_text(self.writer.batch, page.queued.row_id, page.document.blocks)
            self._pages_stored += 1
            if self._pages_stored % PAGES_IN_A_BATCH == 0:
                self.commit()
        page.is_stored = True

    def commit(self) -> bool:
        """Write what is waiting to crawl.db, and return whether all is well."""
        try:
            if not (self.error or self.is_closed):
                self._commit()
        except Exception as error:
            self.fail(error)
        return not self.error

    def fail(self, error: Exception) -> None:
        """Give up the record. A `SiteSpider` stops, and any other spider goes on without one."""
        self.error = explained(error)
        if self.plan.is_site:
            self.stopper.stop("storage_error" if isinstance(error, StorageError) else "error", error)

    async def close(self, reason: str) -> None:
        """End the crawl: run the checks, write the outputs and set the exit code."""
        self.is_closed = True
        self.notices.sum_up()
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
        self.stopper.cleanups.close()
        self.error = self.error or self.stopper.error
        if self.error:
            self.exit_code = 3
            can_resume = isinstance(self.error, StorageError) and self.plan.is_site
            advice = "; once there is room, resume=true carries on" if can_resume else ""
            self.notices.error(f"{self.error}{advice}")

    def suspend(self) -> bool:
        """Let go of the folder with no outputs written, for a resume to carry on. Returns whether all is well."""
        is_well = self.commit()
        if is_well:
            self.is_closed = True
            self.stopper.cleanups.close()
        return is_well

    def _commit(self) -> None:
        from crawlkit.store import batch as sql

        while self.notices.unsaved:
            self.writer.batch.add(sql.ADD_NOTICE, self.notices.unsaved.pop())
        self.writer.commit()

    def _write(self, reason: str) -> None:
        from crawlkit.core.ending import end_crawl
        from crawlkit.exporters.source import StoredCrawl

        self._commit()
        self.writer.forget()
        stored = StoredCrawl(self.database, self.options)
        paths = end_crawl(stored, reason, self.writers)
        self.exit_code = self.database.get("exit_code")
        for notice in [*self.database.notices(), *stored.notices]:
            self.notices.add(notice, save=False)
        for written in self.on_written:
            written(stored, paths)
