"""Scrapy's own settings: those that stand for an option, and those that a `SiteSpider` cannot follow."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import scrapy
from scrapy.settings import BaseSettings, Settings
from scrapy.utils.reactor import is_asyncio_reactor_installed, is_reactor_installed

from crawlkit.errors import OptionError
from crawlkit.options import DECLARED, Options
from crawlkit.options.layers import SETTING_PREFIX, setting_name
from crawlkit.parsing.robots import product_token

_ASYNCIO_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
_GETTERS: dict[type, Callable[[BaseSettings, str], Any]] = {
    bool: BaseSettings.getbool,
    int: BaseSettings.getint,
    float: BaseSettings.getfloat,
    str: BaseSettings.get,
}
# The beginnings of the names of settings that have no effect, and what there is in their place.
_INSTEAD = {
    "JOBDIR": "use out and resume",
    "SCHEDULER": "crawl.db is the queue; use resume or redis_url",
    "DUPEFILTER_ REQUEST_FINGERPRINTER_": "each URL is requested once; use drop_params or link_filters",
    "DEPTH_PRIORITY DEPTH_STATS_ REDIRECT_PRIORITY_ RETRY_PRIORITY_": "the crawl is breadth-first; use max_depth",
    "REDIRECT_ENABLED": "use max_redirects=0",
    "METAREFRESH_": "a refresh is a link; use tags",
    "CRAWLSPIDER_FOLLOW_LINKS": "use follow",
    "RANDOMIZE_DOWNLOAD_DELAY DOWNLOAD_DELAY_JITTER CONCURRENT_REQUESTS_PER_IP": "use delay and concurrency",
    "ROBOTSTXT_PARSER": "use robots and robots_agent",
    "RETRY_GIVE_UP_": "use logs=error_reply",
}
_INSTEAD_WITH_OWN_HANDLER = {
    "DOWNLOAD_BIND_ADDRESS": "use bind",
    "DOWNLOAD_TLS_ DOWNLOADER_CLIENT": "use verify_tls and ca_file",
    "DOWNLOAD_WARNSIZE DOWNLOAD_FAIL_ON_DATALOSS COMPRESSION_ENABLED": "use max_bytes",
    "DNS TWISTED_DNS_ HTTP2_ HTTPX_ RETRY_EXCEPTIONS": "it needs another handler in DOWNLOAD_HANDLERS",
}


def own_settings(settings: BaseSettings) -> Mapping[str, Any]:
    return {name: settings[name] for name in settings if str(name).startswith(SETTING_PREFIX)}


def with_stock_settings(options: Options, settings: BaseSettings, site_spider: bool) -> Options:
    """Fill what no option says from Scrapy's settings. A `SiteSpider` takes only those that a user has set."""
    given = set(options.given)
    if options.folder:  # which implies that robots.txt is not obeyed
        given.add("robots")
    values: dict[str, Any] = {}
    for name, option in DECLARED.items():
        stock = option.stock
        if not stock or name in given or settings.get(stock.name) is None:
            continue
        if site_spider and not settings.getpriority(stock.name):
            continue
        if not site_spider and (stock.site_spider_only or not option.any_spider):
            continue
        try:
            value = _GETTERS[type(option.default)](settings, stock.name)
        except ValueError:
            raise OptionError(f"{stock.name}: {settings[stock.name]!r} is not a value that it can have") from None
        values[name] = stock.if_zero if stock.if_zero and value == 0 else value
    agent = settings.get("ROBOTSTXT_USER_AGENT") or values.get("user_agent")
    if agent and "robots_agent" not in given:
        values["robots_agent"] = product_token(agent)
    return options.with_values(**values)


def only_for_site_spider(settings: BaseSettings) -> list[str]:
    """Return the `CRAWLKIT_*` settings that do nothing for another spider."""
    followed = {setting_name(name) for name, option in DECLARED.items() if option.any_spider}
    return sorted(own_settings(settings).keys() - followed)


def without_effect(settings: BaseSettings, own_handler: bool) -> Iterator[str]:
    """Yield each setting that a user has changed in vain, with what to use."""
    defaults = Settings()
    changed = sorted(str(name) for name in settings if settings.getpriority(name))
    instead = _INSTEAD | _INSTEAD_WITH_OWN_HANDLER if own_handler else _INSTEAD
    for beginnings, advice in instead.items():
        for name in changed:
            if name.startswith(tuple(beginnings.split())) and str(settings[name]) != str(defaults[name]):
                yield f"{name} ({advice})"


def require_scrapy() -> None:
    """Refuse a Scrapy before 2.17, which changes some URLs on their way to the server."""
    if scrapy.version_info < (2, 17):
        raise OptionError(f"the site spider needs Scrapy 2.17 or later, and this is {scrapy.__version__}")


def require_asyncio(settings: BaseSettings) -> None:
    """Refuse another reactor than asyncio's, on which every request would fail with a message that names no cause."""
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        return
    wanted = not settings.getbool("TWISTED_REACTOR_ENABLED", True) or settings["TWISTED_REACTOR"] == _ASYNCIO_REACTOR
    if not (is_asyncio_reactor_installed() if is_reactor_installed() else wanted):
        raise OptionError(f"TWISTED_REACTOR: crawlkit needs Scrapy's default, {_ASYNCIO_REACTOR}")
