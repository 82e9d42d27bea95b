"""What can only be known when the frontier is empty, and may give it more work."""

from collections.abc import Iterator
from dataclasses import replace

from crawlkit import urls
from crawlkit.core.crawl import Crawl
from crawlkit.frontier.frontier import Frontier
from crawlkit.gate.external_links import ExternalLinks
from crawlkit.items import LinkBatch, PageItem
from crawlkit.parsing import media
from crawlkit.parsing.document import Document
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.store.reader import CrawlReader
from crawlkit.store.topology import Topology
from crawlkit.store.walk import UNREACHED, Walk
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import REDIRECT_STATUSES, Outcome, Reason


class SecondPass:
    """Goes over the record when the queue is empty, for what the order of responses has kept from being requested."""

    def __init__(self, crawl: Crawl, frontier: Frontier) -> None:
        self._crawl = crawl
        self._frontier = frontier
        self._options = crawl.options
        self._scope = crawl.scope
        self._writer = crawl.writer
        self._reader = CrawlReader(crawl.database)
        # With one start URL and no sitemap, nothing else is requested until its redirects have ended.
        self._has_several_roots = len(self._scope.starts) + len(self._options.sitemap_sources) > 1
        self.cookie_setters: dict[int, int] = {}  # id -> depth of the redirects that set a cookie
        self.retried: set[int] = set()  # ids of the URLs that a cookie has earned a second try
        self._may_allow_more = self._crawl.plan.resuming
        self._chains_followed: set[str] = set()
        self._read_again: set[int] = set()

    def move_scope(self, start: str, end: str) -> None:
        """Take in that a start URL's redirects have ended at `end`. Those of `urls_file` never change the scope."""
        if start in self._options.url and self._scope.moved.get(start) != end:
            if self._scope.move(start, end) and not self._options.domain_regex:
                self._crawl.notices.add(f"{start} redirects to {end}, so {urls.site(end)} is crawled too")
            self._writer.remember("moved", self._scope.moved)

    def more_work(self) -> list[QueuedUrl | LinkBatch]:
        """Queue second requests, and return new URLs: entries that have been offered, and links to be judged."""
        self._answer_from_side_files()
        if self._frontier.at_max_pages:
            return []
        steps = (
            self._release_held,
            self._retry_cookie_loops,
            self._follow_start_chains,
            self._take_in_new_scope,
            self._take_shorter_paths,
            self._take_newly_allowed,
            self._read_cached_pages,
        )
        for step in steps:
            if self._frontier.queue.unfinished or not self._crawl.commit():
                break
            if work := list(step() or ()):
                return work
        return []

    def _answer_from_side_files(self) -> None:
        """Store the linked files that were also read as sitemaps. One request serves both, where it can."""
        frontier = self._frontier
        while frontier.parked and self._crawl.commit():
            queued = frontier.parked.pop()
            file = frontier.side_files.get(queued.url)
            is_page = file.status == 200 and file.content_type in media.HTML_TYPES
            needs_response = is_page or self._crawl.on_page
            if file.status and file.status > 0 and not file.redirect and not needs_response:
                frontier.store(PageItem(queued, Outcome(file.status, file.content_type, queued.internal), Document()))
            else:
                frontier.queue.push(replace(queued, again=True))
            frontier.finish(queued)

    def _retry_cookie_loops(self) -> None:
        """Request once more a redirect loop that has set a cookie.

        When pages link to several URLs of one loop, no entry's own chain shows that the cookie has earned a try.
        """
        setters = self.cookie_setters
        self.cookie_setters = {}
        for url_id, depth in setters.items():
            loop = self._reader.reached_by_redirects(url_id)
            if url_id in loop and self.retried.isdisjoint(loop):
                self.retried.update(loop)
                url = self._reader.response(loop[0]).url
                self._frontier.queue.push(QueuedUrl(url, loop[0], depth, again=True, retried=[url]))

    def _follow_start_chains(self) -> Iterator[QueuedUrl | LinkBatch]:
        """Follow a start URL's redirects past a URL that a link got to first, and that was treated as any other."""
        if not self._has_several_roots:
            return
        ids = map(self._writer.id_of, self._scope.starts)
        responses = map(self._reader.response, filter(None, ids))
        starts = [response for response in responses if response.status in REDIRECT_STATUSES]
        if not starts:
            return
        topology = Topology(self._writer.database)
        for start in starts:
            (*hops, last), loops = topology.chain(start.id)
            if loops or not 0 < len(hops) <= self._options.max_redirects:
                continue
            end = self._reader.response(last)
            if not self._writer.is_accepted(end.url) and end.url not in self._chains_followed:
                self._chains_followed.add(end.url)
                queued = QueuedUrl(end.url, start=start.url, chain=list(map(topology.url, hops)))
                yield from self._frontier.offer([queued], exempt=True)
            elif end.status and end.status > 0 and end.status not in REDIRECT_STATUSES:
                self.move_scope(start.url, end.url)

    def _take_in_new_scope(self) -> Iterator[QueuedUrl | LinkBatch]:
        """Offer the links to a host that were met before another start URL's redirect brought it into scope."""
        if not (self._scope.moved and self._has_several_roots):
            return
        late = [(url_id, url) for url_id, url, _ in self._skipped_for(Reason.EXTERNAL) if url in self._scope]
        unread = [(url_id, url) for url_id, url in self._reader.external() if url in self._scope]
        unread = [(url_id, url) for url_id, url in unread if self._crawl.permissions.allow_link(url)]
        if not (late or unread):
            return
        depth = Walk(Topology(self._writer.database), entries_at=1).depth
        spellings = self._spellings()
        for url_id, url in unread:
            spelling = spellings.get(url, "")
            self._frontier.queue.push(QueuedUrl(url, url_id, depth[url_id], again=True, spelling=spelling))
        depths = {url: depth[url_id] for url_id, url in late}
        for url in depths:
            self._writer.reopen(url)
            late_link = Link(url, written=url, spelling=spellings.get(url, ""))
            yield LinkBatch(url, [late_link], lambda link: QueuedUrl(link.url, depth=depths[link.url]))

    def _take_shorter_paths(self) -> Iterator[QueuedUrl | LinkBatch]:
        """Offer the URLs that were too deep by the path that found them first, if a shorter one has turned up."""
        if not any(any(self._skipped_for(reason)) for reason in (Reason.MAX_DEPTH, Reason.MAX_REDIRECTS)):
            return
        topology = Topology(self._writer.database)
        walk = Walk(topology, entries_at=1)
        depths = range(self._options.max_depth + 1 or topology.url_count + 2)
        near = [row for row in self._skipped_for(Reason.MAX_DEPTH) if walk.depth[row[0]] in depths]
        near += [row for row in self._skipped_for(Reason.MAX_REDIRECTS) if walk.depth[row[0]] != UNREACHED]
        chains = _shortest_chains(topology, walk, {url_id for url_id, _, _ in near})
        for url_id, url, details in near:
            queued = QueuedUrl.restore(url, url_id, walk.depth[url_id], 0, details)
            queued.chain = list(map(topology.url, chains.get(url_id, ()))) or None
            yield from self._frontier.offer([queued])

    def _take_newly_allowed(self) -> Iterator[QueuedUrl | LinkBatch]:
        """Offer the links that a `resume` has allowed. This is done once."""
        if not self._may_allow_more:
            return
        self._may_allow_more = False
        skipped = self._skipped_for(Reason.UNAPPROVED)
        allowed = [
            (url_id, url, details) for url_id, url, details in skipped if self._crawl.permissions.allow_link(url)
        ]
        if not allowed:
            return
        depth = Walk(Topology(self._writer.database), entries_at=1).depth
        for url_id, url, details in allowed:
            self._writer.reopen(url)
            if self._crawl.actions.forbids(url):
                self._writer.skip(url, Reason.ACTION)
            else:
                yield from self._frontier.offer([QueuedUrl.restore(url, url_id, depth[url_id], 0, details)])

    def _release_held(self) -> list[QueuedUrl]:
        """Offer the links whose turn has come, of those that wait for the verdict on their series."""
        while self._crawl.commit() and (released := self._frontier.traps.release()):
            if admitted := self._frontier.offer(released):
                return admitted
        return []

    def _read_cached_pages(self) -> None:
        """Request another site's page after all, if a link names a fragment that the external cache does not know."""
        if not self._options.check_external_anchors:
            return
        external = ExternalLinks(self._writer.database)
        fragments = external.linked_fragments()
        for page in external.answers():
            cached = self._crawl.cached_answers.get(page.url)
            known = cached.fragments if cached else ()
            if page.is_cached and page.id not in self._read_again and fragments.get(page.id, set()).difference(known):
                self._read_again.add(page.id)
                self._frontier.queue.push(QueuedUrl(page.url, page.id, again=True))

    def _skipped_for(self, reason: str) -> Iterator[tuple[int, str, str | None]]:
        """Yield the id, URL and stored queue entry of what was skipped for this reason."""
        query = "SELECT id, url, queued FROM url WHERE skipped = ? ORDER BY url"
        return self._crawl.database.execute(query, (reason,))

    def _spellings(self) -> dict[str, str]:
        """Return how a link spells each URL, where that is not the normal form."""
        query = "SELECT url, spelling FROM link JOIN url ON url.id = target_id WHERE spelling != ''"
        return dict(self._crawl.database.execute(query))


def _shortest_chains(topology: Topology, walk: Walk, ends: set[int]) -> dict[int, list[int]]:
    """Return the fewest redirects that lead to each of `ends`, if only redirects do."""
    chains: dict[int, list[int]] = {}
    for first in filter(walk.begins_a_chain, topology.redirects):
        *hops, end = topology.chain(first)[0]
        if end in ends and not walk.begins_a_chain(end) and len(hops) <= len(chains.get(end, hops)):
            chains[end] = hops
    return chains
