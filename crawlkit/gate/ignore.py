"""The regexes of `ignore` and `ignore_file`, and the notice about lines of a file that no longer match."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from crawlkit.options.values import regex
from crawlkit.store.database import Database
from crawlkit.text import counted
from crawlkit.text.files import lines_without_comments, read_text
from crawlkit.text.masking import masked

_STALE_LINES_SHOWN = 5


class IgnoreRules:
    """Tells which URLs' findings are left out, and remembers which regexes did that."""

    def __init__(self, database: Database, regexes: Iterable[str], files: Iterable[str]) -> None:
        self._database = database
        self._files: dict[str, dict[int, str]] = {}
        for path in files:
            try:
                self._files[path] = read_ignore_file(path)
            except ValueError as error:  # it has changed since the crawl began
                database.add_notice(f"ignore_file: {error}; none of its lines was used")
        in_files = (line for lines in self._files.values() for line in lines.values())
        self._patterns = [re.compile(text) for text in {*regexes, *in_files}]
        self._used: set[str] = set()

    def matches(self, url: str) -> bool:
        """Tell whether a finding at this URL is ignored."""
        matching = [pattern.pattern for pattern in self._patterns if _finds(pattern, url)]
        self._used.update(matching)
        return bool(matching)

    def note_stale_lines(self) -> None:
        """Add a notice for each file with lines that have matched no finding."""
        for path, lines in self._files.items():
            stale = {number: line for number, line in lines.items() if not self._is_needed(line)}
            note_stale_lines(self._database, path, stale)

    def _is_needed(self, line: str) -> bool:
        pattern = re.compile(line)
        return line in self._used or any(_finds(pattern, url) for url in unrequested_urls(self._database))


def read_ignore_file(path: str) -> dict[int, str]:
    """Return a file's regexes by line number. Raises `ValueError` with the reason."""
    regexes = {}
    for number, line in lines_without_comments(read_text(path)):
        try:
            regexes[number] = regex(normalize("NFC", line))
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    return regexes


def note_stale_lines(database: Database, path: str | Path, lines: dict[int, str]) -> None:
    """Add a notice that names these lines of an ignore file or a baseline file, if there are any."""
    if not lines:
        return
    shown = ", ".join(f"line {number} ({lines[number]})" for number in sorted(lines)[:_STALE_LINES_SHOWN])
    if len(lines) > _STALE_LINES_SHOWN:
        shown += f" and {len(lines) - _STALE_LINES_SHOWN:,} more"
    database.add_notice(f"{path} has {counted(len(lines), 'stale line')}, matching no finding: {shown}")


def unrequested_urls(database: Database) -> Iterator[str]:
    """Yield the URLs that were met and not requested. A line about one is not stale: other options may need it."""
    query = "SELECT url FROM url WHERE id NOT IN (SELECT url_id FROM answer)"
    return (url for (url,) in database.execute(query))


def _finds(pattern: re.Pattern[str], url: str) -> bool:
    """Match the URL as it is, or as reports show it.

    Only a regex with letters that a URL escapes also sees the URL decoded, so that `\\?` does not match `%3F`.
    """
    spellings = {url, masked(url)}
    if not pattern.pattern.isascii() or " " in pattern.pattern:
        spellings.update([normalize("NFC", unquote(spelling)) for spelling in spellings])
    return any(map(pattern.search, spellings))
