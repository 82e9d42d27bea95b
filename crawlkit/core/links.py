"""A link as found on a page, and the reasons for which one is not requested."""

from dataclasses import dataclass
from enum import StrEnum

# Bits of `Link.flags`, stored in crawl.db. Plain integers: enum arithmetic costs ten times more per link.
CLICKABLE = 1
LOADED = 2  # a browser fetches it to show the page
NOFOLLOW = 4
SAME_PAGE = 8  # only a fragment: an anchor to check, but no edge of the graph
MALFORMED = 16
REDIRECT = 32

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

    def __str__(self) -> str:
        return self.url

    @property
    def nofollow(self) -> bool:
        return bool(self.flags & NOFOLLOW)

    @property
    def malformed(self) -> bool:
        """Whether it cannot be parsed. Its `url` is then the text as written."""
        return bool(self.flags & MALFORMED)


class Reason(StrEnum):
    """Why a URL was not requested. A user's filter gives its own name."""

    EXTERNAL = "external"
    FOLLOW = "follow"
    NOFOLLOW = "nofollow"
    RULE = "rule"  # no Rule of the spider follows it
    FILTER = "filter"
    LISTED = "skip"  # a `skip` filter: in the sitemap, but not requested
    TRAP = "trap"  # reported as a finding
    ECHO = "echo"  # the rest of a trap that was reported once
    MAX_VARIANTS = "max_variants"  # likewise
    MAX_DEPTH = "max_depth"
    MAX_REDIRECTS = "max_redirects"
    ROBOTS = "robots"
    PRIVATE = "private_hosts"
    MIDDLEWARE = "middleware"  # a user's downloader middleware dropped it


_WEIGHTS: dict[str, int] = {
    Reason.RULE: 0,
    Reason.ECHO: 1,
    Reason.NOFOLLOW: 2,
    Reason.TRAP: 4,
    Reason.MAX_REDIRECTS: 5,
    Reason.MAX_DEPTH: 6,
}
_USUAL_WEIGHT = 3


def outweighs(reason: str, earlier: str) -> bool:
    """Links to one URL can be rejected for different reasons. The link that got furthest decides."""
    return (_WEIGHTS.get(reason, _USUAL_WEIGHT), reason) > (_WEIGHTS.get(earlier, _USUAL_WEIGHT), earlier)
