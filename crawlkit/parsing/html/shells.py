"""Telling a shell, which only holds a place for what its scripts will show, from a page with content of its own."""

import re

from crawlkit.parsing.html.main_text import BLOCK_END
from crawlkit.parsing.html.trees import Tree

MOUNT_POINTS = "#root,#app,#__next,#__nuxt,#___gatsby,#swagger-ui,app-root,redoc,[ng-view],[ui-view]"
_MOST_WORDS = 30
_WAITING = re.compile(r"\bloading\b|please wait|(enable|requires?|without) javascript|(\.\.\.|…)\s*$", re.IGNORECASE)
_AROUND = "header *,footer *,nav *,aside *,noscript *,[role=banner] *,[role=navigation] *,[role=contentinfo] *"
_LINKS = f"a[href]:not([href^='#'],{_AROUND}),a[href^='#/'],a[href^='#!']"
_MEDIA = f":is(img,video,audio,canvas,iframe,frame,object,embed,form,input,button):not({_AROUND})"


def is_shell(tree: Tree, text: bytes, words: int, is_rendered: bool) -> bool:
    """Whether a page with scripts shows nothing but its menus and a word that it is loading.

    `text` is its main text, which has so many `words`. Before the scripts have run, an empty element of the kind that
    frameworks fill is enough, whatever little stands around it.
    """
    if words > _MOST_WORDS:
        return False
    if not is_rendered:
        for mount in tree.select(MOUNT_POINTS):
            if _says_nothing(mount.text) and not mount.select_one("a[href],form,iframe,video"):
                return True
    shown = text.replace(BLOCK_END, b"").decode(errors="replace")
    return _says_nothing(shown) and not tree.select_one(f"{_LINKS},{_MEDIA}")


def _says_nothing(text: str) -> bool:
    return not text.strip() or bool(_WAITING.search(text))
