"""What a crawl is to do, from its arguments, its settings and what is stored. Making a plan changes nothing."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Spider
from scrapy.crawler import Crawler

from crawlkit import urls
from crawlkit.engine.registry import shared
from crawlkit.engine.stock_settings import only_for_site_spider, own_settings, require_asyncio, with_stock_settings
from crawlkit.errors import OptionError
from crawlkit.gate.baseline_file import is_baseline_file
from crawlkit.options import Options, read_urls_file, resolve
from crawlkit.options.input_files import InputFiles
from crawlkit.options.model import PREVIOUS
from crawlkit.store import database as db
from crawlkit.store.database import Database, State
from crawlkit.store.reader import CrawlReader


@dataclass
class Plan:
    options: Options
    spider: str
    job: str | None  # scrapyd's name for it
    is_crawl: bool  # not under `scrapy fetch`, `shell`, `parse` or `check`, which write nothing
    is_site: bool = False  # whether the spider is a `SiteSpider`
    starts: dict[str, str | None] = field(default_factory=dict)  # URL -> where it should redirect to
    spellings: dict[str, str] = field(default_factory=dict)  # URL of `urls_file` -> how it is written there
    moved: dict[str, str] = field(default_factory=dict)  # start URL -> where its redirects are known to end
    resuming: bool = False
    notice: str | None = None
    needs_bodies: bool = False  # a user's code looks at responses, so a stored or remote reading will not do
    other_folders: Iterable[str] = ()  # names to try if the default folder is in use

    @property
    def folder(self) -> Path:
        return self.options.out_folder(self.job, next(iter(self.starts), None), self.spider)


_made_from_settings: WeakKeyDictionary[Crawler, Plan] = WeakKeyDictionary()  # no spider holds these


def plan_of(crawler: Crawler) -> Plan:
    """A `SiteSpider` has made its plan. Any other spider's comes from the settings."""

    def from_settings() -> Plan:
        options = resolve({}, own_settings(crawler.settings), need_url=False)
        plan = _plan(crawler, crawler.spider, with_stock_settings(options, crawler.settings, site_spider=False))
        plan.starts = dict.fromkeys(options.url)
        _made_from_settings[crawler] = plan
        if in_vain := only_for_site_spider(crawler.settings):
            logging.getLogger("crawlkit").warning("only a SiteSpider follows %s", ", ".join(in_vain))
        return plan

    return shared(crawler, Plan, from_settings)


def plan_site(crawler: Crawler, spider: Spider | None, arguments: dict[str, Any]) -> Plan:
    """The plan of a `SiteSpider`. `scrapy shell` needs it before there is a spider."""
    require_asyncio(crawler.settings)
    # In Scrapy, a class attribute is how `-a` gets a default.
    defaults = {name: getattr(crawler.spidercls, name, None) for name in Options.model_fields}
    defaults = {name: getattr(spider, name, value) for name, value in defaults.items() if value is not None}
    settings = {f"CRAWLKIT_{name.upper()}": value for name, value in defaults.items() if not callable(value)}
    settings |= own_settings(crawler.settings)
    start_urls = getattr(spider or crawler.spidercls, "start_urls", None)
    if start_urls and not {"url", "urls_file"} & arguments.keys():
        arguments = {**arguments, "url": list(start_urls)}
    is_crawl = _is_crawl(crawler, spider)
    plan = _plan(crawler, spider, resolve(arguments, settings, need_url=is_crawl))
    plan.is_site, plan.starts = True, _starts(plan)
    if not is_crawl:  # whoever types a URL means it
        plan.options = plan.options.model_copy(update={"private_hosts": plan.options.private_hosts is not False})
    elif plan.options.resume:
        _resume(plan, arguments, settings)
    if is_crawl:
        _check_places(plan.options)
        feeds = (Path(str(uri).removeprefix("file://")) for uri in crawler.settings.getdict("FEEDS"))
        InputFiles(plan.options).protect_from(feeds, "feed")
    plan.options = with_stock_settings(plan.options, crawler.settings, site_spider=True)
    return plan


def _plan(crawler: Crawler, spider: Spider | None, options: Options) -> Plan:
    job, name = getattr(spider, "_job", None), getattr(spider or crawler.spidercls, "name", "")
    return Plan(options, name, job, _is_crawl(crawler, spider), other_folders=[job] if job else ())


def _is_crawl(crawler: Crawler, spider: Spider | None) -> bool:
    """The shell makes its spider after the components. The other commands put a `start` of their own in."""
    is_shell = spider is None or (crawler.spider is None and crawler.settings.frozen)
    return not (is_shell or crawler.spidercls.start.__module__.startswith("scrapy.commands."))


def _resume(plan: Plan, arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
    folder = plan.folder
    if not (folder / db.NAME).exists():
        if not plan.starts:
            raise OptionError(f"resume: there is no crawl in {folder} to carry on")
        plan.options = resolve({**arguments, "resume": False}, settings)
        plan.notice = f"there is no crawl in {folder} to resume, so a new one starts"
        return
    with Database.open(folder) as database:
        stored_options = database.get("options")
        plan.options = resolve(arguments, settings, stored=stored_options)
        stored, state = CrawlReader(database).starts(), database.get("state")
        # Where no start URL answered, there is nothing to carry on, and a new try is what is wanted.
        plan.resuming = bool(stored) and state != State.FAILED
        plan.moved = database.get("moved", {}) if plan.resuming else {}
    plan.starts = dict.fromkeys(plan.options.url) | stored if stored else _starts(plan)
    before = Options.from_stored(stored_options)
    allows_the_same = (before.visit, before.read_only) == (plan.options.visit, plan.options.read_only)
    if state == State.FINISHED and allows_the_same:
        plan.notice = f"the crawl in {folder} had finished; leave out resume to crawl the site anew"


def _starts(plan: Plan) -> dict[str, str | None]:
    options = plan.options
    starts: dict[str, str | None] = dict.fromkeys(options.url)
    # A crawl that is resumed has stored them, and needs the file only to find its default folder.
    if options.urls_file and not (options.resume and (options.out or starts) and not Path(options.urls_file).exists()):
        for written, expected in read_urls_file(options.urls_file, next(iter(starts), None), options.urls_columns):
            url, _, spelling = urls.resolve_with_spelling(written) if "%" in written else (written, "", "")
            starts[url] = expected or starts.get(url)
            if spelling:
                plan.spellings.setdefault(url, spelling)
        if not starts:
            raise OptionError(f"urls_file: {options.urls_file} holds no URL")
    return starts


def _check_places(options: Options) -> None:
    """What is only needed when the crawl ends must not fail only then."""
    if options.baseline and options.baseline != PREVIOUS and not is_baseline_file(Path(options.baseline)):
        try:
            with Database.open(Path(options.baseline)) as baseline:
                if baseline.get("state") == State.RUNNING and not options.resume:
                    raise OptionError(f"the crawl in {options.baseline} has not ended")
        except OptionError as error:
            raise OptionError(f"baseline: {error}") from None
    sitemap = str(Path(options.sitemap).parent) if isinstance(options.sitemap, str) else None
    for name, folder in (("sitemap", sitemap), ("log_dir", options.log_dir)):
        if folder:
            nearest = next(
                path for path in (Path(folder).absolute(), *Path(folder).absolute().parents) if path.exists()
            )
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                raise OptionError(f"{name}: cannot write to {folder}")
