"""Tells which pages need the browser, and puts what it makes of one into the response."""

import re
from typing import Any

from scrapy.http import HtmlResponse, Response

from crawlkit.downloadhandlers.browser.rendered_page import RenderedPage
from crawlkit.parsing import charsets, media
from crawlkit.parsing.media import type_of

RENDERED = "rendered"  # a response's flag

# A page with none of these would come out of the browser with the links that it went in with.
_ACTIVE = re.compile(r"[<:]script|javascript:|shadowrootmode|[\s\"'/]on[a-z]{3,30}\s*=", re.IGNORECASE)


def with_rendering(response: Response, page: RenderedPage) -> Response:
    """Return a copy of the response with the rendered markup, or the response itself if there is none."""
    if page.content_type is None:
        return response
    attributes = {name: getattr(response, name) for name in Response.attributes}
    attributes.update(body=page.body, status=page.status or response.status, flags=[*response.flags, RENDERED])
    rendered = HtmlResponse(**attributes, encoding=page.codec)
    rendered.headers["Content-Type"] = page.content_type
    rendered.headers.pop("Content-Length", None)
    return rendered


def needs_browser(response: Response) -> bool:
    """Whether the response is a 2xx HTML page with scripts."""
    headers: Any = dict(response.headers)
    kind = type_of(headers, response.body)
    if kind not in media.HTML_TYPES or not 200 <= response.status < 300:
        return False
    return bool(_ACTIVE.search(charsets.decode(response.body, response.headers.get("Content-Type"), kind).text))
