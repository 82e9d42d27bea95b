"""Settings of the crawlkit project. Any option can be set here too, as `CRAWLKIT_MAX_DEPTH = 2`."""

from importlib.util import find_spec

BOT_NAME = "crawlkit"
SPIDER_MODULES = ["crawlkit.spiders"]
COMMANDS_MODULE = "crawlkit.commands"

# Set one to None to switch it off. A SiteSpider brings these along into any other project.
DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "crawlkit.downloadermiddlewares.RobotsMiddleware": 100,
    "crawlkit.downloadermiddlewares.RetryMiddleware": 550,
    "crawlkit.downloadermiddlewares.DelayMiddleware": 950,  # behind the HTTP cache, so a cached page does not wait
}
# Links meet the highest number first. Most are repeats, so uniqueness spares the others the most work.
SPIDER_MIDDLEWARES = {
    "crawlkit.spidermiddlewares.UniquenessMiddleware": 990,
    "crawlkit.spidermiddlewares.RelativityMiddleware": 980,
    "crawlkit.spidermiddlewares.FilterGroupMiddleware": 970,
}
# After a project's own, which may drop items.
ITEM_PIPELINES = {
    "crawlkit.pipelines.GraphPipeline": 900,
    "crawlkit.pipelines.SitemapPipeline": 910,
    "crawlkit.pipelines.SummaryPipeline": 920,
}

# Plain asyncio starts faster than a Twisted reactor on top of it, and can run more than once in a process.
TWISTED_REACTOR_ENABLED = False
REACTOR_ON_DEMAND = True  # for `scrapy crawl` with another download handler
# Windows has no uvloop, and its default loop cannot watch libcurl's sockets.
ASYNCIO_EVENT_LOOP = "uvloop.Loop" if find_spec("uvloop") else "asyncio.SelectorEventLoop"

LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
FEED_EXPORT_ENCODING = "utf-8"
