"""What becomes of a URL that got no response: it is skipped after all, or it has failed."""

from typing import NamedTuple

from crawlkit import urls
from crawlkit.frontier.robots_files import RobotsFile
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.outcomes import Fault, Reason, fault_of

# These come before any request is made, so they would befall a link as they did its robots.txt.
_FAULTS_OF_THE_HOST = frozenset(
    {
        *(Fault.DNS, Fault.DNS_TEMPORARY, Fault.CONNECT, Fault.UNREACHABLE, Fault.TLS_CHAIN, Fault.TLS_TERMS),
        *(Fault.PROXY, Fault.LOCAL, Fault.GIVEN_UP),
    }
)


class Skipped(NamedTuple):
    """The URL was not requested after all."""

    reason: str
    message: str
    unread_robots: bool = False  # only because its origin's robots.txt could not be read


class Failed(NamedTuple):
    """The URL counts as requested, and has this fault."""

    fault: str
    message: str


def after_error(error: BaseException) -> Skipped | Failed:
    """Say what a failed download means for its URL."""
    message = str(error) or type(error).__name__
    fault = fault_of(error)
    return Skipped(Reason.PRIVATE, message) if fault == Fault.PRIVATE else Failed(fault, message)


def after_refusal(queued: QueuedUrl, robots: RobotsFile) -> Skipped | Failed:
    """Say what it means that robots.txt forbids a URL, or could not be read."""
    if robots.rules:
        where = f", in the group that begins on line {robots.rules.group_line} of {robots.url}" if queued.start else ""
        return Skipped(Reason.ROBOTS, robots.refusal + where)
    # Only a failure on the URL's own origin says that the URL itself would fail.
    is_own = urls.origin(robots.url) == urls.origin(queued.url)
    same_fate = after_error(robots.failure) if is_own and isinstance(robots.failure, Exception) else None
    if isinstance(same_fate, Skipped):
        return same_fate
    if queued.internal:
        return same_fate if same_fate and queued.start else Skipped(Reason.ROBOTS, robots.refusal, unread_robots=True)
    return same_fate if same_fate and same_fate.fault in _FAULTS_OF_THE_HOST else Failed(Fault.ROBOTS, robots.refusal)
