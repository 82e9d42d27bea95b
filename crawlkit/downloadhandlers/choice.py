"""Which download handler a `SiteSpider` gets. A project's own is kept, unless an option needs crawlkit's."""

from scrapy.utils.misc import load_object

from crawlkit.core.plan import Plan
from crawlkit.downloadhandlers.browser.program import find_browser
from crawlkit.engine.site_crawl import SiteCrawl
from crawlkit.errors import OptionError
from crawlkit.options import Affects, affecting
from crawlkit.workers.shared import require_redis


def choose_handlers(crawl: SiteCrawl) -> list[object]:
    """Set `DOWNLOAD_HANDLERS`. Return what crawlkit's handler will use, or nothing if another does the work.

    Scrapy only logs a handler that cannot be built, so whatever can refuse an option is built here.
    """
    crawler, plan = crawl.crawler, crawl.plan
    options = plan.options
    given = crawler.settings.getdict("DOWNLOAD_HANDLERS")
    path = "crawlkit.downloadhandlers.handler.DownloadHandler"
    parts = list[object]()
    others = [handler for scheme in ("http", "https") if (handler := given.get(scheme))]
    for handler in others:
        _refuse_what_it_cannot_give(plan, handler)
    if not others:
        parts.append(crawl.fetcher)
        if options.render and plan.is_crawl:
            find_browser(options)
        if options.redis_url and plan.is_crawl:
            require_redis()
            from crawlkit.workers.shared.lead import Lead

            path = "crawlkit.workers.shared.handler.LeadHandler"
            parts.append(Lead(crawl))
        if options.render and plan.is_crawl:
            crawler.settings.set("_CRAWLKIT_FETCHING_HANDLER", path)
            path = "crawlkit.downloadhandlers.browser.handler.RenderHandler"
            if options.redis_url:
                path = "crawlkit.workers.shared.renderer.SharingRenderHandler"
    ours = dict.fromkeys(("file", "ftp", "s3")) | ({} if others else {"http": path, "https": path})
    crawler.settings.set("DOWNLOAD_HANDLERS", ours | given, "cmdline")
    return parts


def _refuse_what_it_cannot_give(plan: Plan, handler: str | type) -> None:
    try:
        loaded = load_object(handler)
    except (ImportError, NameError, ValueError) as error:
        raise OptionError(f"DOWNLOAD_HANDLERS: cannot load {handler!r}: {error}") from None
    needed = [name for name in affecting(Affects.HANDLER) if getattr(plan.options, name)]
    if plan.options.private_hosts is False:
        needed.append("private_hosts")
    if "http2" in plan.options.given:
        needed.append("http2")
    if "verify_tls" in plan.options.given and not loaded.__module__.startswith("scrapy."):
        needed.append("verify_tls")
    if needed:
        raise OptionError(f"{needed[0]}: {loaded.__name__} cannot do this; leave it out, or DOWNLOAD_HANDLERS")
