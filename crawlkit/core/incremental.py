"""Requesting only what has changed since the previous crawl."""

from typing import TYPE_CHECKING

from crawlkit.core.crawl import Crawl
from crawlkit.errors import CrawlkitError
from crawlkit.history.earlier import EarlierCrawl, previous_path
from crawlkit.history.setup import why_read_otherwise
from crawlkit.parsing.document import Document
from crawlkit.parsing.headers import Headers
from crawlkit.parsing.reader import Reader
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.outcomes import Outcome

if TYPE_CHECKING:
    from crawlkit.content.texts import Texts

VALIDATORS = (b"If-None-Match", b"If-Modified-Since")


class Incremental:
    """Makes requests conditional, and takes a page from the previous crawl when the server says that it is the same."""

    def __init__(self, crawl: Crawl, reader: Reader) -> None:
        self._reader = reader
        self._previous: EarlierCrawl | None = None
        self._texts: Texts | None = None
        if not crawl.options.incremental:
            return
        try:
            previous = EarlierCrawl.open(previous_path(crawl.database), crawl.database)
        except CrawlkitError:
            obstacle: str | None = "there is no finished earlier crawl in this folder"
        else:
            crawl.stopper.cleanups.enter_context(previous)
            obstacle = _obstacle(crawl, previous)
            self._previous = None if obstacle else previous
            if crawl.options.content:
                from crawlkit.content import texts

                self._texts = texts.Texts(previous.database)
        if obstacle:
            crawl.notices.add(f"incremental: {obstacle}, so everything is fetched")

    def validators(self, queued: QueuedUrl) -> list[tuple[bytes, bytes]]:
        """Return the headers that make a page's request conditional, if the previous crawl has the page."""
        if not self._previous or (self._texts and self._texts.is_pending(queued.url)):
            return []
        values = self._previous.validators(queued.url, queued.internal)
        return [(name, value.encode("latin-1")) for name, value in zip(VALIDATORS, values, strict=True) if value]

    def is_still_good(self, queued: QueuedUrl, headers: Headers) -> bool:
        """Tell whether the stored page will do after a 304. Its headers may differ, or its date have gone back."""
        assert self._previous
        if not queued.internal:
            return True
        etag, modified = self._previous.validators(queued.url, internal=True)
        modified_now = headers.get(b"Last-Modified")
        if not etag and modified_now and modified_now[-1].decode("latin-1") != modified:
            return False
        return self._reader.header_digest(headers) == self._previous.header_digest(queued.url)

    def recall(self, queued: QueuedUrl, now: Outcome) -> Document:
        """Return what the page held in the previous crawl, and make the outcome of its 304 look as it did then."""
        assert self._previous
        then, document = self._previous.recall(queued.url)
        if self._texts:
            document.blocks = self._texts.encoded(queued.url)
        now.status = then.status
        now.content_type = then.content_type
        now.content_length = then.content_length
        now.size = then.size
        now.etag = now.etag or then.etag
        now.last_modified = now.last_modified or then.last_modified
        return document


def _obstacle(crawl: Crawl, previous: EarlierCrawl) -> str | None:
    """Say why the previous crawl's pages will not do, unless they were read as this crawl would read them."""
    if (crawl.plan.needs_bodies and not crawl.plan.needs_only_changes) or crawl.options.render:
        return "callbacks, extractors, transformers and render need each page's body"
    return why_read_otherwise(previous, crawl.options)
