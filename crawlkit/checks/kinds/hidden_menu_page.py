"""Finds pages that the site's menu shows to visitors, and that are hidden from search engines."""

from collections import Counter
from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.urls.link import CLICKABLE, IN_FOOTER, IN_HEADER, IN_NAV

_MENU = IN_NAV | IN_HEADER
_MAY_BE_HIDDEN = "(noindex OR nofollow OR canonical != url) AND NOT refreshes AND id NOT IN view_page"
_FEWEST_PAGES = 2  # for a link to count as repeated


@Check(
    title="Hidden pages in the menu",
    severity="warning",
    place="page",
    meaning="A page in the site's menu is noindex, nofollow or canonical to another",
    reason="The menu says that it matters, yet search engines leave it out, or do not follow its links",
    advice="If that was not meant, remove the directive or make the page its own canonical",
    group="indexing",
    rank=12,
    reads="search_tags",
    rests_on="site",
)
def hidden_menu_page(context: CheckContext) -> Iterator[Problem]:
    """A page in the menu is `noindex`, `nofollow` or canonical to another page. The menu is the links in a `nav` or
    `header` that half of the pages have, or the start page and another. On a site with neither element, it is the links
    that half of the pages have.
    """
    hidden = {}
    rows = context.pages(_MAY_BE_HIDDEN, "noindex, nofollow, canonical")
    for url_id, url, noindex, nofollow, canonical in rows:
        faults = [word for word, is_set in (("noindex", noindex), ("nofollow", nofollow)) if is_set]
        if canonical and _is_another_page(canonical, url):
            faults.append(f"canonical to {canonical}")
        if faults:
            hidden[url_id] = " and ".join(faults)
    if hidden:
        for url_id in _in_the_menu(context, list(hidden)):
            yield Problem(context.url(url_id), f"it is in the site's menu, but is {hidden[url_id]}")


def _is_another_page(canonical: str, url: str) -> bool:
    """Tell it from another spelling of the URL, and from the same path on the site that this one is a copy of."""

    def name(address: str) -> str:
        return urls.path(urls.without_index(address)).removesuffix(".html").removesuffix("/")

    query = canonical.partition("?")[2]
    return name(canonical) != name(url) or query not in ("", url.partition("?")[2])


def _in_the_menu(context: CheckContext, url_ids: list[int]) -> list[int]:
    ends = {way: url_id for url_id in url_ids for way in context.ways_to(url_id)}
    has_landmarks = any(flags & _MENU for flags in set(context.topology.link_flags))
    targets = {}  # the id of each link that may be part of the menu -> the page that it leads to
    for link_id, target, tag, flags in context.links_to(ends):
        if tag == "a" and flags & CLICKABLE and not flags & IN_FOOTER and (flags & _MENU or not has_landmarks):
            targets[link_id] = ends[target]
    if not targets:
        return []
    page_ids = {url_id for url_id, _ in context.pages()}
    linking_pages = Counter[int]()
    linked_from_home = set[int]()
    for page in context.topology.pages():
        if page.source_id in page_ids:
            linked = {targets[link_id] for link_id in targets.keys() & page.link_ids}
            linking_pages.update(linked)
            if has_landmarks and page.source == context.home:
                linked_from_home = linked
    return [
        url_id
        for url_id, count in linking_pages.items()
        if count >= _FEWEST_PAGES and (2 * count >= len(page_ids) or url_id in linked_from_home)
    ]
