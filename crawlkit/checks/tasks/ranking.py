"""Gives each finding to one cause, measures what each cause touches, and ranks them."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from math import inf
from operator import itemgetter

from crawlkit.checks.check import Check
from crawlkit.checks.tasks import hosts, page_templates, redirect_rules, url_patterns
from crawlkit.checks.tasks.copies import copies
from crawlkit.checks.tasks.evidence import Evidence, Symptom
from crawlkit.checks.tasks.moved_folders import moved_folders
from crawlkit.checks.tasks.task import Cause, Task, finding_row, harm, quoted
from crawlkit.checks.tasks.template_links import template_links
from crawlkit.store.database import dumps
from crawlkit.store.scratch import ScratchTable
from crawlkit.text import counted

# The more a sort of cause says about its findings, the earlier it chooses from them.
_SORTS: tuple[Callable[[Evidence], Iterator[Cause]], ...] = (
    hosts.private_hosts,
    hosts.failing_hosts,
    hosts.refusing_hosts,
    hosts.insecure_hosts,
    moved_folders,
    redirect_rules.redirect_loops,
    redirect_rules.redirect_rules,
    redirect_rules.redirects_to_one_page,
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
_MOST = 0.8
# Kinds that are about where a link leads, though they are not mended in the link alone.
_OF_A_TARGET = ("temporary_redirect", "bad_canonical")

# Each finding with the pages that it touches: those that hold its links, or else its own.
_TOUCHED = """
    WITH own AS (SELECT id, kind, url, found_on_count AND kind IN (SELECT value FROM json_each(:kinds)) AS has_places
                 FROM finding WHERE id IN (SELECT value FROM json_each(:ids))),
         touched AS (SELECT DISTINCT id, source_id AS page_id FROM own CROSS JOIN referrer ON finding_id = id
                     WHERE has_places AND source_id > 0
                     UNION ALL SELECT own.id, url.id FROM own JOIN url USING (url) WHERE NOT has_places)"""
_PAGE_COUNT = f"""{_TOUCHED}
    SELECT count(*), total(page_id NOT IN view_page) FROM (SELECT DISTINCT page_id FROM touched)"""
_BY_WEIGHT = f"""{_TOUCHED}
    SELECT g.id, g.kind, g.is_new, sum(pages)
    FROM (SELECT id, 0 AS pages, 0 AS weight FROM own UNION ALL
          SELECT id, page_id NOT IN view_page, 1 + coalesce(link_score, 0) FROM touched LEFT JOIN page_fact ON url_id = page_id) part
    JOIN finding g USING (id) GROUP BY g.id
    ORDER BY g.is_new DESC, instr(:order, '"' || g.kind || '"'), sum(weight) DESC, g.id"""
_FIRST_PLACE = """SELECT file || ':' || source_line, coalesce(u.url, s.url), line
                  FROM referrer LEFT JOIN referrer_source USING (finding_id, position)
                  LEFT JOIN url u ON u.id = source_id LEFT JOIN side_file s ON s.id = -source_id
                  LEFT JOIN reach ON url_id = source_id
                  WHERE finding_id = ? ORDER BY is_new DESC, file ISNULL, depth NULLS LAST, position LIMIT 1"""
_URL_COUNT = "SELECT count(DISTINCT url) FROM finding WHERE id IN (SELECT value FROM json_each(?))"


def ranked_tasks(evidence: Evidence) -> list[Task]:
    """Give the tasks: those with something new first, then by harm to visitors, then by the reach of one edit."""
    same_links = _SameLinks(evidence)
    ranked = []
    for find in (*_SORTS, _rest_by_kind):
        for cause in list(find(evidence)):
            shared = [each for each in cause.finding_ids if evidence.is_taken[each]] if find is copies else []
            own = _take(evidence, cause.finding_ids)
            if own and cause.edits_links:
                own += _take(evidence, same_links.of(own))
            if own:
                ranked.append(_measured(evidence, cause, own, shared, is_one_edit=find is not _rest_by_kind))
    return [task for _, task in sorted(ranked, key=itemgetter(0))]


def _rest_by_kind(evidence: Evidence) -> Iterator[Cause]:
    """Yield for each kind the findings that share no cause."""
    rest = {kind: array("i") for kind in evidence.kinds}
    for finding_id, kind in evidence.database.execute("SELECT id, kind FROM finding"):
        if not evidence.is_taken[finding_id]:
            rest[kind].append(finding_id)
    for kind, check in evidence.kinds.items():
        yield Cause(kind, check.title, check.advice or check.meaning, rest[kind], edits_links=bool(check.fix))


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
        return end.url if end.status in (404, 410) else ""

    @cached_property
    def _by_target(self) -> ScratchTable:
        kinds = self._evidence.kinds
        about_targets = [kind for kind in kinds if kinds[kind].place in ("link", "sitemap") or kind in _OF_A_TARGET]
        findings = self._evidence.findings(about_targets)
        return ScratchTable((each.target, each.id) for each in findings if each.kind != "missing_from_sitemap")


def _measured(
    evidence: Evidence, cause: Cause, own: "array[int]", shared: list[int], is_one_edit: bool
) -> tuple[tuple[object, ...], Task]:
    """Make a cause's task, and give it with what it is ranked by. Other tasks list the `shared` findings."""
    database = evidence.database
    ids = dumps(own.tolist())
    names = {"ids": ids, "kinds": dumps(list(evidence.kinds_with_places))}
    finding_ids = array("i")
    counts = Counter(finding.kind for finding in evidence.with_ids(shared))
    new_count = 0
    widest = 0
    for finding_id, kind, is_new, pages in database.execute(_BY_WEIGHT, names | {"order": dumps(list(evidence.kinds))}):
        finding_ids.append(finding_id)
        counts[kind] += 1
        new_count += is_new
        widest = max(widest, pages)
    check = evidence.lead(own)
    url_count = database.value(_URL_COUNT, ids)
    pages, without_views = database.execute(_PAGE_COUNT, names).fetchone()
    if check.place == "host":
        pages = evidence.page_count
    template = _template_of(evidence, own) if is_one_edit else None
    task = Task(
        key=cause.key,
        title=cause.title,
        advice=cause.advice + _where(evidence, finding_ids[0], template, is_one_edit),
        extent=_extent(check, url_count, pages, template),
        check=check,
        kinds={kind: counts[kind] for kind in evidence.kinds if kind in counts},
        finding_ids=finding_ids,
        new_count=new_count,
        is_known=not new_count and evidence.results.uncompared_kinds().isdisjoint(counts),
        pages=pages,
        template=template,
        has_places=check.kind in evidence.kinds_with_places,
    )
    reach = max(without_views, url_count) if is_one_edit else widest
    if check.place == "host" and check.severity == "error":
        reach = inf
    return (task.is_known, harm(check), -reach, -task.count, check.order(), task.key), task


def _template_of(evidence: Evidence, finding_ids: "array[int]") -> str | None:
    """Give the part of the template that holds the links, if no other part and no page's own text has many."""
    parts = Counter(map(evidence.templates.of, finding_ids))
    with_links = sum(1 for each in evidence.with_ids(finding_ids) if each.kind in evidence.kinds_with_places)
    named = (part for part, count in parts.most_common() if part and count >= _MOST * with_links)
    return next(named, None)


def _where(evidence: Evidence, finding_id: int, template: str | None, is_one_edit: bool) -> str:
    """Say where to begin, as a sentence to add to the advice. A cause that is not in links has named its place."""
    finding = finding_row(evidence.database, finding_id)
    place = _first_place(evidence, finding_id) if finding.kind in evidence.kinds_with_places else None
    if is_one_edit:
        if not place:
            return ""
        return f". Look in the {template}, as {place}" if template else f". One of the links is {place}"
    if evidence.kinds[finding.kind].place == "host":
        return f": {quoted(finding.message)}"
    if place and evidence.kinds[finding.kind].place == "link":
        return f". Start with {evidence.name(finding.url)} {place}"
    return f". Start with {evidence.name(finding.url)}"


def _first_place(evidence: Evidence, finding_id: int) -> str | None:
    """Name a finding's link in its source file, or else on the page that is nearest to the start."""
    row = evidence.database.execute(_FIRST_PLACE, (finding_id,)).fetchone()
    if not row:
        return None
    file, url, line = row
    if file:
        return f"in {quoted(file)}"
    return f"on {evidence.name(url)}" + (f", line {line}" if line else "")


def _extent(check: Check, url_count: int, pages: int, template: str | None) -> str:
    urls = counted(url_count, "URL")
    if check.place == "host":
        return "the whole site" if url_count == 1 else counted(url_count, "host")
    if template:
        return (f"{urls} " if check.place == "link" else "") + f"in the {template} of {counted(pages, 'page')}"
    if check.place == "link" and pages:
        return f"{urls} on {counted(pages, 'page')}"
    return counted(pages, "page") if check.place == "page" and pages == url_count else urls
