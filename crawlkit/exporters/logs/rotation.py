"""Keeping a log for each run: `name.csv` is the oldest, then come `name.1.csv`, `name.2.csv`…"""

import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from crawlkit.exporters.files import temporary_path
from crawlkit.exporters.logs.formats import FileFormat
from crawlkit.exporters.logs.tables import Log, Row
from crawlkit.store.database import as_storage_error

_HEAD_BYTES = 256


def add_newest(first: Path, keep: int, log: Log, format: FileFormat, rows: Iterable[Row]) -> Path:
    """Write the log as the last of the series that starts at `first`, and return its path."""
    temporary = temporary_path(first)
    with as_storage_error(first):
        first.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb", buffering=1 << 18) as file:
                format.write(log, rows, file)
            return temporary.replace(_make_room(first, keep, log, format))
        finally:
            temporary.unlink(missing_ok=True)


def displaced(first: Path, keep: int, log: Log, format: FileFormat) -> list[Path]:
    """The logs that one more would remove or move."""
    series = _series(first) if first.parent.is_dir() else {}
    ours = [path for path in series.values() if format.recognises(log, _head(path))]
    return ours if len(ours) >= keep else []


def _make_room(first: Path, keep: int, log: Log, format: FileFormat) -> Path:
    """The next name. In a full series the oldest logs go and the rest move down, so names stay bounded."""
    series = _series(first)
    ours = [path for _, path in sorted(series.items()) if format.recognises(log, _head(path))]
    if len(ours) < keep:
        return _numbered(first, max(series, default=-1) + 1)
    surplus = len(ours) - keep + 1
    for path in ours[:surplus]:
        path.unlink()
    others = set(series.values()) - set(ours)
    free = (path for number in count() if (path := _numbered(first, number)) not in others)
    for path in ours[surplus:]:
        path.replace(next(free))
    return next(free)


def _series(first: Path) -> dict[int, Path]:
    pattern = re.compile(rf"{first.stem}(?:\.([1-9][0-9]*))?\{first.suffix}")
    matches = filter(None, (pattern.fullmatch(path.name) for path in first.parent.iterdir()))
    return {int(match[1] or 0): first.with_name(match[0]) for match in matches}


def _numbered(first: Path, number: int) -> Path:
    return first.with_stem(f"{first.stem}.{number}") if number else first


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except OSError:
        return b""
