"""The spider that maps a site."""

import inspect
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.spiders import CrawlSpider, Rule
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from crawlkit.crawling import meta
from crawlkit.crawling.downloader import StoppedError
from crawlkit.crawling.lifecycle import Lifecycle
from crawlkit.crawling.rules import Rules
from crawlkit.crawling.session import Session, Setup
from crawlkit.crawling.shared import own_settings, with_stock_settings
from crawlkit.crawling.wiring import wire
from crawlkit.crawling.workspace import make_plan
from crawlkit.downloadhandlers.messages import Read
from crawlkit.downloadhandlers.workers import NoCrawlToLeadError, is_for_worker, require_redis
from crawlkit.hooks import call, panics_as_errors
from crawlkit.linkextractors.rule import SiteLinks
from crawlkit.options import Options, resolve
from crawlkit.outcomes import REDIRECT_STATUSES, Reason
from crawlkit.store.queued_url import QueuedUrl, Role

_OWN_HANDLERS = "_crawlkit_handlers"


class SiteSpider(CrawlSpider):
    """Takes every option as an argument. A subclass's rules and callbacks work as in any `CrawlSpider`."""

    name = "site"
    rules: Sequence[Rule] = (Rule(SiteLinks(), follow=True),)

    _session: Session
    _lifecycle: Lifecycle
    _own_rules: Rules | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        own = {name: kwargs.pop(name) for name in list(kwargs) if cls._takes(name)}
        spider = super().from_crawler(crawler, *args, **own)
        spider._begin(kwargs)
        return spider

    @property
    def options(self) -> Options:
        """The crawl's options, as attributes."""
        return self._session.options

    @property
    def exit_code(self) -> int:
        """Once the crawl has ended, the code that `crawlkit crawl` would exit with."""
        return self._lifecycle.exit_code

    async def start(self) -> AsyncIterator[Any]:
        """The start URLs are in the frontier already, so there is nothing to yield."""
        return
        yield

    @classmethod
    def _takes(cls, name: str) -> bool:
        """Whether an argument is scrapyd's or a subclass's own, rather than an option."""
        declared = hasattr(cls, name) and not hasattr(SiteSpider, name) and name not in Options.model_fields
        return name.startswith("_") or declared or name in list(inspect.signature(cls.__init__).parameters)[1:]

    def _begin(self, arguments: dict[str, Any]) -> None:
        settings, job = self.crawler.settings, getattr(self, "_job", None)
        given = {**self._class_defaults(), **own_settings(settings)}
        if self.start_urls and not {"url", "urls_file"} & arguments.keys():
            arguments["url"] = list(self.start_urls)
        if not arguments.get("url") and is_for_worker(options := resolve(arguments, given)):
            require_redis()
            raise NoCrawlToLeadError(options)
        plan = make_plan(arguments, given, job)
        plan.options = with_stock_settings(plan.options, settings, site_spider=True)
        has_rules = self.rules is not SiteSpider.rules
        has_callbacks = any(rule.callback for rule in self._rules) or (
            type(self).parse_start_url is not CrawlSpider.parse_start_url
        )
        setup = Setup(self._request_for, has_rules or has_callbacks, page_rows=not has_callbacks)
        setup.allowed_domains = getattr(self, "allowed_domains", None) or ()
        setup.other_folders = [job] if job else ()
        self._adjust(setup)
        wire(settings, plan.options, plain_requests=self._may_make_requests())
        with self._leading(plan.options):
            self._session = Session(self.crawler, plan, setup)
        self._lifecycle = Lifecycle(self._session)
        if has_rules:
            self._own_rules = Rules(self._rules, self._session, self._new_request)

    def _class_defaults(self) -> dict[str, Any]:
        """A subclass's attributes that name options, as settings. In Scrapy, that is how `-a` gets a default."""
        values = {name: getattr(self, name) for name in Options.model_fields if hasattr(type(self), name)}
        return {f"CRAWLKIT_{name.upper()}": value for name, value in values.items() if not callable(value)}

    @contextmanager
    def _leading(self, options: Options) -> Iterator[None]:
        """Take the lead of a shared crawl before `out` is touched, and give it up if the crawl cannot start."""
        if options.redis_url:
            require_redis()
            from crawlkit.downloadhandlers.workers.leadership import Leadership

            self._leadership = Leadership.take(options)
        try:
            yield
        except BaseException:
            if options.redis_url:
                self._leadership.withdraw()
            raise

    def _adjust(self, setup: Setup) -> None:
        """For the Python API, which observes pages and may share a default folder."""

    def _may_make_requests(self) -> bool:
        return type(self) is not SiteSpider

    def _new_request(self, ticket: QueuedUrl) -> Request:
        notes = {
            meta.TICKET: ticket,
            "depth": ticket.depth,
            "rule": ticket.rule,
            "link_text": ticket.text,
            "verbatim_url": True,
            "dont_redirect": True,
            "handle_httpstatus_all": True,
        }
        return Request(ticket.url, self._on_response, errback=self._on_failure, meta=notes, dont_filter=True)

    def _request_for(self, ticket: QueuedUrl) -> Request:
        request = self._new_request(ticket)
        if not self._session.setup.needs_bodies or ticket.role != Role.PAGE:
            return request
        if self._own_rules and (prepared := self._own_rules.prepared.pop(ticket.url, None)):
            notes = {**prepared.meta, **request.meta, _OWN_HANDLERS: (prepared.callback, prepared.errback)}
            request = prepared.replace(callback=request.callback, errback=request.errback, meta=notes)
        if ticket.internal and self._handlers(ticket, request)[0] and not self._session.setup.page_rows:
            request.meta[meta.READ] = Read.SUCCESS
        return request

    def _handlers(self, ticket: QueuedUrl, request: Request) -> tuple[Any, Any]:
        """The user's callback and errback for a page."""
        rule = self._rules[ticket.rule] if ticket.start is None and self._rules else None
        callback, errback = request.meta.get(_OWN_HANDLERS, (None, None))
        if callback in (None, self._on_response):
            callback = rule.callback if rule else self.parse_start_url
        if errback in (None, self._on_failure):
            errback = rule and rule.errback
        return callback, errback

    async def _on_response(self, response: Response, **cb_kwargs: Any) -> AsyncIterator[Any]:
        assert response.request
        session, request = self._session, response.request
        ticket: QueuedUrl = request.meta[meta.TICKET]
        if session.visitor.is_stale(ticket, response):
            yield _unconditional(request)
            return
        visit = await session.visitor.answered(ticket, response)
        if visit is None:
            return
        if self._own_rules and response.status not in REDIRECT_STATUSES:
            self._own_rules.apply(visit, response)
        request.meta.pop(meta.SCAN, None)
        if not (session.options.follow or visit.candidates.exempt):
            for url in list(visit.candidates.undecided):
                visit.candidates.reject(url, Reason.FOLLOW)
        await session.announce(ticket.url, visit.document.links)
        yield visit
        if session.setup.needs_bodies and ticket.internal:
            with panics_as_errors():
                async for output in self._call_back(ticket, response, cb_kwargs):
                    yield output

    async def _call_back(self, ticket: QueuedUrl, response: Response, cb_kwargs: dict[str, Any]) -> AsyncIterator[Any]:
        assert response.request
        callback, errback = self._handlers(ticket, response.request)
        for key in ("verbatim_url", "dont_redirect", "handle_httpstatus_all"):
            response.meta.pop(key, None)  # callbacks often pass `meta` on
        if 200 <= response.status < 300 or response.status in getattr(self, "handle_httpstatus_list", ()):
            of_rule = self._rules[ticket.rule].cb_kwargs if ticket.start is None and self._rules else {}
            async for output in self.parse_with_rules(response, callback, of_rule | cb_kwargs, follow=False):
                yield output
        elif errback and response.status >= 400:
            failure = Failure(HttpError(response, "Ignoring non-200 response"))  # type: ignore[no-untyped-call]
            failure.request = response.request  # type: ignore[attr-defined]
            async for output in _outputs_of(errback, failure):
                yield output

    async def _on_failure(self, failure: Failure) -> AsyncIterator[Any]:
        """What an errback yields passes no spider middleware, so a failure is recorded from here."""
        request: Request = failure.request  # type: ignore[attr-defined]
        ticket: QueuedUrl = request.meta[meta.TICKET]
        assert failure.value
        if row := await self._session.visitor.unanswered(ticket, request, failure.value):
            yield row
        errback = self._handlers(ticket, request)[1] if ticket.role == Role.PAGE else None
        if errback and not isinstance(failure.value, StoppedError):
            async for output in _outputs_of(errback, failure):
                yield output


def _unconditional(request: Request) -> Request:
    again = request.copy()
    del again.meta[meta.CONDITIONAL]
    for name in ("If-None-Match", "If-Modified-Since"):
        again.headers.pop(name, None)
    return again


async def _outputs_of(errback: Any, failure: Failure) -> AsyncIterator[Any]:
    result = await call(errback, failure)
    if isinstance(result, AsyncIterator):
        async for output in result:
            yield output
    elif result is not None and not isinstance(result, Failure):
        for output in iterate_spider_output(result):
            yield output
