"""Where the pages of an earlier crawl are now: by their redirects, or else by their text.

Every URL here is as the current crawl would have it. Both crawls must have their page facts.
"""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from crawlkit import urls
from crawlkit.checks.probes import NotFoundPages, is_home_page
from crawlkit.history.earlier import EarlierCrawl, EarlierPage
from crawlkit.history.pairing import Match, Pairing
from crawlkit.store.database import Database
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import CrawlReader, side_file
from crawlkit.store.topology import Topology
from crawlkit.text import counted, status_text
from crawlkit.text.masking import MASK, has_secret
from crawlkit.urls.outcomes import Reason

if TYPE_CHECKING:
    from crawlkit.history.fingerprints import Method

_NO_TEXT = Match(None, "the crawls have not stored its text")

_FORBIDDEN = "forbidden by robots.txt"
_SOFT_404 = "a soft 404"  # as `page_fact` has it
_OLD_PAGES = f"""SELECT url FROM url CROSS JOIN answer a ON a.url_id = id CROSS JOIN reach r ON r.url_id = id
                 LEFT JOIN page_fact f ON f.url_id = id
                 WHERE status = 200 AND internal AND (is_html OR publish) AND NOT refreshes
                 AND why_not_indexable IS NOT '{_SOFT_404}'"""
_FORWARDING = """SELECT url FROM answer JOIN url ON id = url_id WHERE internal AND (redirect_id NOTNULL OR refreshes)
                 UNION SELECT url FROM side_file WHERE role = ? AND redirect NOTNULL"""


class Fate(Enum):
    """What has become of a page."""

    STAYED = auto()  # it answers at its URL
    MOVED = auto()  # its redirects end at a page, or on another site
    GONE = auto()  # it ends at a 404, a 410, a soft 404 or the home page, or it loops
    FAILED = auto()  # it ends in another error
    UNSEEN = auto()  # it was not requested, or not to the end of its redirects


class Landing(NamedTuple):
    """Where a request for a URL ends, after redirects and instant refreshes."""

    fate: Fate
    url: str
    outcome: str  # what happens there, such as "answers with HTTP 410 Gone"
    url_id: int = 0  # 0 if no link leads there
    unfit: str | None = None  # why search engines may not list it, if it is a 200 or is forbidden
    words: int | None = None  # in the main text

    @property
    def is_open(self) -> bool:
        """Whether the crawl cannot tell what is there."""
        return self.fate in (Fate.FAILED, Fate.UNSEEN)


class Moves:
    """Follows the pages of an earlier crawl into the current one."""

    def __init__(self, earlier: EarlierCrawl, database: Database, topology: Topology | None = None) -> None:
        """Give the database's `topology` if it is at hand."""
        self.earlier = earlier
        self._database = database
        self._topology = topology or Topology(database)
        self._reader = CrawlReader(database)

    def old_pages(self) -> Iterator[str]:
        """Yield the pages and published documents of the earlier crawl, as it had their URLs."""
        rows = self.earlier.database.execute(f"{_OLD_PAGES} ORDER BY url")
        return (url for (url,) in rows if not has_secret(url) and MASK not in url)

    # By redirects

    def redirected(self) -> Iterator[tuple[str, str]]:
        """Yield the former URL and the present one of each page that has moved with a redirect."""
        for (url,) in self._database.execute(_FORWARDING, (Role.FORMER,)):
            if self.earlier.database.value(f"{_OLD_PAGES} AND url = ?", self.earlier.url_then(url)):
                landing = self.landing(url)
                if landing.fate is Fate.MOVED:
                    yield url, landing.url

    def published(self) -> Iterator[tuple[EarlierPage, Landing]]:
        """Yield each page of the earlier crawl's sitemap, and where it ends now."""
        return ((page, self.landing(page.url)) for page in self.earlier.published())

    def landing(self, url: str) -> Landing:
        """Follow a page's URL to where it ends."""
        hops = [url]
        while isinstance(end := self._step(hops[-1]), str):
            if end in hops:
                return Landing(Fate.GONE, end, "redirects in a loop")
            hops.append(end)
        if len(hops) == 1:
            return end
        if end.fate is Fate.STAYED:
            is_home = self._is_home(end)
            if (is_home or hops[1] in self._catch_alls) and not self._belongs_at(url, end.url):
                where = "the home page" if is_home else f"{end.url}, as any unknown URL does"
                return Landing(Fate.GONE, end.url, f"redirects to {where}")
        is_elsewhere = end.fate is Fate.UNSEEN and self._is_on_another_site(end)
        if end.fate is Fate.STAYED or is_elsewhere:
            return end._replace(fate=Fate.MOVED, outcome=f"redirects to {end.url}")
        return end._replace(outcome=f"redirects to {end.url}, which {end.outcome}")

    def _step(self, url: str) -> Landing | str:
        """Return the URL that this one sends visitors to, or else what it answers."""
        url_id = self._topology.id_of(url)
        answer = self._reader.response(url_id) if url_id else None
        if answer is None or answer.status is None:
            return self._step_unrequested(url, url_id, answer.skipped if answer else None)
        if url_id in self._topology.forwards:
            return self._topology.url(self._topology.forwards.value(url_id))
        query = "SELECT words, why_not_indexable FROM answer LEFT JOIN page_fact USING (url_id) WHERE url_id = ?"
        words, why_not_indexable = self._database.execute(query, (url_id,)).fetchone()
        fate, outcome = _judge(answer.status, answer.error if answer.fault else None, why_not_indexable == _SOFT_404)
        unfit = answer.why_not_indexable() if answer.status == 200 else None
        return Landing(fate, url, outcome, url_id, unfit, words)

    def _step_unrequested(self, url: str, url_id: int, skipped: str | None) -> Landing | str:
        """Do as `_step` for a URL that is no resource of the crawl. It may have been requested as a former page."""
        file = side_file(self._database, url)
        is_forbidden = skipped == Reason.ROBOTS and urls.origin(url) not in self._database.get("robots_failed", ())
        if is_forbidden or (file and file.error in (_FORBIDDEN, f"not requested: {Reason.ROBOTS}")):
            return Landing(Fate.UNSEEN, url, f"is {_FORBIDDEN}", url_id, _FORBIDDEN)
        if file is None or file.role != Role.FORMER or file.status is None:
            return Landing(Fate.UNSEEN, url, "was not requested", url_id)
        if file.redirect:
            return file.redirect
        if file.status != 200:
            fate, outcome = _judge(file.status, file.error if file.status < 400 else None, is_soft_404=False)
            return Landing(fate, url, outcome)
        fate, outcome = _judge(200, None, self._probes.confirm(url, file.sketch))
        return Landing(fate, url, outcome, unfit=file.error, words=file.words)

    def _is_on_another_site(self, end: Landing) -> bool:
        if end.url_id:
            return self._reader.response(end.url_id).skipped == Reason.EXTERNAL
        return not self._database.value("SELECT 1 FROM side_file WHERE url = ?", end.url) and all(
            urls.site(end.url) != urls.site(home) for home in self._homes
        )

    def _is_home(self, end: Landing) -> bool:
        """Tell whether a page is the home page. One with a query, such as `/?p=12`, is only if it shows the same."""
        bare, _, query = end.url.partition("?")
        if bare not in self._homes and not (is_home_page(bare) and urls.origin(bare) + "/" in self._roots):
            return False
        digest = "SELECT text_digest FROM url JOIN answer ON url_id = id WHERE url = ?"
        shown = self._database.value(digest, end.url)
        if not query or shown is None:
            return not query
        return bool(shown == self._database.value(digest, bare))

    def _belongs_at(self, url: str, home: str) -> bool:
        """Tell whether a page was the home page already, or has given its text to the one that it now ends at."""
        if self.earlier.url_then(url) in self._old_homes or (is_home_page(url) and "?" not in url):
            return True
        is_respelt = urls.path(urls.without_index(url)).rstrip("/") == urls.path(home).rstrip("/") and "?" not in url
        return is_respelt or self.match(url).url == home

    @cached_property
    def _homes(self) -> set[str]:
        return _homes_of(self._database)

    @cached_property
    def _roots(self) -> set[str]:
        return {urls.origin(url) + "/" for url in (*self._homes, self._database.get("base_url", ""))}

    @cached_property
    def _old_homes(self) -> set[str]:
        return _homes_of(self.earlier.database)

    @cached_property
    def _catch_alls(self) -> set[str]:
        """Where the site sends the URLs that cannot exist."""
        return {probe.redirect for probe in self._probes.probes if probe.redirect}

    @cached_property
    def _probes(self) -> NotFoundPages:
        return NotFoundPages(self._database)

    # By text

    def match(self, url: str) -> Match:
        """Find the page that has the text of an old one. The first call reads every page of both crawls."""
        from crawlkit.history.fingerprints import METHODS  # it loads the HTML parser

        pairings = self.earlier.pairings
        for method in METHODS:
            if method not in pairings:
                pairings[method] = self._pair(method)
            pairing = pairings[method]
            if pairing and (match := pairing.match(self.earlier.url_then(url))):
                return match
        return _NO_TEXT

    def _pair(self, method: "Method") -> Pairing | None:
        """Pair the pages by one method, unless a crawl lacks what that needs."""
        old = method.fingerprints(self.earlier.database)
        targets = (page for page in method.fingerprints(self._database) if not page.is_copy)
        first_old = next(old, None)
        first_new = next(targets, None)
        if first_old is None or first_new is None:
            return None
        return Pairing(chain([first_old], old), chain([first_new], targets), method.evidence, method.coarse)


def unchecked_notice(kind: str, count: int) -> str:
    """Say for how many pages a check of changes has no answer."""
    return (
        f"{kind} could not check {counted(count, 'page')} of the baseline that failed or that this crawl did not meet"
    )


def _judge(status: int, error: str | None, is_soft_404: bool) -> tuple[Fate, str]:
    """Return the fate and the outcome of a URL that does not redirect."""
    if is_soft_404:
        return Fate.GONE, "answers with the not-found page"
    if error:
        return Fate.FAILED, f"fails ({error})"
    outcome = f"answers with {status_text(status)}"
    if status in (404, 410):
        return Fate.GONE, outcome
    return Fate.STAYED if 200 <= status < 300 else Fate.FAILED, outcome


def _homes_of(database: Database) -> set[str]:
    """Return the start URLs that name a folder, and where they end. Any other start may be just some page."""
    moved = database.get("moved") or {}
    starts = [database.get("base_url", ""), *(database.get("options", {}).get("url") or ())]
    folders = [url for url in starts if urls.without_index(url).endswith("/") or moved.get(url) == url + "/"]
    return {*folders, *(moved.get(url, url) for url in folders)}
