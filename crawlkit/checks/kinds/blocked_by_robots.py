from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext, by_text
from crawlkit.urls.link import CLICKABLE, LOADED


@Check(
    title="Blocked by robots.txt",
    severity="warning",
    place="link",
    meaning="robots.txt forbids a linked page, stylesheet or script",
    reason="Search engines cannot read the page, or see pages without their styles and scripts",
    advice="Allow it in robots.txt, unless it is meant to stay out of search",
    group="indexing",
    rank=12,
    rests_on="site",
)
def blocked_by_robots(context: CheckContext) -> Iterator[Problem]:
    """robots.txt forbids a page, stylesheet or script in scope that a page links to. `url` is that URL."""
    blocked = {url_id: url for url_id in context.forbidden if (url := context.topology.url(url_id)) in context.scope}
    ends = {way: url_id for url_id in blocked for way in context.ways_to(url_id)}
    links = (
        (link_id, blocked[ends[target]])
        for link_id, target, tag, flags in context.reader.links_to(ends)
        if _matters(blocked[ends[target]], tag, flags)
    )
    for url, link_ids in by_text(links).items():
        yield Problem(url, "robots.txt forbids it", link_ids=link_ids)


def _matters(url: str, tag: str, flags: int) -> bool:
    if tag in ("link", "css", "style"):  # these load icons, fonts and images too, which only their names give away
        name = urls.path(url).rpartition("/")[2].lower()
        is_code = name.endswith((".css", ".js", ".mjs")) or (tag == "link" and name.endswith(".php"))
        return bool(flags & LOADED) and (is_code or (tag == "link" and "." not in name))
    return tag == "script" or (bool(flags & CLICKABLE) and tag not in ("sitemap", "header"))
