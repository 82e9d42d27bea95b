"""The six middlewares, in a project whose requests pass through scrapy-redis's queue."""

import importlib.util
import json

from tests.support import missing, runs
from tests.support.site import Reply, links

SPIDER = """
import scrapy

class Spider(scrapy.Spider):
    name = "plain"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"url": response.url}
        yield from response.follow_all(css="a")
"""


def test_the_six_middlewares_work_with_its_scheduler(serve, redis, tmp_path):
    if not importlib.util.find_spec("scrapy_redis"):
        missing("scrapy-redis is not installed: pip install scrapy-redis")
    elsewhere = serve({})
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": links("/flaky", "/private", "/tag/1", "/a~", "/a%7e", elsewhere / "page"),
            "/flaky": [Reply(status=500), Reply(status=500), links("/", "/last")],
            "/a~": "",
            "/last": "",
        }
    )
    (tmp_path / "spider.py").write_text(SPIDER)
    downloader = {"RobotsMiddleware": 100, "RetryMiddleware": 550, "DelayMiddleware": 950}
    spider = {"RelativityMiddleware": 520, "FilterGroupMiddleware": 510, "UniquenessMiddleware": 500}
    stock = dict.fromkeys(
        f"scrapy.downloadermiddlewares.{name}Middleware" for name in ("retry.Retry", "robotstxt.RobotsTxt")
    )
    settings = {
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "REDIS_URL": redis.url,
        "DOWNLOADER_MIDDLEWARES": json.dumps(
            stock | {f"crawlkit.downloadermiddlewares.{name}": place for name, place in downloader.items()}
        ),
        "SPIDER_MIDDLEWARES": json.dumps(
            {f"crawlkit.spidermiddlewares.{name}": place for name, place in spider.items()}
        ),
        "CRAWLKIT_ROBOTS": True,
        "CRAWLKIT_DELAY": 0.2,
        "CRAWLKIT_RETRY_DELAY": 0.3,
        "CRAWLKIT_FILTERS": "regexp exclude /tag/",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
    flags = [f"--set={name}={value}" for name, value in settings.items()]
    command = [*runs.SCRAPY, "runspider", "spider.py", "-a", f"url={site.url}/", "-o", "items.jsonl", *flags]
    run = runs.run(command, tmp_path, cwd=tmp_path)

    assert site.requested == ["/", "/a~", "/flaky", "/flaky", "/flaky", "/last"]
    assert elsewhere.hits == []
    assert min(site.gaps) > 0.15
    tries = [hit.time for hit in site.hits if hit.target == "/flaky"]
    assert tries[2] - tries[1] >= 0.6
    assert len(run.lines("items.jsonl")) == 4
    # The start, /flaky three times, /private, /a~ and /last: a repeat never gets as far as the queue.
    assert "'scheduler/enqueued/redis': 7" in run.output
    assert "dupefilter/filtered" not in run.output
