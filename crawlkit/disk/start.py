"""Choosing between the plain loop and Scrapy, and handing a crawl over from one to the other."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from time import monotonic
from typing import Any

from crawlkit import urls
from crawlkit.core.notices import Notices
from crawlkit.core.plan import HandOver, Plan, plan_crawl
from crawlkit.downloadhandlers.messages import FetchRequest, Read
from crawlkit.frontier.robots_files import MAX_REDIRECTS, location_in
from crawlkit.inputs.folder import Folder
from crawlkit.inputs.kinds import input_of
from crawlkit.options import DECLARED, Options, resolve
from crawlkit.terminal.console import Console
from crawlkit.workers.pool import Pool, spare_cores

_LEAST_SECONDS = 0.001
_MOST_PROCESSES = 4  # unasked. The crawl's own process stores every page, and cannot keep more busy
_SECONDS_WORTH_A_POOL = 0.4  # of reading: some twice what a process takes to start


def crawl_files(
    arguments: dict[str, Any], verbose: bool, writes_outputs: bool = True
) -> tuple[int | None, dict[str, Any]]:
    """Crawl what is on disk. Return the exit code, or None and the arguments with which Scrapy is to go on."""
    options = resolve(arguments)
    if _needs_scrapy(options) or (input_of(options).is_live and not options.resume):
        return None, arguments
    began = monotonic()
    plan = plan_crawl(arguments, {})  # a crawl that is resumed shows its input only now
    folder = None if _needs_scrapy(plan.options) else _folder_for_the_loop(plan)
    if folder is None:
        return None, arguments
    console = Console(plan.options.quiet, verbose=verbose)
    notices = Notices(console)
    with closing(Pool(notices)) as pool, _debug_log(verbose):
        pool.start(_pool_size(plan.options, folder), "crawlkit.disk.job")
        from crawlkit.disk.loop import FolderLoop  # the pool starts meanwhile

        loop = FolderLoop(plan, folder, pool, console, notices)
        if not writes_outputs:
            loop.crawl.writers.clear()
        code = loop.run()
    hand_over = HandOver(frozenset(notices.given), monotonic() - began)
    rest: dict[str, Any] = {"resume": True, "_hand_over": hand_over}
    if plan.options.max_seconds:
        rest["max_seconds"] = max(plan.options.max_seconds - hand_over.seconds, _LEAST_SECONDS)
    return code, arguments | rest


def _pool_size(options: Options, folder: Folder) -> int:
    """Return what `workers` asks for, or else a process for each spare core if the folder is large enough."""
    if "workers" in options.given:
        return options.workers - 1
    gains = not options.depends_on_order and folder.host.takes_longer_than(_SECONDS_WORTH_A_POOL)
    return min(spare_cores(), _MOST_PROCESSES) if gains else 0


@contextmanager
def _debug_log(is_wanted: bool) -> Iterator[None]:
    """Show crawlkit's debug log, which has the tracebacks, until Scrapy may set up its own."""
    logger = logging.getLogger("crawlkit")
    handler = logging.StreamHandler()
    if is_wanted:
        logger.addHandler(handler)
        logger.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        if is_wanted:
            logger.removeHandler(handler)
            logger.setLevel(logging.NOTSET)


def _needs_scrapy(options: Options) -> bool:
    """Tell whether an option needs Scrapy's engine from the first request on, even for a folder."""
    if options.has_site_credentials or (options.check_external and options.depends_on_order):
        return True
    return any(option.needs_scrapy and getattr(options, name) for name, option in DECLARED.items())


def _folder_for_the_loop(plan: Plan) -> Folder | None:
    """Return the plan's folder, if it has one that can begin the crawl by itself. Raises `OptionError`."""
    host = plan.input.host(plan.first_start) if plan.first_start else None
    if host is None:
        return None
    folder = Folder(host, plan.options.check_external)
    return folder if _has_own_robots_file(folder) else None


def _has_own_robots_file(folder: Folder) -> bool:
    """Tell whether the folder answers for robots.txt, and no rule of its host sends that to another site."""
    url = urls.origin(folder.host.base) + "/robots.txt"
    for _ in range(MAX_REDIRECTS):
        response = folder.answer(FetchRequest(url, read=Read.NOTHING))
        location = location_in(response.status, response.headers)
        url = (location and urls.written(location, url)) or ""
        if not (url and folder.serves(url)):
            break
    return not url or folder.serves(url)
