"""`scrapy crawl`, with exit codes that tell what happened and one line for bad usage."""

import argparse
import asyncio
import gc
import json
import signal
from typing import Any

from scrapy.commands.crawl import Command as ScrapyCrawl
from scrapy.exceptions import UsageError
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.ossignal import install_shutdown_handlers

from crawlkit.engine.crawl import console_for, existing_crawl
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.options.fields import DECLARED
from crawlkit.options.flags import all_members
from crawlkit.workers.garbage import collect_seldom
from crawlkit.workers.shared import NoCrawlToLeadError


class Command(ScrapyCrawl):
    """Takes the place of `scrapy crawl`."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        collect_seldom()  # before the spiders are imported
        opts.spargs = _with_repeats_joined(opts.spargs)
        super().process_options(args, opts)
        assert self.settings
        settings = self.settings.copy()
        loader = SpiderLoader.from_settings(self.settings)
        if args and args[0] in loader.list():
            settings.setdict(loader.load(args[0]).custom_settings or {}, "spider")
        if settings.getdict("DOWNLOAD_HANDLERS") and settings.getbool("REACTOR_ON_DEMAND"):
            self.settings.set("TWISTED_REACTOR_ENABLED", True)  # most download handlers need one

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) == 2 and ("." in args[1] or ":" in args[1]):
            raise UsageError(f"give the URL as an argument: -a url={args[1]}", print_help=False)
        if len(args) != 1:
            super().run(args, opts)  # which says what is wrong
        self.exitcode = self.crawl(args[0], opts.spargs)

    def crawl(self, spider: str, arguments: dict[str, Any]) -> int:
        assert self.crawler_process and self.settings
        try:
            if spider not in (names := self.crawler_process.spider_loader.list()):
                raise OptionError(f"there is no spider {spider!r}; this project has {', '.join(names)}")
            crawler = self.crawler_process.create_crawler(spider)
            collect_seldom()
            errors = _errors_of(self.crawler_process.crawl(crawler, **arguments))
            self.crawler_process.start()
            gc.freeze()  # or the last collection, at exit, would walk all that the crawl has left
            if errors and isinstance(errors[0], NoCrawlToLeadError):
                install_shutdown_handlers(signal.SIG_DFL)  # Scrapy's would swallow a signal during the import
                from crawlkit.workers.shared.worker import run_worker

                return run_worker(errors[0].options, self.settings)
            if errors:
                if crawl := existing_crawl(crawler):
                    crawl.stopper.cleanups.close()
                raise errors[0]
        except CrawlkitError as error:
            console_for(self.settings).error(str(error))
            return error.exit_code
        return int(getattr(crawler.spider, "exit_code", 0))


def _with_repeats_joined(arguments: list[str]) -> list[str]:
    """Join the values of a repeated `-a`.

    Scrapy keeps the last `-a` of a name. An option that is a list takes them all, as its flag does.
    """
    joined = {}
    for name, option in DECLARED.items():
        given = [argument.partition("=")[2] for argument in arguments if argument.startswith(f"{name}=")]
        if option.value_type.repeatable and given[1:]:
            try:
                joined[name] = json.dumps(all_members(name, given))
            except OptionError as error:
                raise UsageError(str(error), print_help=False) from None
    return [*arguments, *(f"{name}={value}" for name, value in joined.items())]


def _errors_of(running: Any) -> list[BaseException]:
    """Return a list that will hold the error of a task or a Deferred, if it ends in one."""
    errors: list[BaseException] = []

    def note(task: asyncio.Future[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            errors.append(error)

    if isinstance(running, asyncio.Future):
        running.add_done_callback(note)
    else:
        running.addErrback(lambda failure: errors.append(failure.value))
    return errors
