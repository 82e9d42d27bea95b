"""The `folder` option: answer requests from a built site on disk, as a static host would."""

import os
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from urllib.parse import quote, unquote_to_bytes

from crawlkit.downloadhandlers.body import Body, tokens
from crawlkit.downloadhandlers.folder.file_types import content_type
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.errors import OptionError
from crawlkit.links import urls
from crawlkit.outcomes import FetchError
from crawlkit.parsing.media import HTML_TYPES

_INDEX = "index.html"
_BLOCK = 256 * 1024
_PATH_SAFE = "/!$&'()*+,;=:@[]|"  # what a browser leaves as it is, so that a link gives the same URL


class Folder:
    def __init__(self, root: Path, url: str) -> None:
        self._root = Path(os.path.realpath(root))
        if not self._root.is_dir():
            raise OptionError(f"folder: {root} is not a folder")
        self._listings: dict[Path, tuple[int, frozenset[str]]] = {}
        url = urls.resolve(url).url.partition("?")[0]
        if not url.endswith("/"):
            url = urls.folder(url) if _is_html(url.rpartition("/")[2]) else url + "/"
        self._base = url
        self._mount = _segments(url)[:-1]

    def serves(self, url: str) -> bool:
        return url.startswith(urls.HTTP_PREFIXES) and urls.site(url) == urls.site(self._base)

    def answer(self, ask: FetchRequest) -> FetchResponse:
        """Raises `FetchError` for a body over `max_bytes`."""
        started = monotonic()
        url = ask.url.partition("#")[0]
        try:
            file, is_folder = self._locate(url)
            if file:
                answer = _serve(file, ask)
            elif is_folder:
                bare, mark, query = url.partition("?")
                answer = _bodiless(ask, FetchResponse(301, {b"Location": [f"{bare}/{mark}{query}".encode()]}))
            else:
                answer = _bodiless(ask, FetchResponse(404))
        except FetchError:
            raise
        except OSError as error:
            answer = _bodiless(ask, FetchResponse(403 if isinstance(error, PermissionError) else 404))
        answer.seconds = monotonic() - started
        return answer

    def file_for(self, url: str) -> Path | None:
        """The file that answers 200 for a URL."""
        try:
            return self._locate(url.partition("#")[0])[0]
        except OSError:
            return None

    def html_pages(self) -> Iterator[tuple[Path, str]]:
        """Every HTML file but the root's 404.html, with its usual URL, in the order of the URLs."""
        pages = []
        # Symlinked folders are not entered: inside the root, their files are found under their own names.
        for parent, _, names in os.walk(self._root):
            for file in (Path(parent, name) for name in names if _is_html(name)):
                relative = file.relative_to(self._root).as_posix()
                address = relative.removesuffix(_INDEX) if file.name == _INDEX else relative
                url = urls.resolve(self._base + quote(os.fsencode(address), _PATH_SAFE)).url
                if relative != "404.html" and self.file_for(url):
                    pages.append((file, url))
        return iter(sorted(pages, key=lambda page: page[1]))

    def _locate(self, url: str) -> tuple[Path | None, bool]:
        """The file for a URL, or else whether it names a folder and lacks the final slash."""
        if not self.serves(url):
            return None, False
        segments = _segments(url)
        if segments[: len(self._mount)] != self._mount:
            return None, False
        if segments == self._mount:
            return None, True
        *folders, name = segments[len(self._mount) :]
        parent = self._root
        for folder in filter(None, folders):  # static hosts read `//` as `/`
            child = self._child(parent, folder)
            if not child or not child.is_dir():
                return None, False
            parent = child
        entry = self._child(parent, name or _INDEX)
        if entry and entry.is_file():
            return entry, False
        if not name:
            return None, False
        is_folder = bool(entry and entry.is_dir())
        if entry and is_folder and self._child(entry, _INDEX):
            return None, True
        page = self._child(parent, name + ".html")
        return (page, False) if page and page.is_file() else (None, is_folder)

    def _child(self, parent: Path, name: str) -> Path | None:
        """Only a name that the folder lists counts, which rules out another case, `..` and separators."""
        changed = parent.stat().st_mtime_ns
        listing = self._listings.get(parent)
        if listing is None or listing[0] != changed:
            listing = self._listings[parent] = changed, frozenset(entry.name for entry in parent.iterdir())
        if name not in listing[1]:
            return None
        child = parent / name
        if child.is_symlink() and not Path(os.path.realpath(child)).is_relative_to(self._root):
            return None
        return child


def _segments(url: str) -> list[str]:
    return [unquote_to_bytes(part).decode(errors="surrogateescape") for part in urls.path(url).split("/")[1:]]


def _is_html(name: str) -> bool:
    return content_type(name) in HTML_TYPES


def _bodiless(ask: FetchRequest, answer: FetchResponse) -> FetchResponse:
    Body(ask, answer).end()
    return answer


def _serve(file: Path, ask: FetchRequest) -> FetchResponse:
    with file.open("rb") as stream:
        facts = os.fstat(stream.fileno())
        # Reproducible builds give every file the same mtime, but nothing can set ctime back.
        etag = b'"%x-%x-%x"' % (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
        known = tokens([value for name, value in ask.headers if name.lower() == b"if-none-match"])
        if any(tag.removeprefix(b"w/") in (etag, b"*") for tag in known):
            return _bodiless(ask, FetchResponse(304, {b"Etag": [etag]}))
        # No Last-Modified: a checkout's times are the clock's, and would end up as the sitemap's lastmod.
        headers = {
            b"Content-Type": [content_type(file.name).encode()],
            b"Content-Length": [b"%d" % facts.st_size],
            b"Etag": [etag],
        }
        answer = FetchResponse(200, headers)
        if ask.method == "HEAD":
            return _bodiless(ask, answer)
        body = Body(ask, answer)
        try:
            body.check_announced_size()
            while body.wanted and (block := stream.read(_BLOCK)):
                answer.wire_bytes += len(block)
                body.feed(block)
        except FetchError as error:
            body.end_early(error)
        else:
            body.end()
        return answer
