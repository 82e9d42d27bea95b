"""An earlier crawl's pages, to tell what a release has changed or taken away."""

from collections.abc import Iterator
from typing import NamedTuple

from crawlkit import urls
from crawlkit.history.comparison import moved_origins, start_origins
from crawlkit.store.database import Database
from crawlkit.store.reader import CrawlReader
from crawlkit.text.masking import has_secret


class EarlierPage(NamedTuple):
    id: int  # in the earlier crawl
    url: str  # where this crawl would find it
    title: str | None
    depth: int | None
    is_html: bool


class FactChange(NamedTuple):
    url: str
    fact: str
    old: str | None
    new: str | None


class EarlierCrawl:
    """URLs on a start origin that only the earlier crawl has are read as if on this crawl's."""

    def __init__(self, earlier: Database, current: Database) -> None:
        self.database, self._current = earlier, current
        self.reader = CrawlReader(earlier)
        self._origins = moved_origins(start_origins(earlier), start_origins(current))
        self._earlier_origins = {now: then for then, now in self._origins.items()}

    def published(self) -> Iterator[EarlierPage]:
        """The pages and documents that it found fit for a sitemap."""
        query = """SELECT id, url, title, depth, is_html FROM reach JOIN answer USING (url_id) JOIN url ON id = url_id
                   WHERE publish ORDER BY url"""
        for url_id, url, *rest in self.database.execute(query):
            if not has_secret(url):  # earlier versions listed these
                yield EarlierPage(url_id, _on_other_origin(url, self._origins), *rest)

    def changed_facts(self) -> Iterator[FactChange]:
        """Of the pages that both crawls have, by URL."""
        query = """SELECT url, title, description, canonical, indexable, why_not_indexable FROM pages"""
        for url, *now, is_indexable, why_not in self._current.execute(f"{query} ORDER BY url"):
            if row := self.database.execute(f"{query} WHERE url = ?", (self.url_then(url),)).fetchone():
                _, *then, was_indexable, why_not_then = row
                for fact, old, new in zip(("title", "description", "canonical"), then, now, strict=True):
                    if old != new and not (fact == "canonical" and new and old == self.url_then(new)):
                        yield FactChange(url, fact, old, new)
                if was_indexable != is_indexable:
                    yield FactChange(url, "indexability", why_not_then or "indexable", why_not or "indexable")

    def url_then(self, url: str) -> str:
        return _on_other_origin(url, self._earlier_origins)

    def had(self, url: str) -> bool:
        """Whether a URL of this crawl answered 200 then."""
        return bool(self.database.value("SELECT status_code = 200 FROM resources WHERE url = ?", self.url_then(url)))


def _on_other_origin(url: str, origins: dict[str, str]) -> str:
    origin = urls.origin(url)
    return origins.get(origin, origin) + url[len(origin) :]
