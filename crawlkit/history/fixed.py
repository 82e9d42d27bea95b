"""Which findings of an earlier crawl are fixed: those that a later crawl looked for again, and did not find."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, Self

from crawlkit.checks.kinds import KINDS
from crawlkit.history.comparison import on_new_origin
from crawlkit.history.setup import Setup
from crawlkit.store.database import Database, State
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import CrawlReader
from crawlkit.store.results import Finding
from crawlkit.store.scratch import ScratchTable
from crawlkit.text.masking import MASK, comparable, masked
from crawlkit.urls.accept import AcceptRules
from crawlkit.urls.outcomes import Reason

# A URL with one of these was not examined any further, so its other findings are hidden and not fixed.
_HIDING_KINDS = ("broken", "unverified", "too_large", "soft_404", "lost_indexability")
# A good answer from the URL settles these, whichever links were read.
_SETTLED_BY_ITS_ANSWER = ("broken", "unverified", "too_large", "soft_404")
_ABOUT_ITS_ANSWER = (*_SETTLED_BY_ITS_ANSWER, "removed_page")
# These rest on the site as a whole, so they also vanish when a crawl reaches less of the site.
_ABOUT_THE_SITE = (
    *("bad_canonical", "bad_hreflang", "blocked_by_robots", "deep_page", "duplicate_content", "duplicate_description"),
    *("duplicate_title", "expiring_certificate", "missing_from_sitemap", "missing_security_header", "orphan"),
    *("site_noindex", "trap", "weakly_linked"),
)
# The options that hide links without a trace.
READING_OPTIONS = frozenset(
    {"tags", "render", "ignore_query", "drop_params", "base_tag", "base_choice", "base_headers"}
    | {"link_extractors", "link_transformers"}
)
# The options that change how an answer is judged, and not which pages are reached, with the kinds that they sway.
_JUDGING_OPTIONS: dict[str, tuple[str, ...]] = {
    "verify_tls": ("broken", "unverified"),
    "max_bytes": ("too_large",),
    "check_soft_404": ("soft_404",),
    **dict.fromkeys(
        ("accept", "check_external", "check_external_anchors", "check_limits", "ignore", "ignore_file"), ()
    ),
}


class Gone(NamedTuple):
    """A finding that only the earlier crawl has. Its URLs are those that the later crawl would have."""

    kind: str
    url: str
    message: str
    found_on: Collection[str]

    @classmethod
    def of(cls, finding: Finding, moved: Mapping[str, str]) -> Self:
        pages = {on_new_origin(link.url, moved) for link in finding.found_on}
        return cls(finding.kind, on_new_origin(finding.url, moved), finding.message, pages)


def record_fixed(database: Database, before: Setup, gone: Iterable[Gone], is_ignored: Callable[[str], bool]) -> None:
    """Store what a complete crawl has fixed since its baseline."""
    later = LaterCrawl(database, before, complete=True)
    fixed = (finding for finding in gone if not is_ignored(finding.url) and later.looked_for(finding))
    with database.transaction():
        database.replace_rows("fixed_finding", ((finding.kind, finding.url, finding.message) for finding in fixed))


def is_complete(database: Database) -> bool:
    """Whether a crawl that has ended reached every URL that it meant to."""
    return bool(database.get("state") == State.FINISHED and database.get("finish_reason") == "finished")


class LaterCrawl:
    """Tells whether a crawl would have found an earlier crawl's finding, had it still been there."""

    def __init__(self, database: Database, before: Setup, complete: bool) -> None:
        self._database, self._reader = database, CrawlReader(database)
        self._now = now = Setup.of(database)
        self._accepted = AcceptRules(now.value("accept"))
        self._kinds = now.kinds - _judged_otherwise(before, now)
        differing = now.differing(before) - _JUDGING_OPTIONS.keys()
        self._reads_less = {name for name in differing & READING_OPTIONS if not _reads_more(name, before, now)}
        self._same_reach = complete and not differing and not self._has_holes()
        self._saw_all = self._same_reach and not database.value("SELECT 1 FROM url WHERE skipped != ?", Reason.EXTERNAL)
        query = f"SELECT url, kind FROM finding WHERE kind IN ({', '.join('?' * len(_HIDING_KINDS))})"
        self._hidden = ScratchTable(database.execute(query, _HIDING_KINDS))
        # Format 2 only counted what it ignored.
        named = {kind for (kind,) in database.execute("SELECT DISTINCT kind FROM ignored_finding")}
        self._ignored_unnamed = database.get("ignored_counts", {}).keys() - named

    def looked_for(self, finding: Gone) -> bool:
        finding = finding._replace(url=self._as_met(finding.url), found_on=set(map(self._as_met, finding.found_on)))
        url = finding.url.partition("#")[0]
        if not self._ran_the_check(finding.kind, url) or self._was_ignored(finding):
            return False
        own = self._was_examined(url) if finding.kind in _ABOUT_ITS_ANSWER else self._was_read(url)
        pages = list(map(self._was_read, finding.found_on))
        if False in (own, *pages):
            return False
        if own and finding.kind in _SETTLED_BY_ITS_ANSWER:
            return True
        is_in_a_page = finding.kind in KINDS and KINDS[finding.kind].place == "page"
        if self._reads_less and not (own and is_in_a_page and "render" not in self._reads_less):
            return False
        if finding.kind in _ABOUT_THE_SITE and not self._same_reach:
            return False
        if self._saw_all:
            return True  # then a page or a URL that was never met is no longer part of the site
        if pages:
            return all(pages)
        is_in_a_link = finding.kind in KINDS and KINDS[finding.kind].place == "link"
        return bool(own) and (self._same_reach or not is_in_a_link)

    def _as_met(self, url: str) -> str:
        """The URL with the secrets that it has in this crawl."""
        bare, sign, fragment = url.partition("#")
        key = comparable(bare)
        return self._urls_with_secrets.get(key, bare) + sign + fragment if MASK in key else url

    @cached_property
    def _urls_with_secrets(self) -> dict[str, str]:
        rows = self._database.execute("SELECT url FROM url WHERE url GLOB '*=*'")
        return {comparable(url): url for (url,) in rows if MASK in masked(url)}

    def _ran_the_check(self, kind: str, url: str) -> bool:
        """Some checks pass over a URL although they are on."""
        if kind not in self._kinds:
            return False
        if kind == "wrong_redirect":
            return bool(self._database.value("SELECT expected FROM url JOIN start ON url_id = id WHERE url = ?", url))
        if kind == "missing_anchor" and not self._now.value("check_external_anchors"):
            return bool(self._database.value("SELECT internal FROM resources WHERE url = ?", url) != 0)
        return True

    def _was_ignored(self, finding: Gone) -> bool:
        query = "SELECT 1 FROM ignored_finding WHERE kind = ? AND url = ?"
        may_be = finding.kind in self._ignored_unnamed and finding.kind not in _SETTLED_BY_ITS_ANSWER
        return may_be or bool(self._database.value(query, finding.kind, finding.url))

    def _was_examined(self, url: str) -> bool | None:
        """Whether a URL, or where it redirects to, gave a good answer. None if the crawl never met it."""
        url_id = self._database.value("SELECT id FROM url WHERE url = ?", url)
        if not url_id:
            query = "SELECT coalesce(status BETWEEN 200 AND 399, 0) AND error ISNULL FROM side_file WHERE url = ?"
            was_read = self._database.value(query, url)
            return None if was_read is None else bool(was_read)
        *hops, end = map(self._reader.answer, [url_id, *self._reader.reached_by_redirects(url_id)])
        if any(self._accepted.accepts(hop.url, hop.status) for hop in hops):
            return False
        is_good = end.status is not None and 200 <= end.status < 300 and not end.fault
        return is_good and url not in self._hidden and end.url not in self._hidden

    def _was_read(self, url: str) -> bool | None:
        """`_was_examined`, for a page's links. Those of a shell, or of a page that no link led to, were not checked."""
        is_former = self._database.value("SELECT 1 FROM side_file WHERE url = ? AND role = ?", url, Role.FORMER)
        if is_former and not self._database.value("SELECT 1 FROM resources WHERE url = ?", url):
            return None
        if self._database.value("SELECT is_shell FROM url JOIN answer ON url_id = id WHERE url = ?", url):
            return False
        return self._was_examined(url)

    def _has_holes(self) -> bool:
        """Whether a page or a sitemap failed in a way that may hide the pages behind it."""
        failed_pages = (
            "SELECT 1 FROM answer WHERE internal AND (fault NOTNULL OR is_shell OR status > 399) "
            "AND status NOT IN (404, 410)"
        )
        failed_sitemaps = "SELECT 1 FROM finding WHERE kind = 'sitemap_error'"
        return bool(self._database.value(failed_pages) or self._database.value(failed_sitemaps))


def _judged_otherwise(before: Setup, now: Setup) -> set[str]:
    """The kinds whose limit has changed, or an option that sways them."""
    kinds = {kind for name in now.differing(before) for kind in _JUDGING_OPTIONS.get(name, ())}
    old, new = before.value("check_limits"), now.value("check_limits")
    return kinds | {kind for kind in {*old, *new} if old.get(kind) != new.get(kind)}


def _reads_more(name: str, before: Setup, now: Setup) -> bool:
    """Whether an option that has changed still finds every link that it found."""
    if name == "tags":
        tags = set(now.value(name))
        return set(before.value(name)) <= tags | ({"links"} if "all" in tags else set())
    return name == "render" and bool(now.value(name))
