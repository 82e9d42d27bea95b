"""A link handler that sees only what a filter passes: here, each link that leaves the site."""

from pathlib import Path

import crawlkit
from crawlkit.linkfilters import RelativityFilter
from crawlkit.linkhandlers import FilteredHandler


def show(link: crawlkit.Link, source: str) -> None:
    print(source, "->", link.url)


crawlkit.crawl(folder=Path(__file__).parent / "site", on_link=FilteredHandler(show, RelativityFilter(invert=True)))
