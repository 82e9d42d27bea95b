"""Where a faulty link should lead instead, and whether that is certain."""

from typing import NamedTuple
from urllib.parse import quote, unquote

from crawlkit.fixing.queries import LinkFault, PageLink
from crawlkit.fixing.redirects import Redirects
from crawlkit.store.reader import CrawlReader
from crawlkit.store.topology import Topology
from crawlkit.urls.anchors import is_missing
from crawlkit.urls.suggest import Confidence, near_anchor


class NoEditError(Exception):
    """Its message says why a link is left as it is, even with `--guess`."""


class NoSuggestionError(NoEditError):
    """Nothing in the crawl is like the link's target."""


class Destination(NamedTuple):
    """Where a link should lead."""

    url: str
    fragment: str
    is_guess: bool = False


class Destinations:
    """Works out a link's destination from its findings."""

    def __init__(self, topology: Topology, redirects: Redirects, check_anchors: bool) -> None:
        self._topology, self._reader = topology, CrawlReader(topology.database)
        self._redirects, self._check_anchors = redirects, check_anchors

    def of(self, link: PageLink, faults: list[LinkFault]) -> Destination:
        """Raises `NoEditError`."""
        fault = next((fault for fault in faults if fault.kind != "redirect"), None)
        if not fault:
            assert link.url
            return Destination(self._end_of(link.url), link.fragment)
        if fault.kind in ("broken", "soft_404") and fault.url != link.url:
            raise NoEditError("it is a redirect that leads nowhere")
        if not fault.suggestion:
            raise NoSuggestionError("nothing like it was found")
        if fault.confidence == Confidence.NONE:
            raise NoEditError(f"{fault.suggestion} may not be the only candidate")
        url, _, fragment = fault.suggestion.partition("#")
        is_guess = fault.confidence == Confidence.GUESS
        if fault.kind != "missing_anchor":
            return self.verified(Destination(url, fragment or link.fragment, is_guess))
        if url == link.url and any(other.kind == "redirect" for other in faults):
            url = self._end_of(url)
        return Destination(url, fragment, is_guess)

    def verified(self, destination: Destination) -> Destination:
        """Refuse a page that redirects or lacks the fragment, which would make a new fault of the old one."""
        url, fragment, is_guess = destination
        url_id = self._topology.id_of(url)
        if url_id in self._topology.forwards:
            raise NoEditError(f"{url} may be meant, but it redirects")
        if not (fragment and url_id and self._check_anchors and self._reader.answer(url_id).is_html):
            return destination
        anchors = self._reader.anchors(url_id)
        if not is_missing(fragment, anchors):
            return destination
        if (near := near_anchor(fragment, anchors)) and near.confidence != Confidence.NONE:
            return Destination(url, quote(near.url, ":"), is_guess or near.confidence == Confidence.GUESS)
        raise NoEditError(f"{url} may be meant, but it has no anchor {unquote(fragment)!r}")

    def _end_of(self, url: str) -> str:
        chain, _ = self._topology.route(self._topology.id_of(url))
        if objection := self._redirects.objection(chain):
            raise NoEditError(objection)
        return self._topology.url(chain[-1])
