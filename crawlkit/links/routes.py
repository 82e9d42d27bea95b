"""With `render`, what follows `#/` or `#!` names a page of its own, and is part of that page's URL."""

from collections.abc import Callable
from urllib.parse import unquote

from crawlkit.links import urls
from crawlkit.links.link import CLICKABLE, MALFORMED, SAME_PAGE, Link


def is_route(url: str) -> bool:
    """No other URL of a crawl has a fragment."""
    return "#" in url


def keep_routes(links: list[Link], page: str, has_id: Callable[[str], bool]) -> None:
    """Move each route within the page's site from its link's fragment into its URL. The links are resolved."""
    for link in links:
        if link.flags & MALFORMED or not link.flags & CLICKABLE or urls.site(link.url) != urls.site(page):
            continue
        if not link.fragment.startswith(("/", "!")):
            link.url = page if link.flags & SAME_PAGE else link.url
            continue
        route, _, link.fragment = link.fragment.partition("#")
        path, _, query = route.partition("?")
        is_own = _joined(link.url, path).partition("?")[0] == page.partition("?")[0]
        if is_own and has_id(unquote(query.partition("=")[2])):  # `#/guide?id=setup` is a heading of `#/guide`
            route = path
        link.url, link.flags = _joined(link.url, route), link.flags & ~SAME_PAGE
        link.flags |= SAME_PAGE if link.url == page else 0


def _joined(url: str, route: str) -> str:
    """The root route is the page that the URL alone shows."""
    return f"{url}#{route}" if route.strip("!/") else url
