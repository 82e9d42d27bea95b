"""One crawl from its plan to its outputs, whatever fetches its pages. Nothing here imports Scrapy."""
