"""A link as found on a page."""

from dataclasses import dataclass

# Bits of `Link.flags`, stored in crawl.db. Plain integers: enum arithmetic costs ten times more per link.
CLICKABLE = 1 << 0
LOADED = 1 << 1  # a browser fetches it to show the page
NOFOLLOW = 1 << 2
SAME_PAGE = 1 << 3  # only a fragment: an anchor to check, but no edge of the graph
MALFORMED = 1 << 4
REDIRECT = 1 << 5
IN_HEADER = 1 << 6  # this and the next three are the landmarks of the page around it
IN_NAV = 1 << 7
IN_FOOTER = 1 << 8
IN_ASIDE = 1 << 9
EXEMPT = 1 << 10  # the page asks that it not be checked
ASSET = 1 << 11  # an image, a script, a stylesheet or a font: a web page will not do in its place
REFRESH = 1 << 12  # the instant refresh that sends every visitor on
UPGRADED = 1 << 13  # loaded over https, wherever it redirects, by upgrade-insecure-requests
NO_REFERRER = 1 << 14  # the page does not want other sites to be told of it
OTHER_METHOD = 1 << 15  # a click sends a POST or a DELETE. This and the next are read only with credentials
CONFIRMED = 1 << 16  # a click asks for a confirmation first
UNCHECKED = 1 << 20  # in a repository: its fragment cannot be judged. With EXEMPT, nothing of it can
UNDEFINED = 1 << 21  # with MALFORMED: a reference that did not become a link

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
    spelling: str = ""  # the path and query to request, if the page escapes them otherwise than `url` does

    def __str__(self) -> str:
        return self.url

    @property
    def nofollow(self) -> bool:
        return bool(self.flags & NOFOLLOW)

    @property
    def malformed(self) -> bool:
        """Whether it cannot be parsed. Its `url` is then the text as written."""
        return bool(self.flags & MALFORMED)
