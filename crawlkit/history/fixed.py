"""Telling whether an earlier finding that is gone was fixed, or is only out of sight."""

from collections.abc import Collection
from functools import cached_property

from crawlkit.checks.check import Check
from crawlkit.checks.kinds import kinds_of
from crawlkit.history.setup import Setup
from crawlkit.store.database import Database, dumps
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import CrawlReader
from crawlkit.store.scratch import ScratchTable
from crawlkit.text.masking import MASK, comparable, masked
from crawlkit.urls.link import EXEMPT
from crawlkit.urls.outcomes import Reason
from crawlkit.urls.rules import AcceptRules


class Recheck:
    """Tells whether a crawl would have found an earlier crawl's finding, had it still been there."""

    def __init__(self, database: Database, before: Setup, complete: bool) -> None:
        """`complete` says whether the crawl reached every URL that it meant to."""
        self._database = database
        self._reader = CrawlReader(database)
        self._now = now = Setup.of(database)
        self._accepted = AcceptRules(now.value("accept"))
        kinds = kinds_of(database)
        self._checks = {kind: check for kind, check in kinds.items() if now.judges_alike(check, before)}
        self._reads_less = now.reads_less(before)
        self._same_reach = complete and now.reaches_alike(before) and not self._has_holes()
        self._saw_all = self._same_reach and not database.value("SELECT 1 FROM url WHERE skipped != ?", Reason.EXTERNAL)
        hiding = [kind for kind, check in kinds.items() if check.hides_others]
        query = "SELECT url, kind FROM finding WHERE kind IN (SELECT value FROM json_each(?))"
        self._hidden = ScratchTable(database.execute(query, (dumps(hiding),)))
        named = {kind for (kind,) in database.execute("SELECT DISTINCT kind FROM ignored_finding")}
        self._ignored_unnamed = database.get("ignored_counts", {}).keys() - named  # any URL may be among these

    def looked_for(self, kind: str, url: str, found_on: Collection[str] = ()) -> bool:
        """Tell whether the crawl looked for a finding. Its URL and pages are given as this crawl would have them."""
        check = self._checks.get(kind)
        url = self._with_secrets(url)
        page = url.partition("#")[0]
        if check is None or self._passed_over(kind, page) or self._was_ignored(check, url):
            return False

        # Of each URL: True if it was seen again, False if it was skipped or failed, and None if it was never met.
        own = self._answered_well(page) if check.rests_on == "response" else self._was_read(page)
        referrers = [self._was_read(self._with_secrets(referrer)) for referrer in found_on]
        if own is False or False in referrers:
            return False
        if own and _is_settled_by_response(check):
            return True

        page_shows_it = own and check.place == "page" and "render" not in self._reads_less
        if self._reads_less and not page_shows_it:
            return False
        if check.rests_on == "site" and not self._same_reach:
            return False
        if self._saw_all:
            return True  # then a URL that was never met is no longer part of the site
        if referrers:
            return all(referrers)
        return bool(own) and (self._same_reach or check.place != "link")

    def looked_at_link(self, kind: str, page: str, written: str | None) -> bool:
        """Tell whether the crawl read the page again, and checked every link on it that is written this way."""
        check = self._checks.get(kind)
        if check is None or check.place != "link" or self._reads_less:
            return False
        page = self._with_secrets(page)
        query = "SELECT id FROM url JOIN answer ON url_id = id WHERE url = ? AND status = 200"
        page_id = self._database.value(query, page)
        if not page_id or not self._was_read(page):
            return False
        unchecked = """SELECT 1 FROM link_list, json_each(link_ids) CROSS JOIN link ON link.id = value
                       WHERE url_id = ? AND written = ?
                         AND (flags & ? OR target_id AND target_id NOT IN (SELECT url_id FROM answer))"""
        return not self._database.value(unchecked, page_id, written, EXEMPT)

    def _with_secrets(self, url: str) -> str:
        """Return the URL with the secrets that it has in this crawl."""
        page, sign, fragment = url.partition("#")
        key = comparable(page)
        if MASK not in key:
            return url
        return self._urls_with_secrets.get(key, page) + sign + fragment

    @cached_property
    def _urls_with_secrets(self) -> dict[str, str]:
        rows = self._database.execute("SELECT url FROM url WHERE url GLOB '*=*'")
        return {comparable(url): url for (url,) in rows if MASK in masked(url)}

    def _passed_over(self, kind: str, url: str) -> bool:
        """Tell whether a check that was on did not apply to the URL."""
        if kind == "wrong_redirect":
            return not self._database.value("SELECT expected FROM url JOIN start ON url_id = id WHERE url = ?", url)
        if kind == "missing_anchor" and not self._now.value("check_external_anchors"):
            return bool(self._database.value("SELECT 1 FROM resources WHERE url = ? AND NOT internal", url))
        return False

    def _was_ignored(self, check: Check, url: str) -> bool:
        if check.kind in self._ignored_unnamed and not _is_settled_by_response(check):
            return True
        return bool(self._database.value("SELECT 1 FROM ignored_finding WHERE kind = ? AND url = ?", check.kind, url))

    def _answered_well(self, url: str) -> bool | None:
        """Tell whether a URL, or where it redirects to, gave a good response. None if the crawl never met it."""
        url_id = self._database.value("SELECT id FROM url WHERE url = ?", url)
        if not url_id:
            query = "SELECT coalesce(status BETWEEN 200 AND 399, 0) AND error ISNULL FROM side_file WHERE url = ?"
            is_good = self._database.value(query, url)
            return None if is_good is None else bool(is_good)
        *hops, end = map(self._reader.response, [url_id, *self._reader.reached_by_redirects(url_id)])
        if any(self._accepted.accepts(hop.url, hop.status) for hop in hops):
            return False
        is_good = end.status is not None and 200 <= end.status < 300 and not end.fault
        return is_good and url not in self._hidden and end.url not in self._hidden

    def _was_read(self, url: str) -> bool | None:
        """Tell whether a page's links were checked. None if no link led to it."""
        is_former = self._database.value("SELECT 1 FROM side_file WHERE url = ? AND role = ?", url, Role.FORMER)
        if is_former and not self._database.value("SELECT 1 FROM resources WHERE url = ?", url):
            return None
        if self._database.value("SELECT is_shell FROM url JOIN answer ON url_id = id WHERE url = ?", url):
            return False
        return self._answered_well(url)

    def _has_holes(self) -> bool:
        """Tell whether a page or a sitemap failed in a way that may hide the pages behind it."""
        failed_pages = """SELECT 1 FROM answer WHERE internal AND (fault NOTNULL OR is_shell OR status > 399)
                          AND status NOT IN (404, 410)"""
        failed_sitemaps = "SELECT 1 FROM finding WHERE kind = 'sitemap_error'"
        return bool(self._database.value(failed_pages) or self._database.value(failed_sitemaps))


def _is_settled_by_response(check: Check) -> bool:
    """Tell whether a good response from its URL fixes such a finding, whichever links were read."""
    return check.rests_on == "response" and check.place == "link"
