"""Asking only for what has changed since the previous crawl."""

from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from crawlkit import __version__
from crawlkit.core.crawl import Crawl
from crawlkit.engine import meta
from crawlkit.engine.reading import plain_headers
from crawlkit.errors import CrawlkitError
from crawlkit.history.previous import Previous
from crawlkit.options import Affects, Options, affecting
from crawlkit.options.checks import facts_to_read
from crawlkit.options.model import WITHHELD
from crawlkit.parsing.document import Document
from crawlkit.store.database import PREVIOUS_NAME, Database
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.outcomes import Outcome

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_VALIDATORS = ("If-None-Match", "If-Modified-Since")
# What a stored page depends on. Scope, filters and limits are applied anew, so they may change freely.
_READING_OPTIONS = (*affecting(Affects.STORED_PAGES), WITHHELD)


class Incremental:
    def __init__(self, crawl: "SiteCrawl") -> None:
        self._crawl = crawl
        self._crawler = crawl.crawler
        self._previous = None
        if (record := crawl).options.incremental:
            previous = _open_previous(record)
            if isinstance(previous, str):
                crawl.notices.add(f"incremental: {previous}, so everything is fetched")
            else:
                self._previous = Previous(crawl.stopper.cleanups.enter_context(previous))

    def add_validators(self, request: Request, queued: QueuedUrl) -> None:
        values = self._previous.validators(queued.url, queued.internal) if self._previous else ()
        for name, value in zip(_VALIDATORS, values, strict=False):
            if value:
                request.headers[name] = value.encode("latin-1")
                request.meta[meta.CONDITIONAL] = True

    def request_again(self, queued: QueuedUrl, response: Response) -> Request | None:
        """A 304 can show that the stored page will not do: its headers differ, or it went back in time."""
        if not (self._previous and queued.internal and response.request and _is_unchanged(response)):
            return None
        etag, modified = self._previous.validators(queued.url, internal=True)
        modified_now = response.headers.get("Last-Modified")
        went_back = not etag and modified_now and modified_now.decode("latin-1") != modified
        digest = self._crawl.reader.pages.header_digest(plain_headers(response))
        if not went_back and digest == self._previous.header_digest(queued.url):
            return None
        again = response.request.copy()
        del again.meta[meta.CONDITIONAL]
        for name in _VALIDATORS:
            again.headers.pop(name, None)
        return again

    def recall(self, queued: QueuedUrl, response: Response, now: Outcome) -> Document | None:
        """Return what the page held, if the answer says that it has not changed.

        `now` is made to look as it did then.
        """
        if not (self._previous and _is_unchanged(response)):
            return None
        then, document = self._previous.recall(queued.url)
        self._crawler.stats.inc_value("crawlkit/unchanged")
        now.status = then.status
        now.content_type = then.content_type
        now.content_length = then.content_length
        now.size = then.size
        now.etag = now.etag or then.etag
        now.last_modified = now.last_modified or then.last_modified
        return document


def _is_unchanged(response: Response) -> bool:
    return response.status == 304 and meta.CONDITIONAL in response.meta


def _open_previous(record: Crawl) -> Database | str:
    """Return the previous crawl, if its pages were read as this crawl would read them. Else why not."""
    try:
        database = Database.open(record.writer.database.path.with_name(PREVIOUS_NAME))
    except CrawlkitError:
        return "there is no finished earlier crawl in this folder"
    before = database.get("options")
    now = record.options.stored()
    changed = [name for name in _READING_OPTIONS if before.get(name) != now.get(name)]
    if record.plan.needs_bodies or record.options.render:
        why = "callbacks, extractors, transformers and render need each page's body"
    elif changed:
        why = f"{changed[0].replace('_withheld', 'the use of credentials')} differs from the previous crawl's"
    elif (facts_to_read(record.options) ^ facts_to_read(Options.from_stored(before))) - {"removed"}:
        why = "the checks need other facts than the previous crawl read"
    elif database.get("version") != __version__ or database.get("first_format"):
        why = "the previous crawl was made by another version of crawlkit"
    else:
        return database
    database.close()
    return why
