"""One instance of each service for a crawler."""

from collections.abc import Callable
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from scrapy.crawler import Crawler

T = TypeVar("T")

_services: WeakKeyDictionary[Crawler, WeakValueDictionary[object, Any]] = WeakKeyDictionary()


def shared(crawler: Crawler, kind: Callable[..., T], make: Callable[[], T] | None = None) -> T:
    """The crawler's `kind`, made on first use by `make`, or else from the crawler. It lives while it is held."""
    made = _services.setdefault(crawler, WeakValueDictionary())
    service: T | None = made.get(kind)
    if service is None:
        service = made[kind] = make() if make else kind(crawler)
    return service


class Component:
    """Something that Scrapy builds from a crawler."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
