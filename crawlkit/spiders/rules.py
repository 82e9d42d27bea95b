"""The spider's `Rule`s: which links they follow, and which of its methods get the responses."""

from collections.abc import AsyncIterator, Container
from copy import copy
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.spiders import CrawlSpider, Rule
from twisted.python.failure import Failure

from crawlkit import urls
from crawlkit.engine import meta
from crawlkit.engine.callback_output import outputs_of
from crawlkit.engine.requests import RAW_RESPONSES
from crawlkit.engine.site_crawl import SiteCrawl
from crawlkit.hooks import logged
from crawlkit.items import LinkBatch, PageItem
from crawlkit.linkextractors.group import as_link
from crawlkit.linkextractors.rule import SiteLinks
from crawlkit.linktransformers import Resolve
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.link import NO_TARGET, Link
from crawlkit.urls.outcomes import Reason

_PLAIN_RULE = Rule()


class Rules:
    """Applies the rules. As in any `CrawlSpider`, the first that extracts a link has it, and no other is followed."""

    def __init__(self, spider: CrawlSpider, crawl: SiteCrawl) -> None:
        self._spider = spider
        self._crawl = crawl
        self._rules: list[Any] = list(map(copy, spider.rules))
        for rule in self._rules:
            for name in ("callback", "errback", "process_links", "process_request"):
                if isinstance(method := getattr(rule, name), str):
                    setattr(rule, name, getattr(spider, method, None))
        parses_starts = type(spider).parse_start_url is not CrawlSpider.parse_start_url
        self.have_callbacks = parses_starts or any(rule.callback for rule in self._rules)
        # Whether any of a user's code looks at responses.
        self.are_custom = self.have_callbacks or not all(map(_is_plain, self._rules))
        self._take_every_link = len(self._rules) == 1 and _is_plain(self._rules[0])

    def apply(self, page: PageItem, response: Response) -> None:
        """Let the rules choose among a page's links. One may also extract a link that the page's item lacks."""
        batch, queued = page.batch, page.queued
        follows = queued.start is not None or self._rules[queued.rule].follow
        if follows and self._take_every_link:
            batch.rules = dict.fromkeys(batch.undecided, 0)
            return
        if follows:
            on_page = batch.targets()
            response.meta[meta.LINKS] = list(on_page.values())
            for index in range(len(self._rules)):
                with logged(f"rule {index}", queued.url):
                    self._apply_rule(index, page, response, on_page)
            del response.meta[meta.LINKS]
        _reject_the_rest(batch)

    def apply_to_entries(self, batch: LinkBatch) -> None:
        """Give each URL that a sitemap or `folder` lists to the first rule that matches it. It stands on no page."""
        for url in batch.undecided:
            for index, rule in enumerate(self._rules):
                if _matches(rule, url):
                    batch.rules.setdefault(url, index)
        _reject_the_rest(batch)

    def callbacks(self, queued: QueuedUrl, request: Request) -> tuple[Any, Any]:
        """Return the user's callback and errback for a page."""
        rule = self._rules[queued.rule] if queued.start is None and self._rules else None
        callback, errback = request.meta.get(meta.OWN_CALLBACKS, (None, None))
        return callback or (rule.callback if rule else self._spider.parse_start_url), errback or (rule and rule.errback)

    async def call_back(self, queued: QueuedUrl, request: Request, response: Response) -> AsyncIterator[Any]:
        """Yield what the user's callback makes of a response, or their errback of an error status."""
        spider = self._spider
        settings = self._spider.settings
        status = response.status
        for key in RAW_RESPONSES:
            response.meta.pop(key, None)  # callbacks often pass `meta` on
        allowed = map(int, getattr(spider, "handle_httpstatus_list", settings.getlist("HTTPERROR_ALLOWED_CODES")))
        if 200 <= status < 300 or status in allowed or (status >= 400 and settings.getbool("HTTPERROR_ALLOW_ALL")):
            callback = self.callbacks(queued, request)[0]
            arguments = self._arguments(queued, request)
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
        """Take a copy of the page's request as another try of the page, and a changed one as the user's own."""
        if not (isinstance(output, Request) and (queued := meta.queued_of(output))):
            return output
        is_same = (output.url, output.method, output.body) == (request.url, request.method, request.body)
        if is_same and self._is_under_way(queued):
            return output.replace(meta=output.meta | RAW_RESPONSES)
        callback, errback = self.callbacks(queued, output)
        notes = {key: value for key, value in output.meta.items() if key != meta.QUEUED and key not in RAW_RESPONSES}
        return output.replace(callback=callback, errback=errback, meta=notes, cb_kwargs=self._arguments(queued, output))

    def _is_under_way(self, queued: QueuedUrl) -> bool:
        return queued.id in self._crawl.frontier.slots.taken

    def _apply_rule(self, index: int, page: PageItem, response: Response, on_page: Container[str]) -> None:
        rule = self._rules[index]
        batch = page.batch
        has_process_request = rule.process_request is not _PLAIN_RULE.process_request
        for link in self._links(rule, page, response):
            if link.url in batch.rules or (has_process_request and not self._process(link, index, page, response)):
                continue
            batch.rules[link.url] = index
            if link.url not in on_page:
                batch.links.append(link)

    def _links(self, rule: Any, page: PageItem, response: Response) -> list[Link]:
        """Return the links that a rule extracts, in normal form."""
        is_the_default = isinstance(rule.link_extractor, SiteLinks)
        if not (is_the_default or (page.document.charset and isinstance(response, HtmlResponse))):
            return []
        found: list[Link] = rule.link_extractor.extract_links(response)
        if _is_plain(rule):
            return found
        links = list(map(as_link, rule.process_links(list(map(copy, found)))))
        return [
            link for link in self._crawl.reader.pages.clean(Resolve()(links, response)) if not link.flags & NO_TARGET
        ]

    def _process(self, link: Link, index: int, page: PageItem, response: Response) -> bool:
        """Let `process_request` change or drop a link's request, and return whether it is kept."""
        queued = QueuedUrl(link.url, depth=page.depth + 1, rule=index, text=link.text, spelling=link.spelling)
        request = self._rules[index].process_request(self._crawl.requests.new(queued), response)
        url = urls.identity(request.url) if request else None
        if url:
            link.url = url
            link.spelling = urls.spelling(request.url)
            page.batch.requests[url] = request
        return bool(url)


def _is_plain(rule: Any) -> bool:
    """Tell whether a rule does no more than follow the links that the spider has read."""
    hooks = (rule.errback, rule.process_links, rule.process_request)
    plain_hooks = (None, _PLAIN_RULE.process_links, _PLAIN_RULE.process_request)
    return isinstance(rule.link_extractor, SiteLinks) and hooks == plain_hooks


def _reject_the_rest(batch: LinkBatch) -> None:
    for url in [url for url in batch.undecided if url not in batch.rules]:
        batch.reject(url, Reason.RULE)


def _matches(rule: Any, url: str) -> bool:
    """Tell whether a rule takes a URL. One that looks at where a link stands, or at its text, cannot tell."""
    extractor = rule.link_extractor
    needs_a_page = getattr(extractor, "restrict_xpaths", None) or getattr(extractor, "restrict_text", None)
    return not needs_a_page and hasattr(extractor, "matches") and bool(extractor.matches(url))
