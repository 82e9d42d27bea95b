"""Trap detection in a running crawl: judging pages, cutting closed groups, and taking a last look at what was cut."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from crawlkit.frontier.traps.groups import Groups, groups_on_the_way
from crawlkit.frontier.traps.judge import Judge
from crawlkit.links import patterns, urls
from crawlkit.links.link import LOADED, Link
from crawlkit.outcomes import Reason
from crawlkit.parsing.document import Document
from crawlkit.parsing.media import FILE_EXTENSIONS
from crawlkit.parsing.page_signature import Signature
from crawlkit.store import batch as sql
from crawlkit.store.database import dumps
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.store.writer import CrawlWriter
from crawlkit.store.yields import Trail, Yield, Yields

SAMPLES = 20
_REOPENED_AT_ONCE = 2000
_FRAMES = ("frame", "iframe")

Mark = Callable[[QueuedUrl, Link], None]


class TrapDetector:
    """It does nothing for pages that have no signature, as with `detect_traps=false` or `folder`."""

    def __init__(self, writer: CrawlWriter, is_in_scope: Callable[[str], bool]) -> None:
        self._writer, self._yields, self._is_in_scope = writer, Yields(writer.database), is_in_scope
        self._judge, self._groups = Judge(not writer.database.get("start_is_noindex")), Groups()
        self._sampled: set[int] = set()
        self._vouched_until = 0
        for url, trail, signature, noindex, canonical in self._yields.history():  # of a crawl that is resumed
            self._count(url, trail, Signature.decode(signature) if signature else None, noindex, canonical)

    def observe(self, queued: QueuedUrl, document: Document) -> Mark | None:
        """Judge a 200 that is in scope. Returns what marks the entries of its links, unless it is a new page."""
        trail, page = Trail.of(queued), Signature.decode(document.signature) if document.signature else None
        if not page and (document.is_html or not queued.doubtful):
            return None
        if queued.start and document.noindex and self._judge.obeys_noindex:  # as on a staging site
            self._judge.obeys_noindex = False
            self._writer.remember("start_is_noindex", True)
        verdict = self._count(queued.url, trail, page, document.noindex, document.canonical)
        self._writer.batch.add(sql.ADD_YIELD, queued.row_id, verdict, page and page.text, trail and dumps(queued.trail))
        if not page or verdict == Yield.NEW or queued.start:
            return None
        distance, groups = (trail.distance if trail else 1) + 1, groups_on_the_way(queued.url, trail)
        onward = list(Trail(queued.depth + 1, distance, int(not verdict.is_trusted), page.text, page.figures, groups))
        return lambda child, link: self._mark(child, link, queued.url, onward, verdict)

    async def close(self, reason: str) -> None:
        """Forget what the pages showed, since writing the outputs needs the memory."""
        self._judge = Judge(self._judge.obeys_noindex)

    def cuts(self, queued: QueuedUrl) -> bool:
        """Whether the entry is in a closed group. It is then recorded as skipped."""
        if not queued.goes_last or queued.repeat or self._closed_group(queued) is None:
            return False
        if queued.chain and (_is_a_file(queued.url, queued.chain[0]) or not self._is_in_scope(queued.url)):
            return False
        self._writer.withdraw(queued.url, Reason.TRAP, queued.details())
        return True

    def second_thoughts(self) -> list[QueuedUrl]:
        """When the frontier is empty: the entries that were cut, and are to be requested after all."""
        if not any(self._yields.cut()):
            return []
        reopened = (queued for queued in self._yields.cut() if self._closed_group(queued) is None)
        return list(self._vouched_for()) or list(islice(reopened, _REOPENED_AT_ONCE)) or list(self._samples())

    def _count(
        self, url: str, trail: Trail | None, page: Signature | None, noindex: bool, canonical: str | None
    ) -> Yield:
        verdict = self._judge.verdict(url, trail, page, noindex, canonical) if page else Yield.FILE
        self._groups.count(url, trail, verdict)
        if verdict == Yield.NEW and trail and trail.is_doubtful:
            self._sampled.clear()
        return verdict

    def _mark(self, child: QueuedUrl, link: Link, source: str, trail: list[object], verdict: Yield) -> None:
        is_asset = link.flags & LOADED and link.tag not in _FRAMES
        if not is_asset and self._is_in_scope(child.url):
            child.trail = trail
            child.doubtful = not verdict.is_trusted and not _is_a_file(child.url, source)

    def _closed_group(self, queued: QueuedUrl) -> int | None:
        trail = Trail.of(queued)
        return self._groups.closed(queued.url, trail) if trail else None

    def _vouched_for(self) -> Iterator[QueuedUrl]:
        """A URL that waited as doubtful may have been met again on a trusted page, or in a sitemap."""
        ids, self._vouched_until = self._yields.vouched_for(self._vouched_until), self._yields.last_row()
        for queued in self._yields.cut() if ids else ():
            if queued.row_id in ids:
                queued.doubtful, queued.trail = False, None
                yield queued

    def _samples(self) -> Iterator[QueuedUrl]:
        """A few URLs from all over each closed group, the last among them. One new page opens the group again."""
        left = Counter(group for group in map(self._closed_group, self._yields.cut()) if group not in self._sampled)
        steps = {group: -(-count // SAMPLES) for group, count in left.items()}
        self._sampled.update(filter(None, left))
        for queued in self._yields.cut() if left else ():
            if (group := self._closed_group(queued)) in left:
                left[group] -= 1
                if not left[group] % steps[group]:
                    queued.doubtful = False
                    yield queued


def _is_a_file(url: str, source: str) -> bool:
    """A file in its own right, that is, and no export of the page that links to it."""
    if not urls.path(url).lower().endswith(FILE_EXTENSIONS):
        return False
    return "?" not in url or patterns.pattern_of(url) != patterns.pattern_of(source)
