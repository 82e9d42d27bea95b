"""What marks a trap without a look at the page's text: the size of a URL, and links that a parent had too."""

import re
import zlib

from crawlkit import urls
from crawlkit.urls.link import Link

MAX_LENGTH = 4096
MAX_SEGMENTS = 50
MAX_REPEATS = 5

_REPEATED = re.compile(rf"/([^/]*)(?:/\1){{{MAX_REPEATS}}}(?=/|$)")


def trap_in(url: str) -> str | None:
    """Say what makes the URL a trap by itself, if anything does."""
    if len(url) > MAX_LENGTH:
        return f"the URL is over {MAX_LENGTH:,} characters long"
    if url.count("/") <= MAX_REPEATS + 2:  # two are the scheme's
        return None
    path = urls.path(url).removesuffix("/")
    if path.count("/") > MAX_SEGMENTS:
        return f"the path has more than {MAX_SEGMENTS} segments"
    if _REPEATED.search(path):
        return f"the path repeats a segment more than {MAX_REPEATS} times in a row"
    return None


def digest(links: list[Link]) -> int:
    """Hash a page's links as they are written. The result is never 0, which stands for no digest."""
    return zlib.crc32("\n".join([link.written for link in links]).encode(errors="replace")) + 1


def may_echo(source: str, link: Link) -> bool:
    """Tell whether the link is path-relative and leads further down the path of the page that holds it."""
    if not urls.is_path_relative(link.written):
        return False
    folder = urls.folder(source)
    if not link.url.startswith(folder):
        return False
    below = link.url[len(folder) :].partition("?")[0]
    return "/" in below or (bool(below) and source.partition("?")[0] == folder)
