"""What Git knows of a working tree: its address on a host, and the files that it ignores.

It is read from the files in `.git`. The `git` program is called only for a link to a file that is not in the index.
"""

import os
import re
from functools import cached_property
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from crawlkit.inputs.project_files import is_named_in_gitignore

_REMOTE = r'(?m)^\s*\[remote "(?:origin|upstream)"\][^\[]*?^\s*url\s*=\s*"?([^\s"]+)'
_REMOTE_URL = r"(?:\w+://)?(?:[^@/]+@)?(?P<host>[^:/]+)(?::\d+(?=/))?[:/]/?(?P<name>.+?)(?:\.git)?/?"
_PRECOMPOSES = r"(?im)^\s*precomposeunicode\s*=\s*true\b"  # as `git init` and `git clone` write it on macOS
_USUAL_BRANCHES = ("main", "master")
_PLAIN_INDEXES = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")  # version 4 abbreviates its paths
_SECONDS_FOR_GIT = 60


class Checkout:
    """The Git working tree that holds a folder."""

    def __init__(self, top: Path) -> None:
        self.top = top

    @classmethod
    def around(cls, folder: Path) -> "Checkout | None":
        return next((cls(each) for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)

    def path_named_by(self, url: str) -> Path | None:
        """Return what a URL names in this tree, if it is one of the repository's files on its default branch."""
        for pattern in self._own_urls:
            if match := pattern.fullmatch(url.partition("?")[0]):
                return self.top / unquote(match["path"] or "").lstrip("/")
        return None

    def is_front_page(self, url: str) -> bool:
        return url.partition("://")[2].partition("?")[0].removesuffix("/").lower() in self._addresses

    def name_of(self, entry: Path | os.DirEntry[str]) -> str:
        """Return the name that Git gives a file or folder.

        A Mac's disk may list a letter and its accent apart. Git joins them there, unless it tracks them apart already.
        """
        joined = normalize("NFC", entry.name)
        is_changed = joined != entry.name and self._precomposes and not self._is_in_index(Path(entry))
        return joined if is_changed else entry.name

    def as_recorded(self, path: Path) -> Path:
        """Spell a path as Git does, from the top of the tree down."""
        if str(path).isascii() or self.top not in path.parents:
            return path
        return self.as_recorded(path.parent) / self.name_of(path)

    def ignores(self, path: Path) -> bool:
        """Tell whether a file or folder is only on this machine, as Git ignores it and does not track it."""
        if path == self.top or not self._index or self._is_in_index(path):
            return False
        if self._ignored is None:  # the rules alone will do, if the index was one that can be searched
            return self._index.startswith(_PLAIN_INDEXES) and is_named_in_gitignore(path, self.top)
        path = self.as_recorded(path)
        return not self._ignored.isdisjoint((path, *path.parents))

    def _is_in_index(self, path: Path) -> bool:
        """Look for a path in the index, where it follows the low byte of its length. False may be wrong."""
        name = os.fsencode(path.relative_to(self.top).as_posix())
        if path.is_dir():
            return re.search(rb"\0[^\0]" + re.escape(name) + b"/", self._index) is not None
        return bytes([len(name) % 256]) + name + b"\0" in self._index

    @cached_property
    def _precomposes(self) -> bool:
        return bool(re.search(_PRECOMPOSES, self._text("config")))

    @cached_property
    def _index(self) -> bytes:
        """The index, or for a repository that has none yet a byte in its place. Empty if it is no repository."""
        return _read(self._folder / "index") or (b"\0" if (self._shared_folder / "objects").is_dir() else b"")

    @cached_property
    def _ignored(self) -> set[Path] | None:
        """What `git` says that it ignores, or None if it cannot be run."""
        import subprocess

        command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"]
        try:
            run = subprocess.run(
                [*command, "--directory"], cwd=self.top, capture_output=True, check=True, timeout=_SECONDS_FOR_GIT
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return {self.top / os.fsdecode(name) for name in run.stdout.split(b"\0") if name}

    @cached_property
    def _folder(self) -> Path:
        """`.git`, or what it points to in a linked working tree or a submodule."""
        pointer = os.fsdecode(_read(self.top / ".git")).strip()
        return self.top / (pointer.removeprefix("gitdir: ") or ".git")

    @cached_property
    def _shared_folder(self) -> Path:
        return self._folder / os.fsdecode(_read(self._folder / "commondir")).strip()

    @cached_property
    def _addresses(self) -> list[str]:
        """The repository's own and, in a fork, its upstream's, each like `github.com/acme/tool`."""
        remotes = (re.fullmatch(_REMOTE_URL, url) for url in re.findall(_REMOTE, self._text("config")))
        return [f"{remote['host']}/{remote['name']}".lower() for remote in remotes if remote]

    @cached_property
    def _own_urls(self) -> list[re.Pattern[str]]:
        patterns = []
        for address in self._addresses:
            places = [re.escape(address) + "/(?:-/)?(?:blob|tree|raw)"]
            if address.startswith("github.com/"):
                places.append(re.escape("raw.githubusercontent.com" + address.removeprefix("github.com")))
            branches = "|".join(map(re.escape, ("HEAD", *self._default_branches())))
            pattern = rf"https?://(?:www\.)?(?i:{'|'.join(places)})/(?:refs/heads/)?(?:{branches})(?P<path>/.*)?"
            patterns.append(re.compile(pattern))
        return patterns

    def _default_branches(self) -> list[str]:
        """Return the remote's default branch. A checkout in CI does not record it, and then it is the usual one."""
        if recorded := re.match(r"ref: refs/remotes/origin/(\S+)", self._text("refs/remotes/origin/HEAD")):
            return [recorded[1]]
        packed = self._text("packed-refs")
        for branch in _USUAL_BRANCHES:
            refs = (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")
            if any(f" {ref}\n" in packed or (self._shared_folder / ref).is_file() for ref in refs):
                return [branch]
        return list(_USUAL_BRANCHES)

    def _text(self, name: str) -> str:
        return _read(self._shared_folder / name).decode(errors="replace")


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""
