"""Which of a page's links are more of its own kind, as far as their URLs tell."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.urls.patterns import pattern_of

Choice = str | int  # a parameter's name, the words that a filter adds to a path, or the place of a segment
SET_OF_NAMES = "?"  # begins a choice that is a whole set of parameters

_WORD = re.compile(r"[^/,;+.:|~_= -]+")
_NUMBERED, _ANY_WORD = "*", "~"


class Kin(NamedTuple):
    """A link to more of a page's own kind."""

    adds_a_filter: bool
    has_same_pattern: bool
    choice: Choice | None  # the one thing that it changes, if it keeps all else


class Address:
    """The parts of a URL that are compared."""

    def __init__(self, url: str) -> None:
        self.url, self.site = url, urls.site(url)
        path, _, self.query = url[len(urls.origin(url)) :].partition("?")
        self.segments = path.split("/")
        self.pattern = urls.path(pattern_of(url)).split("/")
        pairs = [parameter.partition("=")[::2] for parameter in self.query.split("&") if parameter]
        self.parameters, self.names = set(pairs), sorted({name for name, _ in pairs})
        self.words = _WORD.findall(unquote(path))
        self.words += [f"{name}={word}" for name, value in pairs for word in _WORD.findall(unquote(value)) or [""]]
        self.word_set = set(self.words)

    def extends(self, other: "Address") -> bool:
        """Whether it has all the words of the other URL, and more."""
        return self.site == other.site and len(self.words) > len(other.words) and self.word_set >= other.word_set


class Family:
    """The series that a page is part of, and those of its new links that would carry it on.

    A link is of the page's kind if its URL differs only in numbers, in the values of parameters, or in one segment.
    It is so too if it adds to the URL what the page before also offered, as a filter or a relative link does.
    """

    def __init__(self, url: str, targets: Iterable[str], every_target: Iterable[str]) -> None:
        """`targets` are those of the page's links that were never queued."""
        self._page, self._links = Address(url), list(map(Address, targets))
        self.kin = {link.url: kin for link in self._links if (kin := self._variation(link))}
        self.name = self._name([link for link in self._links if link.url in self.kin], every_target) if self.kin else ""
        self.own_choice: str | None = None  # what the page itself has chosen, if it is a view of something
        self.branches = False  # whether it has pages below it that are no filters, as in a tree
        self.longer = 0  # how many of the links extend its URL

    def add_longer(self, before: str, offered: Callable[[], set[str]]) -> None:
        """Add the links that extend the URL. `before` is the page that led here, and `offered` its links' words."""
        page, parent = self._page, Address(before)
        longer = [link for link in self._links if link.extends(page)]
        self.longer = len(longer)
        if not longer:
            return
        words = offered()
        repeated = [link for link in longer if link.word_set - page.word_set <= words]
        has_same_offers = 2 * len(repeated) > len(longer)
        # A filter that is chosen is not offered again. A folder may well hold another of its name.
        is_nested = any(link.word_set == page.word_set and link.query == page.query for link in repeated)
        is_filtered = has_same_offers and len(repeated) > 1 and not is_nested
        self.branches = not is_filtered
        if page.query and any(link.segments == page.segments for link in longer):
            self.name = views_of(page.url)
        if not has_same_offers or (self.kin and not page.query and not page.extends(parent)):
            return  # the pages of a pager have like things below them too
        self.name = views_of(page.url if page.query else before)
        for link in repeated:
            choice = _addition(link, page) if is_filtered else None
            self.kin[link.url] = Kin(is_filtered, link.segments == page.segments, choice)
        if is_filtered and page.extends(parent):
            self.own_choice = _addition(page, parent)
            if not page.query:  # nothing tells where in the path the filters begin
                self.name = f"filters in the paths of {page.site}"

    def add_other_views(self) -> None:
        """Add every other query of the same path. It is for a page that search engines are told to leave alone."""
        page = self._page
        self.name, self.branches = views_of(page.url), False
        self.own_choice = self.own_choice or SET_OF_NAMES + "&".join(page.names)
        for link in self._links:
            if link.query and (link.site, link.segments) == (page.site, page.segments) and link.url not in self.kin:
                self.kin[link.url] = Kin(False, True, SET_OF_NAMES + "&".join(link.names))

    def _variation(self, link: Address) -> Kin | None:
        page = self._page
        if link.site != page.site or link.names != page.names:
            return None
        if link.pattern == page.pattern:
            return Kin(False, True, self._choice(link))
        if link.query != page.query or self._other_word(link) is not None:
            return Kin(False, False, self._choice(link))
        return None

    def _other_word(self, link: Address) -> int | None:
        """The place of the one segment in which the two patterns have different words."""
        pattern = self._page.pattern
        places = _differences(pattern, link.pattern)
        if len(places) != 1:
            return None
        pair = pattern[places[0]], link.pattern[places[0]]
        return places[0] if all(pair) and _NUMBERED not in pair else None

    def _choice(self, link: Address) -> Choice | None:
        page = self._page
        if link.segments == page.segments:
            names = {name for name, _ in link.parameters ^ page.parameters}
            return names.pop() if len(names) == 1 else None
        places = _differences(page.segments, link.segments)
        return places[0] if len(places) == 1 and link.query == page.query and not link.extends(page) else None

    def _name(self, kin: list[Address], every_target: Iterable[str]) -> str:
        """Name the series by what its URLs share, so that a trap with many entrances is one series."""
        page, names = self._page, "&".join(self._page.names)
        if any(link.pattern != page.pattern and link.query != page.query for link in kin):
            return f"{page.site}?{names}"  # a token that goes from page to page
        pattern, places = list(page.pattern), set(map(self._other_word, kin))
        last = len(pattern) - (1 if pattern[-1] else 2)
        if last in places or None not in places:
            for place in {self._other_word(Address(target)) for target in every_target} | places:
                if place is not None:
                    pattern[place] = _ANY_WORD
        return f"{page.site}{'/'.join(pattern)}?{names}"


def words_of(targets: Iterable[str]) -> set[str]:
    """Every word in these URLs, for `Family`."""
    return {word for target in targets for word in Address(target).words}


def views_of(url: str) -> str:
    """The name of the series that adds to a URL. Names of parameters are no part of it, as filters have every set."""
    return f"views of {pattern_of(url)}"


def _addition(longer: Address, shorter: Address) -> str:
    """The words that one URL adds to the other. Of a parameter, only the name counts."""
    return " ".join(sorted({word.partition("=")[0] for word in longer.word_set - shorter.word_set}))


def _differences(one: list[str], other: list[str]) -> list[int]:
    """The places in which two paths of one length differ."""
    if len(one) != len(other):
        return []
    return [place for place, segment in enumerate(one) if segment != other[place]]
