"""Running a session from start to end: committing, showing progress, stopping, and writing the outputs."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from scrapy import signals
from scrapy.exceptions import CloseSpider, DontCloseSpider

from crawlkit.crawling import engine_hooks
from crawlkit.crawling.downloader import Downloader
from crawlkit.crawling.session import Session
from crawlkit.crawling.settling import settle
from crawlkit.crawling.shared import logger
from crawlkit.errors import CrawlkitError, StorageError
from crawlkit.exporters import outputs
from crawlkit.exporters.source import StoredCrawl

_TICK = 0.2


class Lifecycle:
    def __init__(self, session: Session) -> None:
        self._session, self._crawler = session, session.crawler
        self.exit_code = 3
        self.error: CrawlkitError | None = None
        self.stopping = asyncio.Event()
        # For a caller whose event loop must stay free: the outputs are then written in a thread.
        self.on_written: Callable[[StoredCrawl], None] | None = None
        self._began = monotonic()
        self._tasks: set[asyncio.Task[None]] = set()
        self._settling: asyncio.Task[None] | None = None
        self._settled = self._closed = False
        session.on_full_batch = self._commit
        self._crawler.signals.connect(self._opened, signals.spider_opened)
        self._crawler.signals.connect(self._idle, signals.spider_idle)
        self._crawler.signals.connect(self._close, signals.spider_closed)

    def stop(self, reason: str, error: CrawlkitError | None = None) -> None:
        """End the crawl now, as an interrupt does. With an error, that is what the user is told."""
        self.error = self.error or error
        if self.stopping.is_set() or self._closed:
            return
        self._abort()
        self._tasks.add(asyncio.create_task(self._stop_engine(reason)))

    def abandon(self) -> None:
        """Let go of the folder if the engine never came to run."""
        if not self._closed:
            self._closed = True
            self._session.workspace.close()
        for task in self._tasks:
            task.cancel()

    async def close_without_the_engine(self, reason: str) -> None:
        """A loop that shuts down cancels all its tasks, and the engine would wait for ever for their pages."""
        self._crawler.engine.pause()
        self._abort()
        await engine_hooks.live_work_done(self._crawler)
        if not self._closed:
            await self._close(reason)

    async def _stop_engine(self, reason: str) -> None:
        while not engine_hooks.has_engine(self._crawler) or not self._crawler.engine.running:
            if self._closed:
                return
            await asyncio.sleep(0.01)
        if not self._crawler.crawling:  # a signal came before the engine was running, and Scrapy let it pass
            await self._crawler.engine.stop_async()
        elif not engine_hooks.is_closing(self._crawler):
            await self._crawler.engine.close_spider_async(reason=reason)

    def _abort(self) -> None:
        self.stopping.set()
        if engine_hooks.has_engine(self._crawler) and isinstance(self._crawler.engine.downloader, Downloader):
            self._crawler.engine.downloader.abort()

    def _opened(self) -> None:
        self._tasks.add(asyncio.create_task(self._tick()))

    async def _tick(self) -> None:
        session, limit = self._session, self._session.options.max_seconds
        while not self._closed:
            self._commit()
            session.console.progress(session.tally, session.frontier.unfinished)
            if engine_hooks.is_closing(self._crawler):
                self._abort()
            elif not self._crawler.crawling:
                self.stop("shutdown")
            elif limit and monotonic() - self._began >= limit:
                self.stop("max_seconds")
            await asyncio.sleep(_TICK)

    def _commit(self) -> None:
        if not isinstance(self.error, StorageError):
            with self._stopping_on_error():
                self._session.ledger.commit()

    @contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.stop("storage_error" if isinstance(error, StorageError) else "error", _explained(error))

    def _idle(self) -> None:
        if self._settled and not self.stopping.is_set():
            at_limit = self._session.at_max_pages and self._session.frontier.unfinished
            raise CloseSpider(outputs.MAX_PAGES if at_limit else outputs.FINISHED)
        if not self.stopping.is_set() and (self._settling is None or self._settling.done()):
            self._settling = asyncio.create_task(self._settle())
        raise DontCloseSpider

    async def _settle(self) -> None:
        with self._stopping_on_error():
            self._settled = not await settle(self._session)
        engine_hooks.wake(self._crawler)

    async def _close(self, reason: str) -> None:
        session = self._session
        self._closed = True
        if self._settling:
            self._settling.cancel()
        session.fetcher.close()
        await session.handlers.join()
        if self.on_written:
            await asyncio.to_thread(self._write, reason)
        else:
            self._write(reason)

    def _write(self, reason: str) -> None:
        session = self._session
        session.console.progress(session.tally, session.frontier.unfinished, last=True)
        try:
            if not isinstance(self.error, StorageError):
                session.ledger.remember("outputs", sorted(session.outputs))
                session.ledger.commit()
                session.ledger.forget()
                source = StoredCrawl(session.database, session.options)
                outputs.conclude(source, reason)
                paths = outputs.write(source, session.outputs)
                session.console.summary(source, paths, monotonic() - self._began)
                self.exit_code = source.database.get("exit_code")
                if self.on_written:
                    self.on_written(source)
        except Exception as error:
            self.error = _explained(error)
        finally:
            if session.previous:
                session.previous.database.close()
            session.workspace.close()
        if self.error:
            self.exit_code = 3
            hint = "; once there is room, resume=true carries on" if isinstance(self.error, StorageError) else ""
            session.console.error(f"{self.error}{hint}")


def _explained(error: Exception) -> CrawlkitError:
    if isinstance(error, CrawlkitError):
        return error
    logger.debug("Unexpected failure", exc_info=error)
    return CrawlkitError(f"the crawl could not go on: {error!r}")
