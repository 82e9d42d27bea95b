"""Ending the parts of a site that have no end. docs/traps.md explains the rule to users.

A trap is a series that keeps bringing more of itself:

1. A page shows nothing that the crawl has not seen (`novelty`).
2. Its links are held until the rest of the site is crawled (`detector`, `held`).
3. A lookahead then follows the series, from one link of its own kind to the next (`series`, `trail`).
4. If the series ends, all that was held is requested. If it goes on for too long, or keeps combining filters, it is
   cut: a sample of its links is tried, and the rest is skipped (`release`).

`limits` needs no look at a page. When the crawl ends, `cuts` tells what was cut, and `advice` how to exclude it.
"""
