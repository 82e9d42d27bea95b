"""Where a faulty link should lead instead, and whether that is certain.

Git is asked first (moves.py). Where it knows nothing, `Destinations.page_for` goes by what the crawl saw: redirects,
and the findings' suggestions. `Destinations.file_for` goes by the names of the source files.
"""

import os
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from crawlkit import urls
from crawlkit.checks.near_misses import Confidence, near_anchor, suggest
from crawlkit.fixing.generator import LinkInFile, LinkParts, SiteGenerator
from crawlkit.fixing.queries import LinkFault, PageLink
from crawlkit.fixing.redirects import RedirectJudge
from crawlkit.fixing.source_files import PROSE, beside
from crawlkit.store.reader import CrawlReader
from crawlkit.store.topology import Topology
from crawlkit.urls.anchors import is_missing

_FILES = "http://sources"  # lets `suggest` compare paths on disk


class NoEditError(Exception):
    """Says why a link is left as it is, even with `--guess`."""


class NoSuggestionError(NoEditError):
    """Nothing in the crawl is like the link's target."""


class Destination(NamedTuple):
    """The page that a link should lead to."""

    url: str
    fragment: str
    is_guess: bool = False


class FileDestination(NamedTuple):
    """The source file that a link should name."""

    path: Path
    is_guess: bool


class Destinations:
    """Works out a link's destination, in the way that the checks of its findings declare as their `fix`."""

    def __init__(
        self, topology: Topology, redirects: RedirectJudge, generator: SiteGenerator, check_anchors: bool
    ) -> None:
        self._topology = topology
        self._reader = CrawlReader(topology.database)
        self._redirects = redirects
        self._generator = generator
        self._check_anchors = check_anchors

    def page_for(self, link: PageLink, faults: list[LinkFault]) -> Destination:
        """Find the page that a link should lead to. Raises `NoEditError`."""
        is_redirected = any(fault.fix == "final_url" for fault in faults)
        fault = next((fault for fault in faults if fault.fix != "final_url"), None)
        if fault is None:
            if link.url is None:
                raise NoEditError("it is not a valid URL")
            return Destination(self._end_of(link.url), link.fragment)
        if fault.fix == "target" and fault.url != link.url:
            raise NoEditError("it is a redirect that leads nowhere")
        if not fault.suggestion:
            raise NoSuggestionError("nothing like it was found")
        if fault.confidence == Confidence.NONE:
            raise NoEditError(f"{fault.suggestion} may not be the only candidate")
        url, _, fragment = fault.suggestion.partition("#")
        is_guess = fault.confidence == Confidence.GUESS
        if fault.fix != "fragment":
            return self.verified(Destination(url, fragment or link.fragment, is_guess))
        if url == link.url and is_redirected:
            url = self._end_of(url)
        return Destination(url, fragment, is_guess)

    def file_for(self, candidate: LinkInFile) -> FileDestination | None:
        """Find the file that a link to a missing one should name. Generators leave such a link as it is."""
        file, link = candidate
        path = LinkParts.of(link.value).path
        missing = beside(file, path)
        if not file.is_prose or link.is_html or not missing.suffix or not urls.is_path_relative(path):
            return None
        if os.path.lexists(missing) or self._generator.rewrites_file_links is False:
            return None
        return self._file_like(missing)

    def _file_like(self, missing: Path) -> FileDestination | None:
        """Find the one file whose path is like that of a missing one."""
        files = {_as_url(path): path for path in self._generator.files.near(missing)}
        url = _as_url(missing)
        found = suggest([url], files).get(url)
        if not found or found.confidence == Confidence.NONE:
            return None
        meant = files[found.url]
        if (missing.suffix.lower() in PROSE) != (meant.suffix in PROSE):
            return None
        return FileDestination(meant, found.confidence == Confidence.GUESS)

    def is_live(self, url: str) -> bool:
        """Tell whether the crawl got a 200 for a URL."""
        url_id = self._topology.id_of(url)
        return bool(url_id) and self._reader.response(url_id).status == HTTPStatus.OK

    def verified(self, destination: Destination) -> Destination:
        """Refuse a page that redirects or lacks the fragment, which would make a new fault of the old one."""
        url, fragment, is_guess = destination
        url_id = self._topology.id_of(url)
        if url_id in self._topology.forwards:
            raise NoEditError(f"{url} may be meant, but it redirects")
        if not (fragment and url_id and self._check_anchors and self._reader.response(url_id).is_html):
            return destination
        anchors = self._reader.anchors(url_id)
        if not is_missing(fragment, anchors):
            return destination
        near = near_anchor(fragment, anchors)
        if near and near.confidence != Confidence.NONE:
            return Destination(url, quote(near.url, ":"), is_guess or near.confidence == Confidence.GUESS)
        raise NoEditError(f"{url} may be meant, but it has no anchor {unquote(fragment)!r}")

    def _end_of(self, url: str) -> str:
        chain, _ = self._topology.route(self._topology.id_of(url))
        if objection := self._redirects.objection(chain):
            raise NoEditError(objection)
        return self._topology.url(chain[-1])


def _as_url(path: Path) -> str:
    return _FILES + quote(path.as_posix(), errors="surrogateescape")
