"""Finds the entrances to endless series of URLs, and says how to exclude each."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.store.queued_url import Role
from crawlkit.store.topology import zeros
from crawlkit.store.walk import UNREACHED
from crawlkit.text import counted
from crawlkit.traps.advice import Exclusion, exclusion_for, regex_for
from crawlkit.traps.limits import trap_in
from crawlkit.urls import patterns

if TYPE_CHECKING:
    from crawlkit.traps.cuts import Cut

_SAMPLE_OF_A_SERIES = 200
_SAMPLE_OF_A_SITE = 5000
# Entries of the published sitemap that no link led to, unless they proved to be unfit, gone or moved for good.
_KEPT = """SELECT url FROM kept_entry UNION ALL SELECT url FROM side_file WHERE role = ?
           AND iif(coalesce(status, 200) = 200, error IS NULL, status NOT IN (301, 308, 404, 410))"""


@Check(
    title="Crawler traps",
    severity="warning",
    place="link",
    meaning="The URL looks like part of an endless series",
    reason="Search engines spend their visits on it instead of on real pages",
    advice="Correct the link that starts the series, or forbid the series in robots.txt",
    rank=10,
    rests_on="site",
    fails="always",
)
def trap(context: CheckContext) -> Iterator[Problem]:
    """The URL is the first page of an [endless part of the site](traps.md), which was not crawled to its end."""
    reasons: dict[str, str] = context.database.get("traps", {})
    for url_id, url in context.cuts.lone_urls.items():
        message = trap_in(url) or reasons.get(url, "part of an endless series")
        yield Problem(url, message, url in context.scope, targets=context.ways_to(url_id))
    for cut, exclusion in _with_exclusions(context):
        url_id, url = _entrance(cut, context)
        kind = _kind_of(_sample([*cut.frontier.values(), *cut.pages.values()]))
        message = f"{kind}: {counted(len(cut.pages), 'URL')} tried, {len(cut.skipped):,} skipped."
        yield Problem(
            url, f"{message} {_advice(exclusion, url)}", url in context.scope, targets=context.ways_to(url_id)
        )


def _with_exclusions(context: CheckContext) -> list[tuple["Cut", Exclusion | None]]:
    """Give each series with the rule that would exclude it. One that a larger one's rule covers is part of that."""
    cuts = sorted(context.cuts, key=lambda cut: -len(cut.skipped) - len(cut.pages))
    if not cuts:
        return []
    wanted = _wanted(context)
    others = _other_pages(context)
    found: list[tuple[Cut, Exclusion | None]] = []
    for cut in cuts:
        skipped = _sample(cut.frontier.values())
        covering = (each for each, exclusion in found if exclusion and all(map(exclusion.matches, skipped)))
        if larger := next(covering, None):
            larger.absorb(cut)
            continue
        nearby = others.get(urls.site(skipped[0]), [])
        tried = _sample(cut.pages.values())
        found.append((cut, exclusion_for(skipped, tried, lambda: _wanted_urls(context, wanted), nearby)))
    return found


def _wanted(context: CheckContext) -> "array[int]":
    """Mark by URL id the start URLs and the pages of the sitemap, and the pages on the way to them.

    A page that they link to and that failed counts too, since a sitemap that has it keeps it.
    """
    wanted = zeros(context.topology.url_count + 1, "B")
    for (url_id,) in context.query("SELECT url_id FROM reach WHERE publish OR depth = 0"):
        while url_id and not wanted[url_id]:
            wanted[url_id] = 1
            url_id = context.walk.parent[url_id]
    for response in context.reader.unsuccessful():
        is_gone = response.status in (404, 410) and not response.fault
        if not is_gone and wanted[context.walk.parent[response.id]]:
            wanted[response.id] = 1
    return wanted


def _wanted_urls(context: CheckContext, wanted: "array[int]") -> Iterator[str]:
    """Yield the URLs that are marked in `wanted`, and the entries that the sitemap may keep."""
    yield from (url for url_id, url in context.query("SELECT id, url FROM url") if wanted[url_id])
    yield from (url for (url,) in context.query(_KEPT, Role.FORMER))


def _other_pages(context: CheckContext) -> dict[str, list[str]]:
    """Give a sample of the pages that show something, by site."""
    step = context.topology.url_count // _SAMPLE_OF_A_SITE + 1
    by_site: dict[str, list[str]] = {}
    for _, url in context.pages(f"id % {step} = 0 AND id NOT IN (SELECT url_id FROM empty_page)"):
        by_site.setdefault(urls.site(url), []).append(url)
    return by_site


def _entrance(cut: "Cut", context: CheckContext) -> tuple[int, str]:
    """Give the first page of the series. Where a limit alone has ended it, the URL that met the limit."""
    among = (cut.pages or cut.skipped) if cut.held or cut.leaves else cut.too_long
    depth = context.walk.depth
    first = min(among, key=lambda each: (depth[each] == UNREACHED, depth[each], len(among[each]), among[each]))
    return first, among[first]


def _advice(exclusion: Exclusion | None, url: str) -> str:
    if not exclusion:
        ways = f'end the series on the site, or accept it with ignore "{regex_for(url)}"'
        return f"No filter can tell it from the pages of the sitemap: {ways}"
    lines = " and ".join(f'"{line}"' for line in exclusion.robots_lines)
    return f'Exclude it with the filter "{exclusion.filter}"' + (f", or with {lines} in robots.txt" if lines else "")


def _kind_of(sample: list[str]) -> str:
    """Say in words what most of a series' URLs are."""
    queries = [parse_qsl(url.partition("?")[2]) for url in sample]
    names = Counter(name for query in queries for name in dict(query))
    common = ", ".join(sorted(names, key=lambda name: (-names[name], name))[:3])
    kinds = Counter[str]()
    for url, query in zip(sample, queries, strict=True):
        is_numbered = query[0][1].isdigit() if query else patterns.numbers_in(url)
        if any(unquote(value).startswith(("/", "http:", "https:")) and "?" in unquote(value) for _, value in query):
            kinds["return addresses inside one another"] += 1
        elif patterns.is_dated(url) and len(query) <= 3:
            kinds["a calendar"] += 1
        elif len(query) > 1:
            kinds[f"combinations of parameters such as {common}"] += 1
        elif is_numbered:
            kinds["a numbered series"] += 1
        else:
            kinds[f"values of {common}" if query else "ever more paths"] += 1
    return f"{kinds.most_common(1)[0][0]}, with no new content"


def _sample(every: Iterable[str]) -> list[str]:
    ordered = sorted(every)
    return ordered[:: len(ordered) // _SAMPLE_OF_A_SERIES + 1]
