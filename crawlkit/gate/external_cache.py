"""The `external_cache` file: good answers from other sites, and since when a link has failed.

It is JSON, an entry a line, so that a copy which was cut short loses only its end.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import orjson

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
        for line in _entry_lines(path):
            entry = _entry(line)
            if isinstance(entry, GoodAnswer):
                cache.good[entry.url] = entry
            elif isinstance(entry, FailingLink):
                cache.failing[entry.url] = entry
            else:
                cache.damaged_lines += 1
        return cache

    def lines(self) -> Iterator[bytes]:
        """Yield the lines of the file."""
        yield _FIRST_LINE + b"\n"
        for entries in (self.good, self.failing):
            yield from (orjson.dumps(entries[url], option=orjson.OPT_APPEND_NEWLINE) for url in sorted(entries))


def _entry(line: bytes) -> GoodAnswer | FailingLink | None:
    """Read a line, or return None if it is damaged."""
    try:
        values = orjson.loads(line)
    except ValueError:
        return None
    match values:
        case {
            "url": str(url),
            "checked_at": float(checked_at) | int(checked_at),
            "status": int(status),
            "content_type": str() | None as content_type,
            "location": str() | None as location,
            "tls_verified": bool(tls_verified),
            "fragments": list(fragments),
        } if all(isinstance(fragment, str) for fragment in fragments):
            return GoodAnswer(url, checked_at, status, content_type, location, tls_verified, fragments)
        case {
            "url": str(url),
            "since": float(since) | int(since),
            "checked_at": float(checked_at) | int(checked_at),
            "runs": int(runs),
            "last_run": str(last_run),
        }:
            return FailingLink(url, since, checked_at, runs, last_run)
    return None


def _entry_lines(path: Path) -> list[bytes]:
    """Return the lines after the first, which must be ours or the start of it."""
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
