"""What can only be known when the frontier is empty, and may give it more work."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from crawlkit.links import urls
from crawlkit.links.link import Link
from crawlkit.outcomes import REDIRECT_STATUSES, Fault, Outcome, Reason
from crawlkit.parsing import media
from crawlkit.parsing.document import Document
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.reader import CrawlReader as Evidence
from crawlkit.store.topology import Topology
from crawlkit.store.walk import UNREACHED, Walk

if TYPE_CHECKING:
    from crawlkit.crawling.session import Session

_FOLDER_LISTING = "folder:"


async def settle(session: Session) -> bool:
    """Returns whether there is more to crawl."""
    for ticket in session.scheduler.unanswered():
        await session.visitor.failed(ticket, Outcome(fault=Fault.OTHER, error="a middleware dropped the answer"))
    session.ledger.commit()
    _answer_from_side_files(session)
    if session.at_max_pages:
        session.ledger.commit()
        for ticket in session.frontier.second_requests():
            session.scheduler.send_regardless(ticket)
        return session.scheduler.has_pending_requests()
    for step in (_retry_cookie_loops, _follow_start_chains, _take_in_new_scope, _take_shorter_paths, _list_folder):
        if session.scheduler.has_pending_requests():
            return True
        session.ledger.commit()
        await step(session)
    return session.scheduler.has_pending_requests()


def _answer_from_side_files(session: Session) -> None:
    """A page links to a file that was also read as a sitemap. One request serves both, where it can."""
    parked, session.parked = session.parked, []
    for ticket in parked:
        file = session.side.files.get(ticket.url)
        is_page = file.status == 200 and file.content_type in media.HTML_TYPES
        if file.status and file.status > 0 and not file.redirect and not is_page:
            outcome = Outcome(file.status, file.content_type, ticket.internal)
            session.ledger.record(ticket.subject, outcome, Document())
            session.tally.add(ticket.url, outcome, 0, 0)
        else:
            session.frontier.push(replace(ticket, again=True))
        session.frontier.finish(ticket)


async def _retry_cookie_loops(session: Session) -> None:
    """When pages link to several URLs of one loop, no ticket's own chain shows that a cookie has earned a try."""
    visitor, evidence = session.visitor, Evidence(session.database)
    gates, visitor.gates = visitor.gates, {}
    for gate, depth in gates.items():
        loop = evidence.reached_by_redirects(gate)
        if gate in loop and visitor.retried.isdisjoint(loop):
            visitor.retried.update(loop)
            url = evidence.answer(loop[0]).url
            session.frontier.push(QueuedUrl(url, loop[0], depth, again=True, retried=[url]))


def _has_several_roots(session: Session) -> bool:
    """With one start URL and no sitemap, nothing else is requested until its redirects have ended."""
    return len(session.plan.starts) + len(session.options.sitemap_sources) > 1


async def _follow_start_chains(session: Session) -> None:
    """A start URL's redirects may run into a URL that a link got to first, and that was treated as any other."""
    if not _has_several_roots(session):
        return
    evidence = Evidence(session.database)
    answers = (evidence.answer(session.ledger.id_of(url) or 0) for url in session.plan.starts)
    starts = [answer for answer in answers if answer.status in REDIRECT_STATUSES]
    if not starts:
        return
    topology = Topology(session.database)
    for start in starts:
        (*hops, last), loops = topology.chain(start.id)
        if loops or not 0 < len(hops) <= session.options.max_redirects:
            continue
        end = evidence.answer(last)
        if not session.ledger.is_accepted(end.url):
            ticket = QueuedUrl(end.url, start=start.url, chain=list(map(topology.url, hops)))
            session.admission.queue(ticket, exempt=True)
        elif end.status and end.status > 0 and end.status not in REDIRECT_STATUSES:
            session.visitor.move_scope(start.url, end.url)


async def _take_in_new_scope(session: Session) -> None:
    """With several start URLs, links to a host can be met before a redirect brings it into scope."""
    scope = session.scope
    if not scope.moved or not _has_several_roots(session):
        return
    late = [url for _, url, _ in session.ledger.skipped_for(Reason.EXTERNAL) if url in scope]
    unread = [(url_id, url) for url_id, url in Evidence(session.database).external() if url in scope]
    if late or unread:
        depth = Walk(Topology(session.database), entries_at=1).depth
        for url_id, url in unread:
            session.frontier.push(QueuedUrl(url, url_id, depth[url_id], again=True))
        for url in late:
            session.ledger.reopen(url)
            await session.submit(url, [Link(url, written=url)], depth=depth[session.ledger.id_of(url) or 0])


async def _take_shorter_paths(session: Session) -> None:
    """A URL is given the depth and hops of the path that found it first, and a shorter one may have turned up."""
    too_deep, too_far = (list(session.ledger.skipped_for(r)) for r in (Reason.MAX_DEPTH, Reason.MAX_REDIRECTS))
    if not too_deep and not too_far:
        return
    topology = Topology(session.database)
    walk = Walk(topology, entries_at=1)
    chains = _shortest_chains(topology, walk, {url_id for url_id, _, _ in too_deep + too_far})
    for url_id, url, details in too_deep + too_far:
        if walk.depth[url_id] != UNREACHED:
            ticket = QueuedUrl.restore(url, url_id, walk.depth[url_id], 0, details)
            ticket.chain = list(map(topology.url, chains.get(url_id, ()))) or None
            session.admission.queue(ticket)


def _shortest_chains(topology: Topology, walk: Walk, ends: set[int]) -> dict[int, list[int]]:
    """For those of `ends` that only redirects lead to, the fewest redirects that do."""
    chains: dict[int, list[int]] = {}
    for first in filter(walk.begins_a_chain, topology.redirects):
        *hops, end = topology.chain(first)[0]
        if end in ends and not walk.begins_a_chain(end) and len(hops) <= len(chains.get(end, hops)):
            chains[end] = hops
    return chains


async def _list_folder(session: Session) -> None:
    """Check the folder's pages that no link has led to, under any of the URLs that each answers to."""
    folder, files = session.fetcher.folder, session.side.files
    if folder is None or not session.options.follow or _FOLDER_LISTING in files:
        return
    evidence = Evidence(session.database)
    known = {folder.file_for(answer.url) for answer in evidence.answers() if folder.serves(answer.url)}
    links = [Link(url, tag="folder", written=url) for file, url in folder.html_pages() if file not in known]
    files.add(_FOLDER_LISTING, Role.FOLDER)
    await session.submit(session.database.get("base_url"), links, files.id_of(_FOLDER_LISTING))
    hosts = Counter(
        urls.site(a.canonical) for a in evidence.answers() if a.canonical and not folder.serves(a.canonical)
    )
    for host, _ in hosts.most_common(1):
        session.notice(
            f"canonical links name {host}, so their pages stay out of the sitemap; "
            f"if the folder is published there, give url=https://{host}/"
        )
