"""What a site's generator may make of a link in a source file."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.fixing.page_sources import ENDING, PageSources, is_index
from crawlkit.fixing.queries import PageLink, SourceQueries
from crawlkit.fixing.source_files import SourceFile, SourceFiles, beside
from crawlkit.fixing.syntaxes import SourceLink

_FULL = re.compile(r"[A-Za-z][\w+.-]*:|//")
_LANGUAGE = re.compile(r"^[a-z]{2}(?:-\w{2,4})?/")
_ADDRESS = re.compile(r"([^?#]*)(\?[^#]*)?(?:#(.*))?", re.DOTALL)


class LinkInFile(NamedTuple):
    """A link in the sources, which may be where a page's link comes from."""

    file: SourceFile
    link: SourceLink


class PossibleUrl(NamedTuple):
    """A URL that a link may become, and how."""

    url: str
    base: str  # what its path is relative to
    way: Literal["as written", "from the file", "from the root", "by file name"]


class Closeness(IntEnum):
    """How well a link in the sources explains a link of a page."""

    NONE = 0
    REWRITTEN = 1  # a generator may have rewritten it so
    EXACT = 2  # the page has it as the source spells it, or in a spelling that leads to the same URL
    VERBATIM = 3  # the page is its own source, so no other spelling can be meant


class LinkParts(NamedTuple):
    """A link, split at its `?` and its `#`."""

    path: str  # with the scheme and host, if it has them
    query: str  # with its `?`
    fragment: str

    @classmethod
    def of(cls, reference: str) -> "LinkParts":
        match = _ADDRESS.fullmatch(reference.strip())
        assert match
        return cls(*match.groups(""))

    @property
    def is_full(self) -> bool:
        return bool(_FULL.match(self.path))

    @property
    def name(self) -> str:
        """What stays of a link however a generator rewrites it. It is empty for one such as `../`."""
        last = stem(unquote(self.path)).rpartition("/")[2]
        return (unquote(self.fragment) or last.strip(".")).casefold()


def stem(path: str) -> str:
    """Drop the ending that a generator may add to a path or take from it."""
    return ENDING.sub("", path, 1)


class SiteGenerator:
    """Stands for whichever generator built the site, by trying what generators are known to do with a link."""

    def __init__(self, files: SourceFiles, pages: PageSources, queries: SourceQueries, base: str) -> None:
        self.files = files
        self.pages = pages
        self.base = base
        self._queries = queries

    def closeness(self, candidate: LinkInFile, page: str, link: PageLink) -> Closeness:
        file, source_link = candidate
        if unquote(source_link.value.strip()) == unquote(link.written.strip()):
            return Closeness.VERBATIM if page in self.pages.unbuilt else Closeness.EXACT
        if not link.url or unquote(LinkParts.of(source_link.value).fragment) != unquote(link.fragment):
            return Closeness.NONE
        if possible := self.leading_to(candidate, page, link.url):
            is_exact = possible.url == link.url and possible.way == "as written"
            return Closeness.EXACT if is_exact else Closeness.REWRITTEN
        # Sphinx writes a missing image's path from the top of the sources.
        may_be_an_image = source_link.repeats and file.is_prose
        if may_be_an_image and beside(file, source_link.value).as_posix().endswith(f"/{unquote(link.written)}"):
            return Closeness.REWRITTEN
        return Closeness.NONE

    def leading_to(self, candidate: LinkInFile, page: str, url: str) -> PossibleUrl | None:
        """Find the way in which a link gives a URL, or else gives it but for its ending."""
        possible_urls = list(self._possible_urls(candidate, page))
        for possible in possible_urls:
            if possible.url == url:
                return possible
        if LinkParts.of(candidate.link.value).is_full:
            return None
        return next((possible for possible in possible_urls if _loosely(possible.url) == _loosely(url)), None)

    def without_language(self, url: str) -> str:
        return _LANGUAGE.sub("", url.removeprefix(self.base))

    def named_file(self, candidate: LinkInFile) -> SourceFile | None:
        """Find the Markdown or reStructuredText file that a link names."""
        path = LinkParts.of(candidate.link.value).path
        if not path.startswith("/") and (file := self.files.by_path.get(beside(candidate.file, path))):
            return file if file.is_prose else None
        if not candidate.link.from_root and not path.startswith("/"):
            return None
        ending = "/" + unquote(path).lstrip("/")
        namesakes = self._prose_by_name.get(ending.rpartition("/")[2], ())
        found = [file for file in namesakes if file.path.as_posix().endswith(ending)]
        return min(found, key=lambda file: len(file.path.parts), default=None)

    @cached_property
    def rewrites_file_links(self) -> bool | None:
        """Whether it turns a link to `setup.md` into one to that file's page. None if no link shows it."""
        for file, page in self.pages.page_of.items():
            if not file.is_prose or ".md" not in file.text:
                continue
            for link in file.links:
                named = self.named_file(LinkInFile(file, link))
                if named in self.pages.page_of and not (link.is_html or link.from_root or link.doubtful):
                    return link.value not in self._queries.written_on(page)
        return None

    @cached_property
    def _prose_by_name(self) -> dict[str, list[SourceFile]]:
        by_name: dict[str, list[SourceFile]] = {}
        for file in self.pages.page_of:
            if file.is_prose:
                by_name.setdefault(file.path.name, []).append(file)
        return by_name

    def _possible_urls(self, candidate: LinkInFile, page: str) -> Iterator[PossibleUrl]:
        file, link = candidate
        address = LinkParts.of(link.value)
        is_rooted = address.path.startswith("/")
        if (address.is_full or is_rooted or not link.from_root) and (url := urls.identity(link.value, page)):
            yield PossibleUrl(url, page, "as written")
        if address.is_full or not address.path:
            return
        if (named := self.named_file(candidate)) and named in self.pages.page_of:
            yield PossibleUrl(self.pages.page_of[named] + address.query, page, "by file name")
        if is_rooted or link.from_root:
            language = _LANGUAGE.match(page.removeprefix(self.base))
            bases = [self.base, self.base + language[0]] if language else [self.base]
            for base in bases:
                if url := urls.identity("./" + link.value.lstrip("/"), base):
                    yield PossibleUrl(url, base, "from the root")
        if not is_rooted and self.pages.page_of.get(file):
            own_page = self.pages.page_of[file]
            base = own_page if is_index(file) else own_page.removesuffix("/")
            if url := urls.identity(link.value, base):
                yield PossibleUrl(url, base, "from the file")


def _loosely(url: str) -> tuple[str, str]:
    address = LinkParts.of(url)
    return stem(address.path), address.query
