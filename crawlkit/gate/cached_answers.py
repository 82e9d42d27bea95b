"""The answers in `external_cache` that this crawl may use."""

import time
from pathlib import Path

from scrapy.crawler import Crawler

from crawlkit.core.plan import plan_of
from crawlkit.gate.external_cache import ExternalCache, GoodAnswer
from crawlkit.urls.accept import AcceptRules


class CachedAnswers:
    def __init__(self, crawler: Crawler) -> None:
        options, now = plan_of(crawler).options, time.time()
        cache = ExternalCache.read(Path(options.external_cache)) if options.external_cache else ExternalCache()
        accepted = AcceptRules(options.accept)
        # An earlier crawl may have had other options, and what was good enough for it need not be for this one.
        self.by_url: dict[str, GoodAnswer] = {
            url: answer
            for url, answer in cache.good.items()
            if answer.is_fresh(now, options.external_cache_age)
            and (answer.status < 400 or accepted.accepts(url, answer.status))
            and (answer.tls_verified or not options.verify_tls)
        }
