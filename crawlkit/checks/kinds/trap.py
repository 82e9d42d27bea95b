from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qsl, unquote

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.checks.corners import Corner
from crawlkit.links import patterns, traps, urls
from crawlkit.links.exclusions import Exclusion, exclusion_for
from crawlkit.store.walk import UNREACHED
from crawlkit.text import counted

_SAMPLE_OF_A_CORNER, _SAMPLE_OF_A_SITE = 200, 5000


@Check(
    title="Crawler traps",
    severity="warning",
    place="link",
    meaning="The URL looks like part of an endless series",
    reason="Search engines spend their visits on it instead of on real pages",
    advice="Correct the link that starts the series, or forbid the series in robots.txt",
    rank=10,
)
def trap(context: CheckContext) -> Iterator[Problem]:
    """The URL is the first page of an [endless part of the site](traps.md), which was not crawled to its end."""
    series: dict[str, str] = context.database.get("traps", {})
    endless = []
    for corner in context.corners:
        if corner.cut or (corner.limited and (corner.empty or corner.echoes)):
            endless.append(corner)
            continue
        for url_id, url in corner.limited.items():
            message = traps.trap_in(url) or series.get(url, "part of an endless series")
            yield Problem(url, message, url in context.scope, context.ways_to(url_id))
    for site in {corner.site for corner in endless}:
        yield from _problems_on(site, [corner for corner in endless if corner.site == site], context)


def _problems_on(site: str, corners: list[Corner], context: CheckContext) -> Iterator[Problem]:
    barren = set().union(*(corner.empty for corner in corners))
    pages = {url_id: url for url_id, url in context.reader.pages() if urls.site(url) == site}
    others = _sample((url for url_id, url in pages.items() if url_id not in barren), _SAMPLE_OF_A_SITE)
    published = {url_id: url for url_id, url in context.reader.pages("publish") if url_id in pages}
    wanted = (url for url_id, url in published.items() if not context.corners.is_empty(url_id))
    for corner, exclusion in _with_exclusions(corners, _sample(wanted, _SAMPLE_OF_A_SITE), others):
        tried = {url_id: url for url_id, url in pages.items() if exclusion.matches(url)}
        url_id = _entrance(corner, tried, context)
        url, skipped = context.topology.url(url_id), corner.skipped
        real = sum(map(exclusion.matches, published.values()))
        lines = " and ".join(f'"{line}"' for line in exclusion.robots_lines)
        message = (
            f"{_kind_of(_sample(skipped.values(), _SAMPLE_OF_A_CORNER))}: {counted(len(tried | corner.empty), 'URL')}"
            f' tried, {len(skipped):,} skipped. Exclude it with the filter "{exclusion.filter}", or with {lines} in'
            " robots.txt" + (f"; that also excludes {counted(real, 'page')} of the sitemap" if real else "")
        )
        yield Problem(url, message, url in context.scope, context.ways_to(url_id))


def _with_exclusions(corners: list[Corner], real: list[str], others: list[str]) -> list[tuple[Corner, Exclusion]]:
    """A corner that a larger one's exclusion covers is part of that one."""
    found: list[tuple[Corner, Exclusion]] = []
    for corner in sorted(corners, key=lambda corner: -len(corner.skipped)):
        sample = _sample(corner.skipped.values(), _SAMPLE_OF_A_CORNER)
        if larger := next((each for each, exclusion in found if all(map(exclusion.matches, sample))), None):
            larger.absorb(corner)
        else:
            own = corner.patterns
            wanted = [url for url in real if patterns.pattern_of(url) not in own]
            sample += _sample(corner.empty.values(), _SAMPLE_OF_A_CORNER)
            found.append((corner, exclusion_for(sample, wanted, others)))
    return found


def _entrance(corner: Corner, tried: dict[int, str], context: CheckContext) -> int:
    """The first page of the corner, which is the same in every crawl. Else the URL that met a fixed limit."""
    own, depth = corner.patterns, context.walk.depth
    alike = {url_id: url for url_id, url in tried.items() if patterns.pattern_of(url) in own}
    among = (alike or corner.cut) if corner.cut else corner.limited
    return min(among, key=lambda each: (depth[each] == UNREACHED, depth[each], len(among[each]), among[each]))


def _kind_of(sample: list[str]) -> str:
    queries = [parse_qsl(url.partition("?")[2]) for url in sample]
    names = Counter(name for query in queries for name in dict(query))
    common = ", ".join(sorted(names, key=lambda name: (-names[name], name))[:3])
    kinds = Counter[str]()
    for url, query in zip(sample, queries, strict=True):
        if any(unquote(value).startswith(("/", "http:", "https:")) and "?" in unquote(value) for _, value in query):
            kinds["return addresses inside one another"] += 1
        elif patterns.is_dated(url) and len(query) <= 3:
            kinds["a calendar"] += 1
        elif len(query) > 1:
            kinds[f"combinations of parameters such as {common}"] += 1
        elif query[0][1].isdigit() if query else patterns.numbers_in(url):
            kinds["a numbered series"] += 1
        else:
            kinds[f"values of {common}" if query else "ever more paths"] += 1
    return f"{kinds.most_common(1)[0][0]}, with no new content"


def _sample(every: Iterable[str], size: int) -> list[str]:
    ordered = sorted(every)
    return ordered[:: len(ordered) // size + 1]
