"""Keeping a crawl on its site."""

from functools import lru_cache

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.crawling.visit import Candidates
from crawlkit.links import urls
from crawlkit.links.scope import Scope, scope_of
from crawlkit.outcomes import Reason
from crawlkit.spidermiddlewares.base import VerdictMiddleware

_SCOPE_OPTIONS = {"url", "subdomains", "domain_regex", "stay_under"}


@lru_cache(maxsize=8)
def _scope_of_domains(domains: tuple[str | None, ...]) -> Scope:
    """Looked up for each request, since a spider may change its `allowed_domains` as it runs."""
    return Scope(domains=filter(None, domains))


class RelativityMiddleware(VerdictMiddleware):
    """Rejects what is out of scope: outside `allowed_domains`, or else outside the start URLs' sites."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._starts = dict.fromkeys(self._options.url)
        self._scope: Scope | None = self._session.scope if self._session else None
        self._moved: dict[str, str] = {}
        if self._session:
            self._session.scope_is_kept = True

    def process_spider_input(self, response: Response) -> None:
        """With any other spider, redirects are followed below us. Where a start URL's end joins the scope."""
        if not self._session and (hops := response.meta.get("redirect_urls")):
            start, end = urls.identity(hops[0]), urls.identity(response.url)
            if start and end and start in self._starts:
                self._moved[start], self._scope = end, None

    async def _judge(self, candidates: Candidates) -> None:
        if candidates.exempt or (self._session and self._options.check_external):
            return
        scope = self._scope or self._current_scope(candidates.source)
        for url in [url for url in candidates.undecided if url not in scope]:
            candidates.reject(url, Reason.EXTERNAL)

    def _admit_start(self, request: Request) -> bool:
        if not self._session and (url := urls.identity(request.url)):
            self._starts[url] = None
            if self._scope and url not in self._scope:
                self._scope = None
        return True

    async def _reason_against(self, request: Request, response: Response) -> str | None:
        url = urls.identity(request.url)
        if url is None or request.meta.get("allow_offsite"):
            return None
        domains = getattr(self._crawler.spider, "allowed_domains", None)
        if domains and not self._options.model_fields_set & _SCOPE_OPTIONS:
            inside = url in _scope_of_domains(tuple(domains))
        else:
            inside = url in (self._scope or self._current_scope(response.url))
        return None if inside else Reason.EXTERNAL

    def _current_scope(self, source: str) -> Scope:
        if not self._starts:  # the requests come from elsewhere, such as a shared queue
            return scope_of(self._options, list(filter(None, [urls.identity(source)])), None)
        self._scope = scope_of(self._options, list(self._starts), self._moved)
        return self._scope
