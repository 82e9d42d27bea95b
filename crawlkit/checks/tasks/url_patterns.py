"""One pattern behind many faulty URLs: one address with many queries, a dead folder, anchors, or a trap."""

import re
from array import array
from collections.abc import Iterator
from http import HTTPStatus

from crawlkit import urls
from crawlkit.checks.tasks.evidence import Evidence, Symptom, is_address
from crawlkit.checks.tasks.task import Cause, quoted
from crawlkit.traps.advice import regex_for

_KINDS = ("broken", "soft_404", "unverified", "blocked_by_robots")

_LAST_CHARACTER = "\U0010ffff"
_ROBOTS_LINE = re.compile(r'"((?:Disallow|Allow): [^"]*)"')
_NUMBER = re.compile(r"(?<=/)\d+(?=/|$)")
_ALIVE_BELOW = """SELECT url FROM url JOIN answer ON url_id = id WHERE url > ? AND url < ? AND status = 200
                  AND url NOT IN (SELECT url FROM finding WHERE kind = 'soft_404')"""


def query_patterns(evidence: Evidence, fixed_pairs: int) -> Iterator[Cause]:
    """Yield each address that fails with many queries, as a sign-in link with a return address does.

    The first `fixed_pairs` of a query count as part of the address, for sites that serve all pages from one script.
    The pattern names the parameters that the queries share, and no URL that works may match it.
    """

    def address_of(finding: Symptom) -> str | None:
        address, mark, query = finding.url.partition("?")
        if not mark or not is_address(address):
            return None
        return _key(finding, f"{_without_numbers(address)}?{'&'.join(query.split('&')[:fixed_pairs])}")

    for key, finding_ids in evidence.groups(_KINDS, address_of):
        address = key.split(" ", 2)[2].partition("?")[0]
        shared = _shared_parameters(finding.url for finding in evidence.with_ids(finding_ids))
        any_query = _regex(address) + r"\?"
        these_queries = any_query + "".join(f"(?=(.*&)?{_pair_regex(*pair)})" for pair in shared.items())
        fitting = (each for each in (any_query, these_queries) if not _matches_a_live_url(evidence, address, each))
        if regex := next(fitting, None):
            query = "&".join(f"{name}={value or '*'}" for name, value in shared.items()) or "*"
            yield _cause(evidence, key, f"{address}?{query}", regex, finding_ids)


def folder_patterns(evidence: Evidence) -> Iterator[Cause]:
    """Yield each folder in which every URL that was tried fails."""
    has_live_url: dict[str, bool] = {}

    def is_alive(folder: str) -> bool:
        if folder not in has_live_url:
            has_live_url[folder] = bool(evidence.database.value(_ALIVE_BELOW, folder, folder + _LAST_CHARACTER))
        return has_live_url[folder]

    def pattern_of(finding: Symptom) -> str | None:
        if not is_address(finding.url):
            return None
        folder = urls.origin(finding.url) + "/"
        for segment in urls.path(finding.url).split("/")[1:-1]:
            folder += f"{segment}/"
            if not is_alive(folder):
                return _key(finding, f"{folder}*")
        return None

    for key, finding_ids in evidence.groups(_KINDS, pattern_of):
        pattern = key.split(" ", 2)[2]
        yield _cause(evidence, key, pattern, _regex(pattern.removesuffix("*")), finding_ids)


def lost_anchors(evidence: Evidence) -> Iterator[Cause]:
    """Yield each anchor that links name on many pages which lack it."""
    for name, finding_ids in evidence.groups(["missing_anchor"], lambda finding: finding.url.partition("#")[2]):
        advice = f"Add the id {quoted(name)} where the pages are made, or correct the fragment where the links are"
        yield Cause(f"anchor {name}", f"Links name {quoted('#' + name)} on pages that lack it", advice, finding_ids)


def pages_without_anchors(evidence: Evidence) -> Iterator[Cause]:
    """Yield each page that lacks many of the anchors that links name."""
    for page, finding_ids in evidence.groups(["missing_anchor"], lambda finding: finding.url.partition("#")[0]):
        name = evidence.name(page)
        advice = f"Give the sections of {name} the ids that the links name, or correct the links"
        if all("=" in finding.url.partition("#")[2] for finding in evidence.with_ids(finding_ids)):
            flag = quoted(f'--ignore "{_regex(page)}#"')
            advice = f"They look like parameters. If a script on {name} reads them, crawl with {flag}"
        yield Cause(f"anchors {page}", f"The page {name} lacks the anchors that links name", advice, finding_ids)


def traps(evidence: Evidence) -> Iterator[Cause]:
    """Yield each endless series, with the lines for robots.txt that its finding has worked out."""
    for url, finding_ids in evidence.groups(
        ["trap"], lambda finding: finding.url if "tried" in finding.message else None, 1
    ):
        lines = _ROBOTS_LINE.findall(evidence.first(finding_ids).message)
        advice = f"Add {' and '.join(map(quoted, lines))} to robots.txt" if lines else evidence.kinds["trap"].advice
        yield Cause(f"trap {url}", f"An endless series of URLs begins at {evidence.name(url)}", advice, finding_ids)


def _key(finding: Symptom, pattern: str) -> str:
    return f"{finding.kind} {finding.status} {pattern}"


def _without_numbers(address: str) -> str:
    return urls.origin(address) + _NUMBER.sub("*", urls.path(address))


def _cause(evidence: Evidence, key: str, pattern: str, regex: str, finding_ids: "array[int]") -> Cause:
    first = evidence.first(finding_ids)
    kind = first.kind
    like = f"URLs like {evidence.name(pattern)}"
    example = evidence.name(first.url)
    if kind == "blocked_by_robots":
        flag = quoted(f'--ignore "{regex}"')
        advice = f"If they belong in search, take their rule out of robots.txt. If not, crawl with {flag}"
        return Cause(key, f"robots.txt forbids {like}", advice, finding_ids)
    if kind == "unverified":
        is_refusal = (first.status or 0) >= HTTPStatus.BAD_REQUEST
        flag = f'--accept "{regex} {first.status}"' if is_refusal else f'--ignore "{regex}"'
        advice = f"If {example} is meant to be closed, crawl with {quoted(flag)}. If not, open it to visitors"
        return Cause(key, f"{like} are closed: {_failure(first)}", advice, finding_ids)
    advice = f"Make {example} and its like work, or correct or remove the links to them"
    return Cause(key, f"{like} are dead: {_failure(first)}", advice, finding_ids, edits_links=True)


def _failure(finding: Symptom) -> str:
    return quoted(finding.message.partition("; did you mean")[0])


def _matches_a_live_url(evidence: Evidence, address: str, regex: str) -> bool:
    start = address.partition("*")[0]
    alive = evidence.database.execute(_ALIVE_BELOW, (start, start + _LAST_CHARACTER))
    return any(re.search(regex, url) for (url,) in alive)


def _shared_parameters(members: Iterator[str]) -> dict[str, str | None]:
    """Give the parameters that all the URLs have, each with its value if that is the same too."""
    queries = (dict(pair.partition("=")[::2] for pair in url.partition("?")[2].split("&")) for url in members)
    shared: dict[str, str | None] = dict(next(queries))
    for query in queries:
        shared = {name: value if value == query[name] else None for name, value in shared.items() if name in query}
    return shared


def _pair_regex(name: str, value: str | None) -> str:
    return re.escape(name) + (f"={re.escape(value)}(&|$)" if value else r"\b")


def _regex(address: str) -> str:
    """Give the regex for the start of a URL, in which `*` stands for a number."""
    return regex_for(address).removesuffix("$").replace(r"\*", r"\d+")
