"""Tells which pages need the browser, and holds what it makes of one."""

import re
from dataclasses import dataclass, field
from typing import Any

from scrapy.http import HtmlResponse, Response

from crawlkit.parsing import charsets, media
from crawlkit.parsing.media import type_of
from crawlkit.parsing.reader import Scripted

RENDERED = "rendered"  # a response's flag

# A page with none of these would come out of the browser with the links that it went in with.
_ACTIVE = re.compile(r"[<:]script|javascript:|shadowrootmode|[\s\"'/]on[a-z]{3,30}\s*=", re.IGNORECASE)


@dataclass(slots=True)
class RenderedPage:
    """What the browser made of a page. It is plain data, which a worker can send."""

    content_type: str | None = None  # None: the browser gave no markup, so the page is read as it was served
    codec: str = "utf-8"
    body: bytes = b""
    failed_loads: list[str] = field(default_factory=list)  # URLs of data that a route requested in vain
    moved_to: str | None = None  # the address that the scripts left the visitor at, if they changed it
    status: int | None = None  # in place of the server's, for a route whose content is gone
    fault: str | None = None
    error: str | None = None  # the reason for `status` or `fault`
    was_still_growing: bool = False  # when the scrolling reached its limit

    def scripted(self) -> Scripted:
        """Return what the reader needs to know beside the markup."""
        return Scripted(self.failed_loads, self.moved_to, self.fault, self.error)

    def applied_to(self, response: Response) -> Response:
        """Return a copy of the response with the rendered markup, or the response itself if there is none."""
        if self.content_type is None:
            return response
        attributes = {name: getattr(response, name) for name in Response.attributes}
        attributes.update(body=self.body, status=self.status or response.status, flags=[*response.flags, RENDERED])
        rendered = HtmlResponse(**attributes, encoding=self.codec)
        rendered.headers["Content-Type"] = self.content_type
        rendered.headers.pop("Content-Length", None)
        return rendered


def needs_browser(response: Response) -> bool:
    """Whether the response is a 2xx HTML page with scripts."""
    headers: Any = dict(response.headers)
    kind = type_of(headers, response.body)
    if kind not in media.HTML_TYPES or not 200 <= response.status < 300:
        return False
    return bool(_ACTIVE.search(charsets.decode(response.body, response.headers.get("Content-Type"), kind).text))
