"""A baseline as text: a line for each known finding, with its kind and URL."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import quote

from crawlkit import urls
from crawlkit.history.setup import Setup
from crawlkit.options.values import shown
from crawlkit.text import printable
from crawlkit.text.files import lines_without_comments, read_text
from crawlkit.text.masking import comparable

_HEADING = "# Known findings, by kind and URL, for crawlkit's baseline option"
_SITE = re.compile(r"(?im)^\s*#\s*site:(.*)")
_ENTRY = re.compile(r"([\w-]+)(?:\s*[,;]\s*|\s+)(\S+)")
_ENDS_A_WORD = re.compile(r"^#|[\s\ufeff]")
_SQLITE = b"SQLite format 3\0"


class BaselineFile(NamedTuple):
    """What a baseline file holds."""

    origins: list[str]  # of the crawl that it was written from
    lines: dict[tuple[str, str], int]  # kind and `spelling` of the URL -> line number
    setup: Setup | None  # None if the file does not say what its crawl looked for


def is_baseline_file(path: Path) -> bool:
    """Tell whether a path is a file of text. A crawl's folder or database is not, nor is what cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE)) != _SQLITE
    except OSError:
        return False


def read_baseline_file(path: Path) -> BaselineFile:
    """Read a baseline file. Raises `ValueError` with the reason."""
    text = read_text(path)
    lines = {}
    for number, line in lines_without_comments(text):
        if not (entry := _ENTRY.fullmatch(line)):
            raise ValueError(
                f"{path}, line {number}: {shown(line)} is not a kind and a URL; "
                "`crawlkit report OUT --format baseline` writes such a file"
            )
        lines[entry[1].lower(), spelling(entry[2])] = number
    sites = (urls.identity(word) for words in _SITE.findall(text) for word in words.split())
    try:
        setup = Setup.from_comments(text)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return BaselineFile([urls.origin(url) for url in sites if url], lines, setup)


def baseline_lines(origins: list[str], setup: Setup, findings: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yield a baseline file's lines. They have no dates or counts, so they change only with the findings or options."""
    yield _HEADING
    yield from setup.comments()
    yield f"# Site: {' '.join(origins)}"
    yield from sorted({f"{kind} {spelling(url)}" for kind, url in findings})


def spelling(url: str) -> str:
    """Return one word that all spellings of a URL share, whatever its secrets."""
    url = normalize("NFC", url)  # an editor may save a typed accent as two characters
    try:
        url, fragment = urls.resolve(url)
    except ValueError:  # a malformed link may hold anything
        return _ENDS_A_WORD.sub(lambda match: quote(match[0]), printable(comparable(url))) or '""'
    return comparable(f"{url}#{fragment}" if fragment else url)
