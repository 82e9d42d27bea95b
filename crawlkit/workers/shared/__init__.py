"""A crawl that several machines share through Redis.

The lead is an ordinary crawl, which keeps every rule and all state. Its download handler (`handler`, `renderer`) sends
jobs through taskiq (`lead`, `queues`), and workers (`worker`, `runner`) fetch, render and read the pages.

This module imports nothing from the `redis` extra.
"""

from importlib.util import find_spec

from crawlkit.errors import OptionError
from crawlkit.options import Options


class NoCrawlToLeadError(OptionError):
    """The options are a worker's. The crawl command catches this and runs one."""

    def __init__(self, options: Options) -> None:
        super().__init__(
            "url: it is needed to lead a crawl; to join one as a worker, "
            f"run `crawlkit crawl --redis-url URL --crawl-id {options.crawl_id}`"
        )
        self.options = options


def is_for_worker(options: Options) -> bool:
    """Whether the options name a crawl to join, and none to lead."""
    return bool(options.redis_url) and not (options.url or options.urls_file or options.resume)


def require_redis() -> None:
    """Raise `OptionError` unless the `redis` extra is installed."""
    if not all(map(find_spec, ("redis", "taskiq_redis"))):
        raise OptionError("redis_url: sharing a crawl needs more packages: pip install 'redis>=8' taskiq-redis")
