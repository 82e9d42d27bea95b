"""Where a crawl meets Scrapy: its settings, its requests and its engine."""
