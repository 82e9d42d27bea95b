"""A response as plain data, and the state of one that is being read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crawlkit import urls
from crawlkit.parsing import charsets
from crawlkit.parsing.document import Document
from crawlkit.parsing.headers import Headers
from crawlkit.parsing.trees import Tree
from crawlkit.urls.link import Link
from crawlkit.urls.resolver import resolve_links


class Scripted(NamedTuple):
    """What a page's scripts did in the browser, beyond making its markup."""

    failed_loads: Sequence[str] = ()  # the URLs of data that a route requested in vain
    moved_to: str | None = None  # the address that they left the visitor at, if they changed it
    fault: str | None = None  # this and `error` go into the page's `Outcome`
    error: str | None = None


class Received(NamedTuple):
    """A response as plain data, which another process can be given."""

    url: str  # in normal form
    status: int
    headers: Headers
    body: bytes
    requested: str = ""  # the URL as it was requested, if that is another spelling
    scripted: Scripted | None = None  # if it was rendered


@dataclass(slots=True)
class Scan:
    """A response that is being read: its tree, what its links are relative to, and its `Document` so far."""

    page: Received
    url: str  # without a route
    base: str
    document: Document
    codec: str = "utf-8"  # in which the queries of its links are sent
    link_flags: int = 0  # those that the page gives to all its links
    upgrades_requests: bool = False
    tree: Tree | None = None  # of a page; it is some twenty times the size of the body, so do not keep it

    @property
    def text(self) -> str:
        """The body, decoded."""
        return charsets.text_in(self.page.body, self.document.charset or "utf-8")

    def resolve(self, written: str) -> str | None:
        """The URL that a reference in the body names, if it names one."""
        try:
            return urls.resolve(written, self.base, self.codec).url
        except ValueError:
            return None

    def resolve_links(self, links: list[Link]) -> list[Link]:
        """Resolve links of the body in place. Those of other schemes are left out, and counted."""
        resolved = resolve_links(links, self.url, self.base, self.codec)
        self.document.other_schemes += len(links) - len(resolved)
        return resolved
