"""One crawl, many workers.

The lead is an ordinary crawl, and keeps every rule and all state. The workers are its download handler: taskiq
brings them jobs through Redis, and they fetch, render and read the pages, and send back what those hold.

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
    return bool(options.redis_url) and not (options.url or options.urls_file or options.resume)


def require_redis() -> None:
    if not all(map(find_spec, ("redis", "taskiq_redis", "msgpack"))):
        raise OptionError("redis_url: sharing a crawl needs more packages: pip install 'redis>=8' taskiq-redis msgpack")
