"""`crawlkit diff`: what changed from one crawl to another, as text, JSON or Markdown."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, replace
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from crawlkit.checks import CheckContext
from crawlkit.content.changes import TextChange, TextComparison
from crawlkit.core.finish_reasons import FINISHED
from crawlkit.errors import OptionError
from crawlkit.exporters.escaping import code, json_without_commands
from crawlkit.exporters.markdown import ITEMS_SHOWN, Digest, finding_item
from crawlkit.exporters.places import link_place, link_words
from crawlkit.exporters.source import StoredCrawl
from crawlkit.gate.gate import Gate, why_unfinished
from crawlkit.history.comparison import CrawlComparison, FactChange, PageChange, PageMove
from crawlkit.history.earlier import EarlierCrawl
from crawlkit.history.moves import Moves
from crawlkit.options.checks import is_named
from crawlkit.store.results import FOUND_ON_LIMIT, Finding
from crawlkit.text import counted, printable
from crawlkit.urls.outcomes import NO_ANSWER

REFERRERS_SHOWN = 5
LINES_IN_A_COMMENT = 4  # of a page's changed text

Row = Finding | PageChange | PageMove | FactChange | TextChange


class DiffSection(NamedTuple):
    """The differences of one sort, under their key in the JSON."""

    key: str
    rows: Iterator[Row]

    @property
    def title(self) -> str:
        return self.key.replace("_", " ").capitalize()


class Diff:
    """The differences between two crawls, section by section."""

    def __init__(self, old: StoredCrawl, new: StoredCrawl, fail_on: Collection[str] = ()) -> None:
        """Raises `OptionError` if `fail_on` names a kind that was not checked, and cannot be checked now."""
        self.old = old
        self.new = new
        self._fail_on = fail_on
        self._comparison = CrawlComparison(EarlierCrawl(old.database, new.database), new.database)
        self._late_notices: list[str] = []
        self._late_findings = list(self._run_missing_checks())

    def sections(self) -> Iterator[DiffSection]:
        """Yield the sections, in the order in which they are shown."""
        comparison = self._comparison
        complete = not why_unfinished(self.new) and self.new.database.get("finish_reason") == FINISHED
        yield DiffSection("new_findings", chain(comparison.new(), self._late_findings))
        yield DiffSection("uncompared_findings", comparison.uncompared())
        yield DiffSection("fixed_findings", comparison.fixed(complete))
        yield DiffSection("partly_fixed_findings", map(_with_fixed_count, comparison.partly_fixed()))
        yield DiffSection("pages_changed", comparison.pages_changed())
        yield DiffSection("pages_moved", comparison.pages_moved())
        yield DiffSection("facts_changed", comparison.facts_changed())
        if self.old.options.content and self.new.options.content:
            changes = TextComparison(self.moves, self.new.database).changes()
            yield DiffSection("text_changed", (change for change in changes if change.lines))
        yield DiffSection("pages_added", comparison.pages_added())
        yield DiffSection("pages_removed", comparison.pages_removed())

    def notices(self) -> Iterator[str]:
        """Say what limits the comparison."""
        for before, after in self._comparison.earlier.origins.pairs:
            yield f"URLs on {before} and {after} are compared by path"
        yield from self._comparison.differences("the old crawl", "the new crawl")
        yield from self._late_notices
        if self.old.options.content != self.new.options.content:
            yield "only one of the crawls had content, so their texts are not compared"
        for name, source, seeming in (("old", self.old, "added or new"), ("new", self.new, "removed")):
            if unfinished := why_unfinished(source):
                yield f"the {name} crawl did not finish ({unfinished}), so what it missed shows as {seeming}"
            elif pending := source.results.pending_count():
                yield f"the {name} crawl left {counted(pending, 'URL')}, so what it missed shows as {seeming}"

    @property
    def moves(self) -> Moves:
        return self._comparison.moves

    def fails(self) -> bool:
        """Tell whether `fail_on` names a finding that is new or not compared."""
        gate = Gate(self.new, self._fail_on)
        unknown = chain(self._comparison.new(), self._late_findings, self._comparison.uncompared())
        return any(gate.fails(finding.kind, finding.internal) for finding in unknown)

    def _run_missing_checks(self) -> Iterator[Finding]:
        """Run the checks of changes that `fail_on` names and the new crawl did not run.

        They need only the two databases. Any other check needs what the crawl would have had to gather, as
        `removed_page` needs the old pages that nothing links to.
        """
        wanted = {name.removesuffix(":internal") for name in self._fail_on} - {"all"}
        for kind, check in self.new.kinds.items():
            if kind in self.new.checked or not is_named(check, wanted):
                continue
            if check.group != "changes" or kind == "removed_page":
                raise OptionError(f"--fail-on: the new crawl did not check {kind}; crawl with --fail-on {kind}")
            context = CheckContext(self.new.results.topology, self.new.options, complete=True)
            context.earlier = self._comparison.earlier
            context.limits = {kind: check.limit}
            for found in check.find(context):
                # It is about a page that the site has published, so it is internal.
                yield Finding(kind, found.url, found.message, [], 0, found.suggestion, internal=True, is_new=True)
            if kind in context.unchecked:
                raise OptionError(f"--fail-on: {context.notices[0]}")
            self._late_notices += context.notices


def _with_fixed_count(finding: Finding) -> Finding:
    """Give a partly fixed finding the message that says in how many places."""
    message = f"{counted(finding.found_on_count, 'place')} fixed"
    return replace(finding, message=message, found_on=finding.found_on[:FOUND_ON_LIMIT])


def write_text(diff: Diff, file: BinaryIO) -> None:
    """Write every difference, for a terminal."""
    file.writelines(f"{printable(line)}\n".encode() for line in _text_lines(diff))


def _text_lines(diff: Diff) -> Iterator[str]:
    counts = {}
    for section in diff.sections():
        count = 0
        for count, row in enumerate(section.rows, 1):
            if count == 1:
                yield section.title
            yield from _row_lines(row, with_referrers=section.key != "fixed_findings")
        if count:
            counts[section.title] = count
            yield ""
    yield from (f"Note: {notice}." for notice in diff.notices())
    yield _totals(counts)


def _row_lines(row: Row, with_referrers: bool) -> Iterator[str]:
    if isinstance(row, PageChange):
        yield f"  {_statuses(row)}  {row.url}"
        return
    if isinstance(row, PageMove):
        yield f"  {row.old_url} -> {row.url}"
        return
    if isinstance(row, FactChange):
        moved = f"{row.old_url} -> " if row.old_url else ""
        yield f"  {row.fact}  {moved}{row.url}: {_old_and_new(row)}"
        return
    if isinstance(row, TextChange):
        yield f"  {row.old_url} -> {row.url}" if row.old_url else f"  {row.url}"
        yield from (f"      {line[0]} {line[1:].expandtabs()}" for line in row.lines)
        return
    yield f"  {row.kind}  {row.url}: {row.message}"
    if with_referrers:
        for link in row.found_on[:REFERRERS_SHOWN]:
            yield f"      on {link_place(link)} ({link_words(link)})"
        if row.found_on_count > REFERRERS_SHOWN:
            yield f"      and {row.found_on_count - REFERRERS_SHOWN:,} more"


def write_json(diff: Diff, file: BinaryIO) -> None:
    """Write every difference as JSON. It is ASCII, so that no control character reaches a terminal."""
    head = {"old": diff.old.base_url, "new": diff.new.base_url, "notices": list(diff.notices())}
    file.write(json.dumps(head).removesuffix("}").encode())
    for section in diff.sections():
        file.write(f',\n "{section.key}": ['.encode())
        separator = ""
        for row in section.rows:
            fields = asdict(row) if isinstance(row, Finding) else row._asdict()
            fields.pop("is_new", None)
            if isinstance(row, FactChange) and not row.old_url:
                del fields["old_url"]
            file.write(json_without_commands(f"{separator}\n  {json.dumps(fields)}".encode()))
            separator = ","
        file.write(b"]")
    file.write(b"}\n")


def write_markdown(diff: Diff, file: BinaryIO) -> None:
    """Write the first differences of each section, to fit a pull request comment."""
    digest = Digest()
    items = {}
    counts = {}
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
    if isinstance(row, PageMove):
        return f"- {code(row.old_url)} -> {code(row.url)}"
    if isinstance(row, FactChange):
        moved = f"{code(row.old_url)} -> " if row.old_url else ""
        return f"- **{row.fact}** {moved}{code(row.url)}: {code(_old_and_new(row))}"
    if isinstance(row, TextChange):
        lines = [f"\n  - {code(line)}" for line in row.lines[:LINES_IN_A_COMMENT]]
        return f"- {code(row.url)}: {counted(len(row.lines), 'line')}{''.join(lines)}"
    return finding_item(row, row.found_on, link_place, label=f"**{row.kind}** ")


def _old_and_new(change: FactChange) -> str:
    quote = "" if change.fact == "indexability" else '"'
    return " -> ".join("none" if value is None else quote + value + quote for value in (change.old, change.new))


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
