"""What passes through Redis for each request. It is JSON and raw bodies, and never names code to run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, Self

import orjson
from redis import RedisError

from crawlkit.http_messages import FetchRequest, FetchResponse, Read
from crawlkit.links.link import Link
from crawlkit.outcomes import Fault, FetchError
from crawlkit.parsing.document import Document

# The kinds of field in an entry of the answers stream. A field's name is its kind, then the task's id.
SENT = b"s"  # the request has left
RETURNED = b"r"  # the worker will not finish it
BODY = b"b"  # comes just before its result
RESULT = b"a"

_ASK = ("url", "method", "timeout", "max_bytes", "truncate", "keep_partial", "fresh", "resend")
_ANSWER = ("status", "body_read", "partial", "wire_bytes", "seconds", "ip", "protocol", "size", "certificate_expires")
_FACTS = tuple(field.name for field in fields(Document) if field.name != "links")
_link_row = attrgetter(*(field.name for field in fields(Link)))


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise RedisError("the crawl's keys hold something that crawlkit did not write") from error


@dataclass(slots=True)
class Task:
    ask: FetchRequest
    page: str | None  # the URL to read a 2xx answer as. None: send the body instead
    paced: bool  # the lead waits to hear that the request has left
    private_hosts: bool

    def encode(self) -> bytes:
        ask = {name: getattr(self.ask, name) for name in _ASK}
        ask["direct"] = self.ask.proxy == ""  # a proxy's URL may hold a password, and never enters Redis
        headers = [_texts(pair) for pair in self.ask.headers if pair[0].lower() != b"proxy-authorization"]
        return orjson.dumps([ask, headers, self.ask.read.name, self.page, self.paced, self.private_hosts])

    @classmethod
    def decode(cls, encoded: bytes) -> Self:
        with decoding():
            plain, headers, read, *rest = orjson.loads(encoded)
            ask = FetchRequest(**{name: plain[name] for name in _ASK}, read=Read[read])
            ask.proxy = "" if plain["direct"] else None
            ask.headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
            return cls(ask, *rest)


@dataclass(slots=True)
class Result:
    answer: FetchResponse | FetchError
    document: Document | None = None

    def encode(self) -> bytes:
        """All but the body."""
        answer, document = self.answer, self.document
        if isinstance(answer, FetchError):
            return orjson.dumps({"error": [answer.kind, str(answer), answer.status, answer.transient]})
        message: dict[str, Any] = {
            "answer": {name: getattr(answer, name) for name in _ANSWER},
            "headers": [_texts([name, *values]) for name, values in answer.headers.items()],
        }
        if document:
            message["facts"] = {name: getattr(document, name) for name in _FACTS}
            message["links"] = list(zip(*map(_link_row, document.links), strict=True))  # columns load faster
        return orjson.dumps(message)

    @classmethod
    def decode(cls, encoded: bytes, body: bytes) -> Self:
        with decoding():
            message = orjson.loads(encoded)
            if "error" in message:
                kind, *rest = message["error"]
                return cls(FetchError(Fault(kind), *rest))
            answer = FetchResponse(**message["answer"], body=body)
            for name, *values in message["headers"]:
                answer.headers[name.encode("latin-1")] = [value.encode("latin-1") for value in values]
            if "facts" not in message:
                return cls(answer)
            columns = message["links"]
            document = Document(list(map(Link, *columns)) if columns else [], **message["facts"])
            if document.markup_errors:
                document.markup_errors = [(line, text) for line, text in document.markup_errors]
            return cls(answer, document)


def _texts(values: list[bytes] | tuple[bytes, ...]) -> list[str]:
    return [value.decode("latin-1") for value in values]
