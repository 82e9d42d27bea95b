"""Scrapy's own settings: those that stand for an option, and those that a `SiteSpider` cannot follow."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import scrapy
from scrapy.settings import BaseSettings, Settings
from scrapy.utils.reactor import is_asyncio_reactor_installed, is_reactor_installed

from crawlkit.errors import OptionError
from crawlkit.options import Options
from crawlkit.parsing.robots import product_token

_Readers = dict[str, tuple[str, Callable[[BaseSettings, str], Any]]]

_ASYNCIO_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
_FOR_ANY_SPIDER: _Readers = {
    "retries": ("RETRY_TIMES", BaseSettings.getint),
    "robots": ("ROBOTSTXT_OBEY", BaseSettings.getbool),
    "user_agent": ("USER_AGENT", BaseSettings.get),
    "concurrency": ("CONCURRENT_REQUESTS_PER_DOMAIN", BaseSettings.getint),
}
# With any other spider, Scrapy's own components still apply these.
_FOR_SITE_SPIDER: _Readers = {
    "delay": ("DOWNLOAD_DELAY", BaseSettings.getfloat),
    "timeout": ("DOWNLOAD_TIMEOUT", BaseSettings.getfloat),
    "max_depth": ("DEPTH_LIMIT", lambda settings, name: settings.getint(name) or -1),
    "max_bytes": ("DOWNLOAD_MAXSIZE", lambda settings, name: settings.getint(name) or 2**40),
    "max_redirects": ("REDIRECT_MAX_TIMES", BaseSettings.getint),
    "verify_tls": ("DOWNLOAD_VERIFY_CERTIFICATES", BaseSettings.getbool),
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
# The options that the middlewares and pipelines follow with any spider.
_FOR_COMPONENTS = {
    *("url", "out", "profile", "quiet", "tags", "fail_on", "baseline", "ignore", "ignore_file", "accept"),
    *("concurrency", "delay", "delay_scope", "retries", "retry_delay", "robots", "robots_agent", "user_agent"),
    *("subdomains", "domain_regex", "stay_under", "filters", "link_filters", "nofollow", "graph", "report"),
    *("logs", "log_formats", "log_dir", "log_rewrite", "log_keep", "csv_separator", "sitemap"),
    *("sitemap_name", "sitemap_index_name", "sitemap_numbered", "sitemap_url", "sitemap_max_urls", "sitemap_max_mb"),
    *("sitemap_tags", "sitemap_gzip", "sitemap_force"),
}


def own_settings(settings: BaseSettings) -> Mapping[str, Any]:
    return {name: settings[name] for name in settings if str(name).startswith("CRAWLKIT_")}


def with_stock_settings(options: Options, settings: BaseSettings, site_spider: bool) -> Options:
    """Fill what no option says from Scrapy's settings. A `SiteSpider` takes only those that a user has set."""
    given = options.model_fields_set | ({"robots"} if options.folder else set())
    values = {}
    for option, (name, read) in (_FOR_ANY_SPIDER | (_FOR_SITE_SPIDER if site_spider else {})).items():
        if option not in given and settings.get(name) is not None and (settings.getpriority(name) or not site_spider):
            try:
                values[option] = read(settings, name)
            except ValueError:
                raise OptionError(f"{name}: {settings[name]!r} is not a value that it can have") from None
    agent = settings.get("ROBOTSTXT_USER_AGENT") or values.get("user_agent")
    if agent and "robots_agent" not in given:
        values["robots_agent"] = product_token(agent)
    return options.model_copy(update=values)


def only_for_site_spider(settings: BaseSettings) -> list[str]:
    """The `CRAWLKIT_*` settings that do nothing for another spider."""
    options = {name: name.removeprefix("CRAWLKIT_").lower() for name in sorted(own_settings(settings))}
    return [name for name, option in options.items() if option not in _FOR_COMPONENTS]


def without_effect(settings: BaseSettings, own_handler: bool) -> Iterator[str]:
    """Each setting that a user has changed in vain, with what to use."""
    defaults, changed = Settings(), sorted(str(name) for name in settings if settings.getpriority(name))
    for beginnings, advice in (_INSTEAD | (_INSTEAD_WITH_OWN_HANDLER if own_handler else {})).items():
        for name in changed:
            if name.startswith(tuple(beginnings.split())) and str(settings[name]) != str(defaults[name]):
                yield f"{name} ({advice})"


def require_scrapy() -> None:
    """Before 2.17, Scrapy changes some URLs on their way to the server."""
    if scrapy.version_info < (2, 17):
        raise OptionError(f"the site spider needs Scrapy 2.17 or later, and this is {scrapy.__version__}")


def require_asyncio(settings: BaseSettings) -> None:
    """On another reactor, every request would fail with a message that names no cause."""
    with suppress(RuntimeError):
        asyncio.get_running_loop()
        return
    wanted = not settings.getbool("TWISTED_REACTOR_ENABLED", True) or settings["TWISTED_REACTOR"] == _ASYNCIO_REACTOR
    if not (is_asyncio_reactor_installed() if is_reactor_installed() else wanted):
        raise OptionError(f"TWISTED_REACTOR: crawlkit needs Scrapy's default, {_ASYNCIO_REACTOR}")
