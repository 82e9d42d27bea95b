"""The spider that maps a site."""

import inspect
from collections.abc import AsyncIterator, Sequence
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.spiders import CrawlSpider, Rule
from twisted.internet.defer import CancelledError
from twisted.python.failure import Failure

from crawlkit import urls
from crawlkit.addon import SiteAddon
from crawlkit.core.ending import FINISHED, MAX_PAGES
from crawlkit.core.notices import logger
from crawlkit.downloadhandlers.messages import Read
from crawlkit.engine import meta
from crawlkit.engine.crawl import existing_crawl
from crawlkit.engine.planning import plan_site_spider
from crawlkit.engine.site_crawl import SiteCrawl
from crawlkit.engine.stock_settings import require_scrapy
from crawlkit.engine.stopping import StoppedError
from crawlkit.frontier.requests import Requests
from crawlkit.frontier.settling import Work
from crawlkit.hooks import panics_as_errors
from crawlkit.hooks.loading import load_extensions
from crawlkit.items import LinkBatch, PageItem
from crawlkit.linkextractors.rule import SiteLinks
from crawlkit.linkhandlers import HandlerGroup
from crawlkit.options import Options
from crawlkit.parsing.reader import outcome_of
from crawlkit.spiders import unused_parse
from crawlkit.spiders.folder_listing import unlinked_pages
from crawlkit.spiders.pages import Pages
from crawlkit.spiders.reading import Reading
from crawlkit.spiders.rules import Rules
from crawlkit.spiders.side_files import SideRequests
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.urls.link import SAME_PAGE
from crawlkit.urls.outcomes import REDIRECT_STATUSES, Fault, Outcome, Reason
from crawlkit.workers.shared import NoCrawlToLeadError, is_for_worker, require_redis


class SiteSpider(CrawlSpider):
    """Takes every option as an argument. A subclass's rules and callbacks work as in any `CrawlSpider`."""

    name = "site"
    rules: Sequence[Rule] = (Rule(SiteLinks(), follow=True),)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdefault_in_component_priority_dict("ADDONS", SiteAddon, SiteAddon.PRIORITY)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        own = {name: kwargs.pop(name) for name in list(kwargs) if cls._takes(name)}
        spider = super().from_crawler(crawler, *args, **own)
        spider._set_up(kwargs)
        return spider

    @property
    def options(self) -> Options:
        """The crawl's options, as attributes."""
        return self._crawl.options

    @property
    def exit_code(self) -> int:
        """Once the crawl has ended, the code that `crawlkit crawl` would exit with."""
        return self._crawl.exit_code if self._crawl.plan.is_crawl else 0

    async def start(self) -> AsyncIterator[Any]:
        """Yields the start URLs' requests. None of the crawl's is sent until this has ended."""
        for queued in self._frontier.unqueued_starts():
            yield self._requests.new(queued)
        self._frontier.is_open = True
        self._output.resume()

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        """For `scrapy parse`: the page's row, and a request for each of its links."""
        assert response.request
        url, outcome = urls.identity(response.url) or response.url, outcome_of(response.request, response)
        document = await self._reader.read(response, url)
        page = PageItem(QueuedUrl(url), outcome, document, extracted=tuple(self.options.extract))
        yield dict(page)
        for target in page.batch.targets():
            yield Request(target, self.parse)

    @classmethod
    def _takes(cls, name: str) -> bool:
        """Whether an argument is scrapyd's or a subclass's own, rather than an option."""
        declared = hasattr(cls, name) and not hasattr(SiteSpider, name) and name not in Options.model_fields
        return name.startswith("_") or declared or name in list(inspect.signature(cls.__init__).parameters)[1:]

    def _set_up(self, arguments: dict[str, Any]) -> None:
        """Whatever can show an option to be wrong comes before the folder is touched."""
        crawler = self.crawler
        require_scrapy()
        if not crawler.settings.frozen:  # a subclass may have set ADDONS after `update_settings`
            SiteSpider.update_settings(crawler.settings)
        made = existing_crawl(crawler)  # under `scrapy shell`
        crawl = made if isinstance(made, SiteCrawl) else SiteCrawl(crawler, plan_site_spider(crawler, self, arguments))
        self._crawl, plan = crawl, crawl.plan
        if plan.is_crawl and is_for_worker(plan.options):
            require_redis()
            raise NoCrawlToLeadError(plan.options)
        self._reader = crawl.reader
        self._link_handlers = HandlerGroup(*load_extensions(crawler, plan.options, "link_handlers"))
        self._requests = crawl.requests = Requests(crawler.settings, self._on_response, self._on_failure, self._prepare)
        self._own_rules = Rules(self, self._reader, self._requests)
        self._has_rules = self.rules is not SiteSpider.rules
        self._stopper, self._notices = crawl.stopper, crawl.notices
        plan.needs_bodies = self._has_rules or self._own_rules.have_callbacks or self._reader.is_extended
        if plan.is_crawl:
            crawl.on_closing.append(lambda reason: self._link_handlers.join())
            crawler.signals.connect(self._on_opened, signals.spider_opened)
            crawler.signals.connect(self._on_idle, signals.spider_idle)

    def _on_opened(self) -> None:
        crawl = self._crawl
        self._frontier, self._settling = crawl.frontier, crawl.settling
        self._incremental, self._watch = crawl.incremental, crawl.watch
        self._pages = Pages(crawl, Reading(self.crawler, self._has_rules))
        self._side_requests = SideRequests(crawl, self._own_rules if self._has_rules else None)
        self._output, self._own_requests = crawl.callback_output, crawl.own_requests
        self._requests.open(crawl)
        if unused_parse.has_unused_parse(self, SiteSpider):
            self._warn(f"{type(self).__name__}.{unused_parse.WARNING}")
        self._frontier.begin()

    def _warn(self, message: str) -> None:
        """Give a notice that `quiet` does not hide."""
        self._notices.add(message)
        if self.options.quiet:
            logger.warning(message)

    def _prepare(self, request: Request, queued: QueuedUrl) -> None:
        """What is decided only when a request is sent."""
        if queued.role != Role.PAGE:
            self._side_requests.prepare(request, queued)
            return
        wants_any_body = self._own_rules.have_callbacks and self._own_rules.callbacks(queued, request)[0]
        bodies = Read.SUCCESS if wants_any_body else self._reader.bodies
        external_bodies = Read.MARKUP if self._pages.reads_external(queued) else Read.NOTHING
        request.meta[meta.READ] = bodies if queued.internal else external_bodies
        self._incremental.add_validators(request, queued)

    async def _on_response(self, response: Response, **cb_kwargs: Any) -> AsyncIterator[Any]:
        assert response.request
        if self._crawl.is_closed:  # the event loop is shutting down
            return
        request, response = response.request, _without_followed_redirects(response)
        queued: QueuedUrl = request.meta[meta.QUEUED]
        if queued.role != Role.PAGE:
            if not await self._watch.stands(request, outcome_of(request, response), response):
                return
            async for batch in self._side_requests.answered(queued, response):
                yield await self._entries(batch)
            return
        if again := self._incremental.request_again(queued, response):
            self.crawler.engine.crawl(again)
            return
        try:
            if (page := await self._pages.answered(queued, request, response)) is None:
                return
            await self._side_requests.discover(page)
            await self._show(page)
        except StoppedError:
            self._frontier.pages.pop(queued.id, None)
            return  # it stays in the queue
        page.is_item = not (self._own_rules.have_callbacks or page.is_replaced)
        if self._has_rules and response.status not in REDIRECT_STATUSES:
            self._own_rules.apply(page, response)
        request.meta.pop(meta.SCAN, None)
        await self._announce(page.batch)
        yield page
        if queued.internal and (self._has_rules or not page.is_item or meta.OWN_CALLBACKS in request.meta):
            with panics_as_errors():
                async for output in self._own_rules.call_back(queued, request, response):
                    if output is not None and not isinstance(output, Request):
                        self._frontier.traps.spare(page.batch.visit)
                    yield output

    async def _on_failure(self, failure: Failure) -> AsyncIterator[Any]:
        """What an errback yields passes no spider middleware, and a page with no links needs none."""
        request: Request = failure.request  # type: ignore[attr-defined]
        queued: QueuedUrl = request.meta[meta.QUEUED]
        assert failure.value
        if self._stopper.reason or isinstance(failure.value, CancelledError):
            return  # it stays in the queue
        if isinstance(failure.value, Exception) and not await self._watch.failure_stands(request, failure.value):
            return
        if queued.role != Role.PAGE:
            self._side_requests.failed(queued, str(failure.value) or type(failure.value).__name__)
            return
        async for output in self._output.follow(request, self._unanswered(queued, request, failure)):
            yield output

    async def _unanswered(self, queued: QueuedUrl, request: Request, failure: Failure) -> AsyncIterator[Any]:
        assert failure.value
        if page := self._pages.unanswered(queued, request, failure.value):
            await self._show(page)
            if not self._own_rules.have_callbacks:
                yield page
        async for output in self._own_rules.call_errback(queued, request, failure):
            yield output

    async def _show(self, page: PageItem) -> None:
        """Hand a page to `on_page` before it is stored. Raises `StoppedError` if it was not taken."""
        if self._crawl.on_page and not page.is_replaced:
            self._crawl.awaits_first_page = False
            await self._crawl.on_page(page)

    def _on_idle(self) -> None:
        """Work that turns up now is given to a callback, so that it passes the spider middlewares too."""
        frontier, work = self._frontier, Work()
        if self._stopper.reason:
            raise CloseSpider(self._stopper.reason)
        if frontier.is_open and not frontier.places.taken:
            work = self._settling.more_work()
            if frontier.at_max_pages:
                for queued in frontier.second_requests():
                    self.crawler.engine.crawl(frontier.to_send(frontier.places.hold(queued)))
                is_cut_short = frontier.queue.unfinished or self._own_requests.any_unanswered
                raise CloseSpider(MAX_PAGES if is_cut_short else FINISHED)
            if not (work or frontier.queue.unfinished) and (listing := unlinked_pages(self._crawl)):
                work = [listing]
            if not (work or frontier.queue.unfinished or self._side_requests.queue_last()):
                raise CloseSpider(self._stopper.reason or FINISHED)
        arguments = {"work": work, "lost": list(frontier.places.taken.values())}
        self.crawler.engine.crawl(Request("data:,", self._go_on, dont_filter=True, cb_kwargs=arguments))

    async def _go_on(self, response: Response, work: Work, lost: list[QueuedUrl]) -> AsyncIterator[Any]:
        if not self._frontier.is_open:  # a subclass has a `start` of its own, and that is done
            async for request in SiteSpider.start(self):
                yield request
        for queued in lost:
            error = "a middleware dropped the answer"
            if queued.role != Role.PAGE:
                self._side_requests.failed(queued, error)
            elif queued.id not in self._frontier.pages:
                await self._show(self._pages.make(queued, Outcome(fault=Fault.OTHER, error=error)))
            await self._frontier.complete(queued)
        for each in work:
            if isinstance(each, LinkBatch):
                yield await self._entries(each)
            else:
                yield self._requests.new(each, self._frontier.held_requests.pop(each.url, None))

    async def _entries(self, batch: LinkBatch) -> LinkBatch:
        """Links that stand on no page."""
        if batch.sitemap_id and self._has_rules:
            self._own_rules.apply_to_entries(batch)
        await self._announce(batch)
        return batch

    async def _announce(self, batch: LinkBatch) -> None:
        """Show new links to the link handlers, and make them ready for their verdicts."""
        batch.may_leave = self.options.check_external
        for url in () if self.options.follow or batch.exempt else list(batch.undecided):
            batch.reject(url, Reason.FOLLOW)
        if self._link_handlers.members:
            await self._link_handlers.handle([link for link in batch.links if not link.flags & SAME_PAGE], batch.source)


def _without_followed_redirects(response: Response) -> Response:
    """A handler that drives a browser follows redirects by itself. The first of them is the URL's answer."""
    if not (hops := response.meta.get("redirect_urls")):
        return response
    target = hops[1] if hops[1:] else response.url
    return Response(hops[0], response.meta["redirect_reasons"][0], {"Location": target}, request=response.request)
