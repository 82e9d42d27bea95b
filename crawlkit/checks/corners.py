"""The endless corners of a site: the URLs that were skipped as traps, with the empty pages that led to them."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from crawlkit.links import traps, urls
from crawlkit.links.patterns import pattern_of
from crawlkit.outcomes import Reason
from crawlkit.store.database import Database
from crawlkit.store.walk import Walk
from crawlkit.store.yields import Yield, YieldRow, Yields

_MOST_HOPS = 3


@dataclass
class Corner:
    site: str
    cut: dict[int, str] = field(default_factory=dict)  # id -> URL, of what was skipped for its closed group
    limited: dict[int, str] = field(default_factory=dict)  # likewise, for one of the fixed limits
    echoes: dict[int, str] = field(default_factory=dict)
    empty: dict[int, str] = field(default_factory=dict)  # its pages that were requested and showed nothing new

    @property
    def skipped(self) -> dict[int, str]:
        return self.cut | self.limited | self.echoes

    @property
    def patterns(self) -> set[str]:
        return set(map(pattern_of, (self.skipped | self.empty).values()))

    def absorb(self, other: "Corner") -> None:
        self.cut |= other.cut
        self.limited |= other.limited
        self.echoes |= other.echoes
        self.empty |= other.empty


class Corners:
    """URLs are in one corner if they share a pattern, or if empty pages of one text or one folder lead to them."""

    def __init__(self, database: Database, walk: Walk) -> None:
        query = "SELECT id, url, skipped, queued NOTNULL FROM url WHERE skipped IN (?, ?)"
        skipped = database.execute(query, (Reason.TRAP, Reason.ECHO)).fetchall()
        rows = Yields(database).pages() if skipped else ()
        self._barren = {page.id: page for page in rows if page.verdict < Yield.FIGURES}
        redirects = database.execute("SELECT url_id FROM answer WHERE redirect_id NOTNULL") if skipped else ()
        self._redirects = {url_id for (url_id,) in redirects}
        self._walk, self._joined = walk, dict[Hashable, Hashable]()
        self._corners: dict[Hashable, Corner] = {}
        keys = [pattern_of(url) if is_cut else url_id for url_id, url, _, is_cut in skipped]
        for key, (url_id, url, _, _) in zip(keys, skipped, strict=True):
            self._join(key, url_id, url)
        for page in filter(_was_in_vain, self._barren.values()):
            self._join(_text_of(page), page.id, page.url)
        for key, (url_id, url, reason, is_cut) in zip(keys, skipped, strict=True):
            corner = self._corners.setdefault(self._root(key), Corner(urls.site(url)))
            (corner.cut if is_cut else corner.limited if reason == Reason.TRAP else corner.echoes)[url_id] = url
        self._add_empty_pages()

    def __iter__(self) -> Iterator[Corner]:
        return iter(self._corners.values())

    def is_empty(self, url_id: int) -> bool:
        return url_id in self._barren and self._barren[url_id].verdict == Yield.EMPTY

    def pages_to_leave_out(self) -> Iterator[int]:
        """For the sitemap: the corners' empty pages, and on their sites any empty page that has a query."""
        sites = {corner.site for corner in self if corner.empty or corner.cut}
        for corner in self:
            yield from corner.empty
        cut = {pattern_of(url) for corner in self for url in corner.cut.values()}
        for page in self._barren.values():
            if page.verdict == Yield.VARIANT:
                above = self._barren.get(self._walk.parent[page.id]) if page.is_doubtful else None
                if pattern_of(page.url) in cut or (above and pattern_of(above.url) in cut):
                    yield page.id
            elif page.verdict < Yield.VARIANT and "?" in page.url and urls.site(page.url) in sites:
                yield page.id

    def _join(self, key: Hashable, url_id: int, url: str) -> None:
        """Join a URL's key with the text of the page that led to it, through any redirects, if that page is empty."""
        above = self._walk.parent[url_id]
        for _ in range(_MOST_HOPS):
            above = self._walk.parent[above] if above in self._redirects else above
        if (page := self._barren.get(above)) and urls.site(page.url) == urls.site(url):
            self._joined[self._root(key)] = self._root(_text_of(page))
            if "?" not in url and url.count("/") > 3:  # paths that keep growing share no pattern, but a top folder
                self._joined[self._root(key)] = self._root(_top_folder(url))

    def _root(self, key: Hashable) -> Hashable:
        while (above := self._joined.get(key, key)) != key:
            self._joined[key] = self._joined.get(above, above)
            key = above
        return key

    def _add_empty_pages(self) -> None:
        """A real page can look empty, and link into a trap. It does not have many others like it, too."""
        pages = self._barren.values()
        texts = Counter(map(_text_of, pages))
        doubted = Counter(pattern_of(page.url) for page in pages if _was_in_vain(page))
        for page in pages:
            pattern, text = pattern_of(page.url), _text_of(page)
            keys: list[Hashable] = [pattern] if doubted[pattern] >= traps.EMPTY_IN_A_GROUP // 2 else []
            keys += [text] if _was_in_vain(page) or texts[text] > traps.FREE_COPIES else []
            above = self._barren.get(self._walk.parent[page.id])
            keys += [_top_folder(page.url)] if page.is_doubtful and above and above.verdict == Yield.EMPTY else []
            if corner := next(filter(None, (self._corners.get(self._root(key)) for key in keys)), None):
                corner.empty[page.id] = page.url


def _text_of(page: YieldRow) -> Hashable:
    return urls.site(page.url), page.text


def _top_folder(url: str) -> Hashable:
    return tuple(url.split("/")[2:4])


def _was_in_vain(page: YieldRow) -> bool:
    return page.verdict == Yield.EMPTY and bool(page.is_doubtful)
