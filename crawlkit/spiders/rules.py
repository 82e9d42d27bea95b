"""A subclass's own `Rule`s: which links they follow, and which of its methods get the answers."""

from collections.abc import AsyncIterator
from copy import copy
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.spiders import CrawlSpider, Rule
from twisted.python.failure import Failure

from crawlkit import urls
from crawlkit.engine import meta
from crawlkit.engine.site_crawl import site_crawl_of
from crawlkit.frontier.callback_output import outputs_of
from crawlkit.frontier.requests import RAW_ANSWERS, Requests
from crawlkit.hooks import logged
from crawlkit.items import LinkBatch, PageItem
from crawlkit.linkextractors.group import as_link
from crawlkit.linkextractors.rule import SiteLinks
from crawlkit.parsing.reader import Reader
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.link import NO_TARGET, Link
from crawlkit.urls.outcomes import Reason

_UNCHANGED = Rule().process_request


class Rules:
    """As in any `CrawlSpider`, the first rule that extracts a link has it, and no other link is followed."""

    def __init__(self, spider: CrawlSpider, reader: Reader, requests: Requests) -> None:
        self._spider, self._reader, self._requests = spider, reader, requests
        self._rules: list[Any] = list(map(copy, spider.rules))
        for rule in self._rules:
            for name in ("callback", "errback", "process_links", "process_request"):
                if isinstance(method := getattr(rule, name), str):
                    setattr(rule, name, getattr(spider, method, None))
        parses_starts = type(spider).parse_start_url is not CrawlSpider.parse_start_url
        self.have_callbacks = parses_starts or any(rule.callback for rule in self._rules)

    def apply(self, page: PageItem, response: Response) -> None:
        batch, queued = page.batch, page.queued
        on_page = batch.targets()
        follows = queued.start is not None or self._rules[queued.rule].follow
        for index, rule in enumerate(self._rules if follows and page.document.charset else ()):
            with logged(f"rule {index}", queued.url):
                for link in self._links(rule, response):
                    if link.url not in batch.rules and self._prepare(link, index, page, response):
                        batch.rules[link.url] = index
                        if link.url not in on_page:
                            batch.links.append(link)
        _reject_the_rest(batch)

    def apply_to_entries(self, batch: LinkBatch) -> None:
        """What a sitemap or `folder` lists stands on no page, so the first rule that matches its URL has it."""
        for url in batch.undecided:
            for index, rule in enumerate(self._rules):
                if _matches(rule, url):
                    batch.rules.setdefault(url, index)
        _reject_the_rest(batch)

    def callbacks(self, queued: QueuedUrl, request: Request) -> tuple[Any, Any]:
        """The user's callback and errback for a page."""
        rule = self._rules[queued.rule] if queued.start is None and self._rules else None
        callback, errback = request.meta.get(meta.OWN_CALLBACKS, (None, None))
        return callback or (rule.callback if rule else self._spider.parse_start_url), errback or (rule and rule.errback)

    async def call_back(self, queued: QueuedUrl, request: Request, response: Response) -> AsyncIterator[Any]:
        spider, settings, status = self._spider, self._spider.settings, response.status
        for key in RAW_ANSWERS:
            response.meta.pop(key, None)  # callbacks often pass `meta` on
        allowed = map(int, getattr(spider, "handle_httpstatus_list", settings.getlist("HTTPERROR_ALLOWED_CODES")))
        if 200 <= status < 300 or status in allowed or (status >= 400 and settings.getbool("HTTPERROR_ALLOW_ALL")):
            callback, arguments = self.callbacks(queued, request)[0], self._arguments(queued, request)
            async for output in spider.parse_with_rules(response, callback, arguments, follow=False):
                yield self._if_copied(output, request)
        elif status >= 400:
            failure = Failure(HttpError(response, "Ignoring non-200 response"))  # type: ignore[no-untyped-call]
            failure.request = request  # type: ignore[attr-defined]
            async for output in self.call_errback(queued, request, failure):
                yield output

    async def call_errback(self, queued: QueuedUrl, request: Request, failure: Failure) -> AsyncIterator[Any]:
        errback = self.callbacks(queued, request)[1]
        async for output in outputs_of(errback(failure) if errback else None):
            yield self._if_copied(output, request)

    def _arguments(self, queued: QueuedUrl, request: Request) -> dict[str, Any]:
        of_rule = self._rules[queued.rule].cb_kwargs if queued.start is None and self._rules else {}
        return {**of_rule, **request.cb_kwargs}

    def _if_copied(self, output: Any, request: Request) -> Any:
        """A copy of the page's request is another try of the page. Once changed, it is the user's own request."""
        if not (isinstance(output, Request) and (queued := meta.queued_of(output))):
            return output
        is_same = (output.url, output.method, output.body) == (request.url, request.method, request.body)
        if is_same and self._is_under_way(queued):
            return output.replace(meta=output.meta | RAW_ANSWERS)
        callback, errback = self.callbacks(queued, output)
        notes = {key: value for key, value in output.meta.items() if key != meta.QUEUED and key not in RAW_ANSWERS}
        return output.replace(callback=callback, errback=errback, meta=notes, cb_kwargs=self._arguments(queued, output))

    def _is_under_way(self, queued: QueuedUrl) -> bool:
        return queued.id in site_crawl_of(self._spider.crawler).frontier.places.taken

    def _links(self, rule: Any, response: Response) -> list[Link]:
        if not isinstance(response, HtmlResponse) and not isinstance(rule.link_extractor, SiteLinks):
            return []
        found = rule.process_links(rule.link_extractor.extract_links(response))
        links = self._reader.resolved(list(map(as_link, found)), response)
        return [link for link in links if not link.flags & NO_TARGET]

    def _prepare(self, link: Link, index: int, page: PageItem, response: Response) -> bool:
        """Let `process_request` change or drop the request. It may change the link's URL too."""
        process = self._rules[index].process_request
        if process is _UNCHANGED:
            return True
        queued = QueuedUrl(link.url, depth=page.depth + 1, rule=index, text=link.text, spelling=link.spelling)
        request = process(self._requests.new(queued), response)
        if url := request and urls.identity(request.url):
            link.url, link.spelling, page.batch.requests[url] = url, urls.spelling(request.url), request
        return bool(url)


def _reject_the_rest(batch: LinkBatch) -> None:
    for url in [url for url in batch.undecided if url not in batch.rules]:
        batch.reject(url, Reason.RULE)


def _matches(rule: Any, url: str) -> bool:
    """A rule that looks at where a link stands, or at its text, cannot tell from a URL."""
    extractor = rule.link_extractor
    needs_a_page = getattr(extractor, "restrict_xpaths", None) or getattr(extractor, "restrict_text", None)
    return not needs_a_page and hasattr(extractor, "matches") and bool(extractor.matches(url))
