"""A folder that moved: its dead URLs are alive under another start."""

from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from crawlkit.checks.tasks.evidence import FEWEST_URLS, GONE, Evidence, Symptom
from crawlkit.checks.tasks.rewrites import Rewrite, name_of, rewrite_between
from crawlkit.checks.tasks.task import Cause

_DEAD = ("broken", "soft_404", "removed_page")
_SAMPLE = 5000  # dead URLs from which the rules are learned
_MOST_NAMESAKES = 12  # a name that more URLs share, such as "2", says nothing
_MOST_RULES = 20
_LIVE = """SELECT url FROM answer JOIN url ON id = url_id WHERE status = 200 AND internal AND fault ISNULL
           AND url NOT IN (SELECT url FROM finding WHERE kind = 'soft_404')"""
_ALIVE_AT_BOTH = """SELECT count(*) FROM url old CROSS JOIN answer a ON a.url_id = old.id
                    CROSS JOIN url new ON new.url = ?2 || substr(old.url, length(?1) + 1)
                    CROSS JOIN answer b ON b.url_id = new.id
                    WHERE old.url > ?1 AND old.url < ?1 || char(0x10FFFF) AND a.status = 200 AND b.status = 200
                      AND old.url NOT IN (SELECT url FROM finding WHERE kind = 'soft_404')"""
_MOST_LEFT_BEHIND = 0.1


def moved_folders(evidence: Evidence) -> Iterator[Cause]:
    """Yield each move that leads from several dead URLs to live ones."""
    dead = list(islice(filter(_is_gone, evidence.findings(_DEAD)), _SAMPLE))
    if len(dead) < FEWEST_URLS:
        return
    rules = _likely_rules(evidence, dead)
    if not rules:
        return
    by_key = {f"{rule.old} {rule.new}": rule for rule in rules}

    def move_of(finding: Symptom) -> str | None:
        moves = (key for key, rule in by_key.items() if _has_moved(evidence, finding, rule))
        return next(moves, None) if _is_gone(finding) else None

    for key, finding_ids in evidence.groups(_DEAD, move_of):
        rule = by_key[key]
        if evidence.database.value(_ALIVE_AT_BOTH, rule.old, rule.new) > _MOST_LEFT_BEHIND * len(finding_ids):
            continue  # the folders stand side by side, as translations do
        old = evidence.name(rule.old)
        new = evidence.name(rule.new)
        if any(finding.kind == "removed_page" for finding in evidence.with_ids(finding_ids)):
            advice = f"Redirect {old} to {new} on the server, and replace the one by the other in the links"
        else:
            advice = f"Replace {old} by {new} in the links. A redirect on the server saves other sites' links too"
        finding_ids += _orphans_at_the_new_place(evidence, finding_ids, rule)
        yield Cause(f"moved {key}", f"What was under {old} has moved to {new}", advice, finding_ids, edits_links=True)


def _is_gone(finding: Symptom) -> bool:
    is_missing = finding.kind != "broken" or finding.status in (*GONE, None)
    return bool(finding.internal) and is_missing


def _likely_rules(evidence: Evidence, dead: list[Symptom]) -> list[Rewrite]:
    """Give the rules that turn dead URLs into live ones of the same name, those that explain most first."""
    namesakes: dict[str, list[str]] = {name_of(finding.url): [] for finding in dead}
    for (url,) in evidence.database.execute(_LIVE):
        alike = namesakes.get(name_of(url))
        if alike is not None and len(alike) <= _MOST_NAMESAKES:
            alike.append(url)
    votes = Counter[Rewrite]()
    for finding in dead:
        alike = namesakes[name_of(finding.url)]
        candidates = {*(alike if len(alike) <= _MOST_NAMESAKES else ()), finding.suggestion}
        rules = {rewrite_between(finding.url, url) for url in candidates if url}
        votes.update(rule for rule in rules if rule and rule.part == "start")
    ranked = sorted(votes, key=lambda rule: (-votes[rule], len(rule.new), rule))
    return [rule for rule in ranked[:_MOST_RULES] if votes[rule] >= FEWEST_URLS]


def _has_moved(evidence: Evidence, finding: Symptom, rule: Rewrite) -> bool:
    """Tell whether the new URL is alive. A suggestion is, though the crawl may know it only as a file."""
    if not finding.url.startswith(rule.old):
        return False
    url = _moved(finding.url, rule)
    query = "SELECT status = 200 FROM url JOIN answer ON url_id = id WHERE url = ?"
    return url == finding.suggestion or bool(evidence.database.value(query, url))


def _moved(url: str, rule: Rewrite) -> str:
    return rule.new + url.removeprefix(rule.old)


def _orphans_at_the_new_place(evidence: Evidence, finding_ids: "array[int]", rule: Rewrite) -> "array[int]":
    """Give the findings of the pages that the corrected links will reach."""
    linked = (finding for finding in evidence.with_ids(finding_ids) if finding.kind != "removed_page")
    reached = {_moved(finding.url, rule) for finding in linked}
    return array("i", (finding.id for finding in evidence.findings(["orphan"]) if finding.url in reached))
