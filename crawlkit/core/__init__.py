"""URLs, links, rules and parsers. Nothing here imports Scrapy or does I/O."""
