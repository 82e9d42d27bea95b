"""The lead's dispatcher, with the test in the place of a worker."""

import asyncio
from contextlib import asynccontextmanager

import pytest

pytest.importorskip("redis", reason="pip install redis")

from crawlkit.downloadhandlers.workers import messages
from crawlkit.downloadhandlers.workers.consumer import Consumer
from crawlkit.downloadhandlers.workers.dispatcher import Dispatcher, Unfinished
from crawlkit.downloadhandlers.workers.messages import Result, Task
from crawlkit.downloadhandlers.workers.server import Server, cancel
from crawlkit.http_messages import FetchRequest, FetchResponse, Read
from crawlkit.links.link import Link
from crawlkit.options import resolve
from crawlkit.outcomes import Fault, FetchError
from crawlkit.parsing.document import Document


@asynccontextmanager
async def term(team, number):
    """A dispatcher that takes no share of the tasks."""
    server = Server(resolve(team.options))
    async with server.connect() as client:
        consumer = Consumer(server, number, None, None)
        consumer.pull = lambda *_: asyncio.Event().wait()
        dispatcher = Dispatcher(server, client, consumer)
        await dispatcher.open(b"{}")
        running = asyncio.create_task(dispatcher.run())
        yield dispatcher, client
        await cancel(running)


def send(dispatcher, url):
    return asyncio.create_task(dispatcher.dispatch(Task(FetchRequest(url), None, False, False)))


async def lease(client, number):
    [(_, [(task_id, _)])] = await client.xreadgroup(number, "test", {"crawlkit:test:tasks": ">"}, 1, 10_000)
    return task_id


async def answer(client, task_id, status):
    await client.xadd("crawlkit:test:answers", {messages.RESULT + task_id: Result(FetchResponse(status)).encode()})


def test_late_answers_and_those_for_another_term_are_ignored(team):
    async def scene():
        async with term(team, 1) as (dispatcher, client):
            send(dispatcher, "http://site.invalid/")
            former = await lease(client, 1)
        async with term(team, 2) as (dispatcher, client):
            first = send(dispatcher, "http://site.invalid/")
            task_id = await lease(client, 2)
            second = send(dispatcher, "http://site.invalid/")
            next_id = await lease(client, 2)
            for answered, status in ((former, 500), (task_id, 200), (task_id, 501), (next_id, 201)):
                await answer(client, answered, status)
            return [(await sent).answer.status for sent in (first, second)]

    assert asyncio.run(scene()) == [200, 201]


def test_a_host_that_asks_for_a_rest_has_its_queued_tasks_withdrawn(team):
    async def scene():
        async with term(team, 1) as (dispatcher, client):
            taken, queued, elsewhere = (send(dispatcher, f"http://{host}.invalid/") for host in "aab")
            taken_id = await lease(client, 1)
            dispatcher.spare("http://a.invalid/other")
            assert await queued is Unfinished.RETURNED
            await answer(client, taken_id, 200)
            await answer(client, await lease(client, 1), 201)
            return [(await sent).answer.status for sent in (taken, elsewhere)]

    assert asyncio.run(scene()) == [200, 201]


def test_tasks_and_results_come_through_unchanged():
    ask = FetchRequest(
        "http://site.invalid/", "HEAD", [(b"If-None-Match", b'"\xff"')], b"", Read.PAGES, 2.5, 9, True, True
    )
    task = Task(ask, ask.url, True, False)
    assert Task.decode(task.encode()) == task
    document = Document([Link("http://site.invalid/é", "É", "img", 3, "é", 2, "top")], markup_errors=[(1, "stray")])
    result = Result(FetchResponse(200, {b"Etag": [b"\xff", b"b"]}, b"\x00body", True, False, 5, 0.25, "::1"), document)
    assert Result.decode(result.encode(), b"\x00body") == result
    error = Result.decode(Result(FetchError(Fault.CUT_OFF, "cut off", 200, False)).encode(), b"").answer
    assert (error.kind, str(error), error.status, error.transient) == (Fault.CUT_OFF, "cut off", 200, False)
