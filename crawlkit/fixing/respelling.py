"""Writing a link's new destination in the style that the source has."""

import html
import os
import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from crawlkit import urls
from crawlkit.fixing.destinations import Destination, NoEditError
from crawlkit.fixing.queries import PageLink, SourceQueries
from crawlkit.fixing.readings import Address, Candidate, Reading, Readings, stem
from crawlkit.fixing.source_files import beside
from crawlkit.fixing.syntaxes import PROSE
from crawlkit.text import without_controls
from crawlkit.urls.suggest import Confidence, suggest

_PLAIN = re.compile(r"[\w./:#=%~+-]*[A-Za-z0-9/]")
_NEVER_RAW = re.compile(r"""[\x00-\x20\x7f"<>\\^`{|}]""")
_NON_ASCII_ESCAPES = re.compile("(?:%[89A-F][0-9A-F])+")
_FILES = "http://sources"  # lets `suggest` compare paths on disk


class FileMeant(NamedTuple):
    """The source file that a dead link was meant to name."""

    address: str  # relative to the file that holds the link
    path: Path
    is_guess: bool


class Speller:
    """Writes a destination as the source would."""

    def __init__(self, readings: Readings, queries: SourceQueries) -> None:
        self._readings, self._routes, self._queries = readings, readings.routes, queries
        self._files_of_pages = {url: files[0] for url, files in self._routes.files_of.items() if len(files) == 1}

    def spelt(self, candidate: Candidate, page: str, link: PageLink, destination: Destination) -> str:
        """What to put in place of the link's characters. Raises `NoEditError`."""
        old = Address.of(candidate.link.value)
        if destination.url == link.url:
            address = old.path + old.query
        elif not link.url:
            address = destination.url
        else:
            address = self._address(candidate, page, link.url, destination.url)
        return self.in_place(candidate, address, destination.fragment)

    def file_meant(self, candidate: Candidate) -> FileMeant | None:
        """For a link to a file that is not there, which generators leave as it is: the one file that is like it."""
        file, link = candidate
        path = Address.of(link.value).path
        dead = beside(file, path)
        if not file.is_prose or link.is_html or not dead.suffix or not urls.is_path_relative(path):
            return None
        if os.path.lexists(dead) or self._rewrites_file_links is False:
            return None
        nearby = self._readings.files.near(dead)
        files = {_FILES + quote(each.as_posix(), errors="surrogateescape"): each for each in nearby}
        url = _FILES + quote(dead.as_posix(), errors="surrogateescape")
        found = suggest([url], files).get(url)
        if not found or found.confidence == Confidence.NONE:
            return None
        meant = files[found.url]
        if (dead.suffix.lower() in PROSE) != (meant.suffix in PROSE):
            return None
        return FileMeant(_relative_file(candidate, meant), meant, found.confidence == Confidence.GUESS)

    def in_place(self, candidate: Candidate, address: str, fragment: str) -> str:
        file, link = candidate
        was = file.text[link.start : link.end]
        value = _NEVER_RAW.sub(lambda match: quote(match[0]), address + (f"#{fragment}" if fragment else ""))
        value = _with_spelling_of(link.value, value)
        spelling = value.replace("#", f"{link.gap}#", 1) if fragment else value
        if link.is_html and ("&amp;" in was or "&" not in was or html.unescape(spelling) != spelling):
            spelling = spelling.replace("&", "&amp;")
        if without_controls(spelling) != spelling:
            raise NoEditError("it has characters that are not printable")
        if spelling == was:
            raise NoEditError("the generator, not the source, gives it this form")
        if not (_PLAIN.fullmatch(value) and link.value == was and ":" not in value[8:]):
            after = file.scan(file.text[: link.start] + spelling + file.text[link.end :])
            if len(after) != len(file.links) or (link.start, value) not in {(new.start, new.value) for new in after}:
                raise NoEditError(f"{value} cannot be written there as it is")
        return spelling

    def _address(self, candidate: Candidate, page: str, old_url: str, url: str) -> str:
        old, new = Address.of(candidate.link.value), Address.of(url)
        reading = self._readings.leading_to(candidate, page, old_url)
        if not reading:
            raise NoEditError("it is not clear how the generator rewrites it")
        if old.is_full or urls.origin(url) != urls.origin(old_url):
            if not old.is_full and candidate.link.from_root and not candidate.link.repeats:
                raise NoEditError(f"{url} cannot stand in that expression")
            scheme = old_url.partition("//")[0]
            return url.removeprefix(scheme) if old.path.startswith("//") else url
        if by_file := self._by_file_name(candidate, page, reading, url):
            return by_file
        if reading.way == "by file name":
            raise NoEditError(f"{url} has no source file to link to")
        path = _with_ending(new.path, Address.of(old_url).path, Address.of(reading.url).path)
        if reading.way == "from the root":
            if not path.startswith(reading.base):
                raise NoEditError(f"{url} is outside the site's root")
            return "/" * old.path.startswith("/") + path.removeprefix(reading.base) + new.query
        if old.path.startswith("/") or (not old.path and candidate.file not in self._routes.page_of):
            return urls.path(path) + new.query
        return _relative(urls.path(path), urls.path(urls.folder(reading.base)), old.path) + new.query

    def _by_file_name(self, candidate: Candidate, page: str, reading: Reading, url: str) -> str | None:
        """A link to the page's source file, if the link was one, or if it had no path and the site's links are."""
        target, path = self._files_of_pages.get(url), Address.of(candidate.link.value).path
        if not target or not target.is_prose or candidate.link.is_html or page in self._routes.unbuilt:
            return None
        if reading.way == "by file name" and (candidate.link.from_root or path.startswith("/")):
            named = self._readings.named_file(candidate)
            assert named
            root = named.path.as_posix().removesuffix(unquote(path).lstrip("/"))
            inside = target.path.as_posix().startswith(root)
            return "/" * path.startswith("/") + target.path.as_posix().removeprefix(root) if inside else None
        if path:
            is_file_link = posixpath.splitext(path)[1] in PROSE and not path.startswith("/")
            wanted = reading.way == "by file name" or (is_file_link and self._rewrites_file_links is not False)
        else:
            wanted = candidate.file.path.suffix == target.path.suffix != ".rst" and bool(self._rewrites_file_links)
        return _relative_file(candidate, target.path) if wanted and candidate.file.is_prose else None

    @cached_property
    def _rewrites_file_links(self) -> bool | None:
        """Whether the generator turns a link to `setup.md` into one to its page. None if no link shows it."""
        for file, page in self._routes.page_of.items():
            for link in file.links if file.is_prose and ".md" in file.text else ():
                named = self._readings.named_file(Candidate(file, link))
                if named in self._routes.page_of and not (link.is_html or link.from_root or link.doubtful):
                    return link.value not in self._queries.written_on(page)
        return None


def _with_ending(path: str, built: str, in_source: str) -> str:
    """Where the generator adds `/` or `.html` to a link, the source does without."""
    if built == in_source or urls.path(path) == "/":
        return path
    if path.removeprefix(stem(path)) != built.removeprefix(stem(built)):
        raise NoEditError("it is not clear how the generator rewrites it")
    return stem(path) + in_source.removeprefix(stem(in_source))


def _relative(path: str, folder: str, old: str) -> str:
    relative = posixpath.relpath(path, folder) + "/" * path.endswith("/")
    needs_dot = ":" in relative.partition("/")[0] or (old.startswith("./") and not relative.startswith("."))
    return "./" * needs_dot + relative


def _relative_file(candidate: Candidate, target: Path) -> str:
    path, folder = (quote(each.as_posix(), errors="surrogateescape") for each in (target, candidate.file.path.parent))
    return _relative(path, folder, candidate.link.value)


def _with_spelling_of(old: str, new: str) -> str:
    """Parts that stay keep their spelling, and letters are not escaped unless the old link escaped them."""

    def letters(escapes: re.Match[str]) -> str:
        text = unquote(escapes[0])
        return text if text.isalnum() else escapes[0]

    kept = {unquote(part): part for part in re.split("[/?#]", old)}
    new = new if _NON_ASCII_ESCAPES.search(old.upper()) else _NON_ASCII_ESCAPES.sub(letters, new)
    return re.sub("[^/?#]+", lambda part: kept.get(unquote(part[0]), part[0]), new)
