"""Gives each finding to one cause, and ranks the causes."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from math import inf

from crawlkit.checks.tasks import hosts, page_templates, redirect_rules, url_patterns
from crawlkit.checks.tasks.copies import copies
from crawlkit.checks.tasks.evidence import FEWEST_URLS, GONE, Evidence, Symptom
from crawlkit.checks.tasks.measuring import task_for
from crawlkit.checks.tasks.moved_folders import moved_folders
from crawlkit.checks.tasks.shells import empty_shells
from crawlkit.checks.tasks.task import Cause, Task, harm
from crawlkit.checks.tasks.template_links import template_links
from crawlkit.store.scratch import ScratchTable

# The more a sort of cause says about its findings, the earlier it chooses from them.
_SORTS: tuple[Callable[[Evidence], Iterator[Cause]], ...] = (
    empty_shells,
    hosts.private_hosts,
    hosts.failing_hosts,
    hosts.refusing_hosts,
    hosts.insecure_hosts,
    redirect_rules.redirect_loops,
    redirect_rules.redirect_rules,
    redirect_rules.redirects_to_one_page,
    moved_folders,
    partial(url_patterns.query_patterns, fixed_pairs=0),
    partial(url_patterns.query_patterns, fixed_pairs=1),
    url_patterns.traps,
    template_links,
    url_patterns.folder_patterns,
    url_patterns.lost_anchors,
    url_patterns.pages_without_anchors,
    page_templates.missing_tags,
    page_templates.wrong_tags,
    copies,
    page_templates.fixed_texts,
    page_templates.long_title_endings,
)
# Kinds that are about where a link leads, though they are not mended in the link alone.
_OF_A_TARGET = ("temporary_redirect", "bad_canonical")


def ranked_tasks(evidence: Evidence) -> list[Task]:
    """Give every finding to one task, and the tasks in the order in which to do them."""
    same_links = _SameLinks(evidence)
    tasks = []
    for find in (*_SORTS, _rest_by_kind):
        for cause in list(find(evidence)):
            shared = array("i", filter(evidence.is_taken.__getitem__, cause.finding_ids))
            own = _take(evidence, cause.finding_ids)
            if own and cause.edits_links:
                own += _take(evidence, same_links.of(own))
            if own:
                tasks.append(task_for(evidence, cause, own, shared if cause.is_one_edit else array("i")))
    return sorted(tasks, key=_urgency)


def _urgency(task: Task) -> tuple[object, ...]:
    """Sort what is new first, then by harm to visitors, then by reach.

    Of what is no error, an edit that reaches many pages goes before a list of pages that need an edit each.
    """
    is_error = task.check.severity == "error"
    is_piecemeal = not is_error and task.reach < FEWEST_URLS
    reach = inf if is_error and task.check.place == "host" else task.reach
    return task.is_known, is_piecemeal, harm(task.check), -reach, -task.count, task.check.order(), task.key


def _rest_by_kind(evidence: Evidence) -> Iterator[Cause]:
    """Yield for each kind the findings that share no cause."""
    rest = {kind: array("i") for kind in evidence.kinds}
    for finding_id, kind in evidence.database.execute("SELECT id, kind FROM finding"):
        if not evidence.is_taken[finding_id]:
            rest[kind].append(finding_id)
    for kind, check in evidence.kinds.items():
        advice = check.advice or check.meaning
        yield Cause(kind, check.title, advice, rest[kind], edits_links=bool(check.fix), is_one_edit=False)


def _take(evidence: Evidence, finding_ids: Iterable[int]) -> "array[int]":
    """Mark the findings as having their task, and give those that had none."""
    taken = array("i")
    for finding_id in finding_ids:
        if not evidence.is_taken[finding_id]:
            evidence.is_taken[finding_id] = True
            taken.append(finding_id)
    return taken


class _SameLinks:
    """Finds the other findings that go when the links to a URL are changed, such as a dead URL's sitemap entry."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def of(self, finding_ids: "array[int]") -> Iterator[int]:
        for finding in self._evidence.with_ids(finding_ids):
            yield from self._by_target.all(finding.target)
            if finding.kind == "redirect":
                yield from self._by_target.all(self._end_if_dead(finding))

    def _end_if_dead(self, finding: Symptom) -> str:
        route, _ = self._evidence.results.topology.route(finding.url_id)
        end = self._evidence.reader.response(route[-1])
        return end.url if end.status in GONE else ""

    @cached_property
    def _by_target(self) -> ScratchTable:
        kinds = self._evidence.kinds
        about_targets = [kind for kind in kinds if kinds[kind].place in ("link", "sitemap") or kind in _OF_A_TARGET]
        findings = self._evidence.findings(about_targets)
        return ScratchTable((each.target, each.id) for each in findings if each.kind != "missing_from_sitemap")
