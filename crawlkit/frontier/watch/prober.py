"""Sending a host's probes."""

from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawlkit import urls
from crawlkit.auth.session_requests import redirect_target
from crawlkit.downloadhandlers.messages import Read
from crawlkit.engine import meta
from crawlkit.engine.reading import outcome_of, received
from crawlkit.frontier.watch.attempt import Attempt
from crawlkit.frontier.watch.host import Probe
from crawlkit.frontier.watch.responses import attempt_of, outcome_of_a_try
from crawlkit.parsing.document import Document

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_MOST_HOPS = 3
_FLAGS = ("dont_obey_robotstxt", "dont_redirect", "dont_retry", "dont_cache", "verbatim_url")


async def send(crawl: "SiteCrawl", probe: Probe, may_go_round: bool) -> tuple[Attempt, Response | None]:
    """Ask for the probe's good page, past any cache, and read the answer as the crawl read it.

    With `may_go_round`, redirects that lead back to the good page are followed, as a site uses them to set a cookie.
    """
    good_page = probe.good_pages[0]
    is_read = good_page.shows is not None or good_page.sign is not None
    notes: dict[str, Any] = dict.fromkeys(_FLAGS, True) | {meta.PROBE: is_read, meta.ALONE: probe.alone}
    notes[meta.IN_OUTAGE] = probe.wait > 0
    notes |= {meta.READ: Read.MARKUP if is_read else Read.NOTHING, meta.SENT: monotonic()}
    # What a user's code has added to the request, such as a key, is needed again.
    like: Request = good_page.request or Request(good_page.url)
    own_notes = {key: value for key, value in like.meta.items() if key != meta.QUEUED}
    request = like.replace(url=good_page.url, callback=NO_CALLBACK, errback=None, meta=own_notes | notes)
    request.headers[b"Cache-Control"] = b"no-cache"
    crawl.crawler.stats.inc_value("crawlkit/health/probes")
    try:
        response = await crawl.crawler.engine.download_async(request)
    except Exception as error:
        return attempt_of(request, outcome_of_a_try(error)), None
    if may_go_round and not isinstance(good_page.shows, str):
        response = await _back_from_redirects(crawl, request, response) or response
    outcome = outcome_of(request, response)
    document = Document()
    if is_read and 200 <= response.status < 300:
        with suppress(ValueError):  # it defeats the parser
            url = urls.identity(good_page.url) or good_page.url
            document = crawl.reader.pages.read(received(response, url))
    return attempt_of(request, outcome, response, document), response


async def _back_from_redirects(crawl: "SiteCrawl", request: Request, response: Response) -> Response | None:
    """Return the page that the request gets once its redirects have led back to it. None if they lead elsewhere."""
    home = url = urls.identity(request.url) or request.url
    for _ in range(_MOST_HOPS):
        target = redirect_target(url, response)
        if target is None or urls.origin(target) != urls.origin(home):
            return None
        is_home = target == home
        hop = request.replace(url=request.url if is_home else target)
        hop.meta["dont_obey_robotstxt"] = is_home
        try:
            url = target
            response = await crawl.crawler.engine.download_async(hop)
        except Exception:
            return None
        if is_home and 200 <= response.status < 300:
            return response
    return None
