"""Makes a task of a cause: counts what it touches, orders its findings, and says where to begin."""

from array import array
from collections import Counter

from crawlkit.checks.check import Check
from crawlkit.checks.tasks.evidence import Evidence
from crawlkit.checks.tasks.task import Cause, Task, finding_row, quoted
from crawlkit.store.database import dumps
from crawlkit.text import counted

_MOST = 0.8

# Each finding with the pages that it touches: those that hold its links, or else its own.
_TOUCHED = """
    WITH own AS (SELECT id, kind, url, found_on_count AND kind IN (SELECT value FROM json_each(:kinds)) AS has_places
                 FROM finding WHERE id IN (SELECT value FROM json_each(:ids))),
         touched AS (SELECT DISTINCT id, source_id AS page_id FROM own CROSS JOIN referrer ON finding_id = id
                     WHERE has_places AND source_id > 0
                     UNION ALL SELECT own.id, url.id FROM own JOIN url USING (url)
                     JOIN answer ON url_id = url.id WHERE is_html AND NOT has_places)"""
_PAGE_COUNT = f"""{_TOUCHED}
    SELECT count(*), total(page_id NOT IN view_page) FROM (SELECT DISTINCT page_id FROM touched)"""
_BY_WEIGHT = f"""{_TOUCHED},
         part AS (SELECT id, 0 AS pages, 0 AS weight FROM own UNION ALL
                  SELECT id, page_id NOT IN view_page, 1 + coalesce(link_score, 0)
                  FROM touched LEFT JOIN page_fact ON url_id = page_id)
    SELECT g.id, kind, is_new, sum(pages) FROM part JOIN finding g USING (id) GROUP BY g.id
    ORDER BY is_new DESC, instr(:order, '"' || kind || '"'), sum(weight) DESC, g.id"""
_FIRST_PLACE = """SELECT file || ':' || source_line, coalesce(u.url, s.url), line
                  FROM referrer LEFT JOIN referrer_source USING (finding_id, position)
                  LEFT JOIN url u ON u.id = source_id LEFT JOIN side_file s ON s.id = -source_id
                  LEFT JOIN reach ON url_id = source_id
                  WHERE finding_id = ? ORDER BY is_new DESC, file ISNULL, depth NULLS LAST, position LIMIT 1"""
_URL_COUNT = "SELECT count(DISTINCT url) FROM finding WHERE id IN (SELECT value FROM json_each(?))"


def task_for(evidence: Evidence, cause: Cause, own: "array[int]", shared: "array[int]") -> Task:
    """Make the task that lists the findings `own`. Its edit also removes the `shared` ones, which other tasks list."""
    database = evidence.database
    names = {
        "ids": dumps(own.tolist()),
        "kinds": dumps(list(evidence.kinds_with_places)),
        "order": dumps(list(evidence.kinds)),
    }
    finding_ids = array("i")
    counts = Counter(finding.kind for finding in evidence.with_ids(shared))
    new_count = 0
    widest = 0
    for finding_id, kind, is_new, pages in database.execute(_BY_WEIGHT, names):
        finding_ids.append(finding_id)
        counts[kind] += 1
        new_count += is_new
        widest = max(widest, pages)
    check = evidence.lead(own)
    url_count = database.value(_URL_COUNT, names["ids"])
    pages, without_views = database.execute(_PAGE_COUNT, names).fetchone()
    if check.place == "host":
        pages = evidence.page_count
    template = _template_of(evidence, own) if cause.is_one_edit else None
    return Task(
        key=cause.key,
        title=cause.title,
        advice=cause.advice + _where(evidence, finding_ids[0], template, cause.is_one_edit),
        extent=_extent(check, url_count, pages, template),
        check=check,
        kinds={kind: counts[kind] for kind in evidence.kinds if kind in counts},
        finding_ids=finding_ids,
        new_count=new_count,
        is_known=not new_count and evidence.results.uncompared_kinds().isdisjoint(counts),
        pages=pages,
        reach=max(int(without_views), url_count) if cause.is_one_edit else widest,
        template=template,
    )


def _template_of(evidence: Evidence, finding_ids: "array[int]") -> str | None:
    """Give the part of the template that holds the links, if no other part and no page's own text has many."""
    parts = Counter(map(evidence.templates.of, finding_ids))
    if not any(parts):
        return None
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
