"""Where a faulty link should lead instead, if that is certain."""

import re
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

from crawlkit.fixing.readings import stem
from crawlkit.links import urls
from crawlkit.links.anchors import is_missing
from crawlkit.links.suggest import near_anchor
from crawlkit.store.reader import CrawlReader
from crawlkit.store.sources import LinkFault, PageLink
from crawlkit.store.topology import Topology

_SIGN_IN = re.compile(
    r"(?i)(?<![a-z0-9])(?:log[-_]?[io]n|sign[-_]?(?:in|on|up)|(?:o|user)?auth(?:n|wall|enticate|orize|2)?|sso|saml"
    r"|servicelogin|userlogin|sessions?/new|accounts?|consent)(?:\.[\w.-]+)?(?:[/?&]|$)"
)
_WAY_BACK = re.compile(r"(?i)[?&](?:next|continue|(?:return|redirect|callback|back)[\w-]*)=")
_HOME = re.compile(
    r"(?i)(?:/[a-z]{2}(?:[-_][a-z]{2,4})?)?(?:/(?:latest|stable))?(?:/(?:home|default|index)(?:\.\w+)?)?"
)


class NotCertainError(Exception):
    """Its message says why a link is left as it is."""


class NoSuggestionError(NotCertainError):
    pass


class Destination(NamedTuple):
    url: str
    fragment: str


class Destinations:
    def __init__(self, topology: Topology, base: str, soft_404s: set[str], check_anchors: bool) -> None:
        self._topology, self._reader = topology, CrawlReader(topology.database)
        self._base, self._soft_404s, self._check_anchors = base, soft_404s, check_anchors
        self._naming_a_fragment = self._reader.redirects_naming_a_fragment()

    def of(self, link: PageLink, faults: list[LinkFault]) -> Destination:
        """Raises `NotCertainError`."""
        redirects = any(fault.kind == "redirect" for fault in faults)
        for fault in (fault for fault in faults if fault.kind != "redirect"):
            if fault.kind in ("broken", "soft_404") and fault.url != link.url:
                raise NotCertainError("it is a redirect that leads nowhere")
            if not fault.suggestion:
                raise NoSuggestionError("nothing like it was found")
            if not fault.certain:
                raise NotCertainError(f"{fault.suggestion} may not be the only candidate")
            url, _, fragment = fault.suggestion.partition("#")
            if fault.kind != "missing_anchor":
                return self.with_anchor(url, fragment or link.fragment)
            return Destination(self._end_of(url) if redirects and url == link.url else url, fragment)
        assert link.url
        return Destination(self._end_of(link.url), link.fragment)

    def with_anchor(self, url: str, fragment: str) -> Destination:
        """A page that redirects, or lacks the fragment, would make a new fault of the old one."""
        url_id = self._topology.id_of(url)
        if url_id in self._topology.forwards:
            raise NotCertainError(f"{url} may be meant, but it redirects")
        if not (fragment and url_id and self._check_anchors and self._reader.answer(url_id).is_html):
            return Destination(url, fragment)
        anchors = self._reader.anchors(url_id)
        if not is_missing(fragment, anchors):
            return Destination(url, fragment)
        if (near := near_anchor(fragment, anchors)) and near.certain:
            return Destination(url, quote(near.url, ":"))
        raise NotCertainError(f"{url} may be meant, but it has no anchor {unquote(fragment)!r}")

    def _end_of(self, url: str) -> str:
        chain, _ = self._topology.route(self._topology.id_of(url))
        *hops, end = answers = list(map(self._reader.answer, chain))
        if any(hop.status not in (301, 308) for hop in hops):
            raise NotCertainError("the redirect is not permanent")
        if end.status != 200 or end.error or end.url in self._soft_404s:
            how = "the not-found page" if end.url in self._soft_404s else end.describe()
            raise NotCertainError(f"the redirect does not end in a 200 ({how})")
        # With only a slash, https or www. added, it is the page that the link asked for.
        same_page = _place(url) == _place(end.url)
        if not same_page and (_SIGN_IN.search(end.url) or _WAY_BACK.search(end.url)):
            raise NotCertainError("the redirect ends at a sign-in page")
        if not same_page and _HOME.fullmatch(stem(end.url.partition("?")[0]).removeprefix(self._root_of(end.url))):
            raise NotCertainError("the redirect ends at a home page")
        if any(one.url.startswith("https:") and other.url.startswith("http:") for one, other in pairwise(answers)):
            raise NotCertainError("the redirect goes down from https to http")
        if not self._naming_a_fragment.isdisjoint(chain):
            raise NotCertainError("the redirect names a fragment of its own")
        return end.url

    def _root_of(self, url: str) -> str:
        root = self._base.removesuffix("/")
        return root if (url + "/").startswith(self._base) else urls.origin(url)


def _place(url: str) -> tuple[str, str, str]:
    return urls.site(url).removeprefix("www."), stem(urls.path(url)), url.partition("?")[2]
