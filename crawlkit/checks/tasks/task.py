"""What a task is, and the words that its texts share."""

from array import array
from dataclasses import dataclass
from typing import NamedTuple, get_args

from crawlkit.checks.check import Check, Severity
from crawlkit.store.database import Database
from crawlkit.text import counted

# Errors after which a visitor still gets the page.
_MILD_ERRORS = ("missing_anchor", "sitemap_error", "lost_indexability")
DEAD_END = (0, False)  # the `harm` of the other errors
LEADING = 5  # how many tasks the outputs lead with
_LONGEST_QUOTE = 200


class Cause(NamedTuple):
    """Some findings, and the edit that removes them."""

    key: str
    title: str
    advice: str
    finding_ids: "array[int]"
    edits_links: bool = False  # the edit is to the links that the findings list
    is_one_edit: bool = True  # false for the findings of a kind that share no cause


@dataclass(frozen=True)
class Task:
    """A cause as the outputs show it. In its texts, whatever comes from the site stands between backticks."""

    key: str  # the same from one crawl to the next
    title: str
    advice: str  # the edit, and where to make it
    extent: str  # what it touches, in words
    check: Check  # the most harmful of its kinds
    kinds: dict[str, int]  # how many findings of each kind the edit removes
    finding_ids: "array[int]"  # those that no other task lists: the new ones first, then by kind and weight
    new_count: int
    is_known: bool  # the baseline has all of them
    pages: int  # how many pages it touches
    reach: int  # the most pages or URLs that one edit mends, views aside
    template: str | None  # the part of the pages that holds the fault, if they share one

    @property
    def count(self) -> int:
        """How many findings the edit removes. Another task may list some of them."""
        return sum(self.kinds.values())

    @property
    def size(self) -> str:
        """How many findings the edit removes and what it touches, in words."""
        new = f" ({self.new_count:,} new)" if 0 < self.new_count < len(self.finding_ids) else ""
        return f"{counted(self.count, 'finding')}{new}, {self.extent}"


class FindingRow(NamedTuple):
    """A finding as a task lists it."""

    kind: str
    url: str
    message: str
    suggestion: str | None
    is_new: bool
    found_on_count: int
    title: str | None  # this and the score are those of the page at `url`
    link_score: int | None


def finding_row(database: Database, finding_id: int) -> FindingRow:
    query = """SELECT kind, g.url, message, suggestion, is_new, found_on_count, title, link_score FROM finding g
               LEFT JOIN url u ON u.url = g.url LEFT JOIN answer a ON a.url_id = u.id
               LEFT JOIN page_fact f ON f.url_id = u.id WHERE g.id = ?"""
    return FindingRow._make(database.execute(query, (finding_id,)).fetchone())


def harm(check: Check) -> tuple[int, bool]:
    """Give a key by which the kind that harms visitors most sorts first."""
    return get_args(Severity).index(check.severity), check.kind in _MILD_ERRORS


def quoted(text: str) -> str:
    """Put a text from the site between backticks, where Markdown too takes it for plain text."""
    text = " ".join(text.replace("`", "'").split()) or '""'
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[: _LONGEST_QUOTE - 3]}...`"
