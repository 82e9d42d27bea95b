"""Turning the stored edits into a diff, and into changed files."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from difflib import diff_bytes, unified_diff
from io import BytesIO
from itertools import groupby
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from crawlkit.fixing.queries import Edit
from crawlkit.fixing.source_files import decoded, digest, encoded


class Project(NamedTuple):
    """Where the sources are now."""

    folder: Path
    sources: list[Path]

    @classmethod
    def find(cls, stored_sources: Iterable[str], working_folder: Path, edits: list[Edit]) -> "Project":
        """Choose the current folder if it has the files, as a copy of the project does, and otherwise the crawl's."""
        names = {Path(edit.source.file) for edit in edits}
        is_here = any(name.exists() for name in names if not name.is_absolute())
        folder = Path.cwd().resolve() if is_here else working_folder
        sources = (
            folder / path.relative_to(working_folder) if path.is_relative_to(working_folder) else path
            for path in map(Path, stored_sources)
        )
        return cls(folder, [source.resolve() for source in sources])


class FileChange(NamedTuple):
    """A file before and after its edits."""

    name: str
    path: Path
    before: bytes
    after: bytes
    edits: list[Edit]

    def diff(self) -> bytes:
        name = os.fsencode(self.name.lstrip("/"))
        if b" " in name:
            name += b"\t"  # which tells `patch` where the name ends
        before, after = BytesIO(self.before).readlines(), BytesIO(self.after).readlines()
        lines = diff_bytes(unified_diff, before, after, b"a/" + name, b"b/" + name)
        return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)

    def write(self) -> None:
        """Write the file by rename, so that a full disk leaves it whole. Raises `OSError`."""
        with NamedTemporaryFile(dir=self.path.parent, prefix=f".{self.path.name}.", delete=False) as file:
            temporary = Path(file.name)
            try:
                file.write(self.after)
                file.close()
                shutil.copymode(self.path, temporary)
                old, new = self.path.stat(), temporary.stat()
                if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                    os.chown(temporary, old.st_uid, old.st_gid)
                if self.path.read_bytes() != self.before:
                    raise OSError(0, "it has just changed")
                temporary.replace(self.path)
            finally:
                temporary.unlink(missing_ok=True)


def plan(edits: list[Edit], project: Project, guess: bool) -> tuple[list[FileChange], list[Edit]]:
    """Return the changes to make, and the edits that are left, each with its reason. Only `guess` makes guesses."""
    changes: dict[Path, FileChange] = {}
    wanted: list[Edit] = []
    left: list[Edit] = []
    for edit in edits:
        if edit.new is None or (edit.is_guess and not guess):
            left.append(edit)
        else:
            wanted.append(edit)
    for name, group in groupby(wanted, lambda edit: edit.source.file):
        of_file = list(group)
        path = Path(os.path.realpath(project.folder / name))
        try:
            before = _unchanged(path, of_file[0].digest, project)
            if path in changes:
                raise ValueError(f"it is the same file as {changes[path].name}")
        except ValueError as error:
            left += [edit._replace(new=None, reason=str(error)) for edit in of_file]
        else:
            changes[path] = FileChange(name, path, before, b"".join(_pieces(decoded(before), of_file)), of_file)
    return list(changes.values()), left


def _unchanged(path: Path, expected: str, project: Project) -> bytes:
    """Read a file that may be edited. Raises `ValueError` with the reason why not."""
    if not any(path.is_relative_to(source) for source in project.sources):
        raise ValueError("the file is a link to a place outside sources")
    try:
        data, mode = path.read_bytes(), path.stat().st_mode
    except OSError as error:
        raise ValueError(f"the file cannot be read: {error.strerror}") from None
    if digest(data) != expected:
        raise ValueError("the file has changed since the crawl")
    if not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise ValueError("the file is read-only")
    return data


def _pieces(text: str, edits: list[Edit]) -> Iterator[bytes]:
    end = 0
    for edit in edits:
        yield encoded(text[end : edit.start] + (edit.new or ""))
        end = edit.start + len(decoded(edit.old))
    yield encoded(text[end:])
