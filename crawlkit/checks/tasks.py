"""Findings as a short list of tasks: one for each kind, and one more for each template that holds such a fault."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter, itemgetter
from typing import get_args

from crawlkit.checks.check import Check, Severity
from crawlkit.checks.impact import Impact, Occurrence, Subject, TemplateSizes, WeightedPages
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.scratch import in_order
from crawlkit.store.topology import zeros
from crawlkit.text import counted
from crawlkit.urls.link import IN_ASIDE, IN_FOOTER, IN_HEADER, IN_NAV

# Of a link that is in several, such as a menu in the footer, the first is named.
_LANDMARKS = {IN_FOOTER: "footer", IN_HEADER: "header", IN_ASIDE: "sidebar", IN_NAV: "navigation"}
_NO_LANDMARK = "template"

# When the same link is taken for part of a template, by the number of pages that hold it.
_IN_A_LANDMARK = 3
_FEW_PAGES = 5  # if that is most of the site
_MANY_PAGES = 20
_MOST_OF_THE_SITE = 0.8


@dataclass(frozen=True)
class Task:
    """Findings of one kind that are mended together."""

    check: Check
    template: str | None  # the part of the pages that they share, if the fault is in one
    extent: str  # what it touches, in words
    finding_ids: "array[int]"  # the new ones first, and then by the weight of the pages that they touch
    new_count: int
    has_places: bool  # whether the referrers are where to edit, and not just links to a faulty page
    weight: float

    @property
    def key(self) -> str:
        """A name that is the same from one crawl to the next."""
        return f"{self.check.kind}.{self.template}" if self.template else self.check.kind


def tasks_of(source: StoredCrawl) -> list[Task]:
    """Give the tasks: those with something new first, then by severity, then by the link score of their pages."""
    impact = Impact(source.database)
    present = source.results.count_by_kind()
    tasks: list[Task] = []
    for check in source.kinds.values():
        if check.kind in present:
            tasks += _tasks_of_kind(check, impact)
    severities = get_args(Severity)
    return sorted(tasks, key=lambda task: (not task.new_count, severities.index(task.check.severity), -task.weight))


class _Tally:
    """What the findings of one task touch."""

    def __init__(self, impact: Impact, template: str) -> None:
        self.template = template
        self._scores = impact.scores
        self.count = self.new_count = self.not_pages = 0
        self.own = WeightedPages(impact.scores)  # the findings' URLs
        self.linking = WeightedPages(impact.scores)  # the pages that link to them
        self.holding = WeightedPages(impact.scores)  # those of them that have the link in the template
        self.touched = WeightedPages(impact.scores)  # the linking pages, or a finding's own if it has none
        self._counted_for = zeros(len(impact.scores))  # page -> the last finding whose weight it is in, from 1

    def add(self, subject: Subject, places: Iterable[Occurrence]) -> int:
        """Count a finding, and give the weight of the pages that link to the finding, or else of its own."""
        self.count += 1
        self.new_count += subject.is_new
        self.not_pages += not subject.is_page
        self.own.add(subject.url_id)
        weight = 0
        for place in places:
            if _template(place) == self.template:
                self.holding.add(place.page_id)
            if self._counted_for[place.page_id] != self.count:
                self._counted_for[place.page_id] = self.count
                self.linking.add(place.page_id)
                self.touched.add(place.page_id)
                weight += 1 + self._scores[place.page_id]
        if not weight:
            self.touched.add(subject.url_id)
        return weight or 1 + self._scores[subject.url_id]


def _tasks_of_kind(check: Check, impact: Impact) -> Iterator[Task]:
    has_places = impact.has_referrers(check.kind) and (
        check.place in ("link", "sitemap") or not impact.has_referrers(check.kind, elsewhere=True)
    )
    most = max(_FEW_PAGES, _MOST_OF_THE_SITE * impact.page_count)
    sizes = TemplateSizes(_IN_A_LANDMARK, alike=most, same=min(_MANY_PAGES, most))
    places = impact.occurrences(check.kind, sizes) if has_places and check.place != "sitemap" else ()
    tallies: dict[str, _Tally] = {}
    ranked = in_order(_tallied(impact, impact.subjects(check.kind), places, tallies), keys=3)
    ids = {template: array("i", map(itemgetter(3), rows)) for template, rows in groupby(ranked, itemgetter(0))}
    for template, tally in tallies.items():
        weight = impact.weight_of_site() if check.place == "host" else tally.touched.weight
        extent = _extent(check, tally, impact.page_count)
        yield Task(check, template or None, extent, ids[template], tally.new_count, has_places, weight)


def _tallied(
    impact: Impact, subjects: Iterable[Subject], places: Iterable[Occurrence], tallies: dict[str, _Tally]
) -> Iterator[tuple[str, bool, int, int]]:
    """Count each finding in one task: that of the template that holds most of its links, if any does.

    Gives the template, what the task's findings are sorted by, and the finding's id.
    """
    by_finding = groupby(places, attrgetter("finding_id"))
    linked_id, links = next(by_finding, (None, iter(())))
    for subject in subjects:
        first = next(links) if subject.finding_id == linked_id else None
        template = _template(first) if first else ""
        if template not in tallies:
            tallies[template] = _Tally(impact, template)
        weight = tallies[template].add(subject, chain([first], links) if first else ())
        yield template, not subject.is_new, -weight, subject.finding_id
        if first:
            linked_id, links = next(by_finding, (None, links))


def _template(place: Occurrence) -> str:
    if not place.template_pages:
        return ""
    return next((name for bit, name in _LANDMARKS.items() if place.landmarks & bit), _NO_LANDMARK)


def _extent(check: Check, tally: _Tally, page_count: int) -> str:
    urls = counted(tally.count, "URL")
    if tally.template:
        rest = tally.touched.count - tally.holding.count
        where = f"in the {tally.template} of {counted(tally.holding.count, 'page')}"
        return (f"{urls} " if check.place == "link" else "") + where + (f", and on {rest:,} more" if rest else "")
    if check.place == "link":
        return urls + (f" on {counted(tally.linking.count, 'page')}" if tally.linking.count else "")
    if check.place == "host":
        return "the whole site" if tally.count == 1 else counted(tally.count, "host")
    if tally.not_pages:
        return urls
    count = tally.own.count
    if count >= max(_MANY_PAGES, _MOST_OF_THE_SITE * page_count):
        share = "all" if count == page_count else f"{count:,} of"
        return f"{share} {page_count:,} pages, so look for a shared cause"
    return counted(count, "page")
