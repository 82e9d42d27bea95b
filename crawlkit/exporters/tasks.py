"""Findings as a short list of tasks: one for each kind, and one more for each template that holds such a fault."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar, get_args

from crawlkit.checks.check import Check, Severity
from crawlkit.exporters.source import StoredCrawl
from crawlkit.links.link import IN_ASIDE, IN_FOOTER, IN_HEADER, IN_NAV
from crawlkit.store.impact import Impact, SameLinks, Subject
from crawlkit.text import counted

K = TypeVar("K")
T = TypeVar("T")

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
    check: Check
    template: str | None  # the part of the pages that they share, if the fault is in one
    extent: str  # what it touches, in words
    finding_ids: "array[int]"  # the new ones first, and then by the weight of the pages that they touch
    new_count: int
    has_places: bool  # whether the referrers are where to edit, and not just links to a faulty page
    weight: float

    @property
    def key(self) -> str:
        """The same from one crawl to the next."""
        return f"{self.check.kind}.{self.template}" if self.template else self.check.kind


def tasks_of(source: StoredCrawl) -> list[Task]:
    """Those with something new first, then by severity, then by the link score of the pages that they touch."""
    impact, present = Impact(source.database), source.results.count_by_kind()
    tasks: list[Task] = []
    for check in source.kinds.values():
        if check.kind in present:
            tasks += _tasks_of_kind(check, impact)
    severities = get_args(Severity)
    return sorted(tasks, key=lambda task: (not task.new_count, severities.index(task.check.severity), -task.weight))


def _tasks_of_kind(check: Check, impact: Impact) -> Iterator[Task]:
    """Each finding is in one task: that of the template that holds most of its links, if any does."""
    has_places = impact.has_referrers(check.kind) and (
        check.place in ("link", "sitemap") or not impact.has_referrers(check.kind, elsewhere=True)
    )
    links = list(impact.links(check.kind)) if has_places and check.place != "sitemap" else []
    shared = sorted(_in_templates(links, impact.page_count), key=lambda same: len(same.page_ids))
    template_of = {same.finding_id: _landmark(same) for same in shared}
    links_to = _grouped(links, lambda same: same.finding_id)
    by_template = _grouped(impact.subjects(check.kind), lambda subject: template_of.get(subject.finding_id))

    for template, subjects in by_template.items():
        weights, touched = {}, set()
        for subject in subjects:
            pages = _pages(links_to.get(subject.finding_id, ())) or {subject.url_id}
            weights[subject.finding_id] = impact.weight(pages)
            touched |= pages
        if template:
            own = (same for same in shared if same.finding_id in weights and _landmark(same) == template)
            extent = _extent_in_template(check, subjects, template, _pages(own), touched)
        elif check.place == "link":
            linking = _pages(same for subject in subjects for same in links_to.get(subject.finding_id, ()))
            extent = counted(len(subjects), "URL") + (f" on {counted(len(linking), 'page')}" if linking else "")
        else:
            extent = _extent_of_pages(check, subjects, impact.page_count)
        subjects.sort(key=lambda subject: (not subject.is_new, -weights[subject.finding_id]))
        ids = array("i", (subject.finding_id for subject in subjects))
        new_count = sum(subject.is_new for subject in subjects)
        weight = impact.weight_of_site() if check.place == "host" else impact.weight(touched)
        yield Task(check, template, extent, ids, new_count, has_places, weight)


def _extent_in_template(check: Check, subjects: list[Subject], name: str, holding: set[int], touched: set[int]) -> str:
    urls = f"{counted(len(subjects), 'URL')} " if check.place == "link" else ""
    more = f", and on {len(touched - holding):,} more" if touched - holding else ""
    return f"{urls}in the {name} of {counted(len(holding), 'page')}{more}"


def _extent_of_pages(check: Check, subjects: list[Subject], page_count: int) -> str:
    if check.place == "host":
        return "the whole site" if len(subjects) == 1 else counted(len(subjects), "host")
    if not all(subject.is_page for subject in subjects):
        return counted(len(subjects), "URL")
    count = len({subject.url_id for subject in subjects})
    if count >= max(_MANY_PAGES, _MOST_OF_THE_SITE * page_count):
        share = "all" if count == page_count else f"{count:,} of"
        return f"{share} {page_count:,} pages, so look for a shared cause"
    return counted(count, "page")


def _in_templates(links: list[SameLinks], page_count: int) -> Iterator[SameLinks]:
    """A template repeats a link whole, or gives it a target for each page, as with "Edit this page" or a canonical."""
    most = max(_FEW_PAGES, _MOST_OF_THE_SITE * page_count)
    for (landmarks, tag, text), alike in _grouped(links, lambda same: (same.landmarks, same.tag, same.text)).items():
        if (text or tag == "link") and len(_pages(alike)) >= (_IN_A_LANDMARK if landmarks else most):
            yield from alike
            continue
        for repeats in _grouped(alike, lambda same: same.target).values():
            if len(_pages(repeats)) >= (_IN_A_LANDMARK if landmarks else min(_MANY_PAGES, most)):
                yield from repeats


def _landmark(same: SameLinks) -> str:
    return next((name for bit, name in _LANDMARKS.items() if same.landmarks & bit), _NO_LANDMARK)


def _pages(links: Iterable[SameLinks]) -> set[int]:
    return {page_id for same in links for page_id in same.page_ids}


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
