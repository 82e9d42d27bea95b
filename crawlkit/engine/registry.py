"""UNTIL-PATCHED: workers/ and spiders/reading.py still use these."""

from collections.abc import Callable
from typing import Any, TypeVar

from scrapy.crawler import Crawler

from crawlkit.engine.site_crawl import site_crawl_of

T = TypeVar("T")
_PARTS = {
    "Notices": "notices",
    "Stopper": "stopper",
    "EngineStopper": "stopper",
    "Frontier": "frontier",
    "Reader": "reader",
}


def shared(crawler: Crawler, kind: Callable[..., T]) -> T:
    crawl: Any = site_crawl_of(crawler)
    if kind.__name__ == "Crawl":
        return crawl  # type: ignore[no-any-return]
    name = _PARTS.get(kind.__name__, kind.__name__)
    if not hasattr(crawl, name):
        setattr(crawl, name, kind(crawler))
    return getattr(crawl, name)  # type: ignore[no-any-return]
