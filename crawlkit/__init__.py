"""Map a website: its link graph, a sitemap fit to publish, and every broken link."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "1.2.0"

__all__ = [
    "Addon",
    "CrawlkitError",
    "Finding",
    "Link",
    "OptionError",
    "Page",
    "PageItem",
    "Referrer",
    "Result",
    "Scraper",
    "StorageError",
    "acrawl",
    "crawl",
    "load",
    "pages",
]

if TYPE_CHECKING:
    from crawlkit.addon import Addon
    from crawlkit.api.findings import Finding, Referrer
    from crawlkit.api.page import Page
    from crawlkit.api.result import Result, load
    from crawlkit.api.running import acrawl, crawl, pages
    from crawlkit.errors import CrawlkitError, OptionError, StorageError
    from crawlkit.items import PageItem
    from crawlkit.parsing.scraper import Scraper
    from crawlkit.urls.link import Link
else:
    # Imported on first use, so that the command's help and `load` do without Scrapy.
    _HOMES = {
        "addon": ("Addon",),
        "api.findings": ("Finding", "Referrer"),
        "api.page": ("Page",),
        "api.result": ("Result", "load"),
        "api.running": ("acrawl", "crawl", "pages"),
        "urls.link": ("Link",),
        "parsing.scraper": ("Scraper",),
        "items": ("PageItem",),
        "errors": ("CrawlkitError", "OptionError", "StorageError"),
    }
    _MODULES = ("linkextractors", "linkfilters", "linkhandlers", "linktransformers")

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
