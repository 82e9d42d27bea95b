"""What a running crawl knows of its pages' texts: the template so far, and which pages `changed_only` hands over."""

import zlib
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

import orjson

from crawlkit import urls
from crawlkit.checks import CheckContext
from crawlkit.checks.page_facts import store_reach
from crawlkit.checks.probes import not_found_pages
from crawlkit.content.blocks import Block, decode, marks_of
from crawlkit.content.changes import differs, previous_with_content
from crawlkit.content.template import RunningTemplate, sections_of
from crawlkit.content.texts import Texts, store_template
from crawlkit.core.crawl import Crawl
from crawlkit.history.earlier import EarlierCrawl
from crawlkit.items import LinkBatch, PageItem
from crawlkit.parsing import media
from crawlkit.parsing.headers import Headers
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.store.topology import Topology
from crawlkit.text.masking import has_secret
from crawlkit.urls.routes import is_route

_MOST_LAYOUTS = 10_000
_SET_PENDING = "REPLACE INTO pending_page VALUES (?, ?, ?, ?)"
_DROP_PENDING = "DELETE FROM pending_page WHERE url = ? AND body NOTNULL"
_SET_DIGEST = "REPLACE INTO body_digest VALUES (?, ?)"
_FIRST_HELD = "SELECT url, depth, headers, body FROM pending_page WHERE body NOTNULL AND url > ? ORDER BY url LIMIT 1"


class HeldPage(NamedTuple):
    """A page that had to wait for the end of the crawl, with what its response was."""

    page: PageItem
    headers: Headers
    body: bytes


class KnownTemplate:
    """The template of the previous crawl, and what this one has shown of its own."""

    def __init__(self, crawl: Crawl) -> None:
        previous = crawl.stopper.cleanups.enter_context(previous_with_content(crawl.database))
        self.previous = Texts(previous.database) if previous else None
        self.running = RunningTemplate()

    def learn(self, page: PageItem) -> list[Block]:
        """Count a page's blocks, tell the page which of them are template so far, and return them all."""
        if page.document.blocks is None:
            return []
        url = page.queued.url
        blocks = decode(page.document.blocks)
        marks = marks_of(blocks)
        self.running.add(url, marks)
        page.template = self.running.repeated(url, marks) | (
            marks & self.previous.template(url) if self.previous else set()
        )
        return blocks


class ChangedOnly:
    """Chooses the pages that are new or changed since the last crawl that finished.

    A page is handed over at once where that is plain. Any other is held in crawl.db until the end, when the template
    and the sitemap are known: it may differ only by a new footer, or be a soft 404.
    """

    def __init__(self, crawl: Crawl, template: KnownTemplate) -> None:
        self._crawl = crawl
        self._batch = crawl.writer.batch
        self._template = template
        self._previous = template.previous
        self._unchanged_layouts: set[int] = set()
        if self._previous is None:
            crawl.notices.add("changed_only: no finished crawl with content is in this folder, so every page is new")

    def is_due(self, page: PageItem, headers: Headers, body: bytes) -> bool:
        """Tell whether a page is to be handed over now. One that cannot be judged yet is held."""
        blocks = self._template.learn(page)
        url, document = page.queued.url, page.document
        if page.outcome.status != 200 or page.outcome.fault or not page.queued.internal or page.queued.repeat:
            return False
        if not document.is_html:
            return self._is_new_file(page, body)
        if document.noindex or document.refreshes or document.canonical not in (None, url):
            return False
        if self._previous and self._previous.is_pending(url):
            return True
        is_plain = self._judge(url, blocks)
        if is_plain is None or (is_plain and _may_be_left_out(page)):
            self._hold(page, headers, body)
            return False
        return is_plain

    def leave_for_the_next_crawl(self, page: PageItem) -> None:
        """Have the next crawl hand a page over again, whether or not it changes."""
        self._batch.add(_SET_PENDING, page.queued.url, None, None, None)

    def has_held(self) -> bool:
        return self._crawl.commit() and self._crawl.database.value(_FIRST_HELD, "") is not None

    def held(self) -> Iterator[HeldPage]:
        """Yield the held pages that have proved new or changed. Each stays held until the next one is asked for."""
        database = self._crawl.database
        self._find_the_sitemap()
        texts = Texts(database)
        record = EarlierCrawl(database, database)
        url = ""
        while not self._crawl.stopper.reason and (row := database.execute(_FIRST_HELD, (url,)).fetchone()):
            url, depth, headers, body = row
            if texts.is_published(url) and self._has_changed(url, texts):
                outcome, document = record.recall(url)
                document.blocks = texts.encoded(url)
                page = PageItem(
                    QueuedUrl(url, depth=depth), outcome, document, None, tuple(self._crawl.options.extract)
                )
                page.batch = LinkBatch(url, [])  # its links have been followed
                page.is_stored = True
                page.template = texts.template(url)
                yield HeldPage(page, _decoded(headers), zlib.decompress(body))
            if not self._crawl.commit():  # the page may have been left for the next crawl
                return
            with database.transaction():
                database.execute(_DROP_PENDING, (url,))

    def _judge(self, url: str, blocks: list[Block]) -> bool | None:
        """Tell whether a page is new or changed. None: that, or its text, depends on a template that is not known."""
        previous = self._previous
        if previous is None:
            return self._template.running.is_settled(url, marks_of(blocks)) or None
        template = previous.template(url)
        layout = hash((sections_of(url)[-1], marks_of(blocks) & template))
        old = previous.blocks(url)
        if old is not None and not previous.is_known(url):  # it was left out of the sitemap, and may be again
            return None
        if old is not None and not differs(old, template, blocks, template):
            if len(self._unchanged_layouts) < _MOST_LAYOUTS:
                self._unchanged_layouts.add(layout)
            return False
        # A page beside it, with the same blocks of the template, is as it was. So the template is too.
        return layout in self._unchanged_layouts or None

    def _has_changed(self, url: str, texts: Texts) -> bool:
        previous = self._previous
        if previous is None or not previous.is_known(url):
            return True
        return differs(previous.blocks(url) or [], previous.template(url), texts.blocks(url) or [], texts.template(url))

    def _is_new_file(self, page: PageItem, body: bytes) -> bool:
        """Tell whether a file of a type that `bodies` names has other bytes than it had."""
        url = page.queued.url
        if not media.is_one_of(page.outcome.content_type, self._crawl.options.bodies):
            return False
        previous = self._previous
        before = previous and previous.database.value("SELECT digest FROM body_digest WHERE url = ?", url)
        is_unchanged = page.response is not None and page.response.status == 304
        digest = before if is_unchanged else sha256(body).digest()
        self._batch.add(_SET_DIGEST, url, digest)
        return digest != before or bool(previous and previous.is_pending(url))

    def _hold(self, page: PageItem, headers: Headers, body: bytes) -> None:
        stored = zlib.compress(body if self._crawl.on_page else b"", 1)
        self._batch.add(_SET_PENDING, page.queued.url, page.depth, _encoded(headers), stored)

    def _find_the_sitemap(self) -> None:
        """Store the template, and which pages belong in the sitemap, as the end of the crawl will again."""
        crawl = self._crawl
        store_template(crawl.database)
        context = CheckContext(Topology(crawl.database), crawl.options, complete=False)
        context.soft_404s = not_found_pages(context)
        with crawl.database.transaction():
            store_reach(context)


def _may_be_left_out(page: PageItem) -> bool:
    """Tell whether the sitemap may leave out an indexable page: as a soft 404, in a trap, as a copy or for its URL."""
    url = page.queued.url
    has_odd_url = urls.without_index(url) != url or is_route(url) or has_secret(url)
    return bool(page.document.sketch or page.batch.visit or has_odd_url)


def _encoded(headers: Headers) -> bytes:
    """Write headers as JSON, without the cookies: those are never stored."""
    kept = ((name, values) for name, values in headers.items() if name != b"Set-Cookie")
    return orjson.dumps([[text.decode("latin-1") for text in (name, *values)] for name, values in kept])


def _decoded(encoded: bytes) -> Headers:
    rows = ([text.encode("latin-1") for text in row] for row in orjson.loads(encoded))
    return {name: values for name, *values in rows}
