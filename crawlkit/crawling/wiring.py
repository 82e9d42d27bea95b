"""The settings that make a crawler run a `SiteSpider`. They yield to whatever a user has set."""

from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name

from crawlkit import settings as project
from crawlkit.crawling.shortcuts import QuietFormatter, Stats
from crawlkit.options import Options
from crawlkit.spidermiddlewares.base import VerdictMiddleware

# Stock components whose work crawlkit's own do, or that would open a port.
_REPLACED = {
    "DOWNLOADER_MIDDLEWARES": (
        *(
            "OffsiteMiddleware",
            "RobotsTxtMiddleware",
            "DownloadTimeoutMiddleware",
            "DefaultHeadersMiddleware",
        ),
        *("UserAgentMiddleware", "RetryMiddleware", "MetaRefreshMiddleware", "HttpCompressionMiddleware"),
        *("CookiesMiddleware", "DownloaderStats"),
    ),
    "SPIDER_MIDDLEWARES": ("StartSpiderMiddleware", "UrlLengthMiddleware", "MetaCopyDetectionMiddleware"),
    "EXTENSIONS": ("TelnetConsole", "RemoteControl", "LogCount"),
}
# Those that only matter to requests that a subclass makes itself.
_FOR_PLAIN_REQUESTS = {
    "DOWNLOADER_MIDDLEWARES": ("RedirectMiddleware", "HttpAuthMiddleware"),
    "SPIDER_MIDDLEWARES": ("HttpErrorMiddleware", "RefererMiddleware", "DepthMiddleware"),
    "EXTENSIONS": (),
}

_RENDERING_HANDLER = "crawlkit.downloadhandlers.browser.handler.RenderHandler"


def wire(settings: BaseSettings, options: Options, plain_requests: bool) -> None:
    for name, replaced in _REPLACED.items():
        unused = {*replaced, *(() if plain_requests else _FOR_PLAIN_REQUESTS[name])}
        base = settings[f"{name}_BASE"]
        for path in [path for path in base if path.rpartition(".")[2] in unused]:
            del base[path]
    for name in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES"):
        for path, priority in getattr(project, name).items():
            if priority is not None:
                settings[f"{name}_BASE"][global_object_name(load_object(path))] = priority
    settings["DOWNLOADER_MIDDLEWARES_BASE"]["crawlkit.downloadermiddlewares.cookies.CookiesMiddleware"] = 700
    settings["DOWNLOADER_MIDDLEWARES_BASE"]["crawlkit.crawling.shortcuts.DownloaderStats"] = 850
    settings["SPIDER_MIDDLEWARES_BASE"]["crawlkit.spidermiddlewares.recorder.RecorderMiddleware"] = (
        _last_verdict(settings) - 1
    )
    settings.set("DOWNLOAD_HANDLERS_BASE", {}, "spider")
    handlers = settings["DOWNLOAD_HANDLERS"]
    for scheme in ("http", "https"):
        handlers.setdefault(scheme, _RENDERING_HANDLER if options.render else fetching_handler(options), "spider")
    own = {
        "SCHEDULER": "crawlkit.crawling.scheduler.FrontierScheduler",
        "DOWNLOADER": "crawlkit.crawling.downloader.Downloader",
        "CONCURRENT_REQUESTS": 0,  # the scheduler counts, by host
    }
    settings.setdict(own, "spider")
    defaults: dict[str, Any] = {
        "CONCURRENT_REQUESTS_PER_DOMAIN": options.concurrency,
        "CONCURRENT_ITEMS": 1,  # the default starts 100 tasks for every response
        "STATS_CLASS": Stats,
        "WARN_ON_GENERATOR_RETURN_VALUE": plain_requests,
    }
    if settings.get("LOG_LEVEL") not in ("DEBUG", 10):
        defaults["LOG_FORMATTER"] = QuietFormatter
    settings.setdict(defaults, "default")


def fetching_handler(options: Options) -> str:
    """The download handler that gets answers from the site. Rendering is a layer on top of it."""
    if options.redis_url:
        return "crawlkit.downloadhandlers.workers.lead.LeadHandler"
    return "crawlkit.crawling.handler.DownloadHandler"


def _last_verdict(settings: BaseSettings) -> int:
    enabled = settings.get_component_priority_dict_with_base("SPIDER_MIDDLEWARES")
    priorities = [
        int(enabled[path])
        for path in build_component_list(enabled)
        if isinstance(cls := load_object(path), type) and issubclass(cls, VerdictMiddleware)
    ]
    return min(priorities, default=min(project.SPIDER_MIDDLEWARES.values()))
