"""A folder mounted at a URL."""

import os
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote_to_bytes

from crawlkit import urls
from crawlkit.errors import OptionError
from crawlkit.inputs.project_files import is_junction
from crawlkit.urls.link import Link
from crawlkit.urls.scope import mount_of

if TYPE_CHECKING:
    from crawlkit.parsing.document import Document

_PATH_SAFE = "/!$&'()*+,;=:@[]|"  # what a browser leaves as it is, so that a link gives the same URL

NOT_A_FILE = 204  # the status of what a host makes itself, such as a function's answer

SECONDS_FOR_A_BYTE = 2e-8  # to read HTML, roughly
SECONDS_FOR_A_PAGE = 2e-4

Entry = Path | os.DirEntry[str]  # the second knows what it is without asking the system again


class Served(NamedTuple):
    """An answer: a file as it is, a page made for the occasion, a redirect, or a status alone."""

    status: int
    file: Entry | None = None
    html: str | None = None
    location: str | None = None


class FileHost(ABC):
    """Answers for the URLs below a mount from the files of a folder, as some kind of server would."""

    def __init__(self, root: Path, url: str) -> None:
        self.root = Path(os.path.realpath(root))
        if not self.root.is_dir():
            raise OptionError(f"folder: {root} is not a folder")
        self.base = mount_of(url)
        self.notices: list[str] = []
        self._site = urls.site(self.base)
        self._mount = _segments(self.base)[:-1]
        self._listings: dict[str, dict[str, os.DirEntry[str]]] = {}

    @abstractmethod
    def lookup(self, url: str) -> Served:
        """Answer for a URL.

        Raises `OSError` if a folder cannot be read, and `ValueError` for a page that is no text.
        """

    @abstractmethod
    def file_for(self, url: str) -> Path | None:
        """Return the file that answers 200 for a URL."""

    @abstractmethod
    def html_pages(self, but: Container[str] = ()) -> Iterator[tuple[Path, str]]:
        """Yield every page to check, with its usual URL, in the order of the URLs. `but` are URLs to leave out."""

    @abstractmethod
    def other_urls(self) -> Iterator[str]:
        """Yield the files besides `html_pages`, which a dead link may have meant."""

    @abstractmethod
    def needs_no_link(self, url: str) -> bool:
        """Tell whether a page does its job even if nothing links to it."""

    @abstractmethod
    def takes_longer_than(self, seconds: float) -> bool:
        """Tell from their sizes whether reading all the pages on one core would take longer than that."""

    def is_not_found_page(self, url: str) -> bool:
        """Tell whether the host shows this page for a URL that it does not have."""
        return False

    def is_rewritten(self, url: str) -> bool:
        """Tell whether a rule answers for a URL with a file of another name."""
        return False

    def review(self, url: str, document: "Document") -> dict[str, str]:
        """Change a page's links to what they mean on this host, and return the reason for each URL not to request."""
        return {}

    def why_missing(self, url: str) -> str | None:
        """Explain a 404 that the files on disk do not."""
        return None

    def notices_on_unchecked(self, counts: Iterable[tuple[str, int]]) -> list[str]:
        """Say how to check what `review` has left out. `counts` has each page's URL, and its number of such links."""
        return []

    def rule_links(self) -> dict[str, list[Link]]:
        """Return the URL of each file of rules, and where its rules lead."""
        return {}

    def serves(self, url: str) -> bool:
        """Tell whether the URL is on the folder's host, inside the mount or not."""
        return url.startswith(urls.HTTP_PREFIXES) and urls.site(url) == self._site

    def url_of(self, relative: str) -> str:
        return urls.resolve(self.base + quote(os.fsencode(relative), _PATH_SAFE)).url

    def _inside(self, url: str) -> list[str] | None:
        """Return the decoded segments of a URL's path below the mount."""
        segments = _segments(url.partition("#")[0]) if self.serves(url) else None
        return segments[len(self._mount) :] if segments and segments[: len(self._mount)] == self._mount else None

    def _entry(self, names: list[str]) -> Entry | None:
        """Return the file or folder at a path. Static hosts read `//` as `/`."""
        entry: Entry | None = self.root
        for name in filter(None, names):
            entry = self._child(entry, name) if entry and (entry is self.root or entry.is_dir()) else None
        return entry

    def _child(self, parent: Entry, name: str) -> Entry | None:
        """Find an entry of a folder.

        Only a name that the folder lists counts, which rules out another case, `..` and separators. A folder
        is listed once.
        """
        folder = os.fspath(parent)
        if folder not in self._listings:
            self._listings[folder] = {self._name_of(entry): entry for entry in os.scandir(folder)}
        child = self._listings[folder].get(name)
        if child and (child.is_symlink() or is_junction(child)):
            return Path(child) if Path(os.path.realpath(child)).is_relative_to(self.root) else None
        return child

    def _name_of(self, entry: Entry) -> str:
        """Return the name under which the host has a file or folder."""
        return entry.name


def sum_exceeds(numbers: Iterable[float], limit: float) -> bool:
    """Tell whether a sum passes a limit, without taking more of the numbers than that needs."""
    return any(total > limit for total in accumulate(numbers))


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0


def _segments(url: str) -> list[str]:
    parts = urls.path(url).split("/")[1:]
    return [unquote_to_bytes(part).decode(errors="surrogateescape") for part in parts] if "%" in url else parts
