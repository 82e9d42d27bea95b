"""The machinery behind the Scrapy components. Nothing here is public."""
