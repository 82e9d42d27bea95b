"""A subclass's own `Rule`s: which links they follow, and the requests that they make of them."""

from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.spiders import Rule

from crawlkit.crawling.session import Session
from crawlkit.crawling.visit import Candidates, Visit
from crawlkit.hooks import logged
from crawlkit.linkextractors.group import as_link
from crawlkit.linkextractors.rule import SiteLinks
from crawlkit.links import urls
from crawlkit.links.link import NO_TARGET, Link
from crawlkit.outcomes import Reason
from crawlkit.store.queued_url import QueuedUrl

_UNCHANGED = Rule().process_request


class Rules:
    """As in any `CrawlSpider`, the first rule that extracts a link has it, and no other link is followed."""

    def __init__(self, rules: list[Any], session: Session, build: Callable[[QueuedUrl], Request]) -> None:
        self._rules, self._session, self._build = rules, session, build
        self.prepared: dict[str, Request] = {}  # what `process_request` made, until its ticket's turn
        self._under_way: dict[str, Request] = {}  # and from then until its redirects end
        self._rule_of_entry: dict[str, int] = {}
        self._plain_request_for, session.setup.request_for = session.setup.request_for, self._request_for
        session.judges.append(self._judge_entries)

    def apply(self, visit: Visit, response: Response) -> None:
        ticket, document = visit.ticket, visit.document
        self._under_way.pop(ticket.chain[0] if ticket.chain else ticket.url, None)
        on_page = {link.url for link in document.links if not link.flags & NO_TARGET}
        follows = ticket.start is not None or self._rules[ticket.rule].follow
        for index, rule in enumerate(self._rules if follows and document.charset else ()):
            with logged(f"rule {index}", ticket.url):
                for link in self._links(rule, response):
                    if link.url not in visit.rules and self._prepare(link, index, visit, response):
                        visit.rules[link.url] = index
                        if link.url not in on_page:
                            document.links.append(link)
        echo, visit.candidates = visit.candidates.echo, Candidates(ticket.url, document.links)
        visit.candidates.echo = echo
        for url in [url for url in visit.candidates.undecided if url not in visit.rules]:
            visit.candidates.reject(url, Reason.RULE)

    async def _judge_entries(self, candidates: Candidates) -> None:
        """What a sitemap or `folder` lists stands on no page, so the first rule that matches its URL has it."""
        for url in [url for url in candidates.undecided if url != candidates.source]:
            index = next((index for index, rule in enumerate(self._rules) if _matches(rule, url)), None)
            if index is None:
                candidates.reject(url, Reason.RULE)
            elif index:
                self._rule_of_entry[url] = index

    def _request_for(self, ticket: QueuedUrl) -> Request:
        ticket.rule = self._rule_of_entry.pop(ticket.url, ticket.rule)
        if ticket.chain and (first := self._under_way.get(ticket.chain[0])):
            hop = first.replace(url=ticket.url, method="GET", body=b"")
            same_origin = urls.origin(ticket.url) == urls.origin(ticket.chain[0])
            self.prepared[ticket.url] = hop if same_origin else hop.replace(headers=None, cookies=None)
        elif ticket.url in self.prepared:
            self._under_way[ticket.url] = self.prepared[ticket.url]
        return self._plain_request_for(ticket)

    def _links(self, rule: Any, response: Response) -> list[Link]:
        if not isinstance(response, HtmlResponse) and not isinstance(rule.link_extractor, SiteLinks):
            return []
        found = rule.process_links(rule.link_extractor.extract_links(response))
        links = self._session.reader.resolved(list(map(as_link, found)), response)
        return [link for link in links if not link.flags & NO_TARGET]

    def _prepare(self, link: Link, index: int, visit: Visit, response: Response) -> bool:
        """Let `process_request` change or drop the request. It may change the link's URL too."""
        process = self._rules[index].process_request
        if process is _UNCHANGED or self._session.ledger.is_accepted(link.url):
            return True
        plain = self._build(QueuedUrl(link.url, depth=visit.ticket.depth + 1, rule=index, text=link.text))
        request = process(plain, response)
        url = request and urls.identity(request.url)
        if url:
            link.url, self.prepared[url] = url, request
        return bool(url)


def _matches(rule: Any, url: str) -> bool:
    """A rule that looks at where a link stands, or at its text, cannot tell from a URL."""
    extractor = rule.link_extractor
    needs_a_page = getattr(extractor, "restrict_xpaths", None) or getattr(extractor, "restrict_text", None)
    return not needs_a_page and hasattr(extractor, "matches") and bool(extractor.matches(url))
