"""From an answer, or the lack of one, to a `Visit`, and from its links to their tickets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http import Response

from crawlkit.crawling import meta
from crawlkit.crawling.downloader import StoppedError
from crawlkit.crawling.failures import Fail, fate_of
from crawlkit.crawling.robots_files import ForbiddenError
from crawlkit.crawling.visit import Candidates, Visit
from crawlkit.hooks import logged
from crawlkit.links import traps, urls
from crawlkit.links.link import REDIRECT, SAME_PAGE, Link
from crawlkit.outcomes import REDIRECT_STATUSES, Fault, Outcome, Reason
from crawlkit.parsing.directives import header_text
from crawlkit.parsing.document import Document
from crawlkit.parsing.scanner import type_of
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.text import status_text

if TYPE_CHECKING:
    from crawlkit.crawling.session import Session


class Visitor:
    def __init__(self, session: Session) -> None:
        self._session, self._options = session, session.options
        self._robots_failed = dict.fromkeys(session.database.get("robots_failed", ()))
        self.gates: dict[int, int] = {}  # id -> depth of the redirects that set a cookie, until `settle` looks
        self.retried: set[int] = set()  # ids of the URLs that a cookie has earned a second try

    async def answered(self, ticket: QueuedUrl, response: Response) -> Visit | None:
        """None: it was a side file, and has been dealt with."""
        session, headers = self._session, _plain(response)
        outcome = self._outcome(ticket, response.meta, response.status, headers)
        outcome.content_type = type_of(headers, response.body)
        if ticket.role != Role.PAGE:
            await session.side.answered(ticket, response, outcome)
            return None
        document = Document()
        if response.status in REDIRECT_STATUSES:
            return self._redirected(ticket, response, outcome)
        if ticket.start and ticket.chain:
            self.move_scope(ticket.start, ticket.url)
        if self.is_recalled(response):
            outcome, document = self._recalled(ticket, outcome)
        elif 200 <= response.status < 300 and ticket.internal:
            outcome, document = await self._read(ticket, response, outcome)
        if session.side.wants_pages and ticket.internal and 200 <= outcome.status < 300:
            await session.side.discover(ticket.url, document.is_html)
        candidates = Candidates(ticket.url, document.links)
        candidates.echo = session.admission.is_one_echo_too_many(ticket, document.links)
        return Visit(ticket, outcome, document, candidates, response)

    def is_recalled(self, response: Response) -> bool:
        return response.status == 304 and bool(response.meta.get(meta.CONDITIONAL))

    def is_stale(self, ticket: QueuedUrl, response: Response) -> bool:
        """Whether a 304 shows that the stored page will not do: its headers differ, or it went back in time."""
        previous = self._session.previous
        if not (previous and ticket.internal and self.is_recalled(response)):
            return False
        etag, modified = previous.validators(ticket.url, internal=True)
        modified_now = response.headers.get("Last-Modified")
        if not etag and modified_now and modified_now.decode("latin-1") != modified:
            return True
        return previous.header_digest(ticket.url) != self._session.reader.scanner.header_digest(_plain(response))

    async def unanswered(self, ticket: QueuedUrl, request: Request, error: BaseException) -> dict[str, Any] | None:
        """Record why no answer came. Returns the row for feeds, if the URL counts as requested."""
        robots = error.file if isinstance(error, ForbiddenError) else None
        if isinstance(error, StoppedError) or (robots and isinstance(robots.failure, StoppedError)):
            self._session.scheduler.release(ticket)
            return None
        fate = fate_of(ticket, error)
        if ticket.role != Role.PAGE:
            self._session.side.failed(ticket, str(error) or fate.message)
            return None
        if isinstance(fate, Fail):
            outcome = self._outcome(ticket, request.meta, -1, {})
            outcome.fault, outcome.error = fate
            return await self.failed(ticket, outcome)
        if fate.reason == Reason.PRIVATE:
            self._session.notice("links to private addresses are skipped; private_hosts=true follows them")
        elif robots and robots.rules is None:
            self._note_failed_robots(urls.origin(ticket.url), fate.message)
        self._refuse(ticket, *fate)
        return None

    async def failed(self, ticket: QueuedUrl, outcome: Outcome) -> dict[str, Any] | None:
        if ticket.role != Role.PAGE:
            self._session.side.failed(ticket, outcome.error or "")
            return None
        return await self._session.record(Visit(ticket, outcome, Document(), Candidates(ticket.url, [])))

    def ticket_maker(self, visit: Visit) -> Callable[[Link], QueuedUrl]:
        parent, links = visit.ticket, visit.document.links
        if links and links[0].flags & REDIRECT:
            return lambda link: parent.hop(link.url, _sets_cookie(visit))
        digest = 0

        def ticket_for(link: Link) -> QueuedUrl:
            nonlocal digest
            ticket = QueuedUrl(link.url, depth=parent.depth + 1)
            if traps.may_echo(parent.url, link):
                ticket.parent_digest = digest = digest or traps.digest(links)
            if visit.rules:
                ticket.rule, ticket.text = visit.rules[link.url], link.text
            return ticket

        return ticket_for

    def second_try(self, visit: Visit) -> QueuedUrl | None:
        links = visit.document.links
        if not links or not links[0].flags & REDIRECT:
            return None
        sets_cookie = _sets_cookie(visit)
        if ticket := visit.ticket.second_try(links[0].url, sets_cookie):
            ticket.subject = self._session.ledger.id_of(ticket.url) or 0
            self.retried.add(ticket.subject)
        elif sets_cookie:
            self.gates[visit.ticket.subject] = visit.ticket.depth
        return ticket

    def move_scope(self, start: str, end: str) -> None:
        """A start URL's redirects have ended at `end`."""
        session = self._session
        if start not in session.moving_starts or session.scope.moved.get(start) == end:
            return
        if session.scope.move(start, end) and not self._options.domain_regex:
            session.notice(f"{start} redirects to {end}, so {urls.site(end)} is crawled too")
        session.ledger.remember("moved", session.scope.moved)

    def _outcome(self, ticket: QueuedUrl, notes: dict[str, Any], status: int, headers: Any) -> Outcome:
        etag, modified = headers.get(b"Etag"), headers.get(b"Last-Modified")
        return Outcome(
            status,
            internal=ticket.internal,
            seconds=round(notes.get("download_latency", 0.0), 4),
            tries=notes.get("retry_times", 0) + 1,
            lane=notes.get(meta.LANE, 1),
            size=notes.get(meta.SIZE, 0),
            etag=etag[0].decode("latin-1") if etag else None,
            last_modified=modified[0].decode("latin-1") if modified else None,
        )

    async def _read(self, ticket: QueuedUrl, response: Response, outcome: Outcome) -> tuple[Outcome, Document]:
        with logged("reading the page", ticket.url):
            return outcome, await self._session.reader.read(response, ticket.url)
        return replace(outcome, status=-1, fault=Fault.UNREADABLE, error="crawlkit could not read the page"), Document()

    def _recalled(self, ticket: QueuedUrl, now: Outcome) -> tuple[Outcome, Document]:
        assert self._session.previous
        then, document = self._session.previous.recall(ticket.url)
        self._session.crawler.stats.inc_value("crawlkit/unchanged")
        now.status, now.content_type = then.status, then.content_type
        now.etag, now.last_modified = now.etag or then.etag, now.last_modified or then.last_modified
        return now, document

    def _redirected(self, ticket: QueuedUrl, response: Response, outcome: Outcome) -> Visit:
        """A redirect is a resource with one link."""
        outcome.content_type, links = None, []
        location = header_text(next(iter(response.headers.getlist("Location")), b""))
        if location:
            link = Link(location, tag="redirect", written=location, flags=REDIRECT)
            links = self._session.reader.resolved([link], response, keep_params=True)
            link.flags &= ~SAME_PAGE
        else:
            outcome.error = f"{status_text(response.status)} with no Location"
        candidates = Candidates(ticket.url, links, exempt=ticket.start is not None)
        return Visit(ticket, outcome, Document(links), candidates, response)

    def _note_failed_robots(self, origin: str, message: str) -> None:
        self._session.notice(f"nothing is requested from {origin}: its {message}")
        if origin not in self._robots_failed:
            self._robots_failed[origin] = None
            self._session.ledger.remember("robots_failed", self._robots_failed.keys())

    def _refuse(self, ticket: QueuedUrl, reason: str, message: str) -> None:
        """The URL was queued, but is skipped after all."""
        session = self._session
        if not ticket.repeat:
            session.ledger.refuse(ticket.subject, reason)
        session.requested -= not ticket.again
        if ticket.start and ticket.start == session.first_start:
            session.ledger.remember("start_refusals", {ticket.url: message})
        session.finish(ticket)


def _plain(response: Response) -> Any:
    """The headers as a plain dict of lists, which is several times quicker to look into."""
    return dict(response.headers)


def _sets_cookie(visit: Visit) -> bool:
    return visit.response is not None and b"Set-Cookie" in visit.response.headers
