"""Ending the parts of a site that have no end. Nothing here needs Scrapy, and docs/traps.md is for users.

A trap is a series that keeps bringing more of itself. The links of a page that shows nothing new (`novelty`) wait
until the rest is crawled (`held`). A scout then follows the series, one link of its own kind after another (`kinship`).
If the scouts run out of links, the series is finite, and all that waited is requested. If they go on too long, or
combine choice after choice, the series is cut (`detector`): a sample of what waits is tried, and the rest is skipped.
When the crawl ends, `cuts` tells which pages were part of it, and `advice` how to rule it out.
"""
