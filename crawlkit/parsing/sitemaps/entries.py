"""What reading a sitemap gives, and the limits of the sitemaps.org protocol."""

from collections.abc import Sequence
from typing import NamedTuple

MAX_ENTRIES = 50_000
MAX_BYTES = 50 * 1024 * 1024

# What is trimmed from around a URL, and from the start of a file.
BLANK = "".join(map(chr, range(0x21))) + "\u00a0\ufeff"


class Entry(NamedTuple):
    """One URL of a sitemap or a feed."""

    loc: str
    """The URL as written, unescaped once and trimmed."""
    is_sitemap: bool
    """Whether it names another sitemap, as the entries of an index do."""
    line: int | None
    alternates: Sequence[tuple[str, str]] = ()
    """The hreflang code and the URL of each language version."""
    lastmod: str | None = None
    """As written."""


class SitemapError(ValueError):
    """The file is no sitemap, or not all of it can be read. The message is the reason, in one line."""
