"""The add-ons that bring crawlkit's components into a crawler. What a project has chosen itself stands."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from crawlkit import settings as project
from crawlkit.downloadhandlers.choice import choose_handlers
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.engine.stock_settings import require_asyncio, without_effect
from crawlkit.errors import OptionError
from crawlkit.spidermiddlewares.relativity import BY_ADDON

_DOWNLOADER = "DOWNLOADER_MIDDLEWARES"
_SPIDER = "SPIDER_MIDDLEWARES"
_PIPELINES = "ITEM_PIPELINES"
_COOKIES = "crawlkit.downloadermiddlewares.cookies.CookiesMiddleware"
_PLENTY = 2000  # more requests than the scheduler ever lets go. Some download handlers take 0 for none
_ALWAYS = 100  # a priority above the command line's, for a setting that has been read into an option
# A plain request that a filter drops must not count as seen, so there uniqueness comes last.
_FOR_PLAIN_REQUESTS = {"RelativityMiddleware": 520, "FilterGroupMiddleware": 510, "UniquenessMiddleware": 500}
_PORTS = {"TelnetConsole": "TELNETCONSOLE_ENABLED", "RemoteControl": "REMOTE_CONTROL_ENABLED"}
_SUPERSEDED = {"RobotsMiddleware": "RobotsTxtMiddleware", "RetryMiddleware": "RetryMiddleware"}


class Addon:
    """Enables the six middlewares, and the pipelines if `CRAWLKIT_OUT` is set: `ADDONS = {"crawlkit.Addon": 500}`."""

    def __init__(self, crawler: Crawler | None = None) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        if SiteAddon in settings.getdict("ADDONS"):
            return
        if self._crawler:
            require_asyncio(settings)
        settings.set(BY_ADDON, True, "addon")
        names = [_DOWNLOADER, _SPIDER]
        if settings.get("CRAWLKIT_OUT"):
            names.append(_PIPELINES)
        for name in names:
            for path, priority in getattr(project, name).items():
                short = path.rpartition(".")[2]
                if priority is not None and short in _SUPERSEDED:
                    _supersede(settings, name, _SUPERSEDED[short], path)
                elif priority is not None:
                    _offer(settings, name, {path: _FOR_PLAIN_REQUESTS.get(short, priority)})
        if settings.get("CRAWLKIT_CONCURRENCY"):
            settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", settings.getint("CRAWLKIT_CONCURRENCY"), "addon")
        # Scrapy's fingerprint takes `?a=1&b=2` and `?b=2&a=1` for one resource.
        settings.set("DUPEFILTER_CLASS", "crawlkit.spidermiddlewares.dupefilter.DupeFilter", "addon")


class SiteAddon(SiteComponent):
    """What a `SiteSpider` brings along. It is the last add-on, so that it sees what the others have set."""

    PRIORITY = 1_000_000

    def update_settings(self, settings: BaseSettings) -> None:
        crawl, plan = self._crawl, self._crawl.plan
        if settings.getpriority("CONCURRENT_REQUESTS") and (most := settings.getint("CONCURRENT_REQUESTS")):
            crawl.most_requests = most
            plan.options = plan.options.with_values(concurrency=min(plan.options.concurrency, most))
        options = plan.options
        self._own_handler = choose_handlers(crawl)
        if plan.is_crawl and (in_vain := list(without_effect(settings, bool(self._own_handler)))):
            crawl.notices.add(f"these settings have no effect on this spider: {', '.join(in_vain)}")
        self._add_components(settings, plan.is_crawl)
        if options.keeps_session:
            _require_cookies(settings, "login" if options.login else "cookies_file")
        # Scrapy's downloader must not apply the limits and the pace a second time.
        settings.setdict(
            {"CONCURRENT_REQUESTS": _PLENTY, "CONCURRENT_REQUESTS_PER_DOMAIN": _PLENTY, "DOWNLOAD_DELAY": 0}, _ALWAYS
        )
        settings.setdict({"USER_AGENT": options.user_agent, "DOWNLOAD_TIMEOUT": options.timeout}, _ALWAYS)
        settings.setdict({"DOWNLOAD_MAXSIZE": options.max_bytes}, _ALWAYS)
        headers = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
        if settings.getpriority("DEFAULT_REQUEST_HEADERS"):
            headers = settings.getdict("DEFAULT_REQUEST_HEADERS")
        settings.set("DEFAULT_REQUEST_HEADERS", {"User-Agent": options.user_agent} | headers, _ALWAYS)
        defaults: dict[str, Any] = {
            "CONCURRENT_ITEMS": 1,  # the default starts 100 tasks for every response
            "DOWNLOAD_VERIFY_CERTIFICATES": options.verify_tls,
            **dict.fromkeys(_PORTS.values(), False),  # a crawl opens no port
            "WARN_ON_GENERATOR_RETURN_VALUE": plan.needs_bodies,
        }
        if settings.get("LOG_LEVEL") not in ("DEBUG", 10):
            defaults["LOG_FORMATTER"] = "crawlkit.extensions.log_formatter.QuietFormatter"
        settings.setdict(defaults, "default")

    def _add_components(self, settings: BaseSettings, is_crawl: bool) -> None:
        for name in (_DOWNLOADER, _SPIDER, _PIPELINES):
            _offer(settings, name, getattr(project, name))
        # Scrapy's own, where crawlkit's do their work.
        unused = {"OffsiteMiddleware", "UserAgentMiddleware", "MetaRefreshMiddleware", "CookiesMiddleware", "LogCount"}
        unused |= {"DepthMiddleware", "StartSpiderMiddleware", "MetaCopyDetectionMiddleware"}
        if self._own_handler:
            unused |= {"DownloadTimeoutMiddleware", "HttpCompressionMiddleware", "HttpProxyMiddleware"}
        if not settings.getpriority("URLLENGTH_LIMIT"):
            unused.add("UrlLengthMiddleware")
        if not settings.getpriority("REFERRER_POLICY"):
            _supersede(settings, _SPIDER, "RefererMiddleware", "crawlkit.spidermiddlewares.referer.RefererMiddleware")
        unused |= {short for short, switch in _PORTS.items() if not _is_chosen(settings, switch)}
        for name in (_DOWNLOADER, _SPIDER, "EXTENSIONS"):
            _leave_out(settings, name, unused)
        own = {
            "crawlkit.downloadermiddlewares.external_cache.ExternalCacheMiddleware": 75,
            "crawlkit.downloadermiddlewares.accept.AcceptMiddleware": 960,
            "crawlkit.downloadermiddlewares.session.SessionMiddleware": 552,
            _COOKIES: 700,
            _stock(settings, _DOWNLOADER)["DefaultHeadersMiddleware"]: 940,  # after whatever a user's would set
            "crawlkit.downloadermiddlewares.credentials.CredentialsMiddleware": 100_000,
        }
        if not self._own_handler:
            own["crawlkit.downloadermiddlewares.private_hosts.PrivateHostsMiddleware"] = 50
        _offer(settings, _DOWNLOADER, own)
        if not is_crawl:
            return
        _offer(settings, _DOWNLOADER, {"crawlkit.downloadermiddlewares.watch.WatchMiddleware": 555})
        verdicts = tuple(map(load_object, project.SPIDER_MIDDLEWARES))
        places = [at for key, at in settings.getdict(_SPIDER).items() if at and issubclass(load_object(key), verdicts)]
        after_verdicts = min(map(int, places), default=min(project.SPIDER_MIDDLEWARES.values())) - 10
        _offer(settings, _SPIDER, {"crawlkit.spidermiddlewares.follow.FollowMiddleware": after_verdicts})
        _offer(settings, _SPIDER, {"crawlkit.spidermiddlewares.completion.CompletionMiddleware": -1})
        _offer(settings, _PIPELINES, {"crawlkit.pipelines.store.StorePipeline": -1})
        extensions = ("lifecycle.Lifecycle", "progress.Progress", "job_archive.JobArchive")
        _offer(settings, "EXTENSIONS", {f"crawlkit.extensions.{name}": 0 for name in extensions})
        settings.set("SCHEDULER", "crawlkit.frontier.scheduler.FrontierScheduler", _ALWAYS)


def _require_cookies(settings: BaseSettings, option: str) -> None:
    places = {load_object(key): place for key, place in settings.getdict(_DOWNLOADER).items()}
    if not settings.getbool("COOKIES_ENABLED") or places.get(load_object(_COOKIES)) is None:
        raise OptionError(f"{option}: it needs COOKIES_ENABLED and {_COOKIES}")


def _offer(settings: BaseSettings, name: str, components: dict[str, Any]) -> None:
    for path, priority in components.items():
        settings.setdefault_in_component_priority_dict(name, load_object(path), priority)


def _leave_out(settings: BaseSettings, name: str, class_names: set[str]) -> None:
    """Take stock components out of the defaults. One that is only set to None is imported all the same."""
    base = f"{name}_BASE"
    kept = {path: settings[base][path] for short, path in _stock(settings, name).items() if short not in class_names}
    settings.set(base, kept, settings.getpriority(base) or 0)


def _is_chosen(settings: BaseSettings, switch: str) -> bool:
    """Tell whether the project itself has turned a setting on."""
    return bool(settings.getpriority(switch)) and settings.getbool(switch)


def _stock(settings: BaseSettings, name: str) -> dict[str, str]:
    """Return the import path of each component that this version of Scrapy has on, by its class name."""
    return {path.rpartition(".")[2]: path for path in settings[f"{name}_BASE"]}


def _supersede(settings: BaseSettings, name: str, stock_name: str, path: str) -> None:
    """Take the stock middleware's place. If the project has switched that off, it has its own plans."""
    own: dict[Any, int | None] = {load_object(key): place for key, place in settings.getdict(name).items()}
    stock_path = _stock(settings, name)[stock_name]
    ours = load_object(path)
    place = own.get(stock := load_object(stock_path), settings[f"{name}_BASE"][stock_path])
    if place is not None and own.get(ours, place) is not None:
        # By its path, since Scrapy 2.13 and 2.14 take a class for another component than the one that is on.
        others = {key: value for key, value in settings.getdict(name).items() if load_object(key) is not stock}
        settings.set(name, others | {stock_path: None}, settings.getpriority(name) or 0)
        settings.setdefault_in_component_priority_dict(name, ours, place)
