"""The `folder` option: answering requests from files on disk."""

import os
from io import BytesIO, FileIO
from time import monotonic
from typing import BinaryIO

from crawlkit import urls
from crawlkit.downloadhandlers.body import Body, tokens
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.inputs.file_types import content_type
from crawlkit.inputs.host import Entry, FileHost, Served
from crawlkit.urls.outcomes import Fault, FetchError
from crawlkit.urls.scope import is_outside_mount

_LEAST_BLOCK = 4096
_BLOCK = 256 * 1024


class Folder:
    """Makes responses of what a `FileHost` serves."""

    def __init__(self, host: FileHost, check_external: bool = False) -> None:
        self.host = host
        self._check_external = check_external

    def serves(self, url: str) -> bool:
        """Tell whether the folder answers for a URL.

        The live host is asked only about links to what it has beside the folder, and only with `check_external`.
        """
        if not self.host.serves(url):
            return False
        is_neighbour = self._check_external and is_outside_mount(url, self.host.base)
        return not is_neighbour or urls.path(url).endswith(("/robots.txt", "/sitemap.xml"))

    def answer(self, request: FetchRequest) -> FetchResponse:
        """Answer a request. Raises `FetchError` for a body over `max_bytes`, and for a page that is no text."""
        started = monotonic()
        try:
            response = _response(self.host.lookup(request.url.partition("#")[0]), request)
        except FetchError:
            raise
        except ValueError as error:
            raise FetchError(Fault.UNREADABLE, str(error), transient=False) from None
        except OSError as error:
            response = _bodiless(request, FetchResponse(403 if isinstance(error, PermissionError) else 404))
        response.seconds = monotonic() - started
        return response


def _response(served: Served, request: FetchRequest) -> FetchResponse:
    if served.file:
        return _serve(served.file, request)
    if served.html is not None:
        page = served.html.encode()
        headers = {b"Content-Type": [b"text/html; charset=utf-8"], b"Content-Length": [b"%d" % len(page)]}
        return _with_body(request, FetchResponse(200, headers), BytesIO(page))
    headers = {b"Location": [served.location.encode()]} if served.location else {b"Content-Type": [b"text/plain"]}
    return _bodiless(request, FetchResponse(served.status, headers))


def _bodiless(request: FetchRequest, response: FetchResponse) -> FetchResponse:
    Body(request, response).end()
    return response


def _serve(file: Entry, request: FetchRequest) -> FetchResponse:
    with FileIO(file) as stream:
        facts = os.fstat(stream.fileno())
        # Reproducible builds give every file the same mtime, but nothing can set ctime back.
        etag = b'"%x-%x-%x"' % (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
        known = tokens([value for name, value in request.headers if name.lower() == b"if-none-match"])
        if any(tag.removeprefix(b"w/") in (etag, b"*") for tag in known):
            return _bodiless(request, FetchResponse(304, {b"Etag": [etag]}))
        # No Last-Modified: a checkout's times are the clock's, and would end up as the sitemap's lastmod.
        headers = {
            b"Content-Type": [content_type(file.name).encode()],
            b"Content-Length": [b"%d" % facts.st_size],
            b"Etag": [etag],
        }
        return _with_body(request, FetchResponse(200, headers), stream)


def _with_body(request: FetchRequest, response: FetchResponse, stream: BinaryIO) -> FetchResponse:
    if request.method == "HEAD":
        return _bodiless(request, response)
    body = Body(request, response)
    try:
        body.check_announced_size()
        size = min(
            max(response.size or 0, _LEAST_BLOCK), _BLOCK
        )  # a read first takes all the memory that it is allowed
        while body.wanted and (block := stream.read(size)):
            response.wire_bytes += len(block)
            body.feed(block)
    except FetchError as error:
        body.end_early(error)
    else:
        body.end()
    return response
