"""The `external_cache` file: good answers from other sites, and since when a link has failed.

It is JSON, an entry a line, so that a copy which was cut short loses only its end.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson
from pydantic import TypeAdapter

DAY = 24 * 60 * 60
_FIRST_LINE = b'{"crawlkit_external_cache":1}'


@dataclass(frozen=True)
class GoodAnswer:
    """A link to another site that worked."""

    url: str
    checked_at: float  # times are in seconds since the epoch
    status: int
    content_type: str | None
    location: str | None
    tls_verified: bool
    fragments: list[str]  # those that links named, and that were not missing

    def is_fresh(self, now: float, days: float) -> bool:
        """Tell whether it was checked within so many days."""
        return abs(now - self.checked_at) < days * DAY


@dataclass(frozen=True)
class FailingLink:
    """A link to another site that has failed in one run or in several in a row."""

    url: str
    since: float
    checked_at: float
    runs: int
    last_run: str  # so that a crawl which is resumed counts once


@dataclass
class ExternalCache:
    """The entries of the file, by URL."""

    good: dict[str, GoodAnswer] = field(default_factory=dict)
    failing: dict[str, FailingLink] = field(default_factory=dict)
    damaged_lines: int = 0

    @classmethod
    def read(cls, path: Path) -> "ExternalCache":
        """Read the file, if there is one. Raises `ValueError` if it is something else, or cannot be read."""
        cache = cls()
        adapter = TypeAdapter[Any](GoodAnswer | FailingLink)
        for line in _entry_lines(path):
            try:
                entry = adapter.validate_json(line)
            except ValueError:
                cache.damaged_lines += 1
                continue
            if isinstance(entry, GoodAnswer):
                cache.good[entry.url] = entry
            else:
                cache.failing[entry.url] = entry
        return cache

    def lines(self) -> Iterator[bytes]:
        """Yield the lines of the file."""
        yield _FIRST_LINE + b"\n"
        for entries in (self.good, self.failing):
            yield from (orjson.dumps(entries[url], option=orjson.OPT_APPEND_NEWLINE) for url in sorted(entries))


def _entry_lines(path: Path) -> list[bytes]:
    try:
        if path.exists() and not path.is_file():
            raise ValueError(f"{path} is not a file")
        with path.open("rb") as file:
            start = file.read(len(_FIRST_LINE))
            if not _FIRST_LINE.startswith(start):
                raise ValueError(f"{path} is not a cache that this crawlkit can read; delete it, or name another file")
            return (start + file.read()).splitlines()[1:]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
