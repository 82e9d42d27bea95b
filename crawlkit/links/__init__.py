"""URLs, links, scope and rules. Nothing here imports Scrapy or does I/O."""
