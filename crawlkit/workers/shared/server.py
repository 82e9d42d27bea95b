"""Reaching Redis: the connections, one crawl's keys, and how long to bear with a server that does not answer."""

import asyncio
from collections.abc import Coroutine
from time import monotonic
from typing import Any

import redis
import redis.asyncio
from redis.backoff import NoBackoff

from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.options import Options
from crawlkit.options.credentials import without_password

BEAT = 0.5  # seconds between two signs of life
LEASE = 5.0  # a process that gives none for this long is taken for dead
PATIENCE = 30.0  # with a Redis that has gone away
QUICK_CALL = 10.0
BULK_CALL = 60.0  # one that may carry bodies
KEYS_KEPT_SECONDS = 3600  # those of a process that was killed

TROUBLE = (redis.RedisError, OSError)


class Server:
    """One crawl's place in Redis. The clients are `Any`, since redis-py types most replies as unions."""

    def __init__(self, options: Options) -> None:
        assert options.redis_url and options.crawl_id
        self._url, self.crawl_id = options.redis_url, options.crawl_id
        self.lead, self.briefing = f"crawlkit:{self.crawl_id}:lead", f"crawlkit:{self.crawl_id}:briefing"
        try:
            self.blocking: Any = redis.Redis.from_pool(self._pool(redis, QUICK_CALL))
            pool = self.blocking.connection_pool
            pool.connection_class(**pool.connection_kwargs)  # shows an unknown parameter in the URL
        except (TypeError, ValueError, redis.RedisError):
            raise OptionError("redis_url: it has a parameter that the redis package does not take") from None
        # The databases of a server share their channels.
        self.end_channel = f"crawlkit:{self.crawl_id}:end:{pool.connection_kwargs.get('db', 0)}"

    def worker(self, name: str) -> str:
        """The key of a worker's lease."""
        return f"crawlkit:{self.crawl_id}:worker:{name}"

    def queue(self, name: str) -> str:
        return f"crawlkit:{self.crawl_id}:queue:{name}"

    def connect(self) -> Any:
        """A client for the event loop. Callers set time limits, as its own can swallow a cancellation."""
        return redis.asyncio.Redis.from_pool(self._pool(redis.asyncio, None))

    def failure(self, error: BaseException, outlook: str = "") -> CrawlkitError:
        unreachable = isinstance(error, OSError | redis.ConnectionError | redis.TimeoutError)
        verb = "reach" if unreachable and not isinstance(error, redis.AuthenticationError) else "use"
        cause = str(error).rstrip(".") or "no answer"
        return CrawlkitError(f"cannot {verb} Redis at {without_password(self._url)}: {cause}{outlook}")

    def _pool(self, flavour: Any, timeout: float | None) -> Any:
        # A batch that was silently sent twice would put its channel out of step, so nothing is retried here.
        fixed = {"retry": flavour.retry.Retry(NoBackoff(), 0), "protocol": 2, "decode_responses": False}
        limits = {"socket_timeout": timeout, "socket_connect_timeout": QUICK_CALL}
        return flavour.ConnectionPool(**flavour.connection.parse_url(self._url) | fixed | limits)


class Outage:
    """Tells a Redis that is restarting from one that is gone."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._contact: float | None = None

    @property
    def has_begun(self) -> bool:
        return self._began is not None

    def note_contact(self) -> None:
        self._contact = monotonic()

    def is_hopeless(self) -> bool:
        """Note a failure. A server that lets us in and then fails at once, as a full one does, is still out."""
        now = monotonic()
        if self._began is None or (self._contact is not None and now - self._contact > LEASE):
            self._began = now
        self._contact = None
        return now - self._began >= PATIENCE


async def race(*jobs: Coroutine[Any, Any, None]) -> None:
    """Run the jobs until one returns or raises, and cancel the rest."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await cancel(*tasks)
    next(task for task in tasks if task in done).result()


async def cancel(*tasks: asyncio.Task[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
