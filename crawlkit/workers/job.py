"""The one kind of work that another process does, and its result. Both are plain data, and need no Scrapy."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from crawlkit.downloadhandlers.browser.rendered_page import RenderedPage
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.parsing.document import pack
from crawlkit.parsing.reader import Reader, Received
from crawlkit.parsing.session_signs import Sign
from crawlkit.urls.outcomes import Fault
from crawlkit.workers.trouble import unless_troubled


class Step(StrEnum):
    """The step that a job begins with. Each ends with reading the page."""

    FETCH = "fetch"
    RENDER = "render"
    READ = "read"


@dataclass(slots=True)
class PageJob:
    """Fetch `request`, or start from `page` and perhaps render it. Then read it."""

    request: FetchRequest | None = None
    page: Received | None = None
    read_as: str | None = None  # the page's URL in normal form. None: return the body instead of reading it
    private_hosts: bool = False  # whether the request may go to one
    render_timeout: float | None = None  # None: the page is not rendered
    seconds_spent: float = 0.0  # of `render_timeout`, in fetching the page

    @classmethod
    def to_read(cls, page: Received) -> Self:
        return cls(page=page, read_as=page.url)

    @property
    def step(self) -> Step:
        if self.request:
            return Step.FETCH
        return Step.READ if self.render_timeout is None else Step.RENDER


@dataclass(slots=True)
class PageResult:
    """What came of a job. A page that was read comes without its body."""

    error: tuple[Fault, str, int | None, bool] | None = None  # the arguments of a `FetchError`
    response: FetchResponse | None = None
    rendering: RenderedPage | None = None
    document: bytes | None = None  # packed. None: the page was not read, which is then left to the caller
    sign: Sign | None = None  # of the session, in a page that was fetched with credentials
    is_withheld: bool = False  # it would have carried a credential, so the caller must do the job itself


def read_page(reader: Reader, page: Received) -> bytes | None:
    """Read a page into a packed `Document`, or return None if it gives any trouble."""
    return unless_troubled(page.url, lambda: pack(reader.read(page)))


def read_batch(reader: Reader, pages: list[Received]) -> list[bytes | None]:
    """Read pages in a process of the pool."""
    return [read_page(reader, page) for page in pages]
