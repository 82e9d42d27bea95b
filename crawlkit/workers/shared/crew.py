"""The workers that the lead is in touch with, for as long as it is in touch with Redis."""

import asyncio
from collections.abc import Callable
from typing import Any

from crawlkit.workers.shared.member import Member, ServeLoad
from crawlkit.workers.shared.messages import Job, Unfinished, decoding
from crawlkit.workers.shared.queues import Channel, Message, Queues
from crawlkit.workers.shared.server import QUICK_CALL, Server, cancel


class Crew:
    def __init__(
        self, server: Server, client: Any, term: str, serve_load: ServeLoad | None, notice: Callable[[str], None]
    ) -> None:
        self._server, self._client, self._serve_load, self._notice = server, client, serve_load, notice
        self.queues = Queues(client, server.queue(term), self._take)
        self._shares_rendering = True
        self._members: dict[str, Member] = {}
        self._senders: dict[str, asyncio.Task[None]] = {}
        self._dismissed: set[str] = set()  # whose keys are still to be removed

    def choose(self, job: Job, own_jobs: int) -> Member | None:
        """Whoever holds the fewest jobs, so a slow machine gets fewer. None is the lead, which holds `own_jobs`."""
        able = [member for member in self._members.values() if member.takes_jobs]
        if job.render_timeout is not None:
            able = [member for member in able if member.has_browser and self._shares_rendering]
        member = min(able, key=lambda member: (len(member.flights), member.last_chosen), default=None)
        return member if member and len(member.flights) <= own_jobs else None

    def stop_rendering(self) -> None:
        self._notice("the site's scripts handle credentials, which are kept out of Redis, so the lead renders alone")
        self._shares_rendering = False

    async def check(self) -> None:
        """Give up on workers whose lease has lapsed. A worker that finds its lease removed joins again."""
        server, names = self._server, list(self._members)
        for sender in self._senders.values():
            if sender.done():
                sender.result()
        async with asyncio.timeout(QUICK_CALL):
            leases = await self._client.mget(map(server.worker, names)) if names else []
            for name, lease in zip(names, leases, strict=True):
                if not lease:
                    self._dismiss(name, "a worker's lease has lapsed")
            if dismissed := list(self._dismissed):
                await cancel(*(self._senders.pop(name) for name in dismissed if name in self._senders))
                await self._client.delete(*map(server.worker, dismissed), *map(server.queue, dismissed))
                self._dismissed.difference_update(dismissed)
        for member in self._members.values():
            member.check()

    async def disband(self) -> list[str]:
        """Returns the keys of the workers' queues."""
        for member in self._members.values():
            member.give_up(Unfinished.RETURNED)
        await cancel(*self._senders.values())
        return list(map(self._server.queue, self._senders))

    def _take(self, name: str, number: int, batch: list[Message]) -> None:
        with decoding():
            if number == 0 and name not in self._senders:
                channel = Channel(self.queues, self._server.queue(name), name)
                self._members[name] = Member(channel, self._serve_load, self._notice)
                self._senders[name] = asyncio.create_task(channel.send_until_closed())
            if (member := self._members.get(name)) and member.channel.is_next(number):
                for message in batch:
                    member.take(message)
            else:
                self._dismiss(name, "Redis has lost a worker's results")

    def _dismiss(self, name: str, why: str) -> None:
        self._dismissed.add(name)
        if member := self._members.pop(name, None):
            if member.flights and member.takes_jobs:
                self._notice(f"{why}, so its requests are sent again")
            member.give_up(Unfinished.LOST if member.takes_jobs else Unfinished.RETURNED)
