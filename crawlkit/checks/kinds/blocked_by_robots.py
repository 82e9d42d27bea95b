"""Finds links to what robots.txt forbids."""

from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.sitemap.googlebot import GooglebotRules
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
    """robots.txt forbids Googlebot a page that was read, or a page, stylesheet or script in scope that a page links to.
    `url` is that URL.
    """
    read = {url_id: url for url_id, url in context.pages() if context.is_forbidden(url_id)}
    for url in read.values():
        yield Problem(url, "robots.txt forbids it to Googlebot")
    blocked: dict[int, str] = {}  # the id of each way to a forbidden URL -> that URL
    for url_id, url in context.query("SELECT id, url FROM url"):
        if context.is_forbidden(url_id) and url_id not in read and url in context.scope:
            for way in context.ways_to(url_id):
                blocked[way] = url
    googlebot = GooglebotRules(context.database)
    for link_id, target, tag, flags in context.links_to(blocked):
        if _matters(blocked[target], tag, flags):
            url = blocked[target]
            yield Problem(url, f"robots.txt forbids it{' to Googlebot' * googlebot.cover(url)}", link_ids=[link_id])


def _matters(url: str, tag: str, flags: int) -> bool:
    if tag in ("link", "css", "style"):  # these load icons, fonts and images too, which only their names give away
        name = urls.path(url).rpartition("/")[2].lower()
        is_code = name.endswith((".css", ".js", ".mjs")) or (tag == "link" and name.endswith(".php"))
        return bool(flags & LOADED) and (is_code or (tag == "link" and "." not in name))
    return tag == "script" or (bool(flags & CLICKABLE) and tag not in ("sitemap", "header"))
