"""The files that a project's authors keep, as opposed to what tools install or build among them."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_TOOLS_FOLDERS = frozenset({"node_modules", "__pycache__", "_build", "_site"})
_HIDDEN_BUT_KEPT = frozenset({".github", ".gitlab", ".vitepress", ".vuepress"})
_HAS_JUNCTIONS = sys.platform == "win32"
_JUNCTION_TAG = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT, which `stat` has only on Windows


def files_under(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield each file that is named, and the files in each folder, as absolute paths.

    Links to folders are not followed.
    """
    for path in paths:
        if path.is_dir():
            yield from _walk(path.resolve(), [])
        else:
            yield path.parent.resolve() / path.name


def is_named_in_gitignore(file: Path, root: Path) -> bool:
    """Tell whether a `.gitignore` inside `root` has a rule for a file, which need not exist."""
    rules = (folder / ".gitignore" for folder in file.parents if folder.is_relative_to(root))
    try:
        ending = "/" if file.is_dir() else ""
        names = ((each, file.relative_to(each.parent).as_posix() + ending) for each in rules if each.is_file())
        return any(_spec(each).match_file(name) for each, name in names)
    except OSError:
        return False


def is_junction(entry: Path | os.DirEntry[str]) -> bool:
    """Tell whether this is Windows's other kind of link to a folder, which Python takes for no symlink."""
    try:
        return _HAS_JUNCTIONS and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION_TAG
    except OSError:
        return False


def is_apple_double(name: str) -> bool:
    """Tell whether macOS keeps another file's attributes under this name, as it does on exFAT and in archives."""
    return name.startswith("._")


def from_here(path: Path) -> Path:
    """Relative to the current folder, if it is inside that."""
    here = Path.cwd().resolve()
    return path.relative_to(here) if path.is_relative_to(here) else path


def _walk(folder: Path, ignored: list[tuple[Path, "GitIgnoreSpec"]]) -> Iterator[Path]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        if (rules := folder / ".gitignore").is_file():
            ignored = [*ignored, (folder, _spec(rules))]
    except OSError:
        return
    for entry in entries:
        path = Path(entry.path)
        is_folder = entry.is_dir(follow_symlinks=False) and not is_junction(entry)
        verdicts = (
            spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder) for base, spec in ignored[::-1]
        )
        if next((verdict.include for verdict in verdicts if verdict.include is not None), False):
            continue
        if entry.is_file() and not is_apple_double(entry.name):
            yield path
        elif is_folder and not _belongs_to_a_tool(path):
            yield from _walk(path, ignored)


def _spec(file: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(file.read_text("utf-8-sig", "replace").splitlines())
    except ValueError:
        return GitIgnoreSpec.from_lines([])


def _belongs_to_a_tool(folder: Path) -> bool:
    hidden = folder.name.startswith(".") and folder.name not in _HIDDEN_BUT_KEPT
    return hidden or folder.name in _TOOLS_FOLDERS or os.path.lexists(folder / "pyvenv.cfg")
