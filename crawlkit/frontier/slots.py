"""Which host's URL is next: each has a few slots of its own, and all share those that open files allow."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from crawlkit import urls
from crawlkit.frontier.queue import UrlQueue
from crawlkit.store.queued_url import QueuedUrl

# Requests under way in all. Past a third of that, only a host with none starts one, so slow hosts starve no other.
MOST = 768
_MOST_ON_WINDOWS = 240  # `select` takes 512 sockets there, and a request may try IPv4 and IPv6 at once
_OTHER_FILES = 64 + 128  # the process's own, and idle connections
# A host that fails everything would otherwise move its whole queue into memory, to wait for retries.
MOST_RESTING = 128


class Slots:
    """Hands out the queue's entries host by host, and knows which are under way."""

    def __init__(self, queue: UrlQueue, for_each_host: int) -> None:
        self._queue = queue
        self._window = for_each_host
        self.taken: dict[int, QueuedUrl] = {}
        self.ready_sites = dict.fromkeys(queue.sites())  # may have both work and room
        self._crowded_sites: dict[str, None] = {}  # wait for the total to fall
        self._by_site: Counter[str] = Counter()
        self._resting: dict[str, set[int]] = {}  # what waits for a retry or a verdict holds up no other URL
        self._lent: Counter[str] = Counter()
        self._most = min(MOST, _spare_files())
        self.busy = max(self._most // 3, 1)
        if sys.platform == "win32":  # where a socket too many would end the event loop, and not one request
            self._window = min(self._window, self._most - self.busy)
        queue.on_push = self.ready_sites.setdefault

    def take(self) -> QueuedUrl | None:
        """Return the next URL of a host that has room for it."""
        while sites := self._sites_to_try():
            site = next(iter(sites))
            queued = self._queue.pop(site) if self._has_room(site) else None
            del sites[site]
            if queued:
                self.ready_sites[site] = None
                return self.hold(queued)
            if not self._by_site[site] and len(self.taken) >= self._most:
                self._crowded_sites[site] = None
        return None

    def hold(self, queued: QueuedUrl) -> QueuedUrl:
        self.taken[queued.id] = queued
        self._by_site[urls.site(queued.url)] += 1
        return queued

    def rest(self, queued: QueuedUrl) -> None:
        """Let another URL have the slot of an entry that waits for a retry or a verdict."""
        site = urls.site(queued.url)
        self._resting.setdefault(site, set()).add(queued.id)
        self.ready_sites[site] = None

    @contextmanager
    def lent(self, queued: QueuedUrl) -> Iterator[None]:
        """Let another URL have the slot of an entry whose response waits to be read."""
        site = urls.site(queued.url)
        self._lent[site] += 1
        self.ready_sites[site] = None
        try:
            yield
        finally:
            self._lent[site] -= 1

    def has_any(self, site: str) -> bool:
        return self._by_site[site] > 0

    def are_all_resting(self, site: str) -> bool:
        """Tell whether none of the site's entries is on its way to an answer."""
        return self._by_site[site] <= len(self._resting.get(site, ()))

    def wake(self, queued: QueuedUrl) -> None:
        """End an entry's rest."""
        self._resting.get(urls.site(queued.url), set()).discard(queued.id)

    def release(self, queued: QueuedUrl) -> None:
        if self.taken.pop(queued.id, None):
            site = urls.site(queued.url)
            self._by_site[site] -= 1
            self._resting.get(site, set()).discard(queued.id)
            self.ready_sites[site] = None

    def _sites_to_try(self) -> dict[str, None]:
        if self.ready_sites or len(self.taken) >= self._most:
            return self.ready_sites
        return self._crowded_sites

    def _has_room(self, site: str) -> bool:
        own = self._by_site[site]
        resting = len(self._resting.get(site, ()))
        lent = self._lent[site] if self._window > 1 else 0  # one URL at a time is for a crawl that must keep its order
        if own - resting - lent >= self._window or resting >= MOST_RESTING:
            return False
        return len(self.taken) - own < (self.busy if own else self._most)


def _spare_files() -> int:
    """Return how many sockets requests can have. Running out would make sound links look broken."""
    if sys.platform == "win32":
        return _MOST_ON_WINDOWS
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MOST if limit == resource.RLIM_INFINITY else max(limit - _OTHER_FILES, 16)
