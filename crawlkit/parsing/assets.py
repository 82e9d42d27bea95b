"""The URLs in the small languages that name a page's assets: CSS, import maps and `srcset`."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from crawlkit.text import without_surrogates

_MAY_HOLD_URLS = re.compile(r"url\(|@import|image-set\(", re.IGNORECASE)
_ENDLESS_NUMBER = re.compile("(?<![0-9])[0-9]{4000,}")  # more than Python will turn into an integer
_TAKE_STRINGS = frozenset({"url", "src", "image-set", "-webkit-image-set"})
_URL_LIKE = ("/", "./", "../", "http://", "https://")
_LONGEST_GAP = 2000  # characters between two URLs of an import map
_SPACE = " \t\n\f\r"
_CANDIDATE = re.compile(rf"[{_SPACE},]*([^{_SPACE},][^{_SPACE}]*)")
_DESCRIPTORS = re.compile(r"(?:[^,(]|\([^)]*\)?)*")


def css_urls(css: str) -> Iterator[tuple[str, int, int]]:
    """Each URL of `url()`, `@import` and `image-set()` as written, with its line and column.

    One that is only a fragment names an element of the page, and is left out.
    """
    if not _MAY_HOLD_URLS.search(css):
        return
    import tinycss2

    for token in _url_tokens(tinycss2.parse_component_value_list(_ENDLESS_NUMBER.sub("0", css), skip_comments=True)):
        if token.value.strip()[:1] not in ("", "#"):
            # tinycss2 keeps surrogates.
            yield without_surrogates(token.value), token.source_line, token.source_column


def _url_tokens(tokens: list[Any]) -> Iterator[Any]:
    # Each open block or function, and whether a string in it is a URL. Recursion would set a limit on nesting.
    stack = [(iter(tokens), False)]
    rule = None  # the at-rule whose prelude is being read
    while stack:
        token = next(stack[-1][0], None)
        if token is None:
            stack.pop()
        elif token.type == "at-keyword":
            rule = token.lower_value
        elif token.type == "{} block" or token == ";":
            rule = None
            stack.append((iter(getattr(token, "content", ())), False))
        elif rule == "import" and token.type != "whitespace":
            candidates = token.arguments if token.type == "function" else [token]
            yield from (each for each in candidates if each.type in ("url", "string"))
            rule = "import conditions"
        elif rule:
            continue  # @namespace and @supports name URLs that nothing loads
        elif token.type == "url" or (token.type == "string" and stack[-1][1]):
            yield token
        elif token.type == "function":
            stack.append((iter(token.arguments), token.lower_name in _TAKE_STRINGS))


def import_map_urls(text: str) -> Iterator[tuple[str, int, int]]:
    """Each module's URL as written, with its line and column. One that ends in a slash is only a prefix of others."""
    try:
        import_map = _table(orjson.loads(text))
    except orjson.JSONDecodeError:
        return
    line = 1
    line_start = position = 0
    # The parser keeps no positions, so each URL is looked for after the one before it.
    for url in _addresses(import_map):
        if isinstance(url, str) and url.startswith(_URL_LIKE) and not url.endswith("/"):
            if (found := text.find(f'"{url}"', position, position + len(url) + _LONGEST_GAP)) >= 0:
                line += text.count("\n", position, found)
                line_start = text.rfind("\n", position, found) + 1 or line_start
                position = found + 1
            yield url, line, position - line_start + 1


def _addresses(import_map: dict[str, Any]) -> Iterator[Any]:
    for key, value in import_map.items():
        if key == "imports":
            yield from _table(value).values()
        elif key == "scopes":
            for specifiers in _table(value).values():
                yield from _table(specifiers).values()


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def srcset_urls(srcset: str) -> Iterator[str]:
    """Each URL of a `srcset`. By the HTML standard a URL ends at a space, so it may hold commas."""
    position = 0
    while candidate := _CANDIDATE.match(srcset, position):
        yield candidate[1].rstrip(",")
        position = candidate.end()
        if not candidate[1].endswith(",") and (descriptors := _DESCRIPTORS.match(srcset, position)):
            position = descriptors.end()
