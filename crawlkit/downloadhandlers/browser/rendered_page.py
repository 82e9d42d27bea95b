"""What the browser made of a page. A process of the pool imports this, so it needs no Scrapy."""

from dataclasses import dataclass, field

from crawlkit.parsing.reader import Scripted


@dataclass(slots=True)
class RenderedPage:
    """What the browser made of a page. It is plain data, which a worker can send."""

    content_type: str | None = None  # None: the browser gave no markup, so the page is read as it was served
    codec: str = "utf-8"
    body: bytes = b""
    failed_loads: list[str] = field(default_factory=list)  # URLs of data that a route requested in vain
    moved_to: str | None = None  # the address that the scripts left the visitor at, if they changed it
    status: int | None = None  # in place of the server's, for a route whose content is gone
    fault: str | None = None
    error: str | None = None  # the reason for `status` or `fault`
    was_still_growing: bool = False  # when the scrolling reached its limit

    def scripted(self) -> Scripted:
        """Return what the reader needs to know beside the markup."""
        return Scripted(self.failed_loads, self.moved_to, self.fault, self.error)
