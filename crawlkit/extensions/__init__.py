"""The Scrapy extensions that a `SiteSpider` brings along."""
