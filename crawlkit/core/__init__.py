"""One crawl from its plan to its outputs, whatever fetches its pages. Nothing here imports Scrapy."""

import crawlkit.options  # noqa: F401  # UNTIL-PATCHED: options and gate import each other
