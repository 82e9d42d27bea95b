"""Telling a shell, which only holds a place for what its scripts will show, from a page with content of its own."""

import re

from crawlkit.parsing.html.main_text import BLOCK_END
from crawlkit.parsing.html.trees import Tree

MOUNT_POINTS = "#root,#app,#__next,#__nuxt,#___gatsby,#swagger-ui,app-root,redoc,[ng-view],[ui-view]"
_PLACES = "main,div[id],section[id]"  # any of these may be a mount point too
_MOST_WORDS = 30
_MOST_WORDS_OF_WAITING = 5  # "Loading the shop" is no content, but a sentence about loading docks is
_WAITING = re.compile(r"\bloading\b|(\.\.\.|…)\s*$", re.IGNORECASE)
_ASKING = re.compile(r"please wait|(enable|requires?|without) javascript", re.IGNORECASE)
_AROUND = "header *,footer *,nav *,aside *,noscript *,[role=banner] *,[role=navigation] *,[role=contentinfo] *"
_LINKS = f"a[href]:not([href^='#'],{_AROUND}),a[href^='#/'],a[href^='#!']"
_MEDIA = f":is(img,video,audio,canvas,iframe,frame,object,embed,form,input,button):not({_AROUND})"


def is_shell(tree: Tree, text: bytes, words: int, is_rendered: bool) -> bool:
    """Whether a page with scripts shows nothing but its menus and a word that it is loading.

    `text` is its main text, which has so many `words`. Before the scripts have run, an empty element of the kind that
    frameworks fill is enough, whatever little stands around it. On a page without links, any empty place is.
    """
    if words > _MOST_WORDS:
        return False
    has_links = tree.select_one("a[href]") is not None
    if not is_rendered and _has_an_empty(tree, MOUNT_POINTS if has_links else f"{MOUNT_POINTS},{_PLACES}"):
        return True
    shown = text.replace(BLOCK_END, b"").decode(errors="replace")
    if not _says_nothing(shown) or tree.select_one(f"{_LINKS},{_MEDIA}"):
        return False
    # A home page that is only a header with a menu has no place left for scripts to fill.
    return bool(shown.strip()) or not has_links or _has_an_empty(tree, f"{MOUNT_POINTS},{_PLACES}")


def _has_an_empty(tree: Tree, selector: str) -> bool:
    places = tree.select(selector)
    return any(_says_nothing(place.text) and not place.select_one("a[href],form,iframe,video") for place in places)


def _says_nothing(text: str) -> bool:
    is_brief = len(text.split()) <= _MOST_WORDS_OF_WAITING
    return not text.strip() or bool(_ASKING.search(text) or (is_brief and _WAITING.search(text)))
