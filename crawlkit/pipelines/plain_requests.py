"""Another project's spider yields no `PageItem`, so the pipelines make one of each response that it gets."""

from pathlib import Path

from scrapy import Request, signals
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawlkit import urls
from crawlkit.core.finish_reasons import FINISHED, MAX_PAGES
from crawlkit.engine.crawl import EngineCrawl
from crawlkit.engine.reading import outcome_of, received
from crawlkit.errors import CrawlkitError
from crawlkit.hooks import logged
from crawlkit.items import PageItem
from crawlkit.options import Options
from crawlkit.parsing.document import Document
from crawlkit.parsing.headers import header_text
from crawlkit.parsing.reader import Reader
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.store.reader import CrawlReader
from crawlkit.urls.link import REDIRECT, Link
from crawlkit.urls.outcomes import REDIRECT_STATUSES, Fault, Outcome, Reason


class PlainRequests:
    """Links come from the page itself: requests miss the repeats, and `Referer` can be absent or cut short."""

    def __init__(self, crawl: EngineCrawl) -> None:
        self._crawler = crawl.crawler
        self._crawl = crawl
        plan = self._crawl.plan
        plan.options = plan.options.with_values(skip_checks=(*plan.options.skip_checks, "missing_anchor"))
        reading = Options(tags=plan.options.tags, robots_agent=plan.options.robots_agent, skip_checks=("all",))
        self._reader = Reader.of(reading, columns=False)
        self._first_start: str | None = None
        self._got: set[str] = set()  # URLs that have answered a GET
        self._made_from: dict[str, str] = {}  # URL -> the page whose callback first asked for it
        self._items: dict[str, int] = {}  # URL -> the status to assume if it is never requested
        self._jobdir = crawl.crawler.settings["JOBDIR"]
        self._carries_on = bool(self._jobdir) and _holds_anything(Path(self._jobdir))
        self._crawl.on_closing.append(self._close)
        crawl.crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawl.crawler.signals.connect(self._sent, signals.request_reached_downloader)
        crawl.crawler.signals.connect(self._downloaded, signals.response_downloaded)  # redirects show only here
        crawl.crawler.signals.connect(self._received, signals.response_received)  # and cached pages only here
        if plan.options.out:
            self._crawl.writer.commit()  # a folder that cannot be used stops the run before any request

    def add_item(self, url: str | None, status: object) -> None:
        if url is None:
            self._crawler.stats.inc_value("crawlkit/items_without_url")
        elif self._accept(url):
            self._items.setdefault(url, status if type(status) is int and 100 <= status < 600 else 200)

    def _scheduled(self, request: Request) -> None:
        url = urls.identity(request.url)
        hops = request.meta.get("redirect_urls")
        if not (url and self._accept(url)):
            return
        source = urls.identity(hops[-1] if hops else header_text(request.headers.get("Referer") or b""))
        if not (hops or request.meta.get("depth") or source in self._got):
            self._crawl.writer.add_start(url, False, None)
            self._first_start = self._first_start or url
        elif source:
            self._made_from.setdefault(url, source)
        status = (request.meta.get("redirect_reasons") or [None])[-1]
        if source and status in REDIRECT_STATUSES and source not in self._got:  # it came from the cache
            self._add(source, Outcome(status), Document([Link(url, tag="redirect", written=url, flags=REDIRECT)]))

    def _sent(self, request: Request) -> None:
        """Record a failure, which stands until a response comes, since no signal tells of a real one."""
        if (url := _resource(request)) and url not in self._got:
            self._add(url, Outcome(fault=Fault.OTHER, error="no complete answer came"), Document(), got=False)

    def _downloaded(self, response: Response, request: Request) -> None:
        self._received(response, request, read=False)  # the body may still be compressed

    def _received(self, response: Response, request: Request, read: bool = True) -> None:
        url = _resource(request)
        got = request.method == "GET"
        if not url or (url in self._got and not got):  # a form's answer must not pass for its page
            return
        outcome = outcome_of(request, response)
        document = Document()
        if response.status in REDIRECT_STATUSES:
            document = self._reader.read(received(response, url))
        elif read and 200 <= response.status < 300:
            with logged("reading the page", url):
                document = self._reader.read(received(response, url))
        self._add(url, outcome, document, got)

    def _add(self, url: str, outcome: Outcome, document: Document, got: bool = True) -> None:
        if url_id := self._accept(url):
            self._crawl.store(PageItem(QueuedUrl(url, url_id), outcome, document))
            if got:
                self._got.add(url)

    def _accept(self, url: str) -> int | None:
        """Return a URL's id, or None if there is no record. The default folder is named after the first URL."""
        if not self._crawl.is_open:
            self._crawl.plan.starts = {url: None}
        try:
            return None if self._crawl.error else self._crawl.writer.accept(url)
        except CrawlkitError as error:
            self._crawl.fail(error)
            return None

    async def _close(self, reason: str) -> str:
        """Put the pieces together. Reaching a count that the project has set is finishing, as `max_pages` is."""
        if self._crawl.is_open and not self._crawl.error:
            writer = self._crawl.writer
            writer.commit()
            reader = CrawlReader(writer.database)
            for url, status in self._items.items():
                if reader.response(writer.accept(url)).status is None:
                    self._add(url, Outcome(status, "text/html"), Document())
            self._link_the_unlinked()
            if reason == FINISHED:
                self._skip_pending()
            first = self._first_start or writer.database.value("SELECT url FROM url WHERE id = 1")
            hops = reader.reached_by_redirects(writer.id_of(first) or 0) if first else []
            moved = {first: reader.response(hops[-1]).url} if hops else {}
            writer.batch.facts.update(base_url=first or "", chooses_pages=True, moved=moved)
            writer.remember("from_jobdir", self._carries_on or bool(self._jobdir and reason != FINISHED))
        return MAX_PAGES if reason in ("closespider_pagecount", "closespider_itemcount") else reason

    def _link_the_unlinked(self) -> None:
        """Hang each URL that no link explains, such as a form's or an API's, from the page that led to it."""
        writer = self._crawl.writer
        writer.commit()
        unlinked: dict[str, list[Link]] = {}
        query = "SELECT url FROM url WHERE id NOT IN (SELECT target_id FROM link) ORDER BY url"
        for (url,) in writer.database.execute(query):
            if url in self._made_from:
                unlinked.setdefault(self._made_from[url], []).append(Link(url, tag="request", written=url))
        for source, links in unlinked.items():
            writer.add_links(writer.id_of(source), links)

    def _skip_pending(self) -> None:
        """Record that no rule followed the links that the spider has not requested."""
        writer = self._crawl.writer
        writer.commit()
        query = "UPDATE url SET skipped = ? WHERE skipped ISNULL AND id NOT IN (SELECT url_id FROM answer)"
        with writer.database.transaction():
            writer.database.execute(query, (Reason.RULE,))


def _holds_anything(jobdir: Path) -> bool:
    """Tell whether an earlier run has left its state there, so that this one will not request every page."""
    return any(path.is_file() and path.stat().st_size for path in jobdir.rglob("*"))


def _resource(request: Request) -> str | None:
    """Return a request's URL in normal form, unless it is a middleware's request for robots.txt."""
    for_robots = request.callback is NO_CALLBACK and request.meta.get("dont_obey_robotstxt")
    return None if for_robots else urls.identity(request.url)
