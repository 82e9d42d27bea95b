"""An entry of the frontier: a URL to request, and what must be remembered until its response comes."""

from dataclasses import dataclass, fields, replace
from enum import StrEnum
from operator import attrgetter
from typing import Any

import orjson

from crawlkit import urls


class Role(StrEnum):
    """Why a URL is requested. All but a page are side files."""

    PAGE = "page"
    SITEMAP = "sitemap"
    PROBE = "probe"  # a URL that cannot exist, to learn the site's not-found page
    FORMER = "former"  # a page of the baseline that this crawl did not meet
    FOLDER = "folder"  # the list of a folder's files, or of the targets in its `_redirects`; never requested


FOLDER_LISTING = "folder:"  # stands for the URL of the first of those lists


@dataclass(slots=True)
class QueuedUrl:
    """An entry of the queue. The names of its fields are stored in crawl.db, so a rename needs a migration."""

    url: str
    row_id: int = 0  # the id of its row: in `url` for a page, else in `side_file`
    depth: int = 0
    id: int = 0  # 0 until it is in the queue
    role: str = Role.PAGE
    start: str | None = None  # the start URL whose redirect chain this is part of
    chain: list[str] | None = None  # the redirects that led here
    cookie: bool = False  # whether one of those set a cookie
    again: bool = False  # the one more try that a cookie earns a loop
    retried: list[str] | None = None  # the URLs on the way here that have had that try
    repeat: bool = False  # the URL was queued before, which only happens without UniquenessMiddleware
    rule: int = 0  # the spider's Rule that chose it
    text: str = ""  # of its link, for that Rule's callback
    parent_digest: int = 0  # the links of the page that this one may echo
    referrer: str | None = None  # the page whose link led here
    spelling: str = ""  # the path and query to request, if they were not written in normal form
    respelt: bool = False  # a redirect to another spelling has been followed
    trail: list[Any] | None = None  # a `Trail`, if the page that links here showed nothing new
    needs_no_permission: bool = False  # in a crawl with credentials: it is no link that a visitor has to click
    unscoped: bool = False  # no RelativityMiddleware has judged it, so it is read wherever it is
    internal: bool = True  # decided when it is sent, since the scope can grow

    @property
    def written(self) -> str:
        """The URL as it is requested."""
        return urls.as_written(self.url, self.spelling) if self.spelling else self.url

    def hop(self, target: str, sets_cookie: bool, spelling: str) -> "QueuedUrl":
        """Return the entry for the URL that this one redirects to."""
        chain = [*(self.chain or ()), self.url]
        cookie = self.cookie or sets_cookie
        return replace(
            self, url=target, id=0, chain=chain, cookie=cookie, again=False, spelling=spelling, respelt=False
        )

    def second_try(self, target: str, sets_cookie: bool, spelling: str) -> "QueuedUrl | None":
        """Return the entry for one more try, if a redirect has set a cookie and leads back into its own chain."""
        chain = [*(self.chain or ()), self.url]
        retried = self.retried or []
        if self.again or not (self.cookie or sets_cookie) or target not in chain or target in retried:
            return None
        return replace(
            self,
            url=target,
            chain=chain[: chain.index(target)] or None,
            again=True,
            retried=[*retried, target],
            spelling=spelling,
        )

    def respelling(self, target: str, spelling: str) -> "QueuedUrl | None":
        """Return the entry for a redirect to another spelling of the same URL, which is followed once."""
        if target != self.url or spelling == self.spelling or self.respelt:
            return None
        return replace(self, spelling=spelling, respelt=True, again=True)

    def details(self) -> str | None:
        """Return as JSON the fields that have no column of their own in the queue."""
        values = _details_of(self)
        if not any(values) and self.role == Role.PAGE:
            return None
        details: dict[str, Any] = {name: value for name, value in zip(_DETAILS, values, strict=True) if value}
        if self.role != Role.PAGE:
            details["role"] = self.role
        return orjson.dumps(details).decode()

    @classmethod
    def restore(cls, url: str, row_id: int, depth: int, id: int, details: str | None) -> "QueuedUrl":
        """Make an entry from its row in the queue."""
        return cls(url, row_id, depth, id, **orjson.loads(details)) if details else cls(url, row_id, depth, id)


_NOT_DETAILS = ("url", "row_id", "depth", "id", "role", "internal")
_DETAILS = tuple(field.name for field in fields(QueuedUrl) if field.name not in _NOT_DETAILS)
_details_of = attrgetter(*_DETAILS)
