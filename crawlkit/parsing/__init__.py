"""Readers of HTML, CSS, robots.txt and sitemaps. Nothing here imports Scrapy or does I/O."""
