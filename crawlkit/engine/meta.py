"""The keys that crawlkit keeps in `Request.meta`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from scrapy.http import Request, Response

if TYPE_CHECKING:
    from crawlkit.parsing.scan import Scan
    from crawlkit.store.queued_url import QueuedUrl

QUEUED = "_crawlkit_queued"
OWN_CALLBACKS = "_crawlkit_callbacks"  # the callback and errback that a user gave a request of the frontier
READ = "_crawlkit_read"  # a `Read`: which bodies are worth downloading
ROBOTS_FILE = "_crawlkit_robots_file"
NOT_BEFORE = "_crawlkit_not_before"  # wall-clock time, so that it survives a shared or disk queue
PUT_BACK = "_crawlkit_put_back"  # it has `dont_filter` only to get back into the scheduler
CONDITIONAL = "_crawlkit_conditional"  # asked with the previous crawl's validators
THROTTLED = "_crawlkit_throttled"  # after a 429 or 503: whether the pace may have been the cause
REFUSED = "_crawlkit_refused"  # how many of its tries were throttled
ALONE = "_crawlkit_alone"  # to be sent with the host to itself, which shows whether a refusal is about the pace
PROBE = "_crawlkit_probe"  # asks whether a host answers as it did. True: its answer is read as a page of the site
IN_OUTAGE = "_crawlkit_in_outage"  # a probe of a host that is down, which the throttle does not hold back
SENT, ARRIVED = "_crawlkit_sent", "_crawlkit_arrived"  # when its latest try did, by `time.monotonic`
FIRST_SENT = "_crawlkit_first_sent"
ACCEPTED = "_crawlkit_accepted"  # its answer is no sign of trouble with the host, since `accept` expects it
CACHED = "_crawlkit_cached"  # answered from `external_cache`
SESSION = "_crawlkit_session"  # on the session's own requests: one of the next two
SIGNING_IN, CHECKING = "signing in", "checking"
SCRIPTED = "_crawlkit_scripted"  # a `Scripted`: what the scripts of a rendered page did
LANE = "_crawlkit_lane"
SIZE = "_crawlkit_size"
SCAN = "_crawlkit_scan"  # a `Scan`, while the spider reads the response
LINKS = "_crawlkit_links"  # the links that it has read, while its rules are applied
DOCUMENT = "_crawlkit_document"  # set by a download handler that has had the response read elsewhere
SIGN = "_crawlkit_sign"  # likewise: what the page shows of the session


Callback = TypeVar("Callback", bound=Callable[..., object])


def takes_entries(callback: Callback) -> Callback:
    """Mark the spider's method that gets the responses to the frontier's requests."""
    vars(callback)["takes_entries"] = True
    return callback


def queued_of(request: Request) -> QueuedUrl | None:
    """Return the frontier's entry for one of its requests. A user's request that only copies `meta` has none."""
    queued: QueuedUrl | None = request.meta.get(QUEUED)
    return queued if queued and hasattr(request.callback, "takes_entries") else None


def offered_in(request: Request) -> QueuedUrl | None:
    """Return the entry for a link's request that is on its way to the frontier."""
    queued: QueuedUrl | None = request.meta.get(QUEUED)
    return queued if queued and not queued.id else None


def scan_of(response: Response) -> Scan | None:
    """Return what the spider has read from the response, while it is being processed."""
    scan: Scan | None = response.request.meta.get(SCAN) if response.request else None
    return scan
