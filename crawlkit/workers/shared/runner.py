"""A worker's time with one lead: it does the jobs that it is given, and reports on them in batches."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from scrapy.settings import Settings

from crawlkit.downloadhandlers.fetcher import Fetcher
from crawlkit.engine import meta
from crawlkit.errors import OptionError
from crawlkit.options import Options
from crawlkit.parsing import media
from crawlkit.parsing.session_signs import Sign
from crawlkit.urls.outcomes import FetchError
from crawlkit.workers.shared.briefing import Briefing
from crawlkit.workers.shared.browsing import Browsing, SecretError
from crawlkit.workers.shared.known_links import KnownLinks
from crawlkit.workers.shared.lease import Lease
from crawlkit.workers.shared.messages import Job, Kind, Result, Unfinished, decoding, response_of
from crawlkit.workers.shared.own_cookies import OwnCookies
from crawlkit.workers.shared.pages import Pages
from crawlkit.workers.shared.queues import Channel, Message, Queues
from crawlkit.workers.shared.server import BEAT, QUICK_CALL, TROUBLE, Server, cancel, race

_SECONDS_TO_FINISH = 1.0


class Runner:
    """Each has a name of its own, so nothing that was meant for an earlier one reaches it."""

    def __init__(
        self, server: Server, client: Any, briefing: Briefing, own: Options, on_done: Callable[[Job], None]
    ) -> None:
        self._server, self._client, self._term, self._on_done = server, client, briefing.term, on_done
        options = self._options = briefing.options_for(own)
        self._name = secrets.token_hex(8)
        self._lease = Lease(server, server.worker(self._name), self._name)
        self._queues = Queues(client, server.queue(self._name), self._take)
        self._channel = Channel(self._queues, server.queue(self._term), self._name)
        self._fetcher = Fetcher(options, briefing.origins)
        self._pages = Pages(self._fetcher, briefing.reader_for(options), options.render, briefing.reads_session_signs)
        self._own_cookies, self._known = OwnCookies(own), KnownLinks()
        self._browsing: Browsing | None = None
        self._running: dict[int, asyncio.Task[None]] = {}
        self._is_leaving = asyncio.Event()
        self._ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def open_browser(self, settings: Settings) -> str | None:
        """Returns why this worker cannot render, if the crawl would have it do so."""
        try:
            self._browsing = Browsing(self._options, settings, self._channel) if self._options.render else None
        except OptionError as error:
            return f"this worker renders no pages: {error}"
        return None

    async def work(self) -> None:
        """Returns when the lead is gone, when the two are out of step, or after `wind_down`."""
        try:
            self._lease.take()
            self._channel.post(Kind.READY, bool(self._browsing))
            await race(self._queues.receive(), self._channel.send_until_closed(), self._watch(), self._leave())
        finally:
            await cancel(*self._running.values())
            self._fetcher.close()
            self._remove_keys()
            if self._browsing:
                await self._browsing.close()

    def wind_down(self) -> None:
        self._is_leaving.set()

    async def _watch(self) -> None:
        while not (await asyncio.wait([self._ended], timeout=BEAT))[0]:
            async with asyncio.timeout(QUICK_CALL):
                if self._lease.is_lost or await self._client.get(self._server.lead) != self._term.encode():
                    return
            self._channel.flush()
        self._ended.result()

    async def _leave(self) -> None:
        await self._is_leaving.wait()
        self._channel.post(Kind.LEAVING)
        if self._running:
            await asyncio.wait(self._running.values(), timeout=_SECONDS_TO_FINISH)
        await cancel(*self._running.values())
        self._channel.close()
        await asyncio.Future()  # the channel ends the run, and the lead takes back what is left when the lease goes

    def _remove_keys(self) -> None:
        server, client = self._server, self._server.blocking
        self._lease.release()
        with suppress(*TROUBLE):
            client.delete(server.queue(self._name))
            if client.get(server.lead) != self._term.encode():
                client.delete(server.queue(self._term))

    def _take(self, _name: str, batch_number: int, batch: list[Message]) -> None:
        # After a stall, the lead may have given these jobs to another, and they would go out twice and out of turn.
        if self._ended.done() or not self._channel.is_next(batch_number) or self._lease.may_have_lapsed:
            self._end()
            return
        with decoding():
            for message in batch:
                self._obey(message)

    def _obey(self, message: Message) -> None:
        match message:
            case Kind.JOB, number, job:
                if not self._is_leaving.is_set():
                    task = self._running[number] = asyncio.create_task(self._do(number, Job.decode(job)))
                    task.add_done_callback(partial(self._job_ended, number))
            case Kind.CANCEL, number:
                if number in self._running:
                    self._running[number].cancel()
            case _ if self._browsing:
                self._browsing.take(*message)

    async def _do(self, number: int, job: Job) -> None:
        if job.paced:
            job.ask.on_sent = partial(self._channel.post, Kind.SENT, number)
        try:
            if job.render_timeout is not None:
                result = await self._render_and_read(job, job.render_timeout)
            else:
                if job.answer is None:
                    self._fetcher.client.private_hosts = job.private_hosts
                result = await self._pages.fetch_and_read(job)
        except SecretError:
            self._channel.post(Kind.UNFINISHED, number, Unfinished.SECRET)
            return
        self._channel.unsent.append((Kind.DONE, number, self._encoded(result)))
        # Half of the work at hand is enough to keep busy until the lead sends more.
        if len(self._channel.unsent) >= self._pages.unread:
            self._channel.flush_at(len(self._running))
        self._on_done(job)

    async def _render_and_read(self, job: Job, timeout: float) -> Result:
        assert self._browsing and job.answer
        response = response_of(job.ask.url, job.answer)
        try:
            rendering = await self._browsing.render(response, timeout, job.answer.seconds)
        except FetchError as error:
            return Result(error)
        result = Result(rendering=rendering)
        if job.page:
            response.meta[meta.SCRIPTED] = rendering.scripted()
            await self._pages.read(rendering.applied_to(response), job.page, result)
        return result

    def _encoded(self, result: Result) -> tuple[Any, ...]:
        """A page that was read goes without its body, unless the lead looks at that for its type or for a form."""
        answer = result.answer and self._own_cookies.withhold(result.answer)
        is_sniffed = answer and not media.media_type(answer.headers.get(b"Content-Type", [None])[-1])
        sent = result
        if result.document and not is_sniffed and result.sign is not Sign.PASSWORD_FIELD:
            rendering = result.rendering and replace(result.rendering, body=b"")
            sent = replace(result, answer=answer and replace(answer, body=b""), rendering=rendering)
        try:
            return sent.encode(self._known)
        except TypeError:  # text that cannot be packed, so the lead reads the body itself
            return replace(result, document=None).encode(self._known)

    def _job_ended(self, number: int, task: asyncio.Task[None]) -> None:
        del self._running[number]
        if not task.cancelled() and (error := task.exception()):
            self._end(error)

    def _end(self, error: BaseException | None = None) -> None:
        if not self._ended.done():
            self._ended.set_exception(error) if error else self._ended.set_result(None)
