"""The keys that crawlkit keeps in `Request.meta`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy.http import Request, Response

    from crawlkit.parsing.scanner import Scan
    from crawlkit.store.queued_url import QueuedUrl

TICKET = "_crawlkit_ticket"
READ = "_crawlkit_read"  # a `net.Read`: which bodies are worth downloading
ROBOTS_FILE = "_crawlkit_robots_file"
NOT_BEFORE = "_crawlkit_not_before"  # wall-clock time, so that it survives a shared or disk queue
CONDITIONAL = "_crawlkit_conditional"  # asked with the previous crawl's validators
LANE = "_crawlkit_lane"
SIZE = "_crawlkit_size"
SCAN = "_crawlkit_scan"
DOCUMENT = "_crawlkit_document"  # set by a download handler that has had the response read elsewhere


def ticket_of(request: Request) -> QueuedUrl | None:
    """The ticket of a request from the frontier. A callback that copies `meta` does not pass it on."""
    ticket: QueuedUrl | None = request.meta.get(TICKET)
    return ticket if ticket and getattr(request.callback, "__name__", None) == "_on_response" else None


def scan_of(response: Response) -> Scan | None:
    """What the spider has read from the response, while it is being processed."""
    scan: Scan | None = response.request.meta.get(SCAN) if response.request else None
    return scan
