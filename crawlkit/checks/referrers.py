"""Finding every place that holds a link to a finding, in one pass over the links."""

from collections.abc import Iterator
from heapq import merge
from operator import attrgetter

import orjson

from crawlkit.checks.context import Draft
from crawlkit.links.link import NO_TARGET, REDIRECT
from crawlkit.store.topology import Topology

Row = tuple[int, int, int, int | None, int | None]


def referrer_rows(topology: Topology, drafts: list[Draft], counts: list[int]) -> Iterator[Row]:
    """Rows of the `referrer` table. A draft's id is its index, and `counts` is filled in on the way."""
    for number, draft in enumerate(drafts):
        if draft.index_id:
            counts[number] += 1
            yield number, 0, -draft.index_id, None, None
    by_form = _drafts_by_form(topology, drafts)
    if not by_form:
        return
    for page in merge(topology.pages(), topology.sitemaps(), key=attrgetter("source")):
        if by_form.keys().isdisjoint(page.forms):
            continue
        insecure = page.source.startswith("http:")
        for form, line in dict.fromkeys(zip(page.forms, orjson.loads(page.lines), strict=True)):
            for number in by_form.get(form, ()):
                if not (insecure and drafts[number].only_on_https):
                    yield number, counts[number], page.source_id, form, line
                    counts[number] += 1


def _drafts_by_form(topology: Topology, drafts: list[Draft]) -> dict[int, list[int]]:
    by_form: dict[int, list[int]] = {}
    by_target: dict[int, list[int]] = {}
    for number, draft in enumerate(drafts):
        for form in draft.forms:
            by_form.setdefault(form, []).append(number)
        for target in draft.targets:
            by_target.setdefault(target, []).append(number)
    if by_target:
        for form, target in enumerate(topology.form_target):
            if target in by_target and not topology.form_flags[form] & (NO_TARGET | REDIRECT):
                by_form.setdefault(form, []).extend(by_target[target])
    return by_form
