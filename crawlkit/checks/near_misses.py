"""For a dead URL or a missing anchor, finds the live one that was probably meant.

Dead URLs are few and live ones may be millions, so the dead are indexed and the live are read once.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from crawlkit import urls
from crawlkit.urls.loose import DIGITS, Letters, LooseUrl, letters, loosen, plain, words
from crawlkit.urls.mistyped import edit_distance

_MAX_URL_LENGTH = 2048
# A piece that more dead names share than this says nothing, and comparing them all would be slow.
_MAX_SHARING = 16
_ONE_TYPO_FROM = 4
_TWO_TYPOS_FROM = 8

_WORD_BREAK = re.compile("[-_.+]")
_SAME_PAGE = re.compile(r"^https?:|(?:/index\.html?|\.html|/)$")


class Confidence(IntEnum):
    """What `crawlkit fix` may do with a suggestion. crawl.db holds the numbers."""

    NONE = 0  # it has a rival, so it is only shown
    GUESS = 1  # a likeness, which `--guess` applies
    CERTAIN = 2


class Suggestion(NamedTuple):
    """The URL or the anchor that was probably meant."""

    url: str
    confidence: Confidence


class _NearUrl(NamedTuple):
    """A live URL that is near a dead one. The nearest sorts first."""

    typos: int
    other_extension: bool
    length_difference: int
    url: str
    is_certain: bool  # provided that it has no rival


def suggest(dead_urls: Collection[str], live_urls: Iterable[str], base: str | None = None) -> dict[str, Suggestion]:
    """Give the nearest live URL on the same site, for each dead URL that is a near miss of one.

    `base` is the folder that the site is published under, which a link may lack or have twice.
    The result does not depend on the order of the URLs.
    """
    if not dead_urls:
        return {}
    spellings = defaultdict(list)
    for url in dead_urls:
        spellings[url].append(url)
        if base and _under(base, url) != url:
            spellings[_under(base, url)].append(url)
    index = _Index(spellings)
    near: defaultdict[str, list[_NearUrl]] = defaultdict(list)
    for live in _loosened(live_urls):
        for dead, typos in index.near(live):
            for url in spellings[dead.url]:
                if live.url != url and _is_plausible(dead, live):
                    near[url].append(_near_url(dead, live, typos))
    return {url: _best(sorted(near[url])) for url in sorted(near)}


def near_anchor(fragment: str, anchors: Iterable[str]) -> Suggestion | None:
    """Give the anchor that differs from a fragment by case, escapes, punctuation or a typo."""
    return near_anchors([fragment], anchors).get(fragment)


def near_anchors(fragments: Iterable[str], anchors: Iterable[str]) -> dict[str, Suggestion]:
    """Give `near_anchor` for each of the fragments that one page lacks, in one pass over its anchors."""
    by_letters = defaultdict(list)
    by_name = defaultdict(list)
    for fragment in set(fragments):
        its_letters, name = _forms_of_anchor(fragment)
        by_letters[its_letters].append(fragment)
        by_name[name].append(fragment)
    misspelt = _Names(by_name)
    respellings = defaultdict(list)
    corrections = defaultdict(list)
    for anchor in anchors:
        its_letters, name = _forms_of_anchor(anchor)
        for fragment in by_letters.get(its_letters, ()):
            respellings[fragment].append(anchor)
        for other, typos in misspelt.near(name):
            for fragment in by_name[other]:
                corrections[fragment].append((typos, anchor))
    found = {}
    for fragment, near in corrections.items():
        found[fragment] = Suggestion(min(near)[1], _confidence(is_certain=False, has_rival=len(near) > 1))
    for fragment, same in respellings.items():  # these win over any typo
        found[fragment] = Suggestion(min(same), _confidence(is_certain=True, has_rival=len(same) > 1))
    return found


@lru_cache(maxsize=4096)  # `crawlkit fix` comes back to a page's anchors for each link to it
def _forms_of_anchor(anchor: str) -> tuple[Letters, str]:
    """Give its letters and numbers, and its words joined by hyphens."""
    name = plain(anchor)
    return letters(name), "-".join(words(name))


def _confidence(is_certain: bool, has_rival: bool) -> Confidence:
    if has_rival:
        return Confidence.NONE
    return Confidence.CERTAIN if is_certain else Confidence.GUESS


def _under(base: str, url: str) -> str:
    """Give the URL with the base's path once, where it lacks that or has it twice."""
    mount = urls.path(base)
    rest = url[len(urls.origin(url)) :]
    if mount == "/" or urls.site(url) != urls.site(base):
        return url
    if rest.startswith(mount + mount[1:]):
        return urls.origin(url) + rest[len(mount) - 1 :]
    return url if rest.startswith(mount) else urls.origin(url) + mount + rest[1:]


def _near_url(dead: LooseUrl, live: LooseUrl, typos: int) -> _NearUrl:
    same_scheme = dead.url.startswith("https:") == live.url.startswith("https:")
    is_certain = not typos and same_scheme and dead.kind == live.kind
    return _NearUrl(typos, dead.extension != live.extension, abs(len(dead.url) - len(live.url)), live.url, is_certain)


def _best(near: list[_NearUrl]) -> Suggestion:
    """Choose the nearest, and say how sure that is.

    One that needs no typo to explain it has only its like as rivals. A page's several URLs are no rivals.
    """
    best = near[0]
    if not best.typos:
        near = [each for each in near if not each.typos and each.other_extension == best.other_extension]
    pages = {_SAME_PAGE.sub("", each.url) for each in near}
    return Suggestion(best.url, _confidence(best.is_certain, has_rival=len(pages) > 1))


class _Index:
    """The dead URLs, arranged so that those near a live one are found without comparing them all."""

    def __init__(self, dead_urls: Iterable[str]) -> None:
        self._same: defaultdict[Hashable, list[LooseUrl]] = defaultdict(list)
        # By all of a URL but one segment, and then by that segment.
        self._around: dict[Hashable, dict[str, list[LooseUrl]]] = {}
        for dead in _loosened(set(dead_urls)):
            self._same[dead.key].append(dead)
            for position, name in enumerate(dead.segments):
                self._around.setdefault(_surroundings(dead, position), {}).setdefault(name, []).append(dead)
        self._names: dict[Hashable, _Names] = {}  # made when a live URL has the same surroundings

    def near(self, live: LooseUrl) -> Iterator[tuple[LooseUrl, int]]:
        """Yield the dead URLs that are near, each with its number of typos."""
        for dead in self._same.get(live.key, ()):
            yield dead, 0
        for position, name in enumerate(live.segments):
            surroundings = _surroundings(live, position)
            if by_name := self._around.get(surroundings):
                if surroundings not in self._names:
                    self._names[surroundings] = _Names(by_name)
                for other, typos in self._names[surroundings].near(name):
                    for dead in by_name[other]:
                        yield dead, typos


class _Names:
    """Names that may be misspelt, indexed by the pieces that two typos would leave whole."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_piece: dict[Hashable, list[str]] = {}
        for name in names:
            for piece in _pieces_kept(name):
                self._by_piece.setdefault(piece, []).append(name)

    def near(self, name: str) -> Iterator[tuple[str, int]]:
        """Yield the names that are a typo or two from this one, each with that number."""
        alike: set[str] = set()
        for piece in _pieces(name, len(name)):
            sharing = self._by_piece.get(piece, ())
            if len(sharing) <= _MAX_SHARING:
                alike.update(sharing)
        for other in alike:
            if typos := _typos(other, name):
                yield other, typos


def _loosened(addresses: Iterable[str]) -> Iterator[LooseUrl]:
    return (loosen(url) for url in addresses if len(url) <= _MAX_URL_LENGTH)


def _surroundings(url: LooseUrl, position: int) -> Hashable:
    return url.site, url.segments[:position], url.segments[position + 1 :], url.query


def _pieces(name: str, length: int, shift: int = 0) -> list[Hashable]:
    """Give the start, end and middle of a name, cut as for one of `length` characters.

    Two typos leave one of the three whole: a character lies between them, so a swap cannot touch two.
    Each carries the name's numbers, since another number is another page and no typo.
    """
    numbers = (length, *DIGITS.findall(name))
    size = max(1, (length - 2) // 3)
    pieces: list[Hashable] = [("start", numbers, name[:size]), ("end", numbers, name[-size:])]
    if length >= _TWO_TYPOS_FROM:
        pieces.append(("middle", numbers, name[size + 1 + shift : length - size - 1 + shift]))
    return pieces


def _pieces_kept(name: str) -> set[Hashable]:
    """Give pieces of which any name within two typos of this one has at least one."""
    lengths = range(max(_ONE_TYPO_FROM, len(name) - 2), len(name) + 3)
    return {piece for length in lengths for shift in (-1, 0, 1) for piece in _pieces(name, length, shift)}


def _typos(a: str, b: str) -> int | None:
    """Count the typos between two names. None if they are more likely different names."""
    shorter, longer = sorted((len(a), len(b)))
    if shorter < _ONE_TYPO_FROM or (longer == _ONE_TYPO_FROM and sorted(a) != sorted(b)):
        return None  # "cart" and "card"
    most = 2 if shorter >= _TWO_TYPOS_FROM else 1
    typos = edit_distance()(a, b, score_cutoff=most)  # insertions, deletions, changes and swaps of neighbours
    if typos > most:
        return None
    words_a = _WORD_BREAK.split(a)
    words_b = _WORD_BREAK.split(b)
    changed = [max(len(x), len(y)) for x, y in zip(words_a, words_b, strict=False) if x != y]
    if len(words_a) == len(words_b) and changed and max(changed) < _ONE_TYPO_FROM:
        return None  # "guide-en" and "guide-de"
    return typos


def _is_plausible(dead: LooseUrl, live: LooseUrl) -> bool:
    """Whether one may stand for the other: not files of different kinds, and not `.mp3` for `.mp4`."""
    if dead.extension == live.extension or not (dead.extension and live.extension):
        return True
    kinds = {dead.known_kind, live.known_kind} - {None}
    return len(kinds) < 2 and DIGITS.sub("", dead.extension) != DIGITS.sub("", live.extension)
