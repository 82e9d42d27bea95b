"""What a response shows before its body is parsed."""

from dataclasses import replace

from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.parsing import charsets, media
from crawlkit.parsing.challenges import bot_challenge
from crawlkit.parsing.headers import Headers, modified_is_clock
from crawlkit.parsing.scan import Received
from crawlkit.parsing.sitemaps import MAX_BYTES as SITEMAP_BYTES
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.text import status_text
from crawlkit.urls.outcomes import NO_ANSWER, REDIRECT_STATUSES, Fault, Outcome

_MOST_DIGITS = 18  # of an integer that SQLite can store


def outcome_of(response: Received) -> Outcome:
    """Say how a request has ended. The caller adds how long it took, and how many tries."""
    headers = response.headers
    outcome = Outcome(
        response.status,
        media.type_of(headers, response.body),
        size=len(response.body),
        content_length=_announced_length(headers),
        modified_is_clock=modified_is_clock(headers),
    )
    if firewall := bot_challenge(response.status, headers, response.body):
        outcome.fault = Fault.CHALLENGE
        outcome.error = f"a bot challenge by {firewall} ({status_text(response.status)})"
        return outcome  # its validators are not the page's
    outcome.etag = _first(headers, b"Etag")
    outcome.last_modified = _first(headers, b"Last-Modified")
    if response.scripted and response.scripted.fault:
        outcome.fault = response.scripted.fault
        outcome.error = response.scripted.error
    if response.status in REDIRECT_STATUSES:
        outcome.content_type = None
        if not _first(headers, b"Location"):
            outcome.error = f"{status_text(response.status)} with no Location"
    return outcome


def limit_body(request: FetchRequest, queued: QueuedUrl) -> None:
    """Let an entry's request settle for the start of a long body, where that is of use."""
    if queued.role == Role.SITEMAP:
        request.max_bytes = SITEMAP_BYTES + 1
        request.truncate = True
    elif not queued.internal:  # it is read for its anchors at most, and works however long it is
        request.truncate = True
        request.keep_partial = True


def unreadable(outcome: Outcome) -> Outcome:
    """Return the outcome of a page that came, but has defeated a parser."""
    return replace(outcome, status=NO_ANSWER, fault=Fault.UNREADABLE, error="crawlkit could not read the page")


def html_text(headers: Headers, body: bytes) -> str:
    """Return the body of an HTML response, decoded as a browser would. It is empty for any other type."""
    media_type = media.type_of(headers, body)
    return charsets.decode(body, media.content_type(headers), media_type).text if media_type in media.HTML_TYPES else ""


def _first(headers: Headers, name: bytes) -> str | None:
    values = headers.get(name)
    return values[0].decode("latin-1") if values else None


def _announced_length(headers: Headers) -> int | None:
    length = headers.get(b"Content-Length", [b""])[0]
    return int(length) if length.isdigit() and len(length) <= _MOST_DIGITS else None
