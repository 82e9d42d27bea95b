"""A link as found on a page."""

from dataclasses import dataclass

# Bits of `Link.flags`, stored in crawl.db. Plain integers: enum arithmetic costs ten times more per link.
CLICKABLE = 1
LOADED = 2  # a browser fetches it to show the page
NOFOLLOW = 4
SAME_PAGE = 8  # only a fragment: an anchor to check, but no edge of the graph
MALFORMED = 16
REDIRECT = 32
IN_HEADER, IN_NAV, IN_FOOTER, IN_ASIDE = 64, 128, 256, 512  # the landmarks of the page around it
EXEMPT = 1024  # the page asks that it not be checked

NO_TARGET = SAME_PAGE | MALFORMED


@dataclass(slots=True)
class Link:
    """One link. Once resolved, `url` is absolute, in normal form and without its fragment."""

    url: str
    text: str = ""
    tag: str = "a"
    line: int | None = None
    written: str = ""
    flags: int = CLICKABLE
    fragment: str = ""
    column: int | None = None  # from 1, in characters

    def __str__(self) -> str:
        return self.url

    @property
    def nofollow(self) -> bool:
        return bool(self.flags & NOFOLLOW)

    @property
    def malformed(self) -> bool:
        """Whether it cannot be parsed. Its `url` is then the text as written."""
        return bool(self.flags & MALFORMED)
