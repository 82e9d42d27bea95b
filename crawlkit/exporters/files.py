"""Writing files so that they appear whole, and remembering which are ours to remove."""

import os
import secrets
import stat
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import orjson

from crawlkit.store.database import NAME, as_storage_error

_TEMPORARY_SUFFIX = ".crawlkit-draft"
BUFFER_BYTES = 256 * 1024
MANIFEST = ".crawlkit-files.json"


def temporary_path(path: Path) -> Path:
    """Make a hidden name beside `path`, to write under before the rename."""
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}{_TEMPORARY_SUFFIX}")


@contextmanager
def draft(path: Path) -> Iterator[Path]:
    """Give a temporary path beside `path`, and remove whatever is left there. An OSError becomes a `StorageError`."""
    temporary = temporary_path(path)
    with as_storage_error(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """Write `path` by rename, so that the old file stays on any error.

    Beside a crawl that is for its owner alone, so is the file.
    """
    with draft(path) as temporary:
        temporary.touch(0o600 if is_private(path.parent) else 0o666)
        with temporary.open("wb", buffering=BUFFER_BYTES) as file:
            yield file
        temporary.replace(path)


def is_private(folder: Path) -> bool:
    """Tell whether the folder holds a crawl that only its owner can read."""
    try:
        return not (folder / NAME).stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    except OSError:
        return False


def remove_temporary_files(folder: Path) -> None:
    """Clear up after a crawl that was killed while writing. The caller must hold the folder's lock."""
    for pattern in ("", "logs/", "sitemaps/*/"):
        for temporary in folder.glob(f"{pattern}.*{_TEMPORARY_SUFFIX}"):
            temporary.unlink(missing_ok=True)


class Manifest:
    """The files that crawlkit wrote for an output folder, by group. No other file is ever removed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        try:
            self._groups: dict[str, list[str]] = dict(orjson.loads((folder / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            self._groups = {}

    def files(self, group: str) -> list[Path]:
        return [self._folder / name for name in self._groups.get(group, [])]

    def add(self, group: str, paths: Iterable[Path]) -> None:
        self._save(group, {*self.files(group), *self._inside(paths)})

    def replace(self, group: str, paths: Iterable[Path], keep: Container[Path] = ()) -> None:
        """Make these the group's files, and remove those that it had besides. One to `keep` becomes the user's own."""
        current = self._inside(paths)
        for stale in self._inside(self.files(group)) - current:
            if stale not in keep:
                stale.unlink(missing_ok=True)
        self._save(group, current)

    def _inside(self, paths: Iterable[Path]) -> set[Path]:
        resolved = (path.parent.resolve() / path.name for path in paths)
        return {path for path in resolved if path.is_relative_to(self._folder)}

    def _save(self, group: str, paths: set[Path]) -> None:
        self._groups[group] = sorted(os.path.relpath(path, self._folder) for path in paths)
        with atomic(self._folder / MANIFEST) as file:
            file.write(orjson.dumps(self._groups, option=orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS))
