"""What it means for a URL that no answer came: it is skipped after all, or it has failed."""

from typing import NamedTuple

from scrapy.exceptions import IgnoreRequest

from crawlkit import urls
from crawlkit.downloadermiddlewares.credentials import ActionError
from crawlkit.frontier.robots_files import ForbiddenError, TooSlowError
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.outcomes import Fault, FetchError, Reason, fault_of

# Before any request is made, so they would befall the link as they did its robots.txt.
_FAULTS_OF_THE_HOST = {Fault.DNS, Fault.CONNECT, Fault.UNREACHABLE, Fault.TLS_CHAIN, Fault.TLS_TERMS}
_FAULTS_OF_THE_HOST |= {Fault.DNS_TEMPORARY, Fault.PROXY, Fault.LOCAL, Fault.GIVEN_UP}


class Skip(NamedTuple):
    reason: str
    message: str


class Fail(NamedTuple):
    fault: str
    message: str


def fate_of(queued: QueuedUrl, error: BaseException) -> Skip | Fail:
    if isinstance(error, ForbiddenError):
        return _forbidden(queued, error)
    message = str(error) or type(error).__name__
    if isinstance(error, FetchError):
        return Skip(Reason.PRIVATE, message) if error.kind == Fault.PRIVATE else Fail(error.kind, message)
    if isinstance(error, TooSlowError):
        return Fail(Fault.ROBOTS, message)
    if isinstance(error, IgnoreRequest):
        return Skip(Reason.ACTION if isinstance(error, ActionError) else Reason.MIDDLEWARE, message)
    return Fail(fault_of(error), message)


def _forbidden(queued: QueuedUrl, error: ForbiddenError) -> Skip | Fail:
    """Only a failure on the URL's own origin says that the URL itself would fail."""
    failure = error.file.failure
    is_own = isinstance(failure, Exception) and urls.origin(error.file.url) == urls.origin(queued.url)
    fate = fate_of(queued, failure) if is_own and isinstance(failure, Exception) else None
    if isinstance(fate, Skip) and fate.reason == Reason.PRIVATE:
        return fate
    if queued.start and (rules := error.file.rules):
        return Skip(Reason.ROBOTS, f"{error}, in the group that begins on line {rules.group_line} of {error.file.url}")
    if failure is None or (queued.internal and not (fate and queued.start)):
        return Skip(Reason.ROBOTS, str(error))
    if isinstance(fate, Fail) and (queued.internal or fate.fault in _FAULTS_OF_THE_HOST):
        return fate
    return Fail(Fault.ROBOTS, str(error))
