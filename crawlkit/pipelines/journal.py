"""The record of a crawl by a spider that is no `SiteSpider`, put together from its signals and items."""

from functools import partial
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawlkit.crawling.shared import logger, options_of
from crawlkit.crawling.workspace import Plan, Workspace
from crawlkit.errors import CrawlkitError
from crawlkit.exporters import outputs
from crawlkit.exporters.source import StoredCrawl
from crawlkit.hooks import logged
from crawlkit.links import urls
from crawlkit.links.link import REDIRECT, SAME_PAGE, Link
from crawlkit.links.resolver import LinkResolver
from crawlkit.outcomes import REDIRECT_STATUSES, Fault, Outcome, Reason
from crawlkit.parsing.directives import header_text
from crawlkit.parsing.document import Document
from crawlkit.parsing.scanner import Scanner, type_of
from crawlkit.parsing.tags import TagSet
from crawlkit.store.foreign import ForeignCrawlWriter as ForeignLedger

_WRITES_IN_A_BATCH = 500


class Journal:
    """Resources are the spider's requests and its items' URLs. The sitemap lists the items' URLs alone."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._options = options_of(crawler).model_copy(update={"check_anchors": False})
        self.outputs: set[str] = set()
        self._scanner = Scanner(TagSet.parse(self._options.tags), agent=self._options.robots_agent.lower())
        self._open: tuple[Workspace, ForeignLedger] | None = None
        self._error: CrawlkitError | None = None
        self._resolver = LinkResolver()
        self._writes = 0
        self._last_item: Any = None
        crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawler.signals.connect(self._sent, signals.request_reached_downloader)
        crawler.signals.connect(self._answered, signals.response_downloaded)  # redirects show only here
        crawler.signals.connect(self._received, signals.response_received)  # and cached pages only here
        crawler.signals.connect(self._closed, signals.spider_closed)
        if self._options.out:
            self._ledger_for("")  # so that a folder that cannot be used stops the run before any request
            if self._error:
                raise self._error

    def add_item(self, item: Any, publish: bool) -> None:
        field = ItemAdapter(item).get if ItemAdapter.is_item(item) else partial(getattr, item)
        url = urls.identity(str(field("url", None) or ""))
        if url is None:
            if item is not self._last_item:  # each of the pipelines hands it over
                self._crawler.stats.inc_value("crawlkit/items_without_url")
        elif ledger := self._ledger_for(url):
            status = field("status", None)
            ledger.add_item(url, status if type(status) is int and 100 <= status < 600 else 200, publish)
        self._last_item = item

    def _scheduled(self, request: Request) -> None:
        url, notes = urls.identity(request.url), request.meta
        if not url or not (ledger := self._ledger_for(url)):
            return
        hops = notes.get("redirect_urls")
        source = urls.identity(hops[-1] if hops else header_text(request.headers.get("Referer") or b""))
        ledger.add_request(url, source, is_start=not hops and not notes.get("depth"))
        status = (notes.get("redirect_reasons") or [None])[-1]
        if source and status in REDIRECT_STATUSES and not ledger.was_got(source):  # it came from the cache
            ledger.add_answer(source, Outcome(status), _redirect_to(url))

    def _sent(self, request: Request) -> None:
        """Stands until an answer comes, since no signal tells of a failure."""
        if (url := _resource(request)) and (ledger := self._ledger_for(url)) and not ledger.was_got(url):
            ledger.add_answer(url, Outcome(fault=Fault.OTHER, error="no complete answer came"), Document(), got=False)

    def _answered(self, response: Response, request: Request) -> None:
        self._record(response, request, read=False)  # the body may still be compressed

    def _received(self, response: Response, request: Request) -> None:
        self._record(response, request, read=True)

    def _record(self, response: Response, request: Request, read: bool) -> None:
        url, got = _resource(request), request.method == "GET"
        if not url or not (ledger := self._ledger_for(url)):
            return
        if ledger.was_got(url) and not got:
            return  # a form's answer must not pass for its page
        headers: Any = dict(response.headers)
        outcome, document = Outcome(response.status, type_of(headers, response.body)), Document()
        outcome.last_modified = header_text(response.headers.get("Last-Modified") or b"") or None
        if response.status in REDIRECT_STATUSES:
            outcome.content_type, location = None, header_text(response.headers.get("Location") or b"")
            document = _redirect_to(urls.identity(location, url) if location else None)
        elif read and 200 <= response.status < 300:
            with logged("reading the page", url):
                document = self._read(url, headers, response.body)
        ledger.add_answer(url, outcome, document, got)

    def _read(self, url: str, headers: Any, body: bytes) -> Document:
        """Links come from the page itself: requests miss the repeats, and `Referer` can be absent or cut short."""
        scan = self._scanner.scan(url, headers, body)
        links = self._resolver.resolve(scan.document.links, url, scan.base, scan.codec)
        scan.document.links = [link for link in links if not link.flags & SAME_PAGE]
        return scan.document

    def _ledger_for(self, url: str) -> ForeignLedger | None:
        """Opened with the first URL, which the default folder is named after."""
        try:
            if self._open is None and self._error is None:
                job = getattr(self._crawler.spider, "_job", None)
                plan = Plan(self._options, {url: None}, self._options.out_folder(job, url))
                workspace = Workspace(plan, [job] if job else ())
                self._open = workspace, ForeignLedger(workspace.database)
            self._writes += 1
            if self._open and not self._error and not self._writes % _WRITES_IN_A_BATCH:
                self._open[1].commit()
        except CrawlkitError as error:
            self._error = error
        return self._open[1] if self._open and not self._error else None

    def _closed(self, reason: str) -> None:
        if self._open:
            workspace, ledger = self._open
            try:
                if not self._error:
                    self._write(workspace, ledger, reason)
            except CrawlkitError as error:
                self._error = error
            finally:
                workspace.close()
        if self._error:
            logger.error("No outputs were written: %s", self._error)

    def _write(self, workspace: Workspace, ledger: ForeignLedger, reason: str) -> None:
        # Reaching a count that the project has set is finishing, as reaching `max_pages` is.
        reason = outputs.MAX_PAGES if reason in ("closespider_pagecount", "closespider_itemcount") else reason
        ledger.close(Reason.RULE if reason == outputs.FINISHED else None)
        workspace.database.set(outputs=sorted(self.outputs))
        source = StoredCrawl(workspace.database, self._options)
        outputs.conclude(source, reason)
        outputs.write(source, self.outputs)
        for notice in source.notices:
            logger.warning("%s", notice)


def _resource(request: Request) -> str | None:
    """None for a middleware's request for robots.txt."""
    for_robots = request.callback is NO_CALLBACK and request.meta.get("dont_obey_robotstxt")
    return None if for_robots else urls.identity(request.url)


def _redirect_to(target: str | None) -> Document:
    return Document([Link(target, tag="redirect", written=target, flags=REDIRECT)] if target else [])
