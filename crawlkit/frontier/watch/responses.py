"""From Scrapy's responses and errors to the `Attempt`s that a `Host` is told of."""

from time import monotonic

from scrapy import Request
from scrapy.http import Response

from crawlkit import urls
from crawlkit.engine import meta
from crawlkit.engine.reading import plain_headers
from crawlkit.frontier.watch.attempt import NOT_FOUND, Attempt, Shown
from crawlkit.parsing import media
from crawlkit.parsing.challenges import bot_challenge
from crawlkit.parsing.document import Document
from crawlkit.parsing.headers import header_text
from crawlkit.text import status_text
from crawlkit.urls.outcomes import NO_ANSWER, REDIRECT_STATUSES, Fault, Meaning, Outcome, fault_of, meaning_of

_MANY_WORDS = 150


def outcome_of_a_try(result: Response | Exception) -> Outcome:
    """Return as much of an outcome as tells whether a try has failed."""
    if isinstance(result, Exception):
        return Outcome(NO_ANSWER, fault=fault_of(result), error=str(result) or type(result).__name__)
    if firewall := bot_challenge(result.status, plain_headers(result), result.body):
        return Outcome(result.status, fault=Fault.CHALLENGE, error=f"a bot challenge of {firewall}")
    return Outcome(result.status)


def attempt_of(
    request: Request, outcome: Outcome, response: Response | None = None, document: Document | None = None
) -> Attempt:
    """Describe how a request has ended. `document` is given for a page of the site's own, to compare it with others."""
    notes = request.meta
    status = response.status if response else outcome.status  # an outcome has no 304
    has_come = outcome.fault in (Fault.UNREADABLE, Fault.UNFINISHED)  # the host has done its part
    meaning = meaning_of(status, None if has_come else outcome.fault)
    arrived = notes.get(meta.ARRIVED) or monotonic()
    sent = notes.get(meta.SENT, arrived)
    attempt = Attempt(request.url, meaning, status, sent, arrived, notes.get(meta.FIRST_SENT, sent))
    attempt.timed_out = outcome.fault == Fault.TIMEOUT
    attempt.is_page = attempt.is_success and outcome.content_type in media.HTML_TYPES
    if response and document:
        attempt.shows = _shown(attempt, response, document)
        attempt.is_long = (document.words or 0) >= _MANY_WORDS
    if not attempt.is_success:
        attempt.description = outcome.error or status_text(status)
    return attempt


def _shown(attempt: Attempt, response: Response, document: Document) -> Shown | None:
    if attempt.meaning is Meaning.DEAD:
        return NOT_FOUND
    if attempt.meaning is Meaning.GOOD and attempt.status in REDIRECT_STATUSES:
        target = urls.identity(header_text(response.headers.get("Location") or b""), attempt.url)
        return target and target.partition("?")[0]  # the query often names the URL that was asked for
    return document.text_digest
