"""What a generator may make of a link in a source file."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.fixing.queries import PageLink
from crawlkit.fixing.routes import ENDING, Routes, is_index
from crawlkit.fixing.source_files import SourceFile, SourceFiles, beside
from crawlkit.fixing.syntaxes.source_link import SourceLink

_FULL = re.compile(r"[A-Za-z][\w+.-]*:|//")
_LANGUAGE = re.compile(r"^[a-z]{2}(?:-\w{2,4})?/")
_ADDRESS = re.compile(r"([^?#]*)(\?[^#]*)?(?:#(.*))?", re.DOTALL)


class Candidate(NamedTuple):
    file: SourceFile
    link: SourceLink


class Reading(NamedTuple):
    """One way to resolve a link."""

    url: str
    base: str  # what its path is relative to
    way: Literal["as written", "from the file", "from the root", "by file name"]


class Address(NamedTuple):
    path: str  # with the scheme and host, if it has them
    query: str  # with its `?`
    fragment: str

    @classmethod
    def of(cls, reference: str) -> "Address":
        match = _ADDRESS.fullmatch(reference.strip())
        assert match
        return cls(*match.groups(""))

    @property
    def is_full(self) -> bool:
        return bool(_FULL.match(self.path))

    @property
    def name(self) -> str:
        """What stays of a link however a generator rewrites it. It is empty for one such as `../`."""
        last = stem(self.path).rpartition("/")[2]
        return unquote(self.fragment or last.strip(".")).casefold()


def stem(path: str) -> str:
    return ENDING.sub("", path, 1)


class Readings:
    def __init__(self, files: SourceFiles, routes: Routes, base: str) -> None:
        self.files, self.routes, self.base = files, routes, base

    def closeness(self, candidate: Candidate, page: str, link: PageLink) -> int:
        """2 if the page has the link as the source spells it, 1 if a generator may have rewritten it so, else 0."""
        if unquote(candidate.link.value.strip()) == unquote(link.written.strip()):
            return 2
        if not link.url or unquote(Address.of(candidate.link.value).fragment) != unquote(link.fragment):
            return 0
        reading = self.leading_to(candidate, page, link.url)
        if not reading and candidate.link.repeats and candidate.file.is_prose:
            # Sphinx writes a missing image's path from the top of the sources.
            return int(beside(candidate.file, candidate.link.value).as_posix().endswith(f"/{unquote(link.written)}"))
        return 0 if not reading else 2 if (reading.url, reading.way) == (link.url, "as written") else 1

    def leading_to(self, candidate: Candidate, page: str, url: str) -> Reading | None:
        """The reading that gives a URL, or else gives it but for its ending."""
        readings = list(self._of(candidate, page))
        exact = (reading for reading in readings if reading.url == url)
        loose = (reading for reading in readings if _loosely(reading.url) == _loosely(url))
        return next(exact, None) or (None if Address.of(candidate.link.value).is_full else next(loose, None))

    def without_language(self, url: str) -> str:
        return _LANGUAGE.sub("", url.removeprefix(self.base))

    def named_file(self, candidate: Candidate) -> SourceFile | None:
        """The Markdown or reStructuredText file that a link names."""
        path = Address.of(candidate.link.value).path
        if not path.startswith("/") and (file := self.files.by_path.get(beside(candidate.file, path))):
            return file if file.is_prose else None
        if not candidate.link.from_root and not path.startswith("/"):
            return None
        ending = "/" + unquote(path).lstrip("/")
        namesakes = self._prose_by_name.get(ending.rpartition("/")[2], ())
        found = [file for file in namesakes if file.path.as_posix().endswith(ending)]
        return min(found, key=lambda file: len(file.path.parts), default=None)

    @cached_property
    def _prose_by_name(self) -> dict[str, list[SourceFile]]:
        by_name: dict[str, list[SourceFile]] = {}
        for file in (file for file in self.routes.page_of if file.is_prose):
            by_name.setdefault(file.path.name, []).append(file)
        return by_name

    def _of(self, candidate: Candidate, page: str) -> Iterator[Reading]:
        file, link = candidate
        address = Address.of(link.value)
        is_rooted = address.path.startswith("/")
        if (address.is_full or is_rooted or not link.from_root) and (url := urls.identity(link.value, page)):
            yield Reading(url, page, "as written")
        if address.is_full or not address.path:
            return
        if (named := self.named_file(candidate)) and named in self.routes.page_of:
            yield Reading(self.routes.page_of[named] + address.query, page, "by file name")
        if is_rooted or link.from_root:
            language = _LANGUAGE.match(page.removeprefix(self.base))
            for base in (self.base, *([self.base + language[0]] if language else ())):
                if url := urls.identity("./" + link.value.lstrip("/"), base):
                    yield Reading(url, base, "from the root")
        if not is_rooted and self.routes.page_of.get(file):
            own_page = self.routes.page_of[file]
            base = own_page if is_index(file) else own_page.removesuffix("/")
            if url := urls.identity(link.value, base):
                yield Reading(url, base, "from the file")


def _loosely(url: str) -> tuple[str, str]:
    address = Address.of(url)
    return stem(address.path), address.query
