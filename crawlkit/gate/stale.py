"""Telling a team which lines of its baseline or ignore file have stopped doing anything."""

from collections.abc import Iterator

from crawlkit.store.database import Database
from crawlkit.text import counted

_LINES_SHOWN = 5


def unchecked_urls(database: Database) -> Iterator[str]:
    """A line about one of these is not stale: a crawl with other options may need it."""
    query = "SELECT url FROM url WHERE id NOT IN (SELECT url_id FROM answer)"
    return (url for (url,) in database.execute(query))


def note_stale_lines(database: Database, path: object, lines: dict[int, str]) -> None:
    if lines:
        shown = ", ".join(f"line {number} ({lines[number]})" for number in sorted(lines)[:_LINES_SHOWN])
        more = f" and {len(lines) - _LINES_SHOWN:,} more" if len(lines) > _LINES_SHOWN else ""
        database.add_notice(f"{path} has {counted(len(lines), 'stale line')}, matching no finding: {shown}{more}")
