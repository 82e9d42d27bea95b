"""With `render`, what follows `#/` or `#!` names a page of its own, and is part of that page's URL."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.urls.link import CLICKABLE, MALFORMED, SAME_PAGE, Link

SCRIPT_REDIRECT = "location"  # the tag of the link that a page's scripts follow at once
_ENDING = re.compile(r"(/|(/index)?\.html?)$")


def is_route(url: str) -> bool:
    """Whether a URL of a crawl has a route. No other has a fragment."""
    return "#" in url


def is_same_page(url: str, address: str) -> bool:
    """Whether a page that was opened at `url` is still itself at the `address` that its scripts gave it.

    A query holds a page's state, a router may spell a path otherwise than the server does, and an application that
    picks its first route is still at its own URL.
    """
    document, _, route = url.partition("#")
    new_document, _, new_route = address.partition("#")
    return _stem(document) == _stem(new_document) and (not route or _stem(route) == _stem(new_route))


def is_content_of(route_url: str, url: str) -> bool:
    """Whether `url` is named after the route, as `guide.md` and `guide/README.md` are after `#/guide`."""
    route = unquote(route_url.partition("#")[2].partition("?")[0]).strip("!/")
    name = re.escape(route.rpartition("/")[2])
    return bool(re.search(rf"/{name}(/|/README|/index)?(\.\w+)?$", unquote(urls.path(url))))


def route_beside(route_url: str, name: str) -> str:
    """The route that has `name` in place of this one's last segment."""
    document, _, route = route_url.partition("#")
    folder, slash, _ = route.partition("?")[0].rpartition("/")
    return f"{document}#{folder}/{name}" if slash else f"{document}#!{name}"


def keep_routes(links: list[Link], page: str, has_id: Callable[[str], bool]) -> None:
    """Move each route within the page's site from its link's fragment into its URL. The links are resolved."""
    for link in links:
        if link.flags & MALFORMED or not link.flags & CLICKABLE or urls.site(link.url) != urls.site(page):
            continue
        if not link.fragment.startswith(("/", "!")):
            if link.flags & SAME_PAGE:
                link.url = page
            continue
        route, _, link.fragment = link.fragment.partition("#")
        path, _, query = route.partition("?")
        is_own = _joined(link.url, path).partition("?")[0] == page.partition("?")[0]
        if is_own and has_id(unquote(query.partition("=")[2])):  # `#/guide?id=setup` is a heading of `#/guide`
            route = path
        link.url = _joined(link.url, route)
        if link.url == page:
            link.flags |= SAME_PAGE
        else:
            link.flags &= ~SAME_PAGE


def _stem(address: str) -> str:
    """Drop the query, and the ending by which spellings of one path differ."""
    return _ENDING.sub("", address.partition("?")[0])


def _joined(url: str, route: str) -> str:
    """The URL with a route. The root route is the page that the URL alone shows."""
    return f"{url}#{route}" if route.strip("!/") else url
