"""Which series a page is part of, and which of its links are of its own kind, as far as their URLs tell."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.traps.trail import SET_OF_NAMES, Choice
from crawlkit.urls.patterns import pattern_of

_WORD = re.compile(r"[^/,;+.:|~_= -]+")
# These two stand for a segment in a pattern.
_NUMBERED = "*"
_ANY_WORD = "~"


class Variation(NamedTuple):
    """How a link of a page's own kind differs from the page."""

    adds_a_filter: bool
    has_same_pattern: bool
    choice: Choice | None  # the one thing that it changes, if it keeps all else


class ComparedUrl:
    """A URL, split into the parts that are compared."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.site = urls.site(url)
        path, _, self.query = url[len(urls.origin(url)) :].partition("?")
        self.segments = path.split("/")
        self.pattern = urls.path(pattern_of(url)).split("/")
        self.parameters: set[tuple[str, str]] = set()
        self.words: list[str] = _WORD.findall(unquote(path))
        for parameter in filter(None, self.query.split("&")):
            name, _, value = parameter.partition("=")
            self.parameters.add((name, value))
            value_words = _WORD.findall(unquote(value)) or [""]
            self.words += [f"{name}={word}" for word in value_words]
        self.names = sorted({name for name, _ in self.parameters})
        self.word_set = set(self.words)

    def extends(self, other: "ComparedUrl") -> bool:
        """Tell whether it has all the words of the other URL, and more."""
        return self.site == other.site and len(self.words) > len(other.words) and self.word_set >= other.word_set

    def added_to(self, shorter: "ComparedUrl") -> str:
        """Return the words that it adds to the other URL. Of a parameter, only the name counts."""
        return " ".join(sorted({word.partition("=")[0] for word in self.word_set - shorter.word_set}))

    def set_of_names(self) -> str:
        """Return its parameters' names as one choice."""
        return SET_OF_NAMES + "&".join(self.names)


class SeriesLinks:
    """The series that a page is part of, and those of its new links that would carry it on.

    A link is of the page's kind if its URL differs only in numbers, in the values of parameters, or in one segment.
    It is so too if it adds to the URL what the page before also offered, as a filter or a relative link does.
    """

    def __init__(self, url: str, targets: Iterable[str], every_target: Iterable[str]) -> None:
        """`targets` are those of the page's links that were never queued."""
        self._page = ComparedUrl(url)
        self._links = [ComparedUrl(target) for target in targets]
        self.same_kind: dict[str, Variation] = {}  # by URL
        for link in self._links:
            if variation := self._variation(link):
                self.same_kind[link.url] = variation
        self.name = self._series_name(every_target) if self.same_kind else ""
        self.own_choice: str | None = None  # what the page itself has chosen, if it is a view of something
        self.has_subpages = False  # it has pages below it that are no filters, as in a tree
        self.longer_count = 0  # how many of the links extend its URL

    def add_longer(self, referrer: str, offered: Callable[[], set[str]]) -> None:
        """Add the links that extend the URL by what the referrer offered too. `offered` gives its links' words."""
        page = self._page
        parent = ComparedUrl(referrer)
        longer = [link for link in self._links if link.extends(page)]
        self.longer_count = len(longer)
        if not longer:
            return
        words = offered()
        repeated = [link for link in longer if link.word_set - page.word_set <= words]
        has_same_offers = 2 * len(repeated) > len(longer)
        # A filter that is chosen is not offered again. A folder may well hold another of its name.
        is_nested = any(link.word_set == page.word_set and link.query == page.query for link in repeated)
        are_filters = has_same_offers and len(repeated) > 1 and not is_nested
        self.has_subpages = not are_filters
        if page.query and any(link.segments == page.segments for link in longer):
            self.name = views_of(page.url)
        if not has_same_offers:
            return
        if self.same_kind and not page.query and not page.extends(parent):
            return  # the pages of a pager have like things below them too

        self.name = views_of(page.url if page.query else referrer)
        for link in repeated:
            choice = link.added_to(page) if are_filters else None
            self.same_kind[link.url] = Variation(are_filters, link.segments == page.segments, choice)
        if are_filters and page.extends(parent):
            self.own_choice = page.added_to(parent)
            if not page.query:  # nothing tells where in the path the filters begin
                self.name = f"filters in the paths of {page.site}"

    def add_other_views(self) -> None:
        """Add every other query of the same path. This is for a page that search engines are told to leave alone."""
        page = self._page
        self.name = views_of(page.url)
        self.has_subpages = False
        self.own_choice = self.own_choice or page.set_of_names()
        for link in self._links:
            has_same_path = link.site == page.site and link.segments == page.segments
            if link.query and has_same_path and link.url not in self.same_kind:
                self.same_kind[link.url] = Variation(False, has_same_pattern=True, choice=link.set_of_names())

    def _variation(self, link: ComparedUrl) -> Variation | None:
        page = self._page
        if link.site != page.site or link.names != page.names:
            return None
        has_same_pattern = link.pattern == page.pattern
        if has_same_pattern or link.query != page.query or self._place_of_other_word(link) is not None:
            return Variation(False, has_same_pattern, self._choice(link))
        return None

    def _place_of_other_word(self, link: ComparedUrl) -> int | None:
        """Return the place of the one segment in which the two patterns have different words."""
        pattern = self._page.pattern
        places = _differences(pattern, link.pattern)
        if len(places) != 1:
            return None
        place = places[0]
        words = (pattern[place], link.pattern[place])
        return place if all(words) and _NUMBERED not in words else None

    def _choice(self, link: ComparedUrl) -> Choice | None:
        """Return the one parameter or segment that the link changes."""
        page = self._page
        if link.segments == page.segments:
            names = {name for name, _ in link.parameters.symmetric_difference(page.parameters)}
            return names.pop() if len(names) == 1 else None
        places = _differences(page.segments, link.segments)
        if len(places) == 1 and link.query == page.query and not link.extends(page):
            return places[0]
        return None

    def _series_name(self, every_target: Iterable[str]) -> str:
        """Name the series by what its URLs share, so that a trap with many entrances is one series."""
        page = self._page
        names = "&".join(page.names)
        links = [link for link in self._links if link.url in self.same_kind]
        if any(link.pattern != page.pattern and link.query != page.query for link in links):
            return f"{page.site}?{names}"  # a token that goes from page to page
        pattern = list(page.pattern)
        places = {self._place_of_other_word(link) for link in links}
        last = len(pattern) - 1 if pattern[-1] else len(pattern) - 2  # a final slash aside
        if last in places or None not in places:
            places |= {self._place_of_other_word(ComparedUrl(target)) for target in every_target}
            for place in places:
                if place is not None:
                    pattern[place] = _ANY_WORD
        return f"{page.site}{'/'.join(pattern)}?{names}"


def words_of(targets: Iterable[str]) -> set[str]:
    """Return every word in these URLs."""
    return {word for target in targets for word in ComparedUrl(target).words}


def views_of(url: str) -> str:
    """Name the series that adds to a URL. Names of parameters are no part of it, as filters have every set."""
    return f"views of {pattern_of(url)}"


def _differences(one: list[str], other: list[str]) -> list[int]:
    """Return the places in which two paths of one length differ."""
    if len(one) != len(other):
        return []
    return [place for place, segment in enumerate(one) if segment != other[place]]
