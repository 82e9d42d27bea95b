"""Markdown that fits in a pull request comment, and in which nothing from a site is more than text."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from crawlkit.exporters.places import link_words
from crawlkit.store.results import Finding, Referrer
from crawlkit.text import printable

MOST_BYTES = 60_000  # a comment on GitHub holds 65,536 characters
ITEMS_SHOWN = 50
REFERRERS_SHOWN = 3
_RESERVE = 6_000  # for the headings and the "and more" lines of the sections that come after the room is used
_LONGEST_TEXT = 300


class Digest:
    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._room = MOST_BYTES - _RESERVE

    def add(self, block: str) -> None:
        self._blocks.append(block)
        self._room -= len(block.encode()) + 2

    def add_list(self, heading: str, items: Iterable[str], count: int, where_all_are: str) -> None:
        """A section with as many of its `count` items as fit."""
        shown, room = [], self._room
        for item in islice(items, ITEMS_SHOWN):
            room -= len(item.encode()) + 1
            if room < 0:
                break
            shown.append(item)
        if len(shown) < count:
            shown.append(f"- and {count - len(shown):,} more; {where_all_are}")
        self.add(f"### {heading} ({count:,})")
        self.add("\n".join(shown))

    def encode(self) -> bytes:
        return ("\n\n".join(self._blocks) + "\n").encode()


def code(text: str) -> str:
    """A code span: the one place where Markdown sees no markup, link, @mention or #reference."""
    text = clipped(printable(text), _LONGEST_TEXT)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if len(fence) > 1 or text != text.strip() or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def finding_item(finding: Finding, links: Iterable[Referrer], name: Callable[[Referrer], str], label: str = "") -> str:
    return "\n".join(_finding_lines(finding, links, name, label))


def _finding_lines(
    finding: Finding, links: Iterable[Referrer], name: Callable[[Referrer], str], label: str
) -> Iterator[str]:
    yield f"- {label}{code(finding.url)}: {code(finding.message)}"
    for link in islice(links, REFERRERS_SHOWN):
        yield f"  - on {code(name(link))}, {code(link_words(link))}"
    if finding.found_on_count > REFERRERS_SHOWN:
        yield f"  - and {finding.found_on_count - REFERRERS_SHOWN:,} more"
