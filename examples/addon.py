"""The add-on gives a plain Scrapy spider scope, filters, a graph, a sitemap and a summary."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import scrapy
from scrapy.crawler import AsyncCrawlerProcess

import crawlkit


class Titles(scrapy.Spider):
    name = "titles"

    def parse(self, response):
        yield {"url": response.url, "title": response.css("title::text").get()}
        yield from response.follow_all(css="nav a")


# `folder` is for crawlkit's own spider, so this one needs a server.
files = partial(SimpleHTTPRequestHandler, directory=Path(__file__).parent / "site")
server = ThreadingHTTPServer(("127.0.0.1", 0), files)
Thread(target=server.serve_forever, daemon=True).start()

settings = {
    "ADDONS": {"crawlkit.Addon": 500},
    "CRAWLKIT_OUT": "crawls/titles",
    "CRAWLKIT_FILTERS": "regexp exclude /about",
    "LOG_LEVEL": "WARNING",
}
process = AsyncCrawlerProcess(settings)
process.crawl(Titles, start_urls=[f"http://127.0.0.1:{server.server_port}/"])
process.start()
print("pages by depth:", crawlkit.load("crawls/titles").urls_per_depth)
