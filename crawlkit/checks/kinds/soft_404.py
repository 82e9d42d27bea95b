import re
from collections.abc import Iterator
from typing import NamedTuple

from crawlkit import urls
from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.checks.probes import ProbeAnswers, is_home_page
from crawlkit.store.side_files import SideFile
from crawlkit.store.walk import UNREACHED
from crawlkit.urls.link import ASSET

# Where a site keeps its not-found page. A link to that very address gets what it asks for.
_OWN_ADDRESS = re.compile(r".*/404\.\w+|(?:/[a-z]{2}(?:-\w+)?)?/404/?")


@Check(
    title="Soft 404s",
    severity="error",
    place="link",
    meaning="The answer is a 200, but it is the site's not-found page",
    reason="The link is dead, and the status hides that from search engines and monitors",
    advice="Correct or remove the link, and answer unknown URLs with a 404",
    rank=5,
    option="check_soft_404",
    by_default=True,
    rests_on="response",
    hides_others=True,
    fails="always",
    fix="target",
)
def soft_404(context: CheckContext) -> Iterator[Problem]:
    """A 200 that is the site's [not-found page](#soft-404s)."""
    walk = context.walk
    for url_id, url in context.soft_404s.items():
        is_unlinked_file = context.options.folder and walk.depth[url_id] == UNREACHED and not walk.listed[url_id]
        ways = context.ways_to(url_id)
        if is_unlinked_file or _OWN_ADDRESS.fullmatch(urls.path(url)):
            ways.remove(url_id)
        if ways and not _is_only_an_asset(context, ways):
            yield Problem(url, "answers 200 with the site's not-found page", targets=ways, wants_suggestion=True)


def _is_only_an_asset(context: CheckContext, url_ids: list[int]) -> bool:
    """Whether nothing but images, scripts and stylesheets lead there. `broken` reports those."""
    if any(context.walk.clicked[url_id] or context.walk.listed[url_id] for url_id in url_ids):
        return False
    flags = [link_flags for *_, link_flags in context.reader.links_to(url_ids)]
    return bool(flags) and all(each & ASSET for each in flags)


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
    """Id -> URL. A home page never is one, though a site may show it, or send people to it, for any URL."""
    answers = ProbeAnswers(context.database)
    probes = answers.probes
    if not probes:
        return {}
    from crawlkit.parsing.similarity import same_page

    homes, landed = _homes(context), _landed(context, [_Landing.of(probe) for probe in probes if probe.redirect])
    home_sketches = []
    suspects, found = [], {}
    for url_id, url, sketch in context.reader.sketches():
        if url_id in homes or is_home_page(url):
            home_sketches += [sketch] if "?" not in url else []
        elif answers.confirm(url, sketch):
            found[url_id] = url
        elif url_id in landed:
            suspects.append((url_id, url, sketch))
    for url_id, url, sketch in suspects:
        if not any(same_page(sketch, home) for home in home_sketches):  # or it is the home page at another URL
            found[url_id] = url
    return found


def _homes(context: CheckContext) -> set[int]:
    """Where each site's first start URL ends, and each that names a folder. Others may be a list to check."""
    first = {urls.site(url): url for url in reversed(context.options.url)}
    starts = {*first.values(), *(url for url in context.options.url if url.endswith("/"))}
    return {context.topology.route(context.topology.id_of(url))[0][-1] for url in starts}


def _landed(context: CheckContext, landings: list[_Landing]) -> set[int]:
    """The ends of the redirect chains that go where an unknown URL is sent."""
    if not landings:
        return set()
    targets = (url_id for (url_id,) in context.query("SELECT DISTINCT redirect_id FROM answer WHERE redirect_id"))
    reached = (id for id in targets if any(landing.matches(context.topology.url(id)) for landing in landings))
    return {context.topology.chain(url_id)[0][-1] for url_id in reached}


def _split(url: str) -> tuple[str, list[str]]:
    bare, _, query = url.partition("?")
    return bare, query.split("&") if query else []
