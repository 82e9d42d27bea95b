"""The regexes of `ignore` and `ignore_file`."""

import re
from unicodedata import normalize
from urllib.parse import unquote

from crawlkit.gate.ignore_file import read_ignore_file
from crawlkit.gate.stale import note_stale_lines, unchecked_urls
from crawlkit.options import Options
from crawlkit.store.database import Database
from crawlkit.text.masking import masked


class IgnoreRules:
    def __init__(self, database: Database, options: Options) -> None:
        self._database = database
        self._files: dict[str, dict[int, str]] = {}
        for path in options.ignore_file:
            try:
                self._files[path] = read_ignore_file(path)
            except ValueError as error:  # it has changed since the crawl began
                database.add_notice(f"ignore_file: {error}; none of its lines was used")
        in_files = (regex for lines in self._files.values() for regex in lines.values())
        self._patterns = [re.compile(regex) for regex in {*options.ignore, *in_files}]
        self._used: set[str] = set()

    def matches(self, url: str) -> bool:
        matching = [pattern.pattern for pattern in self._patterns if _finds(pattern, url)]
        self._used.update(matching)
        return bool(matching)

    def note_stale_lines(self) -> None:
        for path, lines in self._files.items():
            stale = {number: regex for number, regex in lines.items() if not self._is_needed(regex)}
            note_stale_lines(self._database, path, stale)

    def _is_needed(self, regex: str) -> bool:
        pattern = re.compile(regex)
        return regex in self._used or any(_finds(pattern, url) for url in unchecked_urls(self._database))


def _finds(pattern: re.Pattern[str], url: str) -> bool:
    """Match the URL as it is, or as reports show it."""
    shown = masked(url)
    return _finds_as_spelt(pattern, url) or (shown != url and _finds_as_spelt(pattern, shown))


def _finds_as_spelt(pattern: re.Pattern[str], url: str) -> bool:
    """Only a regex with letters that a URL escapes also sees the URL decoded, so `\\?` does not match `%3F`."""
    plain = pattern.pattern.isascii() and " " not in pattern.pattern
    return bool(pattern.search(url) or (not plain and pattern.search(normalize("NFC", unquote(url)))))
