"""Faulty links and images that stand in a template."""

from array import array
from collections.abc import Iterator
from itertools import islice

from crawlkit.checks.tasks.evidence import Evidence, Symptom
from crawlkit.checks.tasks.task import DEAD_END, Cause, harm, quoted
from crawlkit.text import listed

_SHOWN = 3
_MENDED_ELSEWHERE = ("unverified", "blocked_by_robots", "trap", "large_image", "too_large")  # than in the link


def template_links(evidence: Evidence) -> Iterator[Cause]:
    """Yield, for each part of the template, its dead links together, and its other faults by kind."""
    templates = evidence.templates

    def fault_of(finding: Symptom) -> str | None:
        check = evidence.kinds[finding.kind]
        template = templates.of(finding.id)
        # A page that also has a faulty image of its own keeps its finding when the template is mended.
        if not template or (check.place == "page" and templates.is_elsewhere_too[finding.id]):
            return None
        return f"{template} {'dead' if harm(check) == DEAD_END else finding.kind}"

    kinds = [
        kind
        for kind in evidence.kinds_with_places
        if evidence.kinds[kind].place != "sitemap" and kind not in _MENDED_ELSEWHERE
    ]
    groups = evidence.groups(kinds, fault_of, fewest=1)
    for key, finding_ids in sorted(groups, key=lambda group: evidence.lead(group.finding_ids).order()):
        template = key.partition(" ")[0]
        check = evidence.lead(finding_ids)
        advice = f"{check.advice or 'Mend them'}: {_links_in(evidence, finding_ids, check.place)}"
        if check.place == "link" and any(templates.is_elsewhere_too[each] for each in finding_ids):
            advice += ". Some pages have such a link in their own text too"
        title = f"{check.title} in the {template}"
        yield Cause(f"{check.kind}.{template}", title, advice, finding_ids, edits_links=bool(check.fix))


def _links_in(evidence: Evidence, finding_ids: "array[int]", place: str) -> str:
    """Name the first few links."""
    if place == "link":
        names = [evidence.name(finding.url) for finding in islice(evidence.with_ids(finding_ids), _SHOWN)]
        rest = len(finding_ids) - len(names)
        return ", ".join(names) + (f" and {rest:,} more" if rest else "")
    links = evidence.results.referrers(finding_ids[0])
    return listed(list(dict.fromkeys(quoted(link.written or link.tag) for link in links)))
