"""Which texts are new, changed, moved or removed since an earlier crawl."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from difflib import unified_diff
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from crawlkit.content.blocks import Block, encode, own_blocks, own_text
from crawlkit.content.texts import Texts, has_content
from crawlkit.errors import CrawlkitError
from crawlkit.history.earlier import EarlierCrawl, previous_path
from crawlkit.history.moves import Fate, Moves
from crawlkit.store.database import Database
from crawlkit.store.scratch import ScratchTable

_LINES_STORED = 200  # of a page, for the report
_LINES_OF_A_DIFF_HEAD = 2


class Change(StrEnum):
    """What has happened to a page's text."""

    NEW = "new"
    CHANGED = "changed"
    MOVED = "moved"
    REMOVED = "removed"


class TextChange(NamedTuple):
    """A line of changes.jsonl, with the lines of the text that differ. Each of those begins with `-` or `+`."""

    url: str
    change: Change
    old_url: str | None = None
    lines: Sequence[str] = ()


def previous_with_content(database: Database) -> AbstractContextManager[EarlierCrawl | None]:
    """Open the last crawl that finished in the same folder. It is None unless there is one with `content`."""
    try:
        previous = EarlierCrawl.open(previous_path(database), database)
    except CrawlkitError:
        return nullcontext()
    if has_content(previous.database):
        return previous
    previous.database.close()
    return nullcontext()


def differs(
    old: Sequence[Block], old_template: frozenset[int], new: Sequence[Block], new_template: frozenset[int]
) -> bool:
    """Tell whether a page's own text has changed.

    A block that only one of the two crawls took for template is no change either: the site around it has changed.
    """
    if old == new or own_text(old, old_template) == own_text(new, new_template):
        return False
    both = old_template | new_template
    return own_text(old, both) != own_text(new, both)


class TextComparison:
    """The texts of a crawl that has been analysed, beside those of an earlier one."""

    def __init__(self, moves: Moves, database: Database) -> None:
        self._moves = moves
        self._origins = moves.earlier.origins
        self._old = Texts(moves.earlier.database)
        self._new = Texts(database)

    def changes(self) -> Iterator[TextChange]:
        """Yield what has become of the old pages, and then the new ones."""
        arrived = ScratchTable()  # where pages have moved to
        has_added = any(True for _ in self._added())
        for old_url in self._old.known_urls():
            if change := self._change_of(old_url, has_added):
                if change.change is Change.MOVED:
                    arrived.add(change.url, old_url)
                yield change
        yield from (TextChange(url, Change.NEW) for url in self._added() if url not in arrived)

    def unchecked(self) -> Iterator[tuple[str, list[Block]]]:
        """Yield each old page that has failed or was not reached, with its own blocks."""
        for old_url in self._old.known_urls():
            url = self._origins.url_now(old_url)
            if not self._new.is_published(url) and self._is_unchecked(url):
                yield old_url, own_blocks(self._old.blocks(old_url) or [], self._old.template(old_url))

    def _added(self) -> Iterator[str]:
        return (url for url in self._new.published_urls() if not self._was_known(url))

    def _was_known(self, url: str) -> bool:
        return self._old.is_known(self._origins.url_then(url)) or self._old.is_known(url)

    def _change_of(self, old_url: str, has_added: bool) -> TextChange | None:
        url = self._origins.url_now(old_url)
        if self._new.is_published(url):
            lines = self._changed_lines(old_url, url)
            if url != old_url:  # the site has another origin
                return TextChange(url, Change.MOVED, old_url, lines)
            return TextChange(url, Change.CHANGED, None, lines) if lines else None
        if self._is_unchecked(url):
            return None
        landing = self._moves.landing(url)
        target = landing.url if landing.fate is Fate.MOVED else None
        if landing.fate is Fate.GONE and has_added:
            match = self._moves.match(url).url
            target = match if match and not self._was_known(match) else None
        if target and self._new.is_published(target):
            lines = [] if self._was_known(target) else self._changed_lines(old_url, target)
            return TextChange(target, Change.MOVED, old_url, lines)
        return TextChange(old_url, Change.REMOVED)

    def _is_unchecked(self, url: str) -> bool:
        """Tell whether a page that is not in the sitemap may still be good. One that only lost its links is."""
        landing = self._moves.landing(url)
        return landing.is_open or (landing.fate is Fate.STAYED and not (landing.unfit or self._new.encoded(url)))

    def _changed_lines(self, old_url: str, url: str) -> list[str]:
        old = self._old.blocks(old_url) or []
        new = self._new.blocks(url) or []
        old_template = self._old.template(old_url)
        new_template = self._new.template(url)
        if not differs(old, old_template, new, new_template):
            return []
        both = old_template | new_template
        before = own_text(old, both).replace(f"]({old_url}#", f"]({url}#")
        for then, now in self._origins.pairs:
            before = before.replace(f"]({then}/", f"]({now}/")
        return _diff(before, own_text(new, both))


def _diff(before: str, after: str) -> list[str]:
    """Return the lines that differ. Blank ones are left out, unless nothing else does."""
    lines: list[str] = []
    for keep in (str.strip, lambda line: True):
        old, new = (list(filter(keep, text.split("\n"))) for text in (before, after))
        hunks = islice(unified_diff(old, new, n=0, lineterm=""), _LINES_OF_A_DIFF_HEAD, None)
        if lines := [line for line in hunks if not line.startswith("@")]:
            break
    return lines


def store_changes(database: Database, has_failed: bool) -> None:
    """Compare an analysed crawl with the one before it, and keep the texts of the pages that it could not check.

    With those, the next crawl can tell that such a page is as it was, or that it has gone since. If no start URL
    answered, the crawl `has_failed`, and shows nothing about any page.
    """
    with previous_with_content(database) as previous, database.transaction():
        database.set(has_changes=previous is not None)
        if previous is None or has_failed:
            return
        comparison = TextComparison(Moves(previous, database), database)
        changes = comparison.changes()
        rows = ((url, kind, old, "\n".join(lines[:_LINES_STORED]), len(lines)) for url, kind, old, lines in changes)
        database.replace_rows("page_change", rows)
        database.replace_rows("kept_text", ((url, encode(own).encode()) for url, own in comparison.unchecked()))
        pending = previous.database.execute("SELECT url FROM pending_page")
        database.write("INSERT OR IGNORE INTO pending_page (url) SELECT url FROM kept_text WHERE url = ?", pending)
