"""What the lead and a worker tell each other. It is plain data, and never names code to run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from enum import IntEnum, auto
from operator import attrgetter
from typing import Any, Self

from redis import RedisError
from scrapy import Request
from scrapy.http import Response

from crawlkit.downloadhandlers.browser.rendering import Rendering
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse, Read
from crawlkit.parsing.document import Document
from crawlkit.parsing.session_signs import Sign
from crawlkit.urls.outcomes import Fault, FetchError
from crawlkit.workers.shared.known_links import KnownLinks

_LARGEST_NUMBER = 2**63 - 1  # a site can give any Content-Length
_ASK = ("url", "method", "timeout", "max_bytes", "truncate", "keep_partial", "fresh", "resend")
_ask_row = attrgetter(*_ASK)
_answer_row = attrgetter(*(field.name for field in fields(FetchResponse)))
_rendering_row = attrgetter(*(field.name for field in fields(Rendering)))


class Kind(IntEnum):
    """The first value of a message. The comments name the rest."""

    # From the lead.
    JOB = auto()  # its number, a `Job`
    CANCEL = auto()  # a job's number
    HELD = auto()  # a load's number, whether it waits for its host's pace
    LOADED = auto()  # a load's number, its answer or None
    WITHHELD = auto()  # a load's number; the answer holds a secret
    # From a worker.
    READY = auto()  # whether it has a browser
    SENT = auto()  # a job's number; its request has left
    DONE = auto()  # a job's number, a `Result`
    UNFINISHED = auto()  # a job's number, an `Unfinished`
    LOAD = auto()  # its number, a `PageRequest`
    DROP = auto()  # a load's number
    NOTICE = auto()  # its text
    LEAVING = auto()  # it wants no more jobs


class Unfinished(IntEnum):
    RETURNED = auto()
    LOST = auto()
    SECRET = auto()  # rendering the page would put a credential in Redis


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise RedisError("the crawl's keys hold something that crawlkit did not write") from error


@dataclass(slots=True)
class Job:
    """Fetch `ask`, or else start from `answer`. Render it, if there is a time for that. Then read it."""

    ask: FetchRequest
    page: str | None  # the URL to read a 2xx answer as. None: send the body instead
    paced: bool = False  # the lead waits to hear that the request has left
    private_hosts: bool = False
    render_timeout: float | None = None
    answer: FetchResponse | None = None

    def encode(self) -> tuple[Any, ...]:
        ask = self.ask
        headers = [pair for pair in ask.headers if pair[0].lower() != b"proxy-authorization"]
        is_direct = ask.proxy == ""  # a proxy's URL may hold a password, and never enters Redis
        rest = self.page, self.paced, self.private_hosts, self.render_timeout
        return _ask_row(ask), headers, ask.read.name, is_direct, encode_answer(self.answer), *rest

    @classmethod
    def decode(cls, encoded: tuple[Any, ...]) -> Self:
        row, headers, read, is_direct, answer, page, paced, private_hosts, render_timeout = encoded
        ask = FetchRequest(**dict(zip(_ASK, row, strict=True)), headers=list(headers), read=Read[read])
        ask.proxy = "" if is_direct else None
        return cls(ask, page, paced, private_hosts, render_timeout, decode_answer(answer))


@dataclass(slots=True)
class Result:
    error: FetchError | None = None
    answer: FetchResponse | None = None  # if the job was to fetch
    rendering: Rendering | None = None
    document: Document | None = None
    sign: Sign | None = None  # of the session, in a page that was read

    def encode(self, known: KnownLinks) -> tuple[Any, ...]:
        """Raises `TypeError` if the document cannot be packed."""
        error = self.error and (str(self.error.kind), str(self.error), self.error.status, self.error.transient)
        rendering = self.rendering and _rendering_row(self.rendering)
        return error, encode_answer(self.answer), rendering, self.document and known.pack(self.document), self.sign

    @classmethod
    def decode(cls, encoded: tuple[Any, ...], known: KnownLinks) -> Self:
        error, answer, rendering, document, sign = encoded
        return cls(
            error and FetchError(Fault(error[0]), *error[1:]),
            decode_answer(answer),
            rendering and Rendering(*rendering),
            document and known.unpack(*document),
            None if sign is None else Sign(sign),
        )


def encode_answer(answer: FetchResponse | None) -> tuple[Any, ...] | None:
    if answer is None:
        return None
    answer.size = answer.size and min(answer.size, _LARGEST_NUMBER)
    return tuple(_answer_row(answer))


def decode_answer(row: tuple[Any, ...] | None) -> FetchResponse | None:
    if row is None:
        return None
    answer = FetchResponse(*row)
    answer.headers = {name: list(values) for name, values in answer.headers.items()}
    return answer


def response_of(url: str, answer: FetchResponse) -> Response:
    request = Request(url, meta={"verbatim_url": True})
    response = Response(request.url, answer.status, body=answer.body, request=request)
    dict.update(response.headers, answer.headers)
    return response
