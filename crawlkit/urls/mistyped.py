"""Links that parse as URLs of another scheme, but are mistakes."""

import re
from collections.abc import Callable
from functools import cache

from crawlkit import urls

_LOCAL_FILE = re.compile(r"(?i)file:|[a-z]:(?:[\\/]|%5C)")
_SCHEME_AND_REST = re.compile(r"(?is)([a-z]{3,6})(://.+)")


@cache
def edit_distance() -> Callable[..., int]:
    """The function that counts typos. It is loaded on first use, which most crawls never come to."""
    from rapidfuzz.distance import OSA

    return OSA.distance


def names_a_local_file(reference: str) -> bool:
    """Whether a reference is a `file:` URL or a Windows path."""
    return bool(_LOCAL_FILE.match(urls.trim(reference)))


def with_scheme_corrected(reference: str) -> str | None:
    """The link with `https` or `http`, if its scheme is one typo away from that."""
    if match := _SCHEME_AND_REST.match(urls.trim(reference)):
        distances = {scheme: edit_distance()(match[1].lower(), scheme) for scheme in ("https", "http")}
        scheme = min(distances, key=distances.__getitem__)
        if distances[scheme] == 1 and urls.identity(scheme + match[2]):
            return scheme + match[2]
    return None
