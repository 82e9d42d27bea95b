"""Turning verdicts into the record and the frontier, within the limits on depth, hops and variants."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from crawlkit.crawling.visit import Candidates
from crawlkit.links import traps, urls
from crawlkit.links.link import Link
from crawlkit.options import Options
from crawlkit.outcomes import Reason
from crawlkit.store.frontier import Frontier
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.store.writer import CrawlWriter


class Admission:
    def __init__(
        self, options: Options, ledger: CrawlWriter, frontier: Frontier, notice: Callable[[str], None]
    ) -> None:
        self._options, self._ledger, self._frontier, self._notice = options, ledger, frontier, notice
        self._echoes = Counter[str](ledger.database.get("echoes", {}))
        self._reported: dict[str, str] = ledger.database.get("traps", {})  # URL -> what it stands for
        self._series = set(self._reported.values())

    @cached_property
    def _variants(self) -> Counter[str]:
        """Path -> its distinct queries. Read at the first need, so that the start URLs are among them."""
        return Counter(url.partition("?")[0] for url in self._ledger.accepted_with_query())

    def admit(self, candidates: Candidates, ticket_for: Callable[[Link], QueuedUrl]) -> int:
        """Record every verdict and queue the rest. Returns how many URLs were queued."""
        ledger, queued = self._ledger, 0
        for url, reason in candidates.verdicts.items():
            if reason == Reason.ECHO:
                site = urls.site(url)
                self._cut_off(url, reason, f"over {traps.MAX_ECHOES} pages on {site} repeat a page above them")
            else:
                ledger.skip(url, reason)
        for url, link in candidates.undecided.items():
            repeat = ledger.is_accepted(url)
            if not (repeat and candidates.once):  # another page may have queued it since its verdict
                ticket = ticket_for(link)
                ticket.repeat = repeat
                queued += self.queue(ticket, candidates.exempt)
        return queued

    def queue(self, ticket: QueuedUrl, exempt: bool = False) -> bool:
        options, url = self._options, ticket.url
        if ticket.chain and len(ticket.chain) > options.max_redirects:
            self._ledger.skip(url, Reason.MAX_REDIRECTS, ticket.details())
        elif 0 <= options.max_depth < ticket.depth:
            self._ledger.skip(url, Reason.MAX_DEPTH, ticket.details())
        elif "?" not in url or exempt or ticket.repeat or self._has_room_for_variant(url):
            ticket.subject = self._ledger.accept(url)
            self._frontier.push(ticket, urgent=bool(ticket.chain))
            return True
        return False

    def is_one_echo_too_many(self, ticket: QueuedUrl, links: list[Link]) -> bool:
        if not ticket.parent_digest or ticket.parent_digest != traps.digest(links):
            return False
        site = urls.site(ticket.url)
        self._echoes[site] += 1
        self._ledger.remember("echoes", self._echoes)
        return self._echoes[site] > traps.MAX_ECHOES

    def _has_room_for_variant(self, url: str) -> bool:
        path, limit = url.partition("?")[0], self._options.max_variants
        if limit and self._variants[path] >= limit:
            self._cut_off(url, Reason.MAX_VARIANTS, f"{path} has more than {limit:,} distinct queries")
            return False
        self._variants[path] += 1
        if not limit and self._variants[path] == traps.MANY_VARIANTS + 1:
            self._notice(
                f"{path} has passed {traps.MANY_VARIANTS:,} distinct queries; if they never end, "
                "max_variants, drop_params, ignore_query or filters will stop them"
            )
        return True

    def _cut_off(self, url: str, reason: str, series: str) -> None:
        """Skip a URL of an endless series. The first stands for all, as a finding."""
        if series not in self._series and self._ledger.skip(url, Reason.TRAP):
            self._series.add(series)
            self._reported[url] = series
            self._ledger.remember("traps", self._reported)
        else:
            self._ledger.skip(url, reason)
