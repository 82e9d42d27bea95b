"""The part of a site that failed or was refused during a crawl, and the URLs that went missing because of it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from crawlkit.errors import CrawlkitError
from crawlkit.exporters.sitemap.markup import loc_of
from crawlkit.exporters.source import StoredCrawl
from crawlkit.links import urls
from crawlkit.links.link import NO_TARGET
from crawlkit.outcomes import NO_ANSWER, Fault, Meaning, Reason, meaning_of
from crawlkit.store.arrays import array_of, zeros
from crawlkit.store.database import PREVIOUS_NAME, Database
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import CrawlReader
from crawlkit.store.results import Results
from crawlkit.store.side_files import side_files
from crawlkit.store.text_set import TextSet
from crawlkit.store.topology import Topology
from crawlkit.store.walk import Walk
from crawlkit.text import status_text

_LASTING_FAULTS = (Fault.TOO_LARGE, Fault.PRIVATE)  # the crawl's own limits, and no failure of the site


class Outage:
    def __init__(self, source: StoredCrawl) -> None:
        self._source = source
        self._reader = CrawlReader(source.database)
        self._sitemaps = dict(self._failed_sitemaps())
        self._pages = dict(self._failed_pages())
        self.failed = self._pages | self._sitemaps  # URL -> how

    def describe(self) -> str:
        url = min(self.failed)
        more = f", and {len(self.failed) - 1:,} more" if len(self.failed) > 1 else ""
        return f"{url}: {self.failed[url]}{more}"

    def hides(self, loc: str) -> bool:
        """Whether a failure is why this entry of the earlier sitemap cannot be listed again."""
        if loc in self._met:
            return loc in self._failed_locs
        return self._may_hide_links and loc not in self._unlinked_since

    def _failed_pages(self) -> Iterator[tuple[str, str]]:
        for answer in self._reader.unsuccessful():
            if answer.internal and (answer.fault or _is_failure(answer.status)) and answer.fault not in _LASTING_FAULTS:
                yield answer.url, answer.describe()
        if origins := set(self._source.database.get("robots_failed", ())):
            scope = self._source.results.topology.scope(self._source.options)
            for _, url in self._reader.skipped(Reason.ROBOTS):
                if urls.origin(url) in origins and url in scope:
                    yield url, "its robots.txt failed"

    def _failed_sitemaps(self) -> Iterator[tuple[str, str]]:
        for file in side_files(self._source.database, Role.SITEMAP):
            is_unreadable = file.named and file.error and 200 <= (file.status or 0) < 300  # cut off, or a challenge
            if is_unreadable or _is_failure(file.status):
                yield file.url, file.error or status_text(file.status or NO_ANSWER)

    @cached_property
    def _failed_ids(self) -> set[int]:
        """The failed pages, and the URLs that redirect to one."""
        topology = self._source.results.topology
        ids = set(map(topology.id_of, self._pages))
        return ids | {url_id for url_id in topology.forwards if topology.route(url_id)[0][-1] in ids}

    @cached_property
    def _met(self) -> TextSet:
        """Each URL that this crawl knows of, as a sitemap would write it."""
        return TextSet(loc_of(answer.url) for answer in self._reader.answers())

    @cached_property
    def _failed_locs(self) -> TextSet:
        return TextSet(map(loc_of, map(self._source.results.topology.url, self._failed_ids)))

    @cached_property
    def _may_hide_links(self) -> bool:
        """Not if all that failed is images, scripts and the like."""
        walk = Walk(self._source.results.topology)
        return bool(self._sitemaps) or any(walk.clicked[id] or walk.listed[id] for id in self._failed_ids)

    @cached_property
    def _unlinked_since(self) -> TextSet:
        """What the previous crawl listed without needing the pages that fail now.

        A URL that is no longer met was either behind a failure or taken off the site. Only the links of the
        previous crawl can tell which. Without them, the failure gets the blame and the sitemap stays.
        """
        try:
            previous = Database.open(self._source.folder / PREVIOUS_NAME)
        except CrawlkitError:
            return TextSet(())
        with previous:
            results = Results(previous)
            hidden = TextSet(self._behind_failures(results.topology))
            return TextSet(loc_of(url) for url, _ in results.to_publish() if url not in hidden)

    def _behind_failures(self, previous: Topology) -> Iterator[str]:
        """The URLs, not met now, to which the failed pages and sitemaps used to lead."""
        now, seen = self._source.results.topology, zeros(previous.url_count + 1, "B")

        def hidden_behind(lists: Iterable[list[int]]) -> Iterator[int]:
            for link_id in chain.from_iterable(lists):
                target = previous.link_target[link_id]
                if not (seen[target] or previous.link_flags[link_id] & NO_TARGET):
                    seen[target] = 1
                    if loc_of(previous.url(target)) not in self._met:
                        yield target

        failed = (previous.link_ids_on(previous.id_of(now.url(url_id))) for url_id in self._failed_ids)
        # Any sitemap may have been reached through an index that failed.
        sitemaps = (sitemap.link_ids for sitemap in (previous.sitemaps() if self._sitemaps else ()))
        level = array_of(hidden_behind(chain(failed, sitemaps)))
        while level:
            yield from map(previous.url, level)
            level = array_of(hidden_behind(map(previous.link_ids_on, level)))


def _is_failure(status: int | None) -> bool:
    return status is not None and meaning_of(status) not in (Meaning.GOOD, Meaning.DEAD)
