"""UNTIL-PATCHED."""

from crawlkit.core.crawl import Crawl

Record = Crawl
