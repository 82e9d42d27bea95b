"""A worker's part in one term: performing tasks, keeping their leases, and posting the results."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from crawlkit.downloadhandlers.fetcher import Fetcher
from crawlkit.downloadhandlers.workers import messages
from crawlkit.downloadhandlers.workers.briefing import Briefing
from crawlkit.downloadhandlers.workers.consumer import Consumer
from crawlkit.downloadhandlers.workers.messages import Result, Task
from crawlkit.downloadhandlers.workers.own_cookies import OwnCookies
from crawlkit.downloadhandlers.workers.server import BULK_CALL, LEASE, Heartbeat, Server, race
from crawlkit.http_messages import FetchResponse
from crawlkit.options import Options
from crawlkit.parsing import media
from crawlkit.reader import Reader

_MOST_LEASES = 1000
_SECONDS_TO_FINISH = 1.0


class TaskRunner:
    def __init__(
        self, server: Server, client: Any, briefing: Briefing, own: Options, on_done: Callable[[str], None]
    ) -> None:
        options = briefing.options_for(own)
        self._server, self._client, self._on_done = server, client, on_done
        self._fetcher = Fetcher(options, briefing.origins)
        self._consumer = Consumer(server, briefing.term, self._fetcher, Reader(options))
        self._own_cookies = OwnCookies(own)
        # What the next round trip carries.
        self._entry: dict[bytes, bytes] = {}
        self._spent: list[bytes] = []
        self._has_mail = asyncio.Event()
        self._is_over = False

    async def work(self) -> None:
        """Returns only after `wind_down`, once every task has been finished or handed back."""
        try:
            with Heartbeat(self._renew_leases):
                await race(self._post(), self._take_tasks())
        finally:
            await self._consumer.drop_all()
            self._fetcher.close()

    def wind_down(self) -> None:
        self._consumer.is_taking = False

    async def _take_tasks(self) -> None:
        running = self._consumer.running
        await self._consumer.pull(self._client, self._perform)
        if running:
            await asyncio.wait(running.values(), timeout=_SECONDS_TO_FINISH)
        for task_id, job in running.items():
            if job.cancel():
                self._report(messages.RETURNED, task_id)
        self._is_over = True
        self._has_mail.set()
        await asyncio.Future()  # `_post` ends the run

    async def _perform(self, task_id: bytes, encoded: bytes, asked: float) -> None:
        # After a stall the lease may have lapsed, and the request would go out twice and out of turn.
        if monotonic() - asked > LEASE / 2 or not self._consumer.is_taking:
            self._report(messages.RETURNED, task_id)
            return
        task = Task.decode(encoded)
        ask = task.ask
        if task.paced:
            ask.on_sent = partial(self._report, messages.SENT, task_id)
        self._fetcher.client.private_hosts = task.private_hosts
        self._report_result(task_id, await self._consumer.carry_out(task))
        self._on_done(ask.url)

    def _report_result(self, task_id: bytes, result: Result) -> None:
        answer, encoded = result.answer, None
        if isinstance(answer, FetchResponse):
            self._own_cookies.withhold(answer)
            with suppress(TypeError):  # text that JSON cannot hold; the lead then reads the body itself
                encoded = result.encode()
            is_sniffed = not media.media_type(answer.headers.get(b"Content-Type", [None])[-1])
            if answer.body and (is_sniffed or not (encoded and result.document)):
                self._entry[messages.BODY + task_id] = answer.body
        self._report(messages.RESULT, task_id, encoded or Result(answer).encode())

    def _report(self, kind: bytes, task_id: bytes, value: bytes = b"") -> None:
        self._entry[kind + task_id] = value
        if kind != messages.SENT:
            self._spent.append(task_id)
        self._has_mail.set()

    async def _post(self) -> None:
        """A result is posted and its task acknowledged together, or neither is."""
        server = self._server
        while self._entry or not self._is_over:
            await self._has_mail.wait()
            self._has_mail.clear()
            commands = self._client.pipeline(transaction=True)
            if self._entry:
                commands.xadd(server.answers, self._entry, nomkstream=True)
            if self._spent:
                commands.xack(server.tasks, self._consumer.group, *self._spent).xdel(server.tasks, *self._spent)
            self._entry, self._spent = {}, []
            async with asyncio.timeout(BULK_CALL):
                await commands.execute()

    def _renew_leases(self) -> None:
        """Redis is asked which they are, since a busy event loop may not have seen the latest yet."""
        client, stream, consumer = self._server.blocking, self._server.tasks, self._consumer
        if leases := client.xpending_range(stream, consumer.group, "-", "+", _MOST_LEASES, consumer.name):
            held = [lease["message_id"] for lease in leases]
            client.xclaim(stream, consumer.group, consumer.name, 0, held, justid=True)
