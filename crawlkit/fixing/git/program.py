"""Running the `git` program, in ways that change nothing and start nothing that a repository has configured.

Only plumbing that reads objects and the index is used. `status` and `diff` would run a repository's filters on the
working tree, and `log` its signature program.
"""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_CACHED_BLOBS = 512
_SHA1_DIGITS = 40
_SETTINGS = ("--no-optional-locks", "-c", "core.fsmonitor=", "-c", "protocol.allow=never")
# A hook inherits these, and they would turn Git to another repository than the one that holds the files.
_OF_THE_CALLER = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# A partial clone would fetch the objects that it lacks.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}

Blob = str | Path  # the id of an object, or a file of the working tree


class GitError(Exception):
    """Says why Git cannot be asked."""


class FileChange(NamedTuple):
    """A file's content before and after a step. None: there was no such file."""

    old: Blob | None
    new: Blob | None


class Commit(NamedTuple):
    """A commit, with what it changed against its first parent."""

    id: str
    parents: list[str]
    changes: dict[str, FileChange]


class Git:
    """Reads one repository. Paths are relative to `top`, with `/`. Any method may raise `GitError`."""

    def __init__(self, top: Path) -> None:
        program = shutil.which("git")
        if not program or not Path(program).is_absolute():  # Windows would take one from the current folder
            raise GitError("the git program was not found")
        self.top = top
        self.lacks_objects = False
        self.read = lru_cache(_CACHED_BLOBS)(self._read)
        self._command = [program, *_SETTINGS, "-C", str(top)]
        self._environment = {name: value for name, value in os.environ.items() if name not in _OF_THE_CALLER} | _OFFLINE
        self._reader: subprocess.Popen[bytes] | None = None
        is_shallow, *head = self._run("rev-parse", "--is-shallow-repository", "--revs-only", "HEAD").split()
        self.is_shallow = is_shallow == "true"
        self.head = head[0] if head else None

    def committed_files(self) -> dict[str, str]:
        """Return the blob of each file of HEAD."""
        entries = self._entries("ls-tree", "-r", "-z", self.head) if self.head else ()
        return {path: fields[2] for fields, path in entries}

    def staged_files(self) -> tuple[dict[str, str], set[str]]:
        """Return the blob of each file of the index, and the files that a sparse checkout leaves out."""
        entries = list(self._entries("ls-files", "--stage", "-t", "-z"))
        return {path: fields[2] for fields, path in entries}, {path for fields, path in entries if fields[0] == "S"}

    def untracked_files(self) -> list[str]:
        return self._run("ls-files", "--others", "--exclude-standard", "-z").split("\0")[:-1]

    def commits(self, *revisions: str, most: int) -> list[Commit]:
        """List commits along their first parents, the newest first."""
        lines = self._run("rev-list", "--first-parent", "--parents", f"--max-count={most}", *revisions, "--")
        commits = {ids[0]: Commit(ids[0], ids[1:], {}) for ids in map(str.split, lines.splitlines())}
        pairs = "".join(" ".join([commit.id, *commit.parents[:1]]) + "\n" for commit in commits.values())
        output = self._run("diff-tree", "--stdin", "--root", "-r", "--raw", "--no-renames", "-z", stdin=pairs)
        fields = iter(output.split("\0")[:-1])
        changes: dict[str, FileChange] = {}
        for field in fields:
            if field.startswith(":"):
                _, _, old, new, status = field.split()
                changes[next(fields)] = FileChange(None if status == "A" else old, None if status == "D" else new)
            else:
                changes = commits[field].changes
        return list(commits.values())

    def is_content_of(self, blob: str, file: Path) -> bool:
        """Tell whether a file has a blob's content, with either line ending. A symbolic link counts as unchanged."""
        data = self._read(file)
        algorithm = "sha1" if len(blob) == _SHA1_DIGITS else "sha256"
        for content in (data, data.replace(b"\r\n", b"\n")):
            if (
                hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
                == blob
            ):
                return True
        return file.is_symlink()

    def close(self) -> None:
        if self._reader:
            with suppress(OSError):
                self._reader.communicate()
            self._reader = None

    def _read(self, blob: Blob) -> bytes:
        """Return a file's content. It is empty if it cannot be had."""
        if isinstance(blob, Path):
            try:
                return blob.read_bytes() if blob.is_file() and not blob.is_symlink() else b""
            except OSError:
                return b""
        if not self._reader:
            self._reader = self._start("cat-file", "--batch", stderr=subprocess.DEVNULL)
        requests, responses = self._reader.stdin, self._reader.stdout
        assert requests
        assert responses
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = responses.readline().split()
        if not header or header[-1] == b"missing":
            self.lacks_objects = True
            self.close()  # some versions end at an object that they may not fetch
            return b""
        return responses.read(int(header[-1]) + 1)[:-1]

    def _entries(self, *arguments: str) -> Iterator[tuple[list[str], str]]:
        for entry in self._run(*arguments).split("\0")[:-1]:
            fields, _, path = entry.partition("\t")
            yield fields.split(), path

    def _run(self, *arguments: str, stdin: str = "") -> str:
        process = self._start(*arguments, stderr=subprocess.PIPE)
        output, errors = process.communicate(stdin.encode())
        if process.returncode:
            cause = errors.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise GitError(f"git failed: {cause or f'exit code {process.returncode}'}")
        return output.decode(errors="surrogateescape")

    def _start(self, *arguments: str, stderr: int) -> subprocess.Popen[bytes]:
        command = [*self._command, *arguments]
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=stderr, env=self._environment)
        except OSError as error:
            raise GitError(f"git cannot be run: {error.strerror}") from None


def top_of(file: Path) -> Path | None:
    """Find the top of the working tree that holds a file."""
    return next((folder for folder in file.parents if os.path.lexists(folder / ".git")), None)
