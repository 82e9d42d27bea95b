"""The `site` spider."""

from crawlkit.spiders.site import SiteSpider

__all__ = ["SiteSpider"]
