"""The URLs in CSS: `url()`, `@import` and `image-set()`."""

import re
from collections.abc import Iterator
from typing import Any

from crawlkit.text import without_surrogates

_MAY_HOLD_URLS = re.compile(r"url\(|@import|image-set\(", re.IGNORECASE)
_ENDLESS_NUMBER = re.compile("(?<![0-9])[0-9]{4000,}")  # more than Python will turn into an integer
_TAKE_STRINGS = frozenset({"url", "src", "image-set", "-webkit-image-set"})


def css_urls(css: str) -> Iterator[tuple[str, int, int]]:
    """Each URL as written, with its line and column. One that is only a fragment names an element of the page."""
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
