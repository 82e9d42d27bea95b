"""UNTIL-PATCHED"""

from typing import Any

from crawlkit.gate.external_links import cached_answers


class CachedAnswers:
    def __init__(self, crawler: Any) -> None:
        from crawlkit.engine.site_crawl import site_crawl_of

        self.by_url = cached_answers(site_crawl_of(crawler).options)
