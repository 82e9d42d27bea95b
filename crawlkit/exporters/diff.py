"""`crawlkit diff`: what changed from one crawl to another, as text, JSON or Markdown."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import islice
from typing import BinaryIO, NamedTuple

from crawlkit.exporters.digest import ITEMS_SHOWN, Digest, code, finding_item
from crawlkit.exporters.gate import why_unfinished
from crawlkit.exporters.places import at_line, link_words
from crawlkit.exporters.source import StoredCrawl
from crawlkit.outcomes import NO_ANSWER
from crawlkit.store.comparison import Comparison, PageChange
from crawlkit.store.results import Finding
from crawlkit.text import counted, printable

REFERRERS_SHOWN = 5


Row = Finding | PageChange


class Section(NamedTuple):
    key: str
    rows: Iterator[Row]

    @property
    def title(self) -> str:
        return self.key.replace("_", " ").capitalize()


class Diff:
    def __init__(self, old: StoredCrawl, new: StoredCrawl) -> None:
        self.old, self.new = old, new
        self.comparison = Comparison(old.database, new.database)

    def close(self) -> None:
        self.comparison.close()

    def sections(self) -> Iterator[Section]:
        yield Section("new_findings", self.comparison.new_findings())
        yield Section("fixed_findings", self.comparison.fixed_findings())
        yield Section("pages_changed", self.comparison.pages_changed())
        yield Section("pages_added", self.comparison.pages_added())
        yield Section("pages_removed", self.comparison.pages_removed())

    def notices(self) -> Iterator[str]:
        for before, after in self.comparison.origins.items():
            yield f"URLs on {before} and {after} are compared by path"
        for name, source, seeming in (
            ("old", self.old, "added or new"),
            ("new", self.new, "removed or fixed"),
        ):
            if unfinished := why_unfinished(source):
                yield f"the {name} crawl did not finish ({unfinished}), so what it missed shows as {seeming}"
            elif pending := source.results.pending_count():
                yield f"the {name} crawl left {counted(pending, 'URL')}, so what it missed shows as {seeming}"


def write_text(diff: Diff, file: BinaryIO) -> None:
    file.writelines(f"{printable(line)}\n".encode() for line in _text_lines(diff))


def _text_lines(diff: Diff) -> Iterator[str]:
    counts = {}
    for section in diff.sections():
        count = 0
        for count, row in enumerate(section.rows, 1):
            if count == 1:
                yield section.title
            yield from _row_lines(row, with_referrers=section.key == "new_findings")
        if count:
            counts[section.title] = count
            yield ""
    yield from (f"Note: {notice}." for notice in diff.notices())
    yield _totals(counts)


def _row_lines(row: Row, with_referrers: bool) -> Iterator[str]:
    if isinstance(row, PageChange):
        yield f"  {_statuses(row)}  {row.url}"
        return
    yield f"  {row.kind}  {row.url}: {row.message}"
    if with_referrers:
        for link in row.found_on[:REFERRERS_SHOWN]:
            yield f"      on {at_line(link.url, link.line)} ({link_words(link)})"
        if row.found_on_count > REFERRERS_SHOWN:
            yield f"      and {row.found_on_count - REFERRERS_SHOWN:,} more"


def write_json(diff: Diff, file: BinaryIO) -> None:
    """In ASCII, so that no control character reaches a terminal."""
    head = {"old": diff.old.base_url, "new": diff.new.base_url, "notices": list(diff.notices())}
    file.write(json.dumps(head).removesuffix("}").encode())
    for section in diff.sections():
        file.write(f',\n "{section.key}": ['.encode())
        separator = ""
        for row in section.rows:
            fields = row._asdict() if isinstance(row, PageChange) else asdict(row)
            fields.pop("is_new", None)
            file.write(f"{separator}\n  {json.dumps(fields)}".encode())
            separator = ","
        file.write(b"]")
    file.write(b"}\n")


def write_markdown(diff: Diff, file: BinaryIO) -> None:
    digest, items, counts = Digest(), {}, {}
    for section in diff.sections():
        if first := [_item(row) for row in islice(section.rows, ITEMS_SHOWN)]:
            items[section.title] = first
            counts[section.title] = len(first) + sum(1 for _ in section.rows)
    digest.add(f"## Changes to {code(diff.new.base_url)}")
    digest.add(_totals(counts))
    for notice in diff.notices():
        digest.add(f"Note: {code(notice)}")
    for title, count in counts.items():
        digest.add_list(title, items[title], count, "`crawlkit diff` has all")
    file.write(digest.encode())


def _item(row: Row) -> str:
    if isinstance(row, PageChange):
        return f"- {code(row.url)}: {_statuses(row)}"
    return finding_item(row, row.found_on, at_line, label=f"**{row.kind}** ")


def _statuses(page: PageChange) -> str:
    known = (status for status in (page.old_status, page.new_status) if status is not None)
    return " -> ".join("no answer" if status == NO_ANSWER else str(status) for status in known)


def _totals(counts: dict[str, int]) -> str:
    return " ".join(f"{title}: {count:,}." for title, count in counts.items()) or "No differences."


WRITERS: dict[str, Callable[[Diff, BinaryIO], None]] = {
    "text": write_text,
    "json": write_json,
    "markdown": write_markdown,
}
