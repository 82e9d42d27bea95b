"""Making a `Plan` from a crawler's settings and its spider's arguments."""

import logging
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler

from crawlkit.core.plan import Plan, plan_crawl
from crawlkit.engine.stock_settings import only_for_site_spider, own_settings, require_asyncio, with_stock_settings
from crawlkit.options import resolve
from crawlkit.options.fields import ACCEPTED


def plan_any_spider(crawler: Crawler) -> Plan:
    """Plan for another project's spider, whose options are all in the settings."""
    settings, spider = crawler.settings, crawler.spider
    options = resolve({}, own_settings(settings), need_url=False)
    options = with_stock_settings(options, settings, site_spider=False)
    if in_vain := only_for_site_spider(settings):
        logging.getLogger("crawlkit").warning("only a SiteSpider follows %s", ", ".join(in_vain))
    job = _job_of(spider)
    return Plan(
        options,
        _name_of(crawler, spider),
        job,
        is_crawl=_is_crawl(crawler, spider),
        is_site=False,
        starts=dict.fromkeys(options.url),
        other_folders=[job] if job else (),
    )


def plan_site_spider(crawler: Crawler, spider: Spider | None, arguments: dict[str, Any]) -> Plan:
    """Plan for a `SiteSpider`. `scrapy shell` needs that before there is a spider."""
    from crawlkit.inputs.kinds import input_of
    from crawlkit.options.input_files import InputFiles

    require_asyncio(crawler.settings)
    settings = _class_defaults(crawler, spider) | dict(own_settings(crawler.settings))
    start_urls = getattr(spider or crawler.spidercls, "start_urls", None)
    if start_urls and not {"url", "urls_file"} & arguments.keys():
        arguments = {**arguments, "url": list(start_urls)}
    if _is_crawl(crawler, spider):
        plan = plan_crawl(arguments, settings, _name_of(crawler, spider), _job_of(spider))
        plan.hand_over = getattr(spider, "_hand_over", plan.hand_over)
        feeds = (Path(str(uri).removeprefix("file://")) for uri in crawler.settings.getdict("FEEDS"))
        InputFiles(plan.options).protect_from(feeds, "feed")
    else:
        options = resolve(arguments, settings, need_url=False)
        # Whoever types a URL means it, even a private one.
        options = options.with_values(private_hosts=options.private_hosts is not False)
        plan = Plan(options, _name_of(crawler, spider), is_crawl=False)
        plan.starts, plan.spellings = input_of(options).starts()
    plan.options = with_stock_settings(plan.options, crawler.settings, site_spider=True)
    return plan


def _class_defaults(crawler: Crawler, spider: Spider | None) -> dict[str, Any]:
    """Return the spider's attributes that name options, as settings. In Scrapy, that is how `-a` gets a default."""
    defaults = {}
    for name in ACCEPTED:
        if (of_the_class := getattr(crawler.spidercls, name, None)) is not None:
            value = getattr(spider, name, of_the_class)
            if not callable(value):
                defaults[f"CRAWLKIT_{name.upper()}"] = value
    return defaults


def _name_of(crawler: Crawler, spider: Spider | None) -> str:
    return getattr(spider or crawler.spidercls, "name", "")


def _job_of(spider: Spider | None) -> str | None:
    """Return the name that scrapyd has given the job, in the argument `_job`."""
    return getattr(spider, "_job", None)


def _is_crawl(crawler: Crawler, spider: Spider | None) -> bool:
    """Tell a crawl from `scrapy shell`, `fetch`, `parse` and `check`.

    The shell makes its spider after the components. The other commands put a `start` of their own in.
    """
    is_shell = spider is None or (crawler.spider is None and crawler.settings.frozen)
    return not (is_shell or crawler.spidercls.start.__module__.startswith("scrapy.commands."))
