"""How much of what a crawl met was not checked, and why. Every summary says it from here."""

from collections.abc import Callable
from typing import NamedTuple

from crawlkit.exporters.source import StoredCrawl
from crawlkit.links.accept import AcceptRules
from crawlkit.outcomes import Fault, Reason
from crawlkit.store.database import State
from crawlkit.store.reader import CrawlReader
from crawlkit.text import counted

# Each follows a number of URLs. Any other reason for skipping is the name of a user's filter.
_WORDS: dict[str, str] = {
    Reason.EXTERNAL: "on other sites",
    Reason.FOLLOW: "not followed, as follow is off",
    Reason.NOFOLLOW: "marked nofollow",
    Reason.RULE: "followed by no rule",
    Reason.FILTER: "dropped by a filter",
    Reason.LISTED: "matched by a skip filter",
    Reason.TRAP: "in crawler traps",
    Reason.ECHO: "in echoes of a trap",
    Reason.MAX_VARIANTS: "over max_variants",
    Reason.MAX_DEPTH: "deeper than max_depth",
    Reason.MAX_REDIRECTS: "beyond max_redirects",
    Reason.ACTION: "that may change something",
    Reason.UNAPPROVED: "not allowed by visit or read_only",
    Reason.ROBOTS: "forbidden by robots.txt",
    Reason.PRIVATE: "on private addresses",
    Reason.MIDDLEWARE: "dropped by a middleware",
    "max_pages": "left at max_pages",
    "pending": "still waiting",
    "unverified": "requested but not verified",
    "too_large": "over max_bytes",
}


class Unchecked(NamedTuple):
    reason: str
    urls: int
    words: str


def unchecked(source: StoredCrawl, quoted: Callable[[str], str] = str) -> list[Unchecked]:
    """The largest group first. `quoted` keeps the name of a filter, such as `<lambda>`, from being markup."""
    counts = source.results.count_by_reason()
    counts["max_pages" if source.state == State.FINISHED else "pending"] = source.results.pending_count()
    counts |= {"unverified": 0, "too_large": 0}
    accepted = AcceptRules(source.options.accept)
    for answer in CrawlReader(source.database).unsuccessful():
        counts["unverified"] += answer.is_unverified() and not accepted.accepts(answer.url, answer.status)
        counts["too_large"] += answer.fault == Fault.TOO_LARGE
    groups = (
        Unchecked(name, urls, _WORDS.get(name) or f"rejected by {quoted(name)}")
        for name, urls in counts.items()
        if urls
    )
    return sorted(groups, key=lambda group: (-group.urls, group.reason))


def sentence(groups: list[Unchecked]) -> str:
    if not groups:
        return "Every URL that was found was checked"
    reasons = ", ".join(f"{group.urls:,} {group.words}" for group in groups)
    return f"{counted(sum(group.urls for group in groups), 'URL')} not checked: {reasons}"
