"""A subclass's own `Rule`s: which links they follow, and the requests that they make of them."""

from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.spiders import Rule

from crawlkit.core import urls
from crawlkit.core.calls import logged
from crawlkit.core.links import NO_TARGET, Link, Reason
from crawlkit.core.tickets import Ticket
from crawlkit.crawling.session import Session
from crawlkit.crawling.visit import Candidates, Visit
from crawlkit.linkextractors.group import as_link
from crawlkit.linkextractors.rule import SiteLinks

_UNCHANGED = Rule().process_request


class Rules:
    """As in any `CrawlSpider`, the first rule that extracts a link has it, and no other link is followed."""

    def __init__(self, rules: list[Any], session: Session, build: Callable[[Ticket], Request]) -> None:
        self._rules, self._session, self._build = rules, session, build
        self.prepared: dict[str, Request] = {}  # what `process_request` made, until its ticket's turn

    def apply(self, visit: Visit, response: Response) -> None:
        ticket, document = visit.ticket, visit.document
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
        plain = self._build(Ticket(link.url, depth=visit.ticket.depth + 1, rule=index, text=link.text))
        request = process(plain, response)
        url = request and urls.identity(request.url)
        if url:
            link.url, self.prepared[url] = url, request
        return bool(url)
