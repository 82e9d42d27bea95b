"""How much of what a crawl met was not checked, and why. Every summary says it from here."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from crawlkit import urls
from crawlkit.exporters.source import StoredCrawl
from crawlkit.inputs.host import NOT_A_FILE
from crawlkit.store.database import State
from crawlkit.store.reader import CrawlReader, shells
from crawlkit.text import counted
from crawlkit.urls.outcomes import Fault, Reason
from crawlkit.urls.rules import AcceptRules

_HOSTS_NAMED = 10

# Each follows a number of URLs. Any other reason for skipping is the name of a user's filter.
_WORDS: dict[str, str] = {
    Reason.EXTERNAL: "on other sites",
    Reason.FOLLOW: "not followed, as follow is off",
    Reason.NOFOLLOW: "marked nofollow",
    Reason.RULE: "followed by no rule",
    Reason.FILTER: "dropped by a filter",
    Reason.LISTED: "matched by a skip filter",
    Reason.TRAP: "in crawler traps",
    Reason.MAX_VARIANTS: "over max_variants",
    Reason.MAX_DEPTH: "deeper than max_depth",
    Reason.MAX_REDIRECTS: "beyond max_redirects",
    Reason.ACTION: "that may change something",
    Reason.UNAPPROVED: "not allowed by visit or read_only",
    Reason.ROBOTS: "forbidden by robots.txt",
    Reason.PRIVATE: "on private addresses",
    Reason.GENERATOR: "that only a site generator resolves",
    Reason.TEMPLATE: "that a template makes",
    Reason.HOST_PAGE: "that only the repository's host resolves",
    Reason.EXAMPLE: "on localhost or an example domain",
    Reason.MIDDLEWARE: "dropped by a middleware",
    "max_pages": "left at max_pages",
    "pending": "still waiting",
    "unverified": "requested but not verified",
    "hosts_own": "served by the host itself",
    "too_large": "over max_bytes",
    "needs_scripts": "empty without scripts (--render runs them)",
}


class Unchecked(NamedTuple):
    """The URLs that were not checked for one reason."""

    reason: str
    urls: int
    words: str


def unchecked(source: StoredCrawl, quoted: Callable[[str], str] = str) -> list[Unchecked]:
    """Count what was not checked, the largest group first.

    `quoted` keeps the name of a filter, such as `<lambda>`, from being markup.
    """
    counts = source.results.count_by_reason()
    counts["max_pages" if source.state == State.FINISHED else "pending"] = source.results.pending_count()
    counts |= {"unverified": 0, "too_large": 0}
    accepted = AcceptRules(source.options.accept)
    for answer in CrawlReader(source.database).unsuccessful():
        counts["unverified"] += answer.is_unverified() and not accepted.accepts(answer.url, answer.status)
        counts["too_large"] += answer.fault == Fault.TOO_LARGE
    counts["needs_scripts"] = sum(1 for _ in shells(source.database))
    if source.options.folder:
        counts["hosts_own"] = source.database.value(
            "SELECT count(*) FROM answer WHERE internal AND status = ?", NOT_A_FILE
        )
    groups = (Unchecked(name, count, _words(source, name, quoted)) for name, count in counts.items() if count)
    return sorted(groups, key=lambda group: (-group.urls, group.reason))


def forbidden_by_robots(source: StoredCrawl) -> Iterator[str]:
    return (url for _, url in CrawlReader(source.database).skipped(Reason.ROBOTS))


def hosts_that_forbid(source: StoredCrawl) -> dict[str, int]:
    """Count the URLs that each host's robots.txt kept from being checked, the largest number first."""
    counts = Counter(map(urls.site, forbidden_by_robots(source)))
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def named_hosts(source: StoredCrawl, quoted: Callable[[str], str] = str) -> str:
    """Name the first few of `hosts_that_forbid`."""
    hosts = list(hosts_that_forbid(source))
    names = [quoted(host) for host in hosts[:_HOSTS_NAMED]]
    if rest := hosts[_HOSTS_NAMED:]:
        names.append(f"and {len(rest):,} more in summary.json")
    return ", ".join(names)


def _words(source: StoredCrawl, reason: str, quoted: Callable[[str], str]) -> str:
    if reason == Reason.ROBOTS:
        return f"{_WORDS[reason]} ({named_hosts(source, quoted)})"
    if reason == "needs_scripts" and source.options.render:
        return "empty even with --render"
    return _WORDS.get(reason) or f"rejected by {quoted(reason)}"


def sentence(groups: list[Unchecked]) -> str:
    """Say in one sentence how much was not checked, and why."""
    if not groups:
        return "Every URL that was found was checked"
    reasons = ", ".join(f"{group.urls:,} {group.words}" for group in groups)
    return f"{counted(sum(group.urls for group in groups), 'URL')} not checked: {reasons}"
