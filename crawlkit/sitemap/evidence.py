"""What a crawl has shown about each entry of a published sitemap."""

from enum import Enum, auto
from functools import cached_property

from crawlkit import urls
from crawlkit.checks.probes import ProbeAnswers
from crawlkit.options import Options
from crawlkit.sitemap.holes import GONE
from crawlkit.sitemap.pages import must_not_be_listed
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import Answer, CrawlReader
from crawlkit.store.side_files import SideFile, side_file
from crawlkit.store.topology import Topology
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import Reason
from crawlkit.urls.parameters import Unwanted
from crawlkit.urls.rules import UrlRules
from crawlkit.urls.scope import Scope

_MOVED_FOR_GOOD = (301, 308)
# These judge the link that led to a URL, and a page that failed may have had a better one.
_REASONS_OF_THE_LINK = (
    Reason.RULE,
    Reason.NOFOLLOW,
    Reason.MAX_DEPTH,
    Reason.MAX_REDIRECTS,
    Reason.TRAP,
    Reason.ECHO,
    Reason.UNAPPROVED,
)


class Standing(Enum):
    """What is known of an entry."""

    CRAWLED = auto()  # it gave a page, which the analysis judges like any other
    OUT = auto()  # it is gone, has moved for good, is not indexable, or the options rule it out
    IN_DOUBT = auto()  # it failed, or redirects for the time being
    UNREACHED = auto()  # no link led to it, and it was not requested
    LIVE = auto()  # no link led to it, but a request showed it fit to be listed


class Evidence:
    """Reads an entry's standing from the crawl's record, as of the last commit."""

    def __init__(self, topology: Topology, options: Options) -> None:
        self._topology, self._database, self._options = topology, topology.database, options
        self._reader = CrawlReader(self._database)
        self._robots_failed = set(self._database.get("robots_failed", ()))
        self._is_plain_spider = self._database.get("chooses_pages", False)
        self._rules, self._unwanted = UrlRules(options.filters), Unwanted(options.drop_params, options.ignore_query)

    def of(self, url: str) -> Standing:
        if must_not_be_listed(url):
            return Standing.OUT
        url_id = self._topology.id_of(url)
        answer = self._reader.answer(url_id) if url_id else None
        if answer and answer.status is not None:
            return self._of_answer(answer)
        if self._is_ruled_out(url):
            return Standing.OUT
        if answer and answer.skipped == Reason.ROBOTS and urls.origin(url) in self._robots_failed:
            return Standing.IN_DOUBT
        if answer and answer.skipped and answer.skipped not in _REASONS_OF_THE_LINK:
            return Standing.OUT
        file = side_file(self._database, url)
        return self._of_former_page(file) if file and file.role == Role.FORMER else Standing.UNREACHED

    def _of_answer(self, answer: Answer) -> Standing:
        if not answer.internal:
            return Standing.OUT
        if answer.status == 200 and not answer.fault:
            return Standing.CRAWLED
        chain, loops = self._topology.chain(answer.id)
        has_moved = answer.status in _MOVED_FOR_GOOD and len(chain) > 1 and not loops
        return Standing.OUT if has_moved or self._ends_gone(answer.id) else Standing.IN_DOUBT

    def _of_former_page(self, file: SideFile) -> Standing:
        if file.status is None:  # with an error, it was ruled out rather than requested
            return Standing.OUT if file.error else Standing.UNREACHED
        if file.status == 200:
            return Standing.OUT if file.error or self._probes.confirm(file.url, file.sketch) else Standing.LIVE
        has_moved = file.status in _MOVED_FOR_GOOD and file.redirect != file.url
        target_id = self._topology.id_of(file.redirect) if file.redirect else 0
        if file.status in GONE or has_moved or (target_id and self._ends_gone(target_id)):
            return Standing.OUT
        return Standing.IN_DOUBT

    def _ends_gone(self, url_id: int) -> bool:
        """Whether the URL, after any redirects, answers that there is no such page."""
        end = self._reader.answer(self._topology.chain(url_id)[0][-1])
        sketch = self._database.value("SELECT sketch FROM answer WHERE url_id = ?", end.id)
        return (end.status in GONE and not end.fault) or self._probes.confirm(end.url, sketch)

    def _is_ruled_out(self, url: str) -> bool:
        """Whether the options keep the crawl from this URL, whatever links to it."""
        if self._rules.excludes(url):
            return True
        if self._is_plain_spider:  # its own code says where it goes
            return False
        is_rewritten = self._unwanted.drop([Link(url)])[0].url != url
        return is_rewritten or not self._options.follow or url not in self._scope

    @cached_property
    def _scope(self) -> Scope:
        return self._topology.scope(self._options)

    @cached_property
    def _probes(self) -> ProbeAnswers:
        return ProbeAnswers(self._database)
