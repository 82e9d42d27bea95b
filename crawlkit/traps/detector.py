"""The rule in a running crawl: which links wait, which are sent ahead, and when a series is cut."""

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
from crawlkit.traps.held import SPARED, HeldLinks
from crawlkit.traps.kinship import SET_OF_NAMES, Choice, Family, views_of, words_of
from crawlkit.traps.novelty import Novelty, Shows
from crawlkit.traps.trail import Trail
from crawlkit.urls import patterns
from crawlkit.urls.link import LOADED, NO_TARGET, Link

FREE_LINKS = 200  # in a crawl, before any is held: a small site needs no scouts
MOST_EMPTY, MOST_EMPTY_DATES, MOST_LINKS = 500, 200, 5000  # in one chain
MOST_CHOICES, MOST_SEGMENT_CHOICES = 2, 3  # a manual's path may well choose a version, a language and a page
MOST_COMBINING = 20  # pages that offer more choices than that. A tree may have a few by chance
TREE_LINKS = 2000  # that filters in a path may still offer once they are cut: a tree with few names looks the same
SAMPLE = 50  # links of a cut series' own kind, and as many others
_MOST_AT_ONCE = 2000
_FRAMES = ("frame", "iframe")


@dataclass
class Visit:
    """A page that is not plainly new, while its links are judged."""

    queued: QueuedUrl
    links: Sequence[Link]
    shows: Shows
    signature: Signature | None
    is_echo: bool  # it has the very links of the page above it
    is_noindex: bool
    held: list[str] = field(default_factory=list)
    is_spared: bool = False


class TrapDetector:
    """Pages that have no signature, as with `detect_traps=false` or `folder`, count as new unless they are echoes."""

    def __init__(
        self, writer: CrawlWriter, is_in_scope: Callable[[str], bool], targets_on: Callable[[str], Iterable[str]]
    ) -> None:
        """`targets_on` gives the URLs that a page which has been read links to."""
        self._writer, self._is_in_scope = writer, is_in_scope
        self._held, self._novelty = HeldLinks(writer), Novelty()
        self._free_links: int = writer.database.get("free_links", FREE_LINKS)
        # Series -> how many more links it may try: others, and those of its own kind.
        self._cut: dict[str, list[int]] = writer.database.get("cut_series", {})
        # Cut series that may be a tree -> how many more links it may offer. Till then, its sample does not run out.
        self._trees: dict[str, int] = writer.database.get("possible_trees", {})
        self._obeys_noindex = not writer.database.get("start_is_noindex")
        self._combining = Counter[str]()
        self._offered_on = lru_cache(maxsize=64)(lambda url: words_of(targets_on(url)))
        self._held.hold_again()
        for url, signature in self._held.signatures():
            self._novelty.judge(url, Signature.decode(signature))

    def observe(self, queued: QueuedUrl, document: Document) -> Visit | None:
        """Judge a 2xx that is in scope. None: its links are followed, whatever they lead to."""
        trail = Trail.of(queued)
        signature = Signature.decode(document.signature) if document.signature else None
        is_echo = bool(queued.parent_digest) and queued.parent_digest == limits.digest(document.links)
        if signature:
            shows = self._novelty.judge(queued.url, signature, trail.figures)
        else:
            shows = Shows.NOTHING if queued.trail and not document.is_html else Shows.NEWS
        if is_echo:
            shows = Shows.NOTHING
        is_noindex = bool(signature) and self._is_noindex(queued, document)
        is_view = (is_noindex and "?" in queued.url) or (trail.is_kin and _is_a_view(trail.choices))
        if queued.start or (shows is Shows.NEWS and not is_view and not is_noindex):
            self._renew_sample(trail.series)
            return None
        if shows is not Shows.NOTHING and not is_view and not trail.is_kin and trail.links < MOST_LINKS:
            self._renew_sample(trail.series)
        if (shows is Shows.NOTHING or is_view) and (signature or is_echo):
            self._held.add_page(queued.row_id, trail.series if trail.is_kin else None)
        return Visit(queued, document.links, shows, signature, is_echo, is_noindex)

    def sift(self, visit: Visit, entries: list[QueuedUrl], too_long: Sequence[str]) -> list[QueuedUrl]:
        """Return those of a page's new entries that are queued now, and hold the rest.

        `too_long` are its links that the limits on a URL's size have turned away.
        """
        wanted = self._always_followed(visit) if entries else set()
        doubted = [each for each in entries if self._is_in_scope(each.url) and not (each.repeat or each.url in wanted)]
        if not doubted and not too_long:
            return entries
        family = self._family(visit, [*(entry.url for entry in doubted), *too_long])
        onward = self._onward(visit, family)
        for entry in doubted:
            entry.trail = list(_with_link(onward, family, visit, entry.url))
            entry.parent_digest = visit.queued.parent_digest if visit.is_echo else entry.parent_digest
        if visit.shows is Shows.NOTHING or family.own_choice or _is_a_view(onward.choices):
            self._held.add_page(visit.queued.row_id, onward.series)
        unmet = [entry for entry in doubted if self._writer.id_of(entry.url) is None]
        if self._goes_on(visit, family, onward, unmet) or not family.kin.keys().isdisjoint(too_long):
            self._cut_series(onward.series, may_be_a_tree=any(map(_combines_filters_in_its_path, unmet)))
        self._count_offers(onward.series, max(len(unmet), family.longer))
        passed = {entry.url for entry in self._passed(visit, family, onward.series, doubted, unmet)}
        if visit.shows is Shows.NEWS:
            passed |= {entry.url for entry in doubted if not _is_another_view(entry.url, family, visit)}
        held = {entry.url: entry for entry in doubted if entry.url not in passed}
        for entry in held.values():
            self._held.hold(entry)
        visit.held += held
        return [entry for entry in entries if entry.url not in held]

    def spare(self, visit: Visit | None) -> None:
        """Count a page as new after all, because the user's callback has made an item of it."""
        self._writer.remember("has_items", True)
        if visit and not visit.is_spared:
            visit.is_spared = True
            self._held.spare(visit.queued.row_id, visit.held)
            self._renew_sample(Trail.of(visit.queued).series)

    def release(self) -> list[QueuedUrl]:
        """When the frontier is empty and all is committed: the held entries whose turn has come."""
        released: dict[str, QueuedUrl] = {}
        with self._writer.database.transaction():
            self._held.forget_taken()
            for series, turns in self._held.series():
                entries = self._sample(series) if series in self._cut else self._next_turn(series, turns)
                released |= {entry.url: entry for entry in entries if entry.url not in released}
                if len(released) >= _MOST_AT_ONCE:
                    break
        for url in released:
            self._writer.reopen(url)
        return list(released.values())

    def close(self) -> int:
        """Forget what the pages showed, as the outputs need the memory. Returns how many links still had a turn."""
        self._novelty = Novelty()
        self._writer.commit()
        return self._held.leave_pending(self._cut)

    def _is_noindex(self, queued: QueuedUrl, document: Document) -> bool:
        """Whether the site itself says that the page is not worth listing, as a wiki's tools are not."""
        if queued.start and document.noindex and self._obeys_noindex:  # as on a staging site, where every page says so
            self._obeys_noindex = False
            self._writer.remember("start_is_noindex", True)
        return document.noindex and self._obeys_noindex

    def _always_followed(self, visit: Visit) -> set[str]:
        """What the page loads, and the files that it links to: a page that is requested is checked in full."""
        return {
            link.url
            for link in visit.links
            if (link.flags & LOADED and link.tag not in _FRAMES) or _is_a_file(link.url, visit.queued.url)
        }

    def _family(self, visit: Visit, targets: list[str]) -> Family:
        every_target = (link.url for link in visit.links if not link.flags & NO_TARGET)
        family = Family(visit.queued.url, targets, every_target)
        if before := visit.queued.referrer:
            family.add_longer(before, lambda: self._offered_on(before))
        if visit.is_noindex and "?" in visit.queued.url:
            family.add_other_views()
        return family

    def _onward(self, visit: Visit, family: Family) -> Trail:
        """The trail that the page's links have in common."""
        queued, signature, trail = visit.queued, visit.signature, Trail.of(visit.queued)
        if trail.is_kin or trail.series in self._cut:
            series = trail.series
        else:
            series = family.name or trail.series or f"behind {patterns.pattern_of(queued.referrer or queued.url)}"
        entrance = trail.entrance or queued.row_id
        is_empty = visit.shows is Shows.NOTHING and not (signature and self._novelty.is_new_behind(entrance, signature))
        choices = trail.choices if trail.is_kin else ()
        return Trail(
            series,
            entrance=entrance,
            links=trail.links + 1,
            empty=trail.empty + is_empty,
            choices=_with_choice(choices, family.own_choice),
            figures=signature.figures if signature else 0,
        )

    def _goes_on(self, visit: Visit, family: Family, onward: Trail, unmet: list[QueuedUrl]) -> bool:
        """Whether the page shows that its series has no end that is worth waiting for."""
        if not unmet:
            return False
        most_empty = MOST_EMPTY_DATES if patterns.is_dated(visit.queued.url) else MOST_EMPTY
        if onward.empty >= most_empty or onward.links >= MOST_LINKS:
            return True
        if visit.shows is not Shows.NUMBERS and any(_combines(Trail.of(entry).choices) for entry in unmet):
            self._combining[onward.series] += 1
        elif family.branches and self._combining[onward.series]:
            self._combining[onward.series] -= 1
        return self._combining[onward.series] >= MOST_COMBINING

    def _passed(
        self, visit: Visit, family: Family, series: str, doubted: list[QueuedUrl], unmet: list[QueuedUrl]
    ) -> list[QueuedUrl]:
        """The entries that need not wait: the crawl's first few, or the one that a scout goes on with."""
        if series in self._cut:
            return []
        if self._free_links:
            passed = doubted[: self._free_links]
            self._free_links -= len(passed)
            self._writer.remember("free_links", self._free_links)
            return passed
        if not unmet or not Trail.of(visit.queued).is_scout:
            return []
        return [_as_scout(max(unmet, key=lambda entry: _promise(family, entry)))]

    def _next_turn(self, series: str, turns: int) -> list[QueuedUrl]:
        """A scout at the far end of the series, and with each turn that it outlasts, twice as many links."""
        count = _MOST_AT_ONCE if series == SPARED else min(1 << min(turns, 30), _MOST_AT_ONCE)
        entries = self._held.take(series, True, count, farthest_first=True)
        entries = entries or self._held.take(series, False, count, farthest_first=True)
        self._held.end_turn(series, bool(entries))
        if entries and series != SPARED:
            _as_scout(entries[0])
        return entries

    def _cut_series(self, series: str, may_be_a_tree: bool) -> None:
        if series not in self._cut:
            self._cut[series] = []
            self._renew_sample(series)
            if may_be_a_tree:
                self._trees[series] = TREE_LINKS

    def _count_offers(self, series: str, offers: int) -> None:
        """A tree offers each of its pages once, and so it ends in time. Filters multiply."""
        if series in self._trees:
            self._trees[series] -= offers
            if self._trees[series] < 0:
                del self._trees[series]
            self._writer.remember("possible_trees", self._trees)

    def _renew_sample(self, series: str) -> None:
        if series in self._cut:
            self._cut[series] = [SAMPLE, SAMPLE]
            self._writer.remember("cut_series", self._cut)

    def _sample(self, series: str) -> list[QueuedUrl]:
        """The links that are nearest to the entrance of a cut series, for as long as they bring something new."""
        if series in self._trees:
            self._renew_sample(series)
        entries, left = [], self._cut[series]
        for is_kin in (True, False):
            taken = self._held.take(series, is_kin, left[is_kin], farthest_first=False)
            left[is_kin] -= len(taken)
            entries += taken
        self._writer.remember("cut_series", self._cut)
        return entries


def _with_link(onward: Trail, family: Family, visit: Visit, url: str) -> Trail:
    if not (kin := family.kin.get(url)):
        if visit.is_noindex and "?" in url:  # a wiki's tools are one series, whichever of its pages offers them
            return onward._replace(series=views_of(url), is_kin=True, choices=())
        return onward._replace(choices=())
    return onward._replace(is_kin=True, choices=_with_choice(onward.choices, kin.choice))


def _is_another_view(url: str, family: Family, visit: Visit) -> bool:
    """Whether a link waits although its page shows something new."""
    return "?" in url if visit.is_noindex else url in family.kin


def _with_choice(choices: Sequence[Choice], choice: Choice | None) -> Sequence[Choice]:
    return choices if choice is None or choice in choices or _combines(choices) else [*choices, choice]


def _named(choices: Sequence[Choice]) -> list[str]:
    """The choices that are parameters, or filters in a path."""
    return [choice for choice in choices if isinstance(choice, str) and not choice.startswith(SET_OF_NAMES)]


def _is_a_view(choices: Sequence[Choice]) -> bool:
    """Whether a page combines filters. It may look new by the mere wording of its result, so only its links count."""
    return len(_named(choices)) > 1


def _combines(choices: Sequence[Choice]) -> bool:
    """Whether a link makes more choices than a finite series has need of."""
    named, segments = len(_named(choices)), sum(isinstance(choice, int) for choice in choices)
    sets_of_names = len(choices) - named - segments
    return max(named, sets_of_names) > MOST_CHOICES or named + segments > MOST_SEGMENT_CHOICES


def _combines_filters_in_its_path(entry: QueuedUrl) -> bool:
    return "?" not in entry.url and _is_a_view(Trail.of(entry).choices)


def _promise(family: Family, entry: QueuedUrl) -> tuple[int, ...]:
    """How likely a link is to carry its series on."""
    kin = family.kin.get(entry.url)
    return (kin.adds_a_filter, kin.has_same_pattern, len(Trail.of(entry).choices)) if kin else ()


def _as_scout(entry: QueuedUrl) -> QueuedUrl:
    entry.trail = list(Trail.of(entry)._replace(is_scout=True))
    return entry


def _is_a_file(url: str, source: str) -> bool:
    """A file in its own right, that is, and no export of the page that links to it."""
    if not url.partition("?")[0].lower().endswith(FILE_EXTENSIONS) or not url.startswith(urls.HTTP_PREFIXES):
        return False
    return "?" not in url or patterns.pattern_of(url) != patterns.pattern_of(source)
