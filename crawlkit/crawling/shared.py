"""What the components of one crawler share, whether its spider is a `SiteSpider` or any other."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.reactor import is_asyncio_reactor_installed, is_reactor_installed

from crawlkit.errors import OptionError
from crawlkit.options import Options, resolve
from crawlkit.parsing.robots import product_token

if TYPE_CHECKING:
    from crawlkit.crawling.session import Session

T = TypeVar("T")

logger = logging.getLogger("crawlkit")

_ASYNCIO_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
_STOCK_SETTINGS: dict[str, tuple[str, Callable[[BaseSettings, str], Any]]] = {
    "retries": ("RETRY_TIMES", BaseSettings.getint),
    "robots": ("ROBOTSTXT_OBEY", BaseSettings.getbool),
    "user_agent": ("USER_AGENT", BaseSettings.get),
    "concurrency": ("CONCURRENT_REQUESTS_PER_DOMAIN", BaseSettings.getint),
}
# With any other spider, Scrapy's own downloader still applies these.
_SITE_SPIDER_ONLY: dict[str, tuple[str, Callable[[BaseSettings, str], Any]]] = {
    "delay": ("DOWNLOAD_DELAY", BaseSettings.getfloat),
    "timeout": ("DOWNLOAD_TIMEOUT", BaseSettings.getfloat),
}


def shared(crawler: Crawler, make: Callable[[Crawler], T]) -> T:
    """The crawler's one result of `make`."""
    made: dict[Any, T] = vars(crawler).setdefault("_crawlkit", {})
    if make not in made:
        made[make] = make(crawler)
    return made[make]


def session_of(crawler: Crawler) -> Session | None:
    return getattr(crawler.spider, "_session", None)


def options_of(crawler: Crawler) -> Options:
    session = session_of(crawler)
    return session.options if session else shared(crawler, _options_from_settings)


def own_settings(settings: BaseSettings) -> Mapping[str, Any]:
    return {name: settings[name] for name in settings if str(name).startswith("CRAWLKIT_")}


def with_stock_settings(options: Options, settings: BaseSettings, site_spider: bool) -> Options:
    """Fill what no option says from Scrapy's settings. A `SiteSpider` takes only those that a user has set."""
    if site_spider:
        require_asyncio(settings)
    given = options.model_fields_set | ({"robots"} if options.folder else set())
    values = {
        option: read(settings, name)
        for option, (name, read) in (_STOCK_SETTINGS | (_SITE_SPIDER_ONLY if site_spider else {})).items()
        if option not in given and settings.get(name) is not None and (settings.getpriority(name) or not site_spider)
    }
    agent = settings.get("ROBOTSTXT_USER_AGENT") or values.get("user_agent")
    if agent and "robots_agent" not in given:
        values["robots_agent"] = product_token(agent)
    return options.model_copy(update=values)


def require_asyncio(settings: BaseSettings) -> None:
    """On another reactor, every request would fail with a message that names no cause."""
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        return
    wanted = not settings.getbool("TWISTED_REACTOR_ENABLED") or settings["TWISTED_REACTOR"] == _ASYNCIO_REACTOR
    if not (is_asyncio_reactor_installed() if is_reactor_installed() else wanted):
        raise OptionError(f"TWISTED_REACTOR: crawlkit needs Scrapy's default, {_ASYNCIO_REACTOR}")


def notify(crawler: Crawler, message: str) -> None:
    session = session_of(crawler)
    if session:
        session.notice(message)
    else:
        logger.warning("%s", message)


def _options_from_settings(crawler: Crawler) -> Options:
    options = resolve({}, own_settings(crawler.settings), need_url=False)
    return with_stock_settings(options, crawler.settings, site_spider=False)
