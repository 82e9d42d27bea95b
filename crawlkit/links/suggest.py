"""For a dead URL, the live one that was probably meant.

Dead URLs are few and live ones may be millions, so the dead are indexed and the live are read once.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from crawlkit.links import urls
from crawlkit.links.slips import edit_distance

_MAX_URL_LENGTH = 2048
# A fragment that more dead names share than this says nothing, and comparing them all would be slow.
_MAX_SHARING = 16
_ONE_TYPO_FROM = 4
_TWO_TYPOS_FROM = 8

_PUNCTUATION = ".,;:!?'\")]>*"
_STRAY_ESCAPES = ("%20", "%22", "%27", "%29", "%3e", "%c2%a0", "%e2%80%8b", "%e2%80%99", "%e2%80%9d")
_EXTENSION = re.compile("[a-z][a-z0-9]{0,4}")
_DIGITS = re.compile("[0-9]+")
_WORD_BREAK = re.compile("[-_.+]")
_SAME_PAGE = re.compile(r"^https?:|(?:/index\.html?|\.html|/)$")
_KINDS = {
    extension: kind
    for kind, extensions in {
        "page": "asp aspx htm html jsp md php rst shtml xhtml",
        "image": "avif gif ico jpeg jpg png svg webp",
        "script": "js mjs",
        "style": "css",
    }.items()
    for extension in extensions.split()
}


class _Loose(NamedTuple):
    """A URL less what is easily got wrong: scheme, case, slashes, extension, index, trailing punctuation."""

    parts: tuple[str, ...]
    """The site, then the path's segments."""
    query: str
    extension: str
    url: str


class Suggestion(NamedTuple):
    url: str
    certain: bool
    """It has no rival, so `crawlkit fix` may act on it."""


def suggest(dead_urls: Collection[str], live_urls: Iterable[str], base: str | None = None) -> dict[str, Suggestion]:
    """The nearest live URL on the same site, for each dead URL that is a near miss of one.

    `base` is the folder that the site is published under, which a link may lack or have twice.
    The result does not depend on the order of the URLs.
    """
    if not dead_urls:
        return {}
    spellings = defaultdict(list)
    for url in dead_urls:
        for spelling in {url, _under(base, url) if base else url}:
            spellings[spelling].append(url)
    index = _Index(spellings)
    near: defaultdict[str, list[tuple[int, bool, int, str, bool]]] = defaultdict(list)
    for live in _loosened(live_urls):
        for dead, typos in index.near(live):
            for url in spellings[dead.url]:
                if _is_plausible(dead, live) or (live.url == dead.url != url):
                    rank = (typos, dead.extension != live.extension, abs(len(dead.url) - len(live.url)), live.url)
                    near[url].append((*rank, _kind(dead) == _kind(live)))
    return {url: _best(sorted(near[url])) for url in sorted(near)}


def near_anchor(fragment: str, anchors: Iterable[str]) -> Suggestion | None:
    """The anchor that differs from a fragment by case, punctuation or a typo."""
    name = _plain_name(unquote(fragment))
    near = []
    for anchor in anchors if name else ():
        other = _plain_name(anchor)
        if _DIGITS.findall(name) == _DIGITS.findall(other):
            typos = 0 if name.replace("-", "") == other.replace("-", "") else _typos(name, other)
            near += [] if typos is None else [(typos, anchor)]
    if not near:
        return None
    typos, anchor = min(near)
    return Suggestion(anchor, sum(1 for other, _ in near if typos or not other) == 1)


def _plain_name(anchor: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", anchor.casefold()))


def _under(base: str, url: str) -> str:
    mount, rest = urls.path(base), url[len(urls.origin(url)) :]
    if mount == "/" or urls.site(url) != urls.site(base):
        return url
    if rest.startswith(mount + mount[1:]):
        return urls.origin(url) + rest[len(mount) - 1 :]
    return url if rest.startswith(mount) else urls.origin(url) + mount + rest[1:]


def _best(near: list[tuple[int, bool, int, str, bool]]) -> Suggestion:
    """One that needs no typo to explain it has only its like as rivals. A page's several URLs are no rivals."""
    typos, other_extension, _, url, same_kind = near[0]
    rivals = [each for each in near if typos or each[:2] == (0, other_extension)]
    return Suggestion(url, same_kind and len({_SAME_PAGE.sub("", each[3]) for each in rivals}) == 1)


def _kind(url: _Loose) -> str:
    return _KINDS.get(url.extension or "html", url.extension)


class _Index:
    def __init__(self, dead_urls: Iterable[str]) -> None:
        self._same: defaultdict[tuple[tuple[str, ...], str], list[_Loose]] = defaultdict(list)
        # By all of a URL but one segment, then by a fragment of that segment.
        self._around: dict[tuple[object, ...], dict[tuple[object, ...], list[_Loose]]] = {}
        for dead in _loosened(set(dead_urls)):
            self._same[dead.parts, dead.query].append(dead)
            for position in range(1, len(dead.parts)):
                by_fragment = self._around.setdefault(_surroundings(dead, position), {})
                for fragment in _fragments_kept(dead.parts[position]):
                    by_fragment.setdefault(fragment, []).append(dead)

    def near(self, live: _Loose) -> Iterator[tuple[_Loose, int]]:
        """The dead URLs that are near, each with its number of typos."""
        for dead in self._same.get((live.parts, live.query), ()):
            yield dead, 0
        for position in range(1, len(live.parts)):
            if by_fragment := self._around.get(_surroundings(live, position)):
                name = live.parts[position]
                for fragment in _fragments(name, len(name)):
                    sharing = by_fragment.get(fragment, ())
                    for dead in sharing if len(sharing) <= _MAX_SHARING else ():
                        if typos := _typos(dead.parts[position], name):
                            yield dead, typos


def _loosened(addresses: Iterable[str]) -> Iterator[_Loose]:
    for url in addresses:
        if len(url) > _MAX_URL_LENGTH:
            continue
        bare = url.lower().rstrip(_PUNCTUATION)
        while bare.endswith(_STRAY_ESCAPES):
            bare = bare.removesuffix(next(filter(bare.endswith, _STRAY_ESCAPES))).rstrip(_PUNCTUATION)
        path, _, query = bare.partition("?")
        parts = list(filter(None, path.split("/")))[1:]
        extension = ""
        if len(parts) > 1:
            stem, _, suffix = parts[-1].rpartition(".")
            if stem and _EXTENSION.fullmatch(suffix):
                parts[-1], extension = stem, suffix
            if parts[-1] == "index" and _KINDS.get(extension or "html") == "page":
                parts.pop()
        yield _Loose(tuple(parts), query, extension, url)


def _surroundings(url: _Loose, position: int) -> tuple[object, ...]:
    return url.parts[:position], url.parts[position + 1 :], url.query


def _fragments(name: str, length: int, shift: int = 0) -> list[tuple[object, ...]]:
    """The start, end and middle of a name, cut as for one of `length` characters.

    Two typos leave one of the three whole: a character lies between them, so a swap cannot touch two.
    Each carries the name's numbers, since another number is another page and no typo.
    """
    numbers = (length, *_DIGITS.findall(name))
    size = max(1, (length - 2) // 3)
    fragments: list[tuple[object, ...]] = [("start", numbers, name[:size]), ("end", numbers, name[-size:])]
    if length >= _TWO_TYPOS_FROM:
        fragments.append(("middle", numbers, name[size + 1 + shift : length - size - 1 + shift]))
    return fragments


def _fragments_kept(name: str) -> set[tuple[object, ...]]:
    """Fragments of which any name within two typos of this one has at least one."""
    lengths = range(max(_ONE_TYPO_FROM, len(name) - 2), len(name) + 3)
    return {part for length in lengths for shift in (-1, 0, 1) for part in _fragments(name, length, shift)}


def _typos(a: str, b: str) -> int | None:
    """How many typos apart two names are, or None if they are more likely different names."""
    shorter, longer = sorted((len(a), len(b)))
    if shorter < _ONE_TYPO_FROM or (longer == _ONE_TYPO_FROM and sorted(a) != sorted(b)):
        return None  # "cart" and "card"
    most = 2 if shorter >= _TWO_TYPOS_FROM else 1
    typos = edit_distance()(a, b, score_cutoff=most)  # insertions, deletions, changes and swaps of neighbours
    if typos > most:
        return None
    words_a, words_b = _WORD_BREAK.split(a), _WORD_BREAK.split(b)
    changed = [max(len(x), len(y)) for x, y in zip(words_a, words_b, strict=False) if x != y]
    if len(words_a) == len(words_b) and changed and max(changed) < _ONE_TYPO_FROM:
        return None  # "guide-en" and "guide-de"
    return typos


def _is_plausible(dead: _Loose, live: _Loose) -> bool:
    """Not if they differ in digits alone (`.mp3`, `.mp4`), or are files of different kinds."""
    kinds = {_KINDS.get(url.extension or "html") for url in (dead, live)} - {None}
    added_or_dropped = not (dead.extension and live.extension)
    return (added_or_dropped or len(kinds) < 2) and _DIGITS.sub("", dead.url) != _DIGITS.sub("", live.url)
