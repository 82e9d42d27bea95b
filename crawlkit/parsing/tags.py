"""The `tags` option: which attributes of which elements hold links."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from crawlkit.text.spelling import nearest

Pair = tuple[str, str]

_PAIR = re.compile(r"(\*|[a-z][a-z0-9_.-]*):([a-z_][a-z0-9_:.-]*)")


def _pairs(text: str) -> frozenset[Pair]:
    return frozenset((tag, name) for tag, _, name in (word.partition(":") for word in text.split()))


CLICKABLE = _pairs("a:href a:xlink:href area:href frame:src iframe:src")
LOADED = _pairs("""
    audio:src body:background embed:src feimage:href feimage:xlink:href frame:src html:manifest iframe:src
    image:href image:xlink:href img:src img:srcset input:src link:imagesrcset object:data script:href
    script:src script:xlink:href source:src source:srcset table:background td:background th:background
    tr:background track:src use:href use:xlink:href video:poster video:src
""")
# Of those, what can only be an image or a script. Players turn a `video` or `source` that names a page into a frame.
ASSETS = _pairs("""
    body:background feimage:href feimage:xlink:href image:href image:xlink:href img:src img:srcset
    link:imagesrcset script:href script:src script:xlink:href source:srcset table:background td:background
    th:background tr:background use:href use:xlink:href video:poster
""")
MENTIONED = _pairs("""
    blockquote:cite del:cite frame:longdesc iframe:longdesc img:longdesc ins:cite link:href q:cite
""")


@dataclass(frozen=True)
class TagSet:
    """The places in a page where links are looked for."""

    pairs: frozenset[Pair] = frozenset()
    refresh: bool = False  # meta refresh, the Refresh header, srcdoc, and `link` to pages: the rest of `links`
    assets: bool = False  # CSS, import maps and preview images: the rest of `all`

    @classmethod
    def parse(cls, words: Iterable[str]) -> "TagSet":
        """Read `links`, `all` and `tag:attribute` pairs. Raises `ValueError` with the reason."""
        names = {word.strip().lower() for word in words}
        pairs = {parse_pair(name, ("links", "all")) for name in names - {"links", "all"}}
        assets = "all" in names
        refresh = assets or "links" in names
        if refresh:
            pairs |= CLICKABLE
        if assets:
            pairs |= LOADED | MENTIONED
        return cls(frozenset(pairs), refresh, assets)


def parse_pair(word: str, other_words: tuple[str, ...] = ()) -> Pair:
    """Read `tag:attribute`. Raises `ValueError`, which suggests the nearest of `other_words` too."""
    if match := _PAIR.fullmatch(word.strip().lower()):
        return match[1], match[2]
    known = [*other_words, "base:href", *map(":".join, sorted(CLICKABLE | LOADED))]
    expected = ", ".join([*other_words, "a tag:attribute pair"])
    raise ValueError(f"{word!r} is not {expected}; did you mean {nearest(word, known)!r}?")
