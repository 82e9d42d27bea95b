"""What the spider yields: a `PageItem` for each requested URL, with its links as one batch."""

from collections.abc import Callable, Container, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crawlkit.parsing.document import Document
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.text import without_surrogates
from crawlkit.urls.link import NO_TARGET, Link
from crawlkit.urls.outcomes import Outcome

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.http import Response

    from crawlkit.traps.detector import SuspectPage

__all__ = ["Link", "PageItem"]


class LinkBatch:
    """The distinct URLs that one page or sitemap links to. Each that no middleware takes out becomes a request.

    Most links are repeats, and judging them together spares each of those a `Request`.
    """

    exempt = False  # a start URL's redirect, which passes scope and filters
    may_leave = False  # a URL out of scope is requested all the same
    visit: "SuspectPage | None" = None  # if the source shows nothing new
    once = False  # whether repeats have been taken out
    scoped = False  # whether the scope has been applied
    is_recorded = False  # whether the verdicts are in the record
    plain_request: "Request | None" = None  # a spider's own request, if the one link stands for that
    need_no_permission: Container[str] = ()  # the URLs that a crawl with credentials may request in any case
    sitemap_id = 0  # the side file whose entries these are

    def __init__(self, source: str, links: list[Link], queued_for: Callable[[Link], QueuedUrl] | None = None) -> None:
        self.source = source
        self.links = links
        self.queued_for = queued_for or (lambda link: QueuedUrl(link.url, depth=1))
        self.verdicts: dict[str, str] = {}
        self.rules: dict[str, int] = {}  # URL -> the Rule that chose it
        self.requests: dict[str, Request] = {}  # URL -> what a user's code has made of its request

    @cached_property
    def undecided(self) -> dict[str, Link]:
        return self.targets()

    def targets(self) -> dict[str, Link]:
        """Return the first link to each URL."""
        first: dict[str, Link] = {}
        for link in self.links:
            if link.url not in first and not link.flags & NO_TARGET:
                first[link.url] = link
        return first

    def reject(self, url: str, reason: str) -> None:
        if self.undecided.pop(url, None):
            self.verdicts[url] = reason

    def entry_for(self, link: Link, is_repeat: bool) -> QueuedUrl:
        """Make the frontier's entry for a link that has passed its verdicts."""
        queued = self.queued_for(link)
        queued.repeat = is_repeat
        queued.unscoped = not self.scoped
        queued.spelling = link.spelling
        queued.needs_no_permission = link.url in self.need_no_permission
        if link.url in self.rules:
            queued.rule = self.rules[link.url]
            queued.text = without_surrogates(link.text)
        return queued

    def links_by_url(self) -> dict[str, list[Link]]:
        """Return every link to each undecided URL. They can differ in text and `rel`, and one that passes will do."""
        found: dict[str, list[Link]] = {url: [] for url in self.undecided}
        for link in self.links:
            if link.url in found and not link.flags & NO_TARGET:
                found[link.url].append(link)
        return found


class PageItem(dict[str, Any]):
    """One requested URL. Its keys are the row that feeds get, and its links are beside them, in `links`."""

    is_stored = False
    is_item = True  # whether it goes on to pipelines and feeds
    template: Container[int] | None = None  # with `content`: the marks of its blocks that are known to be repeated
    second_try: QueuedUrl | None = None  # what a cookie has earned a redirect loop
    add_columns: "Callable[[PageItem], None] | None" = None  # if its links may have been read without them

    def __init__(
        self,
        queued: QueuedUrl,
        outcome: Outcome,
        document: Document,
        response: "Response | None" = None,
        extracted: Sequence[str] = (),
    ) -> None:
        super().__init__(url=queued.url, status=outcome.status, content_type=outcome.content_type)
        self.update(title=document.title, description=document.description, h1=document.h1)
        self.update({"canonical": document.canonical} | dict.fromkeys(extracted) | (document.fields or {}))
        self.queued = queued
        self.outcome = outcome
        self.document = document
        self.response = response
        self.batch = LinkBatch(queued.url, document.links)

    @property
    def is_replaced(self) -> bool:
        """Whether a second try of the same URL will stand in place of this answer."""
        return self.second_try is not None and self.second_try.url == self.queued.url

    def __reduce__(self) -> tuple[Any, ...]:
        """Make a copy or a pickle the row alone."""
        return dict, (dict(self),)

    @property
    def depth(self) -> int:
        """By the path that found it. A shorter one may turn up later."""
        return self.queued.depth

    @property
    def links(self) -> Sequence[Link]:
        """In the page's order, with repeats. They are for a user's code: crawlkit's own reads `document.links`."""
        if add_columns := self.add_columns:
            self.add_columns = None
            add_columns(self)
        return self.document.links

    @property
    def verdicts(self) -> dict[str, str]:
        """URL -> why its link is not followed, so far. A URL that was queued before has no verdict."""
        return self.batch.verdicts

    def reject(self, url: str, reason: str) -> None:
        """Keep a link from being followed. It is for a spider middleware that comes before `FollowMiddleware`."""
        self.batch.reject(url, reason)
