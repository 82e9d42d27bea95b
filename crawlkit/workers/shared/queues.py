"""A crawl's place in Redis, and its taskiq queues. Messages are JSON of a declared type, and name no code to run."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar
from uuid import uuid4

import redis
import redis.asyncio
from pydantic import ConfigDict, TypeAdapter
from taskiq import AsyncTaskiqTask
from taskiq.acks import AcknowledgeType
from taskiq.exceptions import TaskiqError
from taskiq.kicker import AsyncKicker
from taskiq.receiver import Receiver
from taskiq.serializers import ORJSONSerializer
from taskiq_redis import RedisAsyncResultBackend, RedisStreamBroker

from crawlkit.downloadhandlers.browser.downloads import Subrequest
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.options import Options
from crawlkit.options.credentials import without_password
from crawlkit.workers.job import PageJob, PageResult, Step

Message = TypeVar("Message")
Reply = TypeVar("Reply")

REDIS_ERRORS = (redis.RedisError, OSError, TaskiqError)
CALL_SECONDS = 10.0  # for Redis to answer
GRACE_SECONDS = 5.0  # beyond the timeout of a job's request

_RESULT_SECONDS = 600  # for which Redis keeps a result that nobody collects
_KEPT_REQUESTS = 20_000  # a stream keeps its latest messages, done or not, and only those can be delivered again
_LEAST_KEPT_PAGES = 100
_AT_ONCE = 10_000  # in effect no limit: the lead keeps to `concurrency`, and a request must not wait past its turn
_POLL_SECONDS = 0.001  # between two looks for a result, for each that is awaited
_LEAST_POLL_SECONDS = 0.005
_TASK = "job"
# Callers set time limits, as redis-py's own can swallow a cancellation. taskiq reads the replies of protocol 2.
_CONNECTION: dict[str, Any] = {"protocol": 2, "socket_timeout": None, "socket_connect_timeout": CALL_SECONDS}


def _adapter(kind: Any) -> TypeAdapter[Any]:
    """Make the JSON codec of a type. Bytes go as base64."""
    return TypeAdapter(kind | None, config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))


def _is_no_lost_connection(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], redis.RedisError))


_JOBS = _adapter(PageJob)
_RESULTS = _adapter(PageResult)
_PAGE_REQUESTS = _adapter(Subrequest)

# taskiq logs each message whole, and a traceback for each lost connection. The lead and the worker say what matters.
logging.getLogger("taskiq").setLevel(logging.CRITICAL)
logging.getLogger("asyncio").addFilter(_is_no_lost_connection)


class RedisServer:
    """The server, and the names that one crawl has in it. The clients are `Any`: redis-py types replies as unions."""

    def __init__(self, options: Options) -> None:
        assert options.redis_url and options.crawl_id
        self.url = options.redis_url
        self.crawl_id = options.crawl_id
        self.prefix = f"crawlkit:{self.crawl_id}"
        self.lead_key = f"{self.prefix}:lead"  # holds the lead's token, a space and the briefing
        try:
            self.blocking: Any = redis.Redis.from_url(self.url, **_CONNECTION | {"socket_timeout": CALL_SECONDS})
            pool = self.blocking.connection_pool
            pool.connection_class(**pool.connection_kwargs)  # shows an unknown parameter in the URL
        except (TypeError, ValueError, redis.RedisError):
            raise OptionError("redis_url: it has a parameter that the redis package does not take") from None
        # The databases of a server share their channels.
        self.end_channel = f"{self.prefix}:end:{pool.connection_kwargs.get('db', 0)}"

    def connect(self) -> Any:
        """Make a client for the event loop."""
        return redis.asyncio.Redis.from_url(self.url, **_CONNECTION)

    async def remove_round(self, name: str) -> None:
        """Delete a round's queues and results. If Redis is away, they expire."""
        with suppress(*REDIS_ERRORS):
            async with asyncio.timeout(CALL_SECONDS), self.connect() as client:
                if keys := [key async for key in client.scan_iter(f"crawlkit:*:{name}:*", count=1000)]:
                    await client.delete(*keys)

    def failure(self, error: BaseException) -> CrawlkitError:
        """Put one of `REDIS_ERRORS` into words, without the password."""
        unreachable = isinstance(error, OSError | redis.ConnectionError | redis.TimeoutError)
        verb = "reach" if unreachable and not isinstance(error, redis.AuthenticationError) else "use"
        cause = str(error).rstrip(".") or "no answer"
        return CrawlkitError(f"cannot {verb} Redis at {without_password(self.url)}: {cause}")


class TaskQueue(Generic[Message, Reply]):
    """One taskiq stream with its results. A process either sends to it or serves it."""

    def __init__(
        self,
        url: str,
        name: str,
        types: tuple[TypeAdapter[Message], TypeAdapter[Reply]],
        kept: int,
        at_once: int = _AT_ONCE,
        redelivery_seconds: float | None = None,
    ) -> None:
        """With `redelivery_seconds`, taskiq gives a task that stays unfinished for so long to another process."""
        self.name = name
        self._messages, self._replies = types
        self._at_once = at_once
        self._acknowledge = AcknowledgeType.WHEN_SAVED if redelivery_seconds else AcknowledgeType.WHEN_RECEIVED
        self._awaited = 0
        self.results: RedisAsyncResultBackend[Any] = RedisAsyncResultBackend(
            url,
            keep_results=False,
            result_ex_time=_RESULT_SECONDS,
            serializer=ORJSONSerializer(),  # the default is pickle
            prefix_str=name,
            **_CONNECTION,
        )
        self._broker = RedisStreamBroker(
            url,
            queue_name=name,
            consumer_group_name="crawlkit",
            xread_count=1,  # so that a busy process takes fewer
            maxlen=kept,
            idle_timeout=round(1000 * (redelivery_seconds or _RESULT_SECONDS)),
            **_CONNECTION,
        ).with_result_backend(self.results)

    async def create(self) -> None:
        await self._broker.startup()

    async def close(self) -> None:
        with suppress(*REDIS_ERRORS):
            await self._broker.shutdown()

    async def call(self, message: Message, task_id: str | None = None) -> Reply | None:
        """Send a task, and wait for its result. None: it failed or was handed back. Raises one of `REDIS_ERRORS`."""
        task_id = task_id or uuid4().hex
        kicker: AsyncKicker[Any, Any] = AsyncKicker(_TASK, self._broker, {})
        self._awaited += 1
        try:
            encoded = self._messages.dump_json(message).decode()
            task: AsyncTaskiqTask[Any] = await kicker.with_task_id(task_id).kiq(encoded, task_id)
            result = await task.wait_result(max(_LEAST_POLL_SECONDS, _POLL_SECONDS * self._awaited))
            return None if result.is_err else self._replies.validate_json(result.return_value)
        except ValueError:  # text that JSON cannot hold, or a result that crawlkit did not write
            return None
        finally:
            self._awaited -= 1

    async def serve(self, handle: Callable[[Message, str], Awaitable[Reply]], finish: asyncio.Event) -> None:
        """Call `handle` with each message and its task's id, until `finish` is set. Raises one of `REDIS_ERRORS`."""

        async def run(encoded: str, task_id: str) -> str:
            reply = await handle(self._messages.validate_json(encoded), task_id)
            return self._replies.dump_json(reply).decode()

        self._broker.register_task(run, _TASK)
        receiver = Receiver(
            self._broker,
            validate_params=False,
            max_async_tasks=self._at_once,
            run_startup=False,
            ack_type=self._acknowledge,
        )
        try:
            await receiver.listen(finish)
        except ExceptionGroup as errors:
            raise redis.RedisError(str(errors.exceptions[0])) from errors


class RoundQueues:
    """The queues of one round: one for each step that a job can begin with, and one for what pages ask of the lead.

    After any loss the lead begins a round under a new name, so that no job is done late, out of its turn.
    """

    def __init__(self, server: RedisServer, name: str, options: Options) -> None:
        url = server.url
        prefix = f"{server.prefix}:{name}"
        jobs = (_JOBS, _RESULTS)
        kept_pages = max(_LEAST_KEPT_PAGES, 4 * options.concurrency)
        tabs = 2 * (os.cpu_count() or 1)
        # Only a fetch is delivered again. Pages are too large to keep, and a rendering may rightly wait for the pace.
        redelivery = options.timeout + GRACE_SECONDS
        self.jobs: dict[Step, TaskQueue[PageJob, PageResult]] = {
            Step.FETCH: TaskQueue(url, f"{prefix}:fetch", jobs, _KEPT_REQUESTS, redelivery_seconds=redelivery),
            Step.RENDER: TaskQueue(url, f"{prefix}:render", jobs, kept_pages, at_once=tabs),
            Step.READ: TaskQueue(url, f"{prefix}:read", jobs, kept_pages),
        }
        self.loads: TaskQueue[Subrequest, PageResult] = TaskQueue(
            url, f"{prefix}:load", (_PAGE_REQUESTS, _RESULTS), _KEPT_REQUESTS
        )
        self.all: list[TaskQueue[Any, Any]] = [*self.jobs.values(), self.loads]

    async def close(self) -> None:
        for queue in self.all:
            await queue.close()


async def cancel(*tasks: asyncio.Task[Any]) -> None:
    """Cancel tasks, and wait until they have ended."""
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
