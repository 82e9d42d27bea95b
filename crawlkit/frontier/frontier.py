"""A URL's way through the frontier: offered, queued, taken to be requested, stored and finished."""

from collections.abc import Callable, Iterable, Iterator

from crawlkit.core.crawl import Crawl
from crawlkit.core.finish_reasons import FINISHED, MAX_PAGES
from crawlkit.frontier.limits import Limits
from crawlkit.frontier.queue import UrlQueue
from crawlkit.frontier.slots import Slots
from crawlkit.items import LinkBatch, PageItem
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.results import Results
from crawlkit.store.writer import SideFileWriter
from crawlkit.terminal.console import Tally as Tally
from crawlkit.traps.detector import TrapDetector
from crawlkit.traps.held import stored_targets
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import Reason

_URLS_IN_A_STEP = 2000


class Frontier:
    """The URLs that are still to be requested, and the pages that are on their way into the record."""

    def __init__(self, crawl: Crawl, slots_for_each_host: int) -> None:
        self._crawl = crawl
        self._options = crawl.options
        self._writer = writer = crawl.writer
        self.queue = UrlQueue(writer.batch)
        self.slots = Slots(self.queue, slots_for_each_host)
        self.side_files = SideFileWriter(writer)
        self.limits = Limits(crawl)
        self.traps = TrapDetector(writer, crawl.scope.__contains__, self._targets_on)
        self.requested = Results(writer.database).resource_count() - self.queue.answered_count()
        self.tally = Tally(self.requested)
        self.parked: list[QueuedUrl] = []  # pages that are side files too, until the queue is empty
        self.pages: dict[int, PageItem] = {}  # by entry: read, and not finished yet
        self.renamed: dict[str, str] = {}  # the URLs that a user's middleware has put in the place of others
        self.on_finish: Callable[[QueuedUrl], object] = lambda queued: None
        self._offered: dict[int, set[str]] = {}  # by the entry whose links they are, until that is finished
        crawl.on_closing.append(self._close_traps)

    @property
    def at_max_pages(self) -> bool:
        return 0 < self._options.max_pages <= self.requested

    def begin(self) -> None:
        """Record what the crawl starts from."""
        crawl = self._crawl
        plan = self._crawl.plan
        scope = self._crawl.scope.current()
        for notice in filter(None, (plan.notice, *plan.options.notices)):
            crawl.notices.add(notice)
        self._writer.remember("domains", crawl.scope.domains)
        if not plan.resuming:
            for url, expected in plan.starts.items():
                self._writer.skip(url, Reason.MIDDLEWARE)
                self._writer.add_start(url, url not in plan.options.url, expected)
                if url not in scope:
                    crawl.notices.add(
                        f"domain_regex does not match {url}; it is fetched, but links to its host are not"
                    )
        elif crawl.actions.are_avoided:
            query = "SELECT url, text, flags FROM link JOIN url ON url.id = target_id WHERE skipped = ?"
            for reason in (Reason.ACTION, Reason.UNAPPROVED):
                rows = crawl.database.execute(query, (reason,))
                crawl.actions.note(Link(url, text, flags=flags) for url, text, flags in rows)
        crawl.commit()

    def unqueued_starts(self) -> list[QueuedUrl]:
        plan = self._crawl.plan
        spellings = plan.spellings | plan.options.spellings
        unqueued = self._writer.unaccepted(plan.starts)
        return [QueuedUrl(url, start=url, spelling=spellings.get(url, "")) for url in unqueued]

    def follow(self, batch: LinkBatch, parent: QueuedUrl | None) -> Iterator[list[QueuedUrl]]:
        """Record a batch's verdicts, and offer each URL that is left and within the limits.

        A large batch comes in steps, so that a crawl can stop between them.
        """
        if parent and parent.repeat:
            return
        self._crawl.actions.judge(batch)
        batch.need_no_permission = self._crawl.permissions.not_needed_for(batch, parent)
        targets = [*batch.verdicts, *batch.undecided]
        for start in range(0, len(targets), _URLS_IN_A_STEP):
            yield self._offer_links(batch, targets[start : start + _URLS_IN_A_STEP], parent)
        batch.is_recorded = True
        if batch.sitemap_id:
            self.side_files.add_entries(batch.sitemap_id, batch.links)

    def offer(self, entries: Iterable[QueuedUrl], exempt: bool = False) -> list[QueuedUrl]:
        """Return the entries that are within the limits.

        Scrapy does not tell when a middleware drops a request, so each counts as dropped until it reaches `add`.
        """
        admitted = [queued for queued in entries if self.limits.admit(queued, exempt)]
        for queued in admitted:
            self._writer.skip(queued.url, Reason.MIDDLEWARE)
        return admitted

    def add(self, queued: QueuedUrl, urgent: bool = False) -> bool:
        """Queue an entry that was offered, and return whether its URL was still new."""
        if self._writer.is_accepted(queued.url) and not queued.repeat:
            return False
        queued.row_id = self._writer.accept(queued.url)
        self.queue.push(queued, urgent=urgent or bool(queued.chain))
        return True

    def take(self) -> QueuedUrl | None:
        """Return the next entry to request, of a host that has a free slot."""
        while queued := self.slots.take():
            if not self._crawl.permissions.allow(queued):  # it was queued before a `resume`, when more was allowed
                self._writer.withdraw(queued.url, Reason.UNAPPROVED, queued.details())
                self.finish(queued)
                continue
            self._count(queued)
            if queued.role != Role.PAGE or queued.again or queued.url not in self.side_files:
                return queued
            self.slots.release(queued)
            self.parked.append(queued)
            if self.at_max_pages:
                break
        return None

    def take_second_requests(self) -> list[QueuedUrl]:
        """Return the entries of URLs that count as requested already, which `max_pages` does not hold back."""
        entries = self.queue.second_requests() if self._crawl.commit() else []
        for queued in entries:
            self._count(self.slots.hold(queued))
        return entries

    def store(self, page: PageItem) -> None:
        """Put a page and its links into the record, unless that has been done."""
        if page.is_stored:
            return
        links = page.document.links
        if self.renamed:
            for link in links:
                if link.url in self.renamed and not self._writer.is_accepted(link.url):
                    link.url = self.renamed[link.url]
        self._crawl.store(page)
        self.tally.add(page.queued.url, page.outcome, len(links), len(self._offered.get(page.queued.id, ())))

    def complete(self, queued: QueuedUrl) -> None:
        """Store an entry's page, if it has one, and finish the entry."""
        if page := self.pages.pop(queued.id, None):
            self.store(page)
            if page.second_try:
                self.queue.push(page.second_try, urgent=True)
            self.finish(queued)

    def finish(self, queued: QueuedUrl) -> None:
        """Take an entry out of the queue. Until then, a `resume` would request it again."""
        self.queue.finish(queued)
        self.slots.release(queued)
        self._offered.pop(queued.id, None)
        self.on_finish(queued)

    def set_aside(self, queued: QueuedUrl) -> None:
        """Leave an entry that was taken for a resume to request."""
        self.queue.set_aside()
        self.slots.release(queued)
        if queued.role == Role.PAGE and not queued.again:
            self.requested -= 1

    def _offer_links(self, batch: LinkBatch, targets: list[str], parent: QueuedUrl | None) -> list[QueuedUrl]:
        # Pages that are just ahead of this one may have offered some, which have not reached the queue yet.
        on_offer = {url for offered in self._offered.values() for url in offered.intersection(targets)}
        entries = []
        for url in targets:
            link = batch.undecided.get(url)
            if link is None:
                self._writer.skip(url, batch.verdicts[url])
                continue
            is_repeat = url in on_offer or self._writer.is_accepted(url)
            if not (is_repeat and batch.once):
                entries.append(batch.entry_for(link, is_repeat))
        if batch.visit:
            too_long = [url for url in targets if batch.verdicts.get(url) == Reason.TRAP]
            entries = self.traps.hold_links(batch.visit, entries, too_long)
        entries = self.offer(entries, batch.exempt)
        if entries and parent:
            self._offered.setdefault(parent.id, set()).update(queued.url for queued in entries)
        return entries

    def _count(self, queued: QueuedUrl) -> None:
        """Count a page as requested, and decide whether it is in scope, which may have grown since it was queued."""
        if queued.role == Role.PAGE:
            # The redirects of a start URL from `urls_file` never change the scope.
            is_start = queued.start is not None and (not queued.chain or queued.start in self._options.url)
            queued.internal = is_start or queued.unscoped or queued.url in self._crawl.scope
            if not queued.again:
                self.requested += 1

    def _targets_on(self, url: str) -> Iterable[str]:
        """Return the URLs that a page links to. Those may be answered before the page itself is stored."""
        for page in self.pages.values():
            if page.queued.url == url:
                return page.batch.targets()
        return stored_targets(self._writer.database, url) if self._crawl.commit() else ()

    async def _close_traps(self, reason: str) -> str | None:
        """Record the links that are still held. If any had a turn left, only `max_pages` can have ended the crawl."""
        if not self._crawl.error and self.traps.close() and reason == FINISHED:
            return MAX_PAGES
        return None
