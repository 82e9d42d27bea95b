"""Comparing a crawl with an earlier one: what is known, new, fixed or not compared, and which pages differ.

A baseline and `crawlkit diff` both get their answers here. Both crawls are only read, and what is looked up waits in
temporary tables.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice, zip_longest
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, NamedTuple

from crawlkit.history.earlier import EarlierCrawl
from crawlkit.history.fixed import Recheck
from crawlkit.history.setup import Setup
from crawlkit.store.database import Database
from crawlkit.store.results import FOUND_ON_LIMIT, Finding, Referrer, Results
from crawlkit.store.scratch import ScratchTable, in_order
from crawlkit.text.masking import comparable

if TYPE_CHECKING:
    from crawlkit.history.moves import Moves

_PAGE_FACTS = "SELECT url, title, description, canonical, indexable, why_not_indexable FROM pages"
_STATUSES = "SELECT url, status FROM url CROSS JOIN answer ON url_id = id WHERE internal ORDER BY url"


class PageChange(NamedTuple):
    """A URL in scope, with its status in each crawl. None: that crawl did not request it."""

    url: str
    old_status: int | None
    new_status: int | None


class PageMove(NamedTuple):
    """A page of the earlier crawl whose URL now redirects to another page."""

    url: str
    old_url: str


class FactChange(NamedTuple):
    """A fact of a page that differs between the crawls."""

    url: str
    fact: str
    old: str | None
    new: str | None
    old_url: str | None = None  # if the page has moved


class _PageFacts(NamedTuple):
    """A row of `_PAGE_FACTS`."""

    url: str
    title: str | None
    description: str | None
    canonical: str | None
    indexable: bool
    why_not_indexable: str | None


class Comparison(ABC):
    """A crawl's findings against earlier ones, which come from a crawl or from a baseline file."""

    def __init__(self, database: Database, before: Setup) -> None:
        self.database = database
        self.before = before
        self.now = Setup.of(database)

    @property
    def uncompared_kinds(self) -> frozenset[str]:
        """The kinds that only the current crawl checked. Their findings are neither new nor known."""
        return self.now.kinds - self.before.kinds

    def differences(self, old_name: str, new_name: str) -> list[str]:
        """Say how the checks and options differ, calling the two crawls by these names."""
        return list(self.now.differences(self.before, old_name, new_name))

    @abstractmethod
    def known(self) -> Iterator[tuple[int, list[int]]]:
        """Yield the id of each finding that was there before, and the positions of its referrers that were not."""

    @abstractmethod
    def fixed(self, complete: bool) -> Iterator[Finding]:
        """Yield the earlier findings that were looked for again and not found. `url_now` translates their URLs.

        `complete` says whether the current crawl reached every URL that it meant to.
        """

    def partly_fixed(self) -> Iterator[Finding]:
        """Yield the earlier findings that remain in fewer places, each with only the referrers that were fixed."""
        return iter(())

    @abstractmethod
    def url_now(self, url: str) -> str:
        """Return the URL that the current crawl has for an earlier one."""


class CrawlComparison(Comparison):
    """A crawl against an earlier crawl, which has each finding's referrers and the pages too."""

    def __init__(self, earlier: EarlierCrawl, database: Database) -> None:
        super().__init__(database, Setup.of(earlier.database))
        self.earlier = earlier
        self._old = Results(earlier.database)
        self._new = Results(database)

    def url_now(self, url: str) -> str:
        return self.earlier.origins.url_now(url)

    @cached_property
    def moves(self) -> "Moves":
        from crawlkit.history.moves import Moves  # a crawl without a baseline does not load it

        return Moves(self.earlier, self.database, self._new.topology)

    @cached_property
    def _moved_to(self) -> ScratchTable:
        """The present URL of each page that redirects, by its former one."""
        return ScratchTable(self.moves.redirected())

    # Findings

    def known(self) -> Iterator[tuple[int, list[int]]]:
        for finding_id, finding in self._new.numbered_findings():
            if old_ids := self._old_ids(finding):
                yield finding_id, [position for position, _ in self._new_referrers(finding_id, old_ids)]

    def new(self) -> Iterator[Finding]:
        """Yield the findings that are new or have new referrers, each with only those referrers."""
        for finding_id, finding in self._new.numbered_findings():
            if finding.kind in self.uncompared_kinds:
                continue
            old_ids = self._old_ids(finding)
            referrers = (referrer for _, referrer in self._new_referrers(finding_id, old_ids))
            first = list(islice(referrers, FOUND_ON_LIMIT))
            if first or not old_ids:
                count = len(first) + sum(1 for _ in referrers)
                yield replace(finding, found_on=first, found_on_count=count, is_new=True)

    def uncompared(self) -> Iterator[Finding]:
        """Yield the findings of the kinds that the earlier crawl did not check."""
        for kind in sorted(self.uncompared_kinds):
            yield from self._new.findings(kind)

    def fixed(self, complete: bool) -> Iterator[Finding]:
        recheck = Recheck(self.database, self.before, complete)
        findings = self.database.execute("SELECT kind, url FROM finding")
        still_there = ScratchTable((self._key(kind, url), True) for kind, url in findings)
        for finding_id, finding in self._old.numbered_findings():
            if any(map(still_there.get, self._old_keys(finding.kind, finding.url))):
                continue
            referrers = list(islice(self._old.referrers(finding_id), FOUND_ON_LIMIT))
            pages = {self.url_now(referrer.url) for referrer in referrers}
            if recheck.looked_for(finding.kind, self.url_now(finding.url), pages):
                yield replace(finding, found_on=referrers)

    def partly_fixed(self) -> Iterator[Finding]:
        recheck = Recheck(self.database, self.before, complete=False)
        findings = self.database.execute("SELECT kind, url, id FROM finding WHERE found_on_count")
        new_ids = ScratchTable((self._key(kind, url), finding_id) for kind, url, finding_id in findings)
        for old_id, finding in self._old.numbered_findings():
            new_id = new_ids.get(self._key(finding.kind, finding.url)) if finding.found_on_count else None
            if new_id is None or self._is_on_the_same_pages(old_id, new_id):
                continue
            gone = self._referrers_gone(old_id, new_id)
            fixed = [
                each for each in gone if recheck.looked_at_link(finding.kind, self.url_now(each.url), each.written)
            ]
            if fixed:
                yield replace(finding, found_on=fixed, found_on_count=len(fixed))

    def _is_on_the_same_pages(self, old_id: int, new_id: int) -> bool:
        """Tell quickly that a finding has lost no referrer, as most have not."""
        query = "SELECT url FROM referrer CROSS JOIN url ON id = source_id WHERE finding_id = ? ORDER BY position"
        pages = zip_longest(self.earlier.database.execute(query, (old_id,)), self.database.execute(query, (new_id,)))
        return all(old == new for old, new in pages)

    def _referrers_gone(self, old_id: int, new_id: int) -> Iterator[Referrer]:
        """Yield as many of a page's earlier referrers as it has lost. A link that was only reworded is not lost."""
        texts = ScratchTable((self._key(new_id, each.url), each.text) for each in self._new.referrers(new_id))
        for page, group in groupby(self._old.referrers(old_id), attrgetter("url")):
            referrers = list(group)
            texts_now = texts.all(self._key(new_id, page))
            if len(referrers) > len(texts_now):
                those_kept_first = sorted(referrers, key=lambda referrer: referrer.text not in texts_now)
                yield from those_kept_first[len(texts_now) :]

    def _key(self, owner: str | int, url: str) -> str:
        """Make the key of a URL under a kind or a finding's id. It is the same in both crawls, whatever the secrets."""
        return f"{owner} {self.url_now(comparable(url))}"

    def _old_keys(self, owner: str | int, url: str) -> Iterator[str]:
        """Yield the key of an earlier URL, and that of where it has moved: a page takes its findings along."""
        yield self._key(owner, url)
        page, sign, fragment = url.partition("#")
        if self._moved_to and (moved := self._moved_to.get(self.url_now(page))):
            yield self._key(owner, moved + sign + fragment)

    def _old_ids(self, finding: Finding) -> list[int]:
        """Find a finding in the earlier crawl. That may have its URL on both origins."""
        return self._old_findings.all(self._key(finding.kind, finding.url))

    def _new_referrers(self, finding_id: int, old_ids: list[int]) -> Iterator[tuple[int, Referrer]]:
        for position, referrer in enumerate(self._new.referrers(finding_id)):
            if not any(self._old_referrers.get(self._key(old_id, referrer.url)) for old_id in old_ids):
                yield position, referrer

    @cached_property
    def _old_findings(self) -> ScratchTable:
        # What was in grace has not failed a crawl yet, and would never do so if it became known.
        rows = self.earlier.database.execute("SELECT kind, url, id FROM finding WHERE NOT in_grace")
        return ScratchTable((key, finding_id) for kind, url, finding_id in rows for key in self._old_keys(kind, url))

    @cached_property
    def _old_referrers(self) -> ScratchTable:
        query = """SELECT finding_id, coalesce(u.url, s.url) FROM referrer
                   LEFT JOIN url u ON u.id = source_id LEFT JOIN side_file s ON s.id = -source_id"""
        rows = self.earlier.database.execute(query)
        return ScratchTable((key, True) for finding_id, url in rows for key in self._old_keys(finding_id, url))

    # Pages

    def pages_moved(self) -> Iterator[PageMove]:
        """Yield the pages that now redirect to another page, other than the home page."""
        for url, new_url in self.moves.redirected():
            yield PageMove(new_url, self.earlier.url_then(url))

    def pages_added(self) -> Iterator[PageChange]:
        """Yield the URLs that only the current crawl requested, and that no page has moved to."""
        targets = ScratchTable((comparable(url), True) for url in self._moved_to.values())
        return (page for page in self._paired_pages() if page.old_status is None and page.url not in targets)

    def pages_removed(self) -> Iterator[PageChange]:
        """Yield the URLs that only the earlier crawl requested, as it had them, less the pages that have moved."""
        unrequested = (page for page in self._paired_pages() if page.new_status is None)
        removed = (page for page in unrequested if self.url_now(page.url) not in self._moved_to)
        return map(PageChange._make, in_order(removed))

    def pages_changed(self) -> Iterator[PageChange]:
        """Yield the URLs whose status has changed."""
        for page in self._paired_pages():
            if page.old_status is not None and page.new_status is not None and page.old_status != page.new_status:
                yield page

    def facts_changed(self) -> Iterator[FactChange]:
        """Yield the facts that differ, of the pages that both crawls have: at one URL, or at both ends of a move."""
        moved_from = ScratchTable((move.url, move.old_url) for move in self.pages_moved())
        for new in map(_PageFacts._make, self.database.execute(f"{_PAGE_FACTS} ORDER BY url")):
            if new.url not in self._moved_to:  # or it is only a page that refreshes
                yield from self._facts_against(self.earlier.url_then(new.url), new)
            for old_url in moved_from.all(new.url):
                yield from (change._replace(old_url=old_url) for change in self._facts_against(old_url, new))

    def _facts_against(self, old_url: str, new: _PageFacts) -> Iterator[FactChange]:
        row = self.earlier.database.execute(f"{_PAGE_FACTS} WHERE url = ?", (old_url,)).fetchone()
        if row is None:
            return
        old = _PageFacts._make(row)
        if old.title != new.title:
            yield FactChange(new.url, "title", old.title, new.title)
        if old.description != new.description:
            yield FactChange(new.url, "description", old.description, new.description)
        if old.canonical != new.canonical and not self._has_moved(old.canonical, new.canonical):
            yield FactChange(new.url, "canonical", old.canonical, new.canonical)
        if old.indexable != new.indexable:
            before = old.why_not_indexable or "indexable"
            yield FactChange(new.url, "indexability", before, new.why_not_indexable or "indexable")

    def _has_moved(self, old_url: str | None, new_url: str | None) -> bool:
        """Tell whether two URLs name one page, which has moved with its site or by a redirect."""
        if not (old_url and new_url):
            return False
        url = self.url_now(old_url)
        return self.url_now(new_url) in (url, self._moved_to.get(url))

    def _paired_pages(self) -> Iterator[PageChange]:
        """Pair the URLs of both crawls by path, and yield each pair and each URL that has no partner."""
        for key, rows in groupby(in_order(self._page_rows(), keys=2), itemgetter(0)):
            first: dict[str, tuple[str, int]] = {}
            for _, _, crawl, url, status in rows:
                first.setdefault(crawl, (url, status))
            old_url, old_status = first.get("old", (key, None))
            if "new" in first:
                _, new_status = first["new"]
                yield PageChange(key, old_status, new_status)
            else:
                yield PageChange(old_url, old_status, None)

    def _page_rows(self) -> Iterator[tuple[str, int, str, str, int]]:
        """Yield each requested URL of both crawls: the key that pairs it, a rank, its crawl, itself and its status."""
        for url, status in self.earlier.database.execute(_STATUSES):
            key = self.url_now(comparable(url))
            rank = 0 if key != comparable(url) else 1  # of a path on both origins, the one on its own origin counts
            yield key, rank, "old", url, status
        for url, status in self.database.execute(_STATUSES):
            yield comparable(url), 0, "new", url, status
