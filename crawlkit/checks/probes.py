"""A site's not-found pages, as its responses to URLs that cannot exist have shown them."""

import re
from typing import NamedTuple

from crawlkit import urls
from crawlkit.checks.context import CheckContext
from crawlkit.store.database import Database
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import SideFile, side_files
from crawlkit.urls.routes import is_route

_HOME_PATH = re.compile(r"(?i)/(?:(?:index|default)(?:\.\w+)?)?")
_SKETCHES = "SELECT id, url, sketch FROM answer JOIN url ON id = url_id WHERE sketch NOTNULL AND status = 200"


def is_home_page(url: str) -> bool:
    return not is_route(url) and bool(_HOME_PATH.fullmatch(urls.path(url)))


class NotFoundPages:
    """The pages that the probes got, whatever their status."""

    def __init__(self, database: Database) -> None:
        self.probes = side_files(database, Role.PROBE)
        self._sketches: dict[str, set[str]] = {}  # by site
        for probe in self.probes:
            if probe.sketch:
                self._sketches.setdefault(urls.site(probe.url), set()).add(probe.sketch)

    def confirm(self, url: str, sketch: str | None) -> bool:
        """Whether a page is one of its site's not-found pages. The home page is not, even if any URL shows it."""
        if not sketch or is_home_page(url):
            return False
        from crawlkit.parsing.not_found import claims_not_found, same_page  # a sound site never needs them

        if is_route(url) and not claims_not_found(sketch):  # an application may show its first route for any other
            return False
        return any(same_page(sketch, other) for other in self._sketches.get(urls.site(url), ()))


class _Landing(NamedTuple):
    """Where a site redirects unknown URLs to. A parameter that repeats the unknown URL may hold anything."""

    bare: str
    fixed: frozenset[str]
    parameter_count: int

    @classmethod
    def of(cls, probe: SideFile) -> "_Landing":
        name = urls.path(probe.url).rstrip("/").rpartition("/")[2]
        bare, parameters = _split(probe.redirect or "")
        return cls(bare, frozenset(each for each in parameters if name not in each), len(parameters))

    def matches(self, url: str) -> bool:
        bare, parameters = _split(url)
        return (bare, len(parameters)) == (self.bare, self.parameter_count) and self.fixed.issubset(parameters)


def not_found_pages(context: CheckContext) -> dict[int, str]:
    """Give the URL of each soft 404, by its id.

    A home page never is one, though a site may show it, or send people to it, for any URL.
    """
    responses = NotFoundPages(context.database)
    if not responses.probes:
        return {}
    from crawlkit.parsing.not_found import same_page

    homes = _homes(context)
    landed = _landed(context, [_Landing.of(probe) for probe in responses.probes if probe.redirect])
    home_sketches = []
    suspects = []
    found = {}
    for url_id, url, sketch in context.query(_SKETCHES):
        if url_id in homes or is_home_page(url):
            if "?" not in url:
                home_sketches.append(sketch)
        elif responses.confirm(url, sketch):
            found[url_id] = url
        elif url_id in landed:
            suspects.append((url_id, url, sketch))
    for url_id, url, sketch in suspects:
        if not any(same_page(sketch, home) for home in home_sketches):  # or it is the home page at another URL
            found[url_id] = url
    return found


def _homes(context: CheckContext) -> set[int]:
    """Give where each site's first start URL ends, and each that names a folder. Others may be a list to check."""
    first = {urls.site(url): url for url in reversed(context.options.url)}
    starts = {*first.values(), *(url for url in context.options.url if url.endswith("/"))}
    return {context.route(context.id_of(url))[-1] for url in starts}


def _landed(context: CheckContext, landings: list[_Landing]) -> set[int]:
    """Give the ends of the redirect chains that go where an unknown URL is sent."""
    if not landings:
        return set()
    query = "SELECT DISTINCT id, url FROM answer JOIN url ON id = redirect_id"
    reached = (url_id for url_id, url in context.query(query) if any(landing.matches(url) for landing in landings))
    return {context.route(url_id, refreshes=False)[-1] for url_id in reached}


def _split(url: str) -> tuple[str, list[str]]:
    bare, _, query = url.partition("?")
    return bare, query.split("&") if query else []
