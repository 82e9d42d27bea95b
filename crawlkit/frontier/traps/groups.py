"""The groups that a doubtful link belongs to, and how long each has yielded nothing."""

from zlib import crc32

from crawlkit.frontier.traps.judge import COUNTS
from crawlkit.frontier.traps.memory import RecentCounts
from crawlkit.links import patterns, traps, urls
from crawlkit.store.yields import Trail, Yield

EMPTY_ON_A_HOST = 1000
_DEEPEST_LEVEL = 8  # in slashes. Each level has a count of its own, so a month's days do not close the next month
_GROUPS_IN_A_TRAIL = 8
# How many empty pages a page makes up for.
_CREDITS = {Yield.COPY: 1, Yield.HIDDEN: 2, Yield.VARIANT: 1, Yield.LABELLED: 1, Yield.FIGURES: 2, Yield.NEW: 1 << 30}


class Groups:
    """A link's groups are its URL's pattern, the links on pages with the same text, and its host."""

    def __init__(self) -> None:
        self._empty, self._files = RecentCounts(COUNTS), RecentCounts(COUNTS)

    def count(self, url: str, trail: Trail | None, verdict: Yield) -> None:
        """Only a doubtful link can count against its groups. Any yield counts for all the groups on its way."""
        if verdict == Yield.FILE:
            self._files[_pattern(url)] = 1
        elif verdict != Yield.EMPTY:
            for group in {*_groups(url, trail), *(trail.groups if trail else ())} if self._empty else ():
                self._empty[group] -= _CREDITS[verdict]
        elif trail and trail.is_doubtful:
            for group in _groups(url, trail):
                self._empty[group] += 1

    def closed(self, url: str, trail: Trail) -> int | None:
        """The closed group that the link is in, if any."""
        pattern, host, text = _groups(url, trail)
        if self._empty[pattern] >= traps.EMPTY_IN_A_GROUP:
            return pattern
        if self._files[pattern] and not self._empty[pattern]:  # downloads, as far as is known
            return None
        if self._empty[text] >= traps.EMPTY_IN_A_GROUP:
            return text
        return host if self._empty[host] >= EMPTY_ON_A_HOST else None


def groups_on_the_way(url: str, trail: Trail | None) -> list[int]:
    """For the trail of this page's links: the nearest groups that it, and the pages before it, counted against."""
    if not trail:
        return []
    pattern, _, text = _groups(url, trail)
    return list(dict.fromkeys([pattern, text, *trail.groups] if trail.is_doubtful else trail.groups))[
        :_GROUPS_IN_A_TRAIL
    ]


def _groups(url: str, trail: Trail | None) -> tuple[int, ...]:
    """Trails are stored, so these must not change from one process to the next, as `hash` does."""
    own = _pattern(url), crc32(urls.site(url).encode())
    if not trail:
        return own
    bare, mark, _ = url.partition("?")
    return *own, crc32(f"{trail.text} {min(bare.count('/'), _DEEPEST_LEVEL)}{mark}".encode(), own[1])


def _pattern(url: str) -> int:
    return crc32(patterns.pattern_of(url).encode())
