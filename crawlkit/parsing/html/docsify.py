"""docsify, which writes the anchor of a link as the parameter `id`."""

from crawlkit import urls
from crawlkit.parsing.html.trees import Tree
from crawlkit.urls.link import CLICKABLE, MALFORMED, Link


def restore_anchors(tree: Tree, links: list[Link], page: str) -> None:
    """On a page that docsify made, turn `#/guide?id=setup` into `#/guide#setup`. The links are resolved.

    Elsewhere such a parameter may choose what is shown. `page` is the URL without its route.
    """
    if not tree.select_one("article#main.markdown-section"):
        return
    has_routes_in_paths = tree.select_one("#main a.anchor[href]:not([href*='#'])") is not None
    for link in links:
        if link.flags & MALFORMED or not link.flags & CLICKABLE:
            continue
        if link.url == page and link.fragment.startswith("/"):
            route, anchor = _without_id(link.fragment)
            link.fragment = f"{route}#{anchor}" if anchor else route
        elif has_routes_in_paths and urls.site(link.url) == urls.site(page) and not link.fragment:
            link.url, link.fragment = _without_id(link.url)
            link.spelling = link.spelling and _without_id(link.spelling)[0]


def _without_id(address: str) -> tuple[str, str]:
    """Split an address into the rest of it and the value of its `id`."""
    path, _, query = address.partition("?")
    parameters = query.split("&") if query else []
    others = "&".join(each for each in parameters if not each.startswith("id="))
    anchor = next((each.removeprefix("id=") for each in parameters if each.startswith("id=")), "")
    return f"{path}?{others}" if others else path, anchor
