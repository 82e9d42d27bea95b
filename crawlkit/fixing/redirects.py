"""Whether a redirect shows that a page has moved, so that links may name where it ends."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from crawlkit import urls
from crawlkit.fixing.generator import stem
from crawlkit.fixing.queries import SourceQueries
from crawlkit.store.reader import CrawlReader
from crawlkit.store.topology import Topology
from crawlkit.urls.loose import LooseUrl, letters, loosen
from crawlkit.urls.parameters import name_of, without_tracking

_SIGN_IN = re.compile(
    r"(?i)(?<![a-z0-9])(?:log[-_]?[io]n|sign[-_]?(?:in|on|up)|(?:o|user)?auth(?:n|wall|enticate|orize|2)?|sso|saml"
    r"|servicelogin|userlogin|sessions?/new|accounts?|consent)(?:\.[\w.-]+)?(?:[/?&]|$)"
)
_WAY_BACK = re.compile(r"(?i)[?&](?:next|continue|(?:return|redirect|callback|back)[\w-]*)=")
_HOME = re.compile(
    r"(?i)(?:/[a-z]{2}(?:[-_][a-z]{2,4})?)?(?:/(?:latest|stable))?(?:/(?:home|default|index)(?:\.\w+)?)?"
)
_SIGNING_PARAMETER = re.compile(
    r"(?i).*(?:signature|token|hmac|credential|expires).*|(?:.*[-_])?(?:sig|sign|jwt|exp|hash|md5|key)|apikey|hdnt[sl]"
)
_CODE = re.compile("(?=.*[A-Z0-9])[A-Za-z0-9]{4,}")


class RedirectJudge:
    """Judges the redirects of a crawl."""

    def __init__(self, topology: Topology, queries: SourceQueries, base: str) -> None:
        self._topology = topology
        self._reader = CrawlReader(topology.database)
        self._queries = queries
        self._base = base
        self._soft_404s = queries.soft_404s()
        self._naming_a_fragment = self._reader.redirects_naming_a_fragment()
        self._is_catch_all: dict[int, bool] = {}

    def objection(self, chain: list[int]) -> str | None:
        """Say why a link to a chain's first URL must not be replaced with its last."""
        responses = list(map(self._reader.response, chain))
        *hops, end = responses
        if any(hop.status not in (301, 308) for hop in hops):
            return "the redirect is not permanent"
        if end.status != 200 or end.error or end.url in self._soft_404s:
            how = "the not-found page" if end.url in self._soft_404s else end.describe()
            return f"the redirect does not end in a 200 ({how})"
        if any(one.url.startswith("https:") and other.url.startswith("http:") for one, other in pairwise(responses)):
            return "the redirect goes down from https to http"
        if not self._naming_a_fragment.isdisjoint(chain):
            return "the redirect names a fragment of its own"
        start = responses[0].url
        if _place(start) == _place(end.url):  # with only a slash, https or www. added, it is the page that was meant
            return None
        if _SIGN_IN.search(end.url) or _WAY_BACK.search(end.url):
            return "the redirect ends at a sign-in page"
        if _HOME.fullmatch(stem(end.url.partition("?")[0]).removeprefix(self._root_of(end.url))):
            return "the redirect ends at a home page"
        if _is_signed(start, end.url):
            return "the redirect ends at a signed address"
        if _is_short_link(start, end.url):
            return "it is a short link, which its owner can point elsewhere"
        if end.id not in self._is_catch_all:
            self._is_catch_all[end.id] = self._count_origins(end.id) > 1
        return "unrelated URLs redirect to the same page" if self._is_catch_all[end.id] else None

    def _root_of(self, url: str) -> str:
        root = self._base.removesuffix("/")
        return root if (url + "/").startswith(self._base) else urls.origin(url)

    def _count_origins(self, end_id: int) -> int:
        """Count the unrelated URLs that have moved to a page.

        Related are the spellings of one URL, the steps of one chain, and all the URLs that have the page's name.
        """
        end = self._page(end_id)
        sources: dict[object, LooseUrl] = {}
        passed_through = {end.key}
        waiting = [(end_id, end)]
        while waiting:  # each URL has one target, and the end has none, so no URL is met twice
            target_id, target = waiting.pop()
            for source_id in self._moved_to.get(target_id, ()):
                source = self._page(source_id)
                sources[source.key] = source
                if source.key != target.key:
                    passed_through.add(target.key)
                waiting.append((source_id, source))
        origins = [source for key, source in sources.items() if key not in passed_through]
        renamed = [origin for origin in origins if _name(origin) != _name(end)]
        has_namesakes = len(renamed) < len(origins)
        return len(renamed) + int(has_namesakes)

    def _page(self, url_id: int) -> LooseUrl:
        loose = loosen(without_tracking(self._topology.url(url_id)))
        return loose._replace(site=loose.site.removeprefix("www."))

    @cached_property
    def _moved_to(self) -> dict[int, list[int]]:
        """The URLs that have moved to each target, less those that name a section: they catch nothing else."""
        sources = defaultdict(list)
        for source_id, target_id in self._queries.permanent_redirects():
            if source_id not in self._naming_a_fragment:
                sources[target_id].append(source_id)
        return sources


def _place(url: str) -> tuple[str, str, str]:
    return _site(url), stem(urls.path(url)), url.partition("?")[2]


def _site(url: str) -> str:
    return urls.site(url).removeprefix("www.")


def _name(page: LooseUrl) -> tuple[object, ...]:
    return letters("".join(page.segments[-1:])), page.query


def _is_signed(start: str, end: str) -> bool:
    """Tell whether the redirect adds a signature, a token or a time of expiry."""
    before, after = (set(url.partition("?")[2].split("&")) for url in (start, end))
    return any(_SIGNING_PARAMETER.fullmatch(name_of(pair)) for pair in after - before)


def _is_short_link(start: str, end: str) -> bool:
    """Tell whether a word or a code stands for a page on another host. A site that moves keeps its paths."""
    link, page = loosen(start), loosen(end)
    if _site(start) == _site(end) or link.extension or link.path_letters == page.path_letters or not link.segments:
        return False
    if len(link.segments) == 1:
        return True
    last = urls.path(start).rstrip("/").rpartition("/")[2]
    return bool(_CODE.fullmatch(last)) and last.lower() not in page.segments
