"""The task engine. Each process has one taskiq queue, and each task in it brings a batch of messages."""

import asyncio
import logging
from collections.abc import Callable
from itertools import count
from typing import Any

import msgpack
from taskiq import BrokerMessage, TaskiqFormatter, TaskiqMessage
from taskiq.exceptions import SendTaskError
from taskiq.receiver import Receiver
from taskiq_redis import ListQueueBroker

from crawlkit.workers.shared.server import BULK_CALL, KEYS_KEPT_SECONDS, race

Message = tuple[Any, ...]  # its kind, and then values that MessagePack can hold
Take = Callable[[str, int, list[Message]], None]  # is given the worker's name, the batch's number and the batch

_LINGER = 0.005  # seconds. A batch costs each end about as much as a page does, however little it holds

# taskiq logs every task with its arguments, and a traceback for each error that it also raises.
logging.getLogger("taskiq").setLevel(logging.CRITICAL)


class Queues(ListQueueBroker):
    """`client` is for Redis, and `own` is the key of this process's queue."""

    def __init__(self, client: Any, own: str, take: Take) -> None:
        super().__init__("redis://", queue_name=own)
        self._client, self.connection_pool = client, client.connection_pool
        self.formatter = _MessagePack()
        self._failures: asyncio.Queue[Exception] = asyncio.Queue()

        async def take_batch(worker: str, number: int, batch: list[Message]) -> None:
            try:
                take(worker, number, batch)
            except Exception as error:  # taskiq would only log it
                self._failures.put_nowait(error)

        self._task = self.register_task(take_batch, "crawlkit.batch")

    async def receive(self) -> None:
        """Ends only with an error, or by being cancelled."""
        receiver = Receiver(self, validate_params=False, max_async_tasks=16, run_startup=False)
        try:
            await race(receiver.listen(asyncio.Event()), self._raise_first_failure())
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def send(self, queue: str, worker: str, number: int, batch: list[Message]) -> None:
        try:
            async with asyncio.timeout(BULK_CALL):
                await self._task.kicker().with_labels(queue_name=queue).kiq(worker, number, batch)
        except SendTaskError as error:
            raise error.__cause__ or error from None

    async def kick(self, message: BrokerMessage) -> None:
        """As in taskiq, but the queue of a process that was killed lapses."""
        queue = message.labels["queue_name"]
        commands = self._client.pipeline(transaction=False)
        await commands.lpush(queue, message.message).expire(queue, KEYS_KEPT_SECONDS).execute()

    async def _raise_first_failure(self) -> None:
        raise await self._failures.get()


class Channel:
    """The batches between the lead and one worker. They are numbered, which shows when Redis has lost one."""

    def __init__(self, queues: Queues, queue: str, worker: str) -> None:
        self._queues, self._queue, self._worker = queues, queue, worker
        self._sent, self._received = count(), count()
        self._is_due, self._is_closed = asyncio.Event(), False
        self._timer: asyncio.TimerHandle | None = None
        self.unsent: list[Message] = []

    def post(self, *message: Any) -> None:
        self.unsent.append(message)
        self.flush()

    def flush(self) -> None:
        """Send a batch. An empty one serves to reveal the loss of the one before it."""
        self._is_due.set()

    def flush_at(self, size: int) -> None:
        """Send the batch if it has so many messages, or else give it a moment to grow."""
        if len(self.unsent) >= size:
            self.flush()
        elif self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_LINGER, self.flush)

    def close(self) -> None:
        self._is_closed = True
        self.flush()

    def is_next(self, number: int) -> bool:
        return number == next(self._received)

    async def send_until_closed(self) -> None:
        while self.unsent or not self._is_closed:
            await self._is_due.wait()
            self._is_due.clear()
            if self._timer:
                self._timer.cancel()
                self._timer = None
            batch, self.unsent = self.unsent, []
            await self._queues.send(self._queue, self._worker, next(self._sent), batch)


class _MessagePack(TaskiqFormatter):
    """taskiq's own formats go through JSON's types, which have no room for a body."""

    def dumps(self, message: TaskiqMessage) -> BrokerMessage:
        packed = msgpack.packb([message.task_name, message.args], unicode_errors="surrogatepass")
        return BrokerMessage(
            task_id=message.task_id, task_name=message.task_name, message=packed, labels=message.labels
        )

    def loads(self, message: bytes) -> TaskiqMessage:
        name, arguments = msgpack.unpackb(message, use_list=False, strict_map_key=False, unicode_errors="surrogatepass")
        return TaskiqMessage(task_id="", task_name=name, labels={}, args=arguments, kwargs={})
