"""Scrapy's `Referer`, for the requests that a subclass makes itself."""

from scrapy import Request
from scrapy.http import Response
from scrapy.spidermiddlewares import referer

from crawlkit.engine import meta


class RefererMiddleware(referer.RefererMiddleware):
    """A link's request gets the header when it is sent, since the queue keeps no headers."""

    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        return request if meta.offered_in(request) else super().get_processed_request(request, response)
