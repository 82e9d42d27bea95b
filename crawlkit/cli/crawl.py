"""`crawlkit crawl`: the same crawl as `scrapy crawl site`, from any folder."""

import argparse
from typing import Any

from crawlkit.options.flags import add_common_flags, add_flags, parse_flags

_EXAMPLES = """examples:
  crawlkit crawl https://example.com --max-depth 2
  crawlkit crawl https://example.com --profile audit --out crawls/audit
  crawlkit crawl https://example.com --filters "regexp exclude /tag/" --drop-params "utm_*"
  crawlkit crawl --folder public --url https://example.com --profile ci
  crawlkit crawl --urls-file moved.csv --no-follow --fail-on wrong_redirect
  crawlkit crawl https://example.com --resume

exit codes:
  0 finished, 1 found what --fail-on names, 2 bad usage, 3 did not finish"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "crawlkit crawl [URL ...] [options]"
    parser.epilog = _EXAMPLES
    add_common_flags(parser, "crawl")
    add_flags(parser)


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args = argparse.Namespace()
    args.options = parse_flags(words, parser, args)
    return args


def run(args: argparse.Namespace) -> int:
    return crawl(args.options, args.verbose)


def crawl(arguments: dict[str, Any], verbose: bool, writes_outputs: bool = True) -> int:
    """Crawl, and return the exit code. Files on disk are read without Scrapy, as far as they go.

    Without `writes_outputs`, the caller needs only crawl.db.
    """
    from crawlkit.disk.start import crawl_files

    code, options = crawl_files(arguments, verbose, writes_outputs)
    return _crawl_with_scrapy(options, verbose) if code is None else code


def _crawl_with_scrapy(options: dict[str, Any], verbose: bool) -> int:
    from crawlkit.engine.stock_settings import require_scrapy

    require_scrapy()
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from crawlkit.commands.crawl import Command

    command = Command()
    settings = command.settings = Settings()
    settings.setmodule("crawlkit.settings")  # never those of a project in the current folder
    if verbose:
        settings.set("LOG_LEVEL", "DEBUG")
    command.crawler_process = AsyncCrawlerProcess(settings)
    return command.crawl("site", options)
