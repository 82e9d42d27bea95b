"""Copies of pages: a canonical in each takes it out of search, and with it every finding about its content."""

from array import array
from collections import Counter
from collections.abc import Iterator
from heapq import nlargest
from itertools import groupby
from operator import itemgetter
from os.path import commonprefix
from typing import NamedTuple

from crawlkit import urls
from crawlkit.checks.tasks.evidence import Evidence
from crawlkit.checks.tasks.rewrites import name_of, rewrite_between
from crawlkit.checks.tasks.task import Cause, quoted
from crawlkit.store.database import dumps
from crawlkit.store.scratch import in_order
from crawlkit.store.topology import zeros
from crawlkit.text import listed
from crawlkit.urls import parameters

_MOST_FAMILIES = 20
_WAYS = {
    "start": "under {}",
    "query": "with {}",
    "suffix": "that end in {}",
    "ending": "that differ by {} at the end",
    "case": "in another letter case",
}
_SHARED_TEXTS = {"duplicate_title": "title", "duplicate_description": "description"}
# The other kinds outside the group `content` that only a page which search engines list can have.
_OF_AUDITED_PAGES = (
    "duplicate_title",
    "missing_title",
    "deep_page",
    "weakly_linked",
    "missing_from_sitemap",
    "bad_hreflang",
)
# The page to keep comes first: one without a query, near the root, well linked.
_PAGES = """SELECT id, url FROM url JOIN page_fact ON url_id = id WHERE id IN (SELECT value FROM json_each(?))
            ORDER BY instr(url, '?') > 0, length(rtrim(url, '/')) - length(replace(url, '/', '')),
                     link_score DESC, length(url), url"""


class Family(NamedTuple):
    """The pages that are copied in one way."""

    original_ids: "array[int]"
    copy_ids: "array[int]"
    marks: Counter[tuple[str, str]]  # how the copies' URLs differ, with the folder, parameter or ending
    example: tuple[str, str]  # a copy and its original


def copies(evidence: Evidence) -> Iterator[Cause]:
    """Yield a cause for each way in which pages are copied."""
    if "duplicate_content" not in evidence.kinds:
        return
    families: dict[str, Family] = {}
    for page_ids in _same_pages(evidence):
        (original_id, original), *others = evidence.database.execute(_PAGES, (dumps(page_ids),))
        differences = [_difference(url, original) for _, url in others]
        way = Counter(way for way, _ in differences).most_common(1)[0][0]
        example = next(url for (_, url), each in zip(others, differences, strict=True) if each[0] == way), original
        family = families.setdefault(way, Family(array("i"), array("i"), Counter(), example))
        family.original_ids.append(original_id)
        family.copy_ids.extend(url_id for url_id, _ in others)
        family.marks.update((each.partition(" ")[0], mark) for each, mark in differences)
    ways = nlargest(_MOST_FAMILIES, sorted(families), key=lambda way: len(families[way].copy_ids))
    for way, finding_ids in zip(ways, _removed(evidence, [families[way] for way in ways]), strict=True):
        family = families[way]
        copy, original = map(evidence.name, family.example)
        advice = (
            f'Give each copy a `<link rel="canonical">` that names its original, in the template that makes it: '
            f"{copy} should name {original}"
        )
        if way == "other":
            advice = f"Give each page its own text, or make one the canonical of the others: see {copy} and {original}"
        yield Cause(f"copies {way}", _title(evidence, family), advice, finding_ids)


def _same_pages(evidence: Evidence) -> Iterator[list[int]]:
    """Yield the ids of each set of pages that have the same text.

    A finding names only the page that is most like its own, so sets are joined by the pages' names and titles too.
    """
    topology = evidence.results.topology
    leaders = array("i", range(topology.url_count + 1))

    def leader(url_id: int) -> int:
        while leaders[url_id] != url_id:
            leaders[url_id] = leaders[leaders[url_id]]
            url_id = leaders[url_id]
        return url_id

    def join(one: int, other: int) -> None:
        leaders[leader(one)] = leader(other)

    page_ids = array("i")
    for finding in evidence.findings(["duplicate_content"]):
        page_ids.append(finding.url_id)
        join(finding.url_id, topology.id_of(finding.message.rpartition(" ")[2]) or finding.url_id)
    named = ((dumps([name_of(each.url), each.title]), each.url_id) for each in evidence.findings(["duplicate_content"]))
    for _, rows in groupby(in_order(named), itemgetter(0)):
        first, *others = map(itemgetter(1), rows)
        for other in others:
            join(other, first)
    firsts = zeros(len(leaders))  # leader -> the place of its set's first page by URL, since ids vary between crawls
    for place, url_id in enumerate(page_ids, 1):
        firsts[leader(url_id)] = firsts[leader(url_id)] or place
    for _, rows in groupby(in_order((firsts[leader(url_id)], url_id) for url_id in page_ids), itemgetter(0)):
        if len(same := [url_id for _, url_id in rows]) > 1:
            yield same


def _difference(copy: str, original: str) -> tuple[str, str]:
    """Give the way in which a copy's URL differs, and what marks it."""
    address, _, query = copy.partition("?")
    if address == original.partition("?")[0]:
        own = set(query.split("&")) - set(original.partition("?")[2].split("&"))
        name = min(map(parameters.name_of, own), default="")
        return f"query {name}", f"?{name}="
    rewrite = rewrite_between(copy, original)
    if rewrite and rewrite.part == "start":
        shared = commonprefix([rewrite.old, rewrite.new]).rpartition("/")[0]  # noqa: RUF071
        return f"start {shared}", rewrite.old
    if rewrite:
        return rewrite.part, rewrite.old or rewrite.new
    if address.endswith("/") and urls.path(original) == "/":
        return f"start {urls.origin(original)}", address
    if address.startswith(original.rstrip("/") + "/") and urls.path(original) != "/":
        return "suffix", address.removeprefix(original.rstrip("/"))
    return "other", ""


def _title(evidence: Evidence, family: Family) -> str:
    marks: dict[str, list[str]] = {}
    for (way, mark), _ in family.marks.most_common():
        marks.setdefault(way, []).append(quoted(evidence.short(mark)))
    ways = [_WAYS[way].format(listed(names)) for way, names in marks.items() if way in _WAYS]
    if next(iter(marks)) not in _WAYS:
        return "Pages repeat the text of other pages"
    return f"Pages have copies {', and '.join(ways)}"


def _removed(evidence: Evidence, families: list[Family]) -> "list[array[int]]":
    """Give for each family the findings of its copies, and those that other pages have only because of them."""
    removed = [array("i") for _ in families]
    copy_in = zeros(evidence.results.topology.url_count + 1, "B")  # URL id -> the number of its family, from 1
    original_in = zeros(len(copy_in), "B")
    for number, family in enumerate(families, 1):
        for url_id in family.copy_ids:
            copy_in[url_id] = number
        for url_id in family.original_ids:
            original_in[url_id] = number
    kinds = [kind for kind, check in evidence.kinds.items() if check.group == "content" or kind in _OF_AUDITED_PAGES]
    for finding in evidence.findings(kinds, taken_too=True):
        number = copy_in[finding.url_id]
        if not number and finding.kind == "duplicate_content":
            number = original_in[finding.url_id]
        if number:
            removed[number - 1].append(finding.id)
    for kind, column in _SHARED_TEXTS.items():
        texts = ((getattr(each, column), each.id, copy_in[each.url_id]) for each in evidence.findings([kind]))
        for _, rows in groupby(in_order(texts), itemgetter(0)):
            sharing = [(finding_id, number) for _, finding_id, number in rows]
            left = [finding_id for finding_id, number in sharing if not number]
            numbers = {number for _, number in sharing if number}
            if len(left) == len(numbers) == 1:
                removed[numbers.pop() - 1].extend(left)
    return removed
