"""What passes from the spider through the spider middlewares in place of a `Request` for every link."""

from dataclasses import dataclass, field
from typing import Any

from scrapy.http import Response

from crawlkit.links.link import NO_TARGET, Link
from crawlkit.outcomes import Outcome
from crawlkit.parsing.document import Document
from crawlkit.store.queued_url import QueuedUrl


class Candidates:
    """The distinct URLs that one source links to. A URL that no middleware takes out is requested."""

    __slots__ = ("echo", "exempt", "links", "once", "source", "undecided", "verdicts")

    def __init__(self, source: str, links: list[Link], exempt: bool = False) -> None:
        self.source = source
        self.links = links
        self.undecided = {link.url: link for link in links if not link.flags & NO_TARGET}
        self.verdicts: dict[str, str] = {}
        self.exempt = exempt  # a start URL's redirect, which passes scope and filters
        self.echo = False  # the source is one echo too many
        self.once = False  # a URL that was queued before must not be queued again

    def reject(self, url: str, reason: str) -> None:
        del self.undecided[url]
        self.verdicts[url] = reason

    def links_by_url(self) -> dict[str, list[Link]]:
        """Every link to each undecided URL. They can differ in text and `rel`, and one that passes is enough."""
        found: dict[str, list[Link]] = {url: [] for url in self.undecided}
        for link in self.links:
            if link.url in found and not link.flags & NO_TARGET:
                found[link.url].append(link)
        return found


@dataclass(slots=True, eq=False)
class Visit:
    """One requested URL: how it answered, what it holds, and the verdicts on its links."""

    ticket: QueuedUrl
    outcome: Outcome
    document: Document
    candidates: Candidates
    response: Response | None = None
    rules: dict[str, int] = field(default_factory=dict)  # URL -> the Rule that chose it

    def row(self, extracted: tuple[str, ...]) -> dict[str, Any]:
        """The item for feeds and pipelines. Every row has the same keys, as CSV needs."""
        outcome, document = self.outcome, self.document
        row = {
            "url": self.ticket.url,
            "status": outcome.status,
            "content_type": outcome.content_type,
            "title": document.title,
            "description": document.description,
            "h1": document.h1,
            "canonical": document.canonical,
        }
        return row | dict.fromkeys(extracted) | (document.fields or {}) if extracted else row
