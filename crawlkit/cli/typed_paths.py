"""Paths as people type them on Windows and macOS."""

import glob
import os
import sys
import unicodedata
from pathlib import Path

from crawlkit.options.values import members


def as_on_disk(given: str | list[str]) -> str | list[str]:
    """Expand the wildcards that Windows's shells leave alone, and spell each path as its folders list it.

    Both systems open `readme.MD` for README.md, but links are checked by the exact name, as a server would.
    """
    if sys.platform not in ("win32", "darwin"):
        return given
    try:
        words = list(map(str, members(given)))
    except ValueError:  # which is reported when the option is read
        return given
    return [str(_respelled(Path(match))) for word in words for match in _matches(word)]


def _matches(word: str) -> list[str]:
    if sys.platform != "win32" or not {"*", "?"}.intersection(word):  # no name there can hold either
        return [word]
    return sorted(glob.glob(word.replace("[", "[[]"), recursive=True)) or [word]  # noqa: PTH207 (it may be absolute)


def _respelled(path: Path) -> Path:
    if not path.name or not os.path.lexists(path):
        return path
    folder = _respelled(path.parent)
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except OSError:
        names = []
    if path.name in names:
        return folder / path.name
    return folder / next((name for name in names if _folded(name) == _folded(path.name)), path.name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
