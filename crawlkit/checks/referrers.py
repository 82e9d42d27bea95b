"""Finding every place that holds a link to a finding, in one pass over the links."""

from collections import Counter
from collections.abc import Iterator
from heapq import merge
from operator import attrgetter

import orjson

from crawlkit.checks.check import Problem
from crawlkit.links.link import EXEMPT, NO_TARGET, REDIRECT
from crawlkit.store.queued_url import FOLDER_LISTING
from crawlkit.store.topology import Topology

Row = tuple[int, int, int, int | None, int | None, bool]


def referrer_rows(
    topology: Topology, problems: dict[int, Problem], counts: Counter[int], exempted: set[int]
) -> Iterator[Row]:
    """Rows of the `referrer` table. `problems` is by the finding's id.

    `counts` is filled in on the way, and `exempted` gets the problems with a link that its page exempts.
    """
    for number, problem in problems.items():
        if problem.index_id:
            counts[number] += 1
            yield number, 0, -problem.index_id, None, None, True
    by_link = _problems_by_link(topology, problems)
    by_page: dict[int, list[int]] = {}
    for number, problem in problems.items():
        if problem.page_id:
            by_page.setdefault(problem.page_id, []).append(number)
    if not by_link and not by_page:
        return
    lists = (each for each in topology.sitemaps(with_folder=True) if each.source != FOLDER_LISTING)
    for page in merge(topology.pages(), lists, key=attrgetter("source")):
        own = by_page.get(page.source_id)
        if not own and by_link.keys().isdisjoint(page.link_ids):
            continue
        insecure = page.source.startswith("http:")
        for link_id, line in dict.fromkeys(zip(page.link_ids, orjson.loads(page.lines), strict=True)):
            numbers = by_link.get(link_id, ())
            if own:
                numbers = [*numbers, *(number for number in own if link_id in problems[number].link_ids)]
            for number in numbers:
                if insecure and problems[number].only_on_https:
                    continue
                if topology.link_flags[link_id] & EXEMPT:
                    exempted.add(number)
                else:
                    yield number, counts[number], page.source_id, link_id, line, True
                    counts[number] += 1


def _problems_by_link(topology: Topology, problems: dict[int, Problem]) -> dict[int, list[int]]:
    by_link: dict[int, list[int]] = {}
    by_target: dict[int, list[int]] = {}
    for number, problem in problems.items():
        for link_id in () if problem.page_id else problem.link_ids:
            by_link.setdefault(link_id, []).append(number)
        for target in problem.targets:
            by_target.setdefault(target, []).append(number)
    if by_target:
        for link_id, target in enumerate(topology.link_target):
            if target in by_target and not topology.link_flags[link_id] & (NO_TARGET | REDIRECT):
                by_link.setdefault(link_id, []).extend(by_target[target])
    return by_link
