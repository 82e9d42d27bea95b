"""The rule in a running crawl: which pages show nothing new, which of their links are held, and when to cut."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from crawlkit import urls
from crawlkit.parsing.document import Document
from crawlkit.parsing.media import FILE_EXTENSIONS
from crawlkit.parsing.page_signature import Signature
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.store.writer import CrawlWriter
from crawlkit.traps import limits
from crawlkit.traps.held import HeldLinks
from crawlkit.traps.novelty import Novelty, Shows
from crawlkit.traps.release import Releaser
from crawlkit.traps.series import SeriesLinks, views_of, words_of
from crawlkit.traps.trail import Trail, as_lookahead
from crawlkit.urls import patterns
from crawlkit.urls.link import LOADED, NO_TARGET, Link

FREE_LINKS = 200  # in a crawl, before any is held: a small site needs no lookahead
# A series is cut once one trail has this many empty pages, empty pages with a date, or links.
MAX_EMPTY = 500
MAX_EMPTY_DATES = 200
MAX_LINKS = 5000
MAX_COMBINING = 20  # pages of a series that offer too many choices. A tree may have a few by chance
_CACHED_REFERRERS = 64
_FRAMES = ("frame", "iframe")


@dataclass
class SuspectPage:
    """A page that is not plainly new, while its links are judged."""

    queued: QueuedUrl
    links: Sequence[Link]
    shows: Shows
    signature: Signature | None
    is_echo: bool  # it has the very links of the page above it
    is_noindex: bool
    held: list[str] = field(default_factory=list)  # the URLs of its links that are held
    is_wanted: bool = False  # the user's callback has made an item of it


class TrapDetector:
    """Judges each page with `observe`, holds its links with `hold_links`, and hands them back with `release`.

    Pages that have no signature, as with `detect_traps=false` or `folder`, count as new unless they are echoes.
    """

    def __init__(
        self, writer: CrawlWriter, is_in_scope: Callable[[str], bool], targets_on: Callable[[str], Iterable[str]]
    ) -> None:
        """`targets_on` gives the URLs that a page which has been read links to."""
        self._writer = writer
        self._is_in_scope = is_in_scope
        self._words_offered_on = lru_cache(_CACHED_REFERRERS)(lambda url: words_of(targets_on(url)))
        self._held = HeldLinks(writer)
        self._releaser = Releaser(writer, self._held)
        self._novelty = Novelty()
        self._free_links: int = writer.database.get("free_links", FREE_LINKS)
        self._obeys_noindex = not writer.database.get("start_is_noindex")
        self._combining_pages = Counter[str]()  # by series

        # A resumed crawl goes on where it was.
        self._held.hold_again()
        for url, signature in self._held.signatures():
            self._novelty.judge(url, Signature.decode(signature))

    def observe(self, queued: QueuedUrl, document: Document) -> SuspectPage | None:
        """Judge a 2xx that is in scope. Return None if its links are to be followed, whatever they lead to."""
        trail = Trail.of(queued)
        signature = Signature.decode(document.signature) if document.signature else None
        if signature:
            shows = self._novelty.judge(queued.url, signature, trail.figures)
        elif queued.trail and not document.is_html:
            shows = Shows.NOTHING
        else:
            shows = Shows.NEWS
        is_echo = bool(queued.parent_digest) and queued.parent_digest == limits.digest(document.links)
        if is_echo:
            shows = Shows.NOTHING
        is_noindex = bool(signature) and self._is_noindex(queued, document)
        is_view = (is_noindex and "?" in queued.url) or (trail.is_same_kind and trail.is_a_view())
        is_empty = shows is Shows.NOTHING or is_view

        if queued.start or (shows is Shows.NEWS and not is_view and not is_noindex):
            self._releaser.renew_sample(trail.series)
            return None
        if not is_empty and not trail.is_same_kind and trail.links < MAX_LINKS:
            self._releaser.renew_sample(trail.series)
        if is_empty and (signature or is_echo):
            self._held.add_empty_page(queued.row_id, trail.series if trail.is_same_kind else None)
        return SuspectPage(queued, document.links, shows, signature, is_echo, is_noindex)

    def hold_links(self, page: SuspectPage, entries: list[QueuedUrl], too_long: Sequence[str]) -> list[QueuedUrl]:
        """Hold some of the entries for a page's new links, and return the others, which are to be queued now.

        `too_long` are its links that the limits on a URL's size have turned away.
        """
        candidates = self._candidates(page, entries)
        if not candidates and not too_long:
            return entries

        links = self._series_links(page, [*(entry.url for entry in candidates), *too_long])
        trail = self._trail_from(page, links)
        for entry in candidates:
            entry.trail = list(_trail_to(entry.url, trail, links, page))
            if page.is_echo:
                entry.parent_digest = page.queued.parent_digest
        if page.shows is Shows.NOTHING or links.own_choice or trail.is_a_view():
            self._held.add_empty_page(page.queued.row_id, trail.series)

        unseen = [entry for entry in candidates if self._writer.id_of(entry.url) is None]
        if self._is_endless(page, links, trail, unseen) or any(url in links.same_kind for url in too_long):
            self._releaser.cut(trail.series, may_be_a_tree=any(map(_combines_filters_in_its_path, unseen)))
        self._releaser.count_offers(trail.series, max(len(unseen), links.longer_count))

        passed = {entry.url for entry in self._passed(page, links, trail.series, candidates, unseen)}
        if page.shows is Shows.NEWS:
            passed |= {entry.url for entry in candidates if not _is_another_view(entry.url, links, page)}
        held = {entry.url: entry for entry in candidates if entry.url not in passed}
        for entry in held.values():
            self._held.hold(entry)
        page.held += held
        return [entry for entry in entries if entry.url not in held]

    def count_as_new(self, page: SuspectPage | None) -> None:
        """Count a page as new after all, because the user's callback has made an item of it."""
        self._writer.remember("has_items", True)
        if page and not page.is_wanted:
            page.is_wanted = True
            self._held.mark_wanted(page.queued.row_id, page.held)
            self._releaser.renew_sample(Trail.of(page.queued).series)

    def release(self) -> list[QueuedUrl]:
        """Return the held entries whose turn has come. The queue must be empty, and everything committed."""
        return self._releaser.release()

    def close(self) -> int:
        """Leave pending the held links of the series that are not cut, and return how many they are."""
        self._novelty = Novelty()  # the outputs need the memory
        self._writer.commit()
        return self._held.leave_pending(self._releaser.cut_series())

    def _is_noindex(self, queued: QueuedUrl, document: Document) -> bool:
        """Tell whether the site itself says that the page is not worth listing, as a wiki's tools are not."""
        if queued.start and document.noindex and self._obeys_noindex:  # as on a staging site, where every page says so
            self._obeys_noindex = False
            self._writer.remember("start_is_noindex", True)
        return document.noindex and self._obeys_noindex

    def _candidates(self, page: SuspectPage, entries: list[QueuedUrl]) -> list[QueuedUrl]:
        """Return the entries that may be held. A page that is requested is checked in full, so its files never are."""
        if not entries:
            return []
        files = {
            link.url
            for link in page.links
            if (link.flags & LOADED and link.tag not in _FRAMES) or _is_a_file(link.url, page.queued.url)
        }
        return [entry for entry in entries if self._is_in_scope(entry.url) and not (entry.repeat or entry.url in files)]

    def _series_links(self, page: SuspectPage, targets: list[str]) -> SeriesLinks:
        every_target = (link.url for link in page.links if not link.flags & NO_TARGET)
        links = SeriesLinks(page.queued.url, targets, every_target)
        if referrer := page.queued.referrer:
            links.add_longer(referrer, lambda: self._words_offered_on(referrer))
        if page.is_noindex and "?" in page.queued.url:
            links.add_other_views()
        return links

    def _trail_from(self, page: SuspectPage, links: SeriesLinks) -> Trail:
        """Return the trail that the page's links have in common."""
        queued = page.queued
        before = Trail.of(queued)
        if before.is_same_kind or self._releaser.is_cut(before.series):
            series = before.series
        else:
            series = links.name or before.series or f"behind {patterns.pattern_of(queued.referrer or queued.url)}"
        entrance = before.entrance or queued.row_id
        is_empty = page.shows is Shows.NOTHING
        if is_empty and page.signature:
            is_empty = not self._novelty.is_new_behind(entrance, page.signature)
        trail = Trail(
            series,
            entrance=entrance,
            links=before.links + 1,
            empty=before.empty + is_empty,
            choices=before.choices if before.is_same_kind else (),
            figures=page.signature.figures if page.signature else 0,
        )
        return trail.choosing(links.own_choice)

    def _is_endless(self, page: SuspectPage, links: SeriesLinks, trail: Trail, unseen: list[QueuedUrl]) -> bool:
        """Tell whether the series has gone on for too long, or keeps combining filters. Count the page if it does."""
        if not unseen:
            return False
        max_empty = MAX_EMPTY_DATES if patterns.is_dated(page.queued.url) else MAX_EMPTY
        if trail.empty >= max_empty or trail.links >= MAX_LINKS:
            return True
        if page.shows is not Shows.NUMBERS and any(Trail.of(entry).has_too_many_choices() for entry in unseen):
            self._combining_pages[trail.series] += 1
        elif links.has_subpages and self._combining_pages[trail.series]:
            self._combining_pages[trail.series] -= 1
        return self._combining_pages[trail.series] >= MAX_COMBINING

    def _passed(
        self, page: SuspectPage, links: SeriesLinks, series: str, candidates: list[QueuedUrl], unseen: list[QueuedUrl]
    ) -> list[QueuedUrl]:
        """Return the entries that need not wait: the crawl's first few, or the one that a lookahead goes on with."""
        if self._releaser.is_cut(series):
            return []
        if self._free_links:
            passed = candidates[: self._free_links]
            self._free_links -= len(passed)
            self._writer.remember("free_links", self._free_links)
            return passed
        if not unseen or not Trail.of(page.queued).is_lookahead:
            return []
        return [as_lookahead(max(unseen, key=lambda entry: _lookahead_rank(entry, links)))]


def _trail_to(url: str, common: Trail, links: SeriesLinks, page: SuspectPage) -> Trail:
    """Return the trail of one of the page's links."""
    if url in links.same_kind:
        return common._replace(is_same_kind=True).choosing(links.same_kind[url].choice)
    if page.is_noindex and "?" in url:  # a wiki's tools are one series, whichever of its pages offers them
        return common._replace(series=views_of(url), is_same_kind=True, choices=())
    return common._replace(choices=())


def _is_another_view(url: str, links: SeriesLinks, page: SuspectPage) -> bool:
    """Tell whether a link is held although its page shows something new."""
    return "?" in url if page.is_noindex else url in links.same_kind


def _combines_filters_in_its_path(entry: QueuedUrl) -> bool:
    return "?" not in entry.url and Trail.of(entry).is_a_view()


def _lookahead_rank(entry: QueuedUrl, links: SeriesLinks) -> tuple[int, ...]:
    """Rank a link by how likely it is to carry its series on."""
    variation = links.same_kind.get(entry.url)
    if variation is None:
        return ()
    return variation.adds_a_filter, variation.has_same_pattern, len(Trail.of(entry).choices)


def _is_a_file(url: str, source: str) -> bool:
    """Tell whether the URL is a file in its own right, and no export of the page that links to it."""
    if not url.partition("?")[0].lower().endswith(FILE_EXTENSIONS) or not url.startswith(urls.HTTP_PREFIXES):
        return False
    return "?" not in url or patterns.pattern_of(url) != patterns.pattern_of(source)
