"""What a page leaves to its scripts: all of its content, if it is a shell, or only some of its anchors."""

import re

from crawlkit import urls
from crawlkit.parsing.main_text import BLOCK_END
from crawlkit.parsing.trees import Tree
from crawlkit.urls.link import CLICKABLE, MALFORMED, Link

_MOUNT_POINTS = "#root,#app,#__next,#__nuxt,#___gatsby,#swagger-ui,app-root,redoc,[ng-view],[ui-view]"
_PLACES = "main,div[id],section[id]"  # any of these may be a mount point too
_MOST_WORDS = 30
_MOST_WORDS_OF_WAITING = 5  # "Loading the shop" is no content, but a sentence about loading docks is
_WAITING = re.compile(r"\bloading\b|(\.\.\.|…)\s*$", re.IGNORECASE)
_ASKING = re.compile(r"please wait|(enable|requires?|without) javascript", re.IGNORECASE)
_AROUND = "header *,footer *,nav *,aside *,noscript *,[role=banner] *,[role=navigation] *,[role=contentinfo] *"
_LINKS = f"a[href]:not([href^='#'],{_AROUND}),a[href^='#/'],a[href^='#!']"
_MEDIA = f":is(img,video,audio,canvas,iframe,frame,object,embed,form,input,button):not({_AROUND})"
_HEADINGS = "h1,h2,h3,h4,h5,h6"
_LEAST_TEXT = 200  # characters; a shell that scripts fill has a title and "Loading" at most
_USER_CONTENT = re.compile(r"""user-content-[^\s"'\\<>]+""")


def has_scripts(tree: Tree) -> bool:
    """Whether the page has a script that is more than data."""
    return tree.select_one("script:not([type*=json i])") is not None


def is_shell(tree: Tree, text: bytes, words: int, is_rendered: bool) -> bool:
    """Whether a page with scripts shows nothing but its menus and a word that it is loading.

    `text` is its main text, which has so many `words`. Before the scripts have run, an empty element of the kind that
    frameworks fill is enough, whatever little stands around it. On a page without links, any empty place is.
    """
    if words > _MOST_WORDS:
        return False
    has_links = tree.select_one("a[href]") is not None
    if not is_rendered and _has_an_empty(tree, _MOUNT_POINTS if has_links else f"{_MOUNT_POINTS},{_PLACES}"):
        return True
    shown = text.replace(BLOCK_END, b"").decode(errors="replace")
    if not _says_nothing(shown) or tree.select_one(f"{_LINKS},{_MEDIA}"):
        return False
    # A home page that is only a header with a menu has no place left for scripts to fill.
    return bool(shown.strip()) or not has_links or _has_an_empty(tree, f"{_MOUNT_POINTS},{_PLACES}")


def _has_an_empty(tree: Tree, selector: str) -> bool:
    places = tree.select(selector)
    return any(_says_nothing(place.text) and not place.select_one("a[href],form,iframe,video") for place in places)


def _says_nothing(text: str) -> bool:
    is_brief = len(text.split()) <= _MOST_WORDS_OF_WAITING
    return not text.strip() or bool(_ASKING.search(text) or (is_brief and _WAITING.search(text)))


def external_anchors(tree: Tree, ids: list[str]) -> list[str] | None:
    """The anchors of another site's page, or None if it cannot be judged. It empties the tree's scripts.

    The scripts are not run, so what they may add to the page's `ids` is taken to be there.
    """
    if tree.select_one("meta[http-equiv=refresh i][content*=url i]:not(noscript *)"):
        return None
    anchors = ["top", *ids]  # never empty, since a page with none stored is not judged
    if not has_scripts(tree):
        return anchors
    for node in tree.select("script,style,noscript"):
        anchors += _USER_CONTENT.findall(node.text)  # GitHub sends some of its Markdown as JSON
        node.clear()
    headings = tree.select(_HEADINGS)
    unnamed = [heading for heading in headings if not heading.attr("id")]
    is_bare = len(unnamed) == len(headings) and len("".join((tree.find("body") or tree).text.split())) < _LEAST_TEXT
    is_shell = is_bare or any(not node.text.strip() for node in tree.select(_MOUNT_POINTS))
    if is_shell and not any(map(_USER_CONTENT.match, anchors)):
        return None
    # Scripts such as AnchorJS name each heading after its text.
    return anchors + ["-".join(re.sub(r"[^\w\s-]", "", heading.text.lower()).split()) for heading in unnamed]


def restore_docsify_anchors(tree: Tree, links: list[Link], page: str) -> None:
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
