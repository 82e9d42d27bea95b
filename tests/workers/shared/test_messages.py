"""What passes through Redis arrives as it was sent."""

import asyncio
import pickle
import random

import pytest

pytest.importorskip("taskiq_redis", reason="pip install '.[redis]'")

from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse, Read
from crawlkit.options import resolve
from crawlkit.parsing.document import Document
from crawlkit.parsing.session_signs import Sign
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import Fault, FetchError
from crawlkit.workers.shared import known_links
from crawlkit.workers.shared.known_links import KnownLinks
from crawlkit.workers.shared.messages import Job, Result
from crawlkit.workers.shared.queues import Queues
from crawlkit.workers.shared.server import Server, cancel


def through_redis(team, *batch):
    async def scene():
        arrived = asyncio.Queue()
        async with Server(resolve(team.options)).connect() as client:
            queues = Queues(client, "queue", lambda worker, number, batch: arrived.put_nowait(batch))
            await queues.send("queue", "a", 0, list(batch))
            receiving = asyncio.create_task(queues.receive())
            try:
                return await asyncio.wait_for(arrived.get(), 30)
            finally:
                await cancel(receiving)

    return asyncio.run(scene())


def test_jobs_and_results_come_through_unchanged(team):
    ask = FetchRequest("http://site.invalid/", "HEAD", [(b"If-None-Match", b'"\xff"')], b"", Read.PAGES, 2.5, 9, True)
    answer = FetchResponse(200, {b"Etag": [b"\xff", b"b"]}, b"\x00body", True, False, 5, 0.25, "::1")
    job = Job(ask, ask.url, True, False, 3.0, answer)
    document = Document([Link("http://site.invalid/é", "É", "img", 3, "é", 2, "top", 7)], markup_errors=[(1, "stray")])
    result = Result(None, answer, None, document, Sign.NONE)
    failure = Result(FetchError(Fault.CUT_OFF, "cut \udcff off", 200, False))

    arrived = through_redis(team, job.encode(), result.encode(KnownLinks()), failure.encode(KnownLinks()))

    assert (Job.decode(arrived[0]), Result.decode(arrived[1], KnownLinks())) == (job, result)
    error = Result.decode(arrived[2], KnownLinks()).error
    assert (error.kind, str(error), error.status, error.transient) == (Fault.CUT_OFF, "cut \udcff off", 200, False)


def test_what_crawlkit_did_not_write_is_passed_over(team):
    team.redis.client.lpush("queue", b"words", pickle.dumps(["crawlkit.batch", ["a", 0, ["pickled"]]]))
    assert through_redis(team, "ours") == ("ours",)


def test_a_link_is_sent_once_wherever_it_stands():
    worker, lead = KnownLinks(), KnownLinks()
    pages = [Document([Link("http://site.invalid/menu", "Menu", line=line, column=line)] * 2) for line in (1, 9)]
    first, second = map(worker.pack, pages)
    assert (first[0].count(b"/menu"), second[0].count(b"/menu")) == (1, 0)
    assert [lead.unpack(*first), lead.unpack(*second)] == pages


def test_both_ends_forget_their_links_together(monkeypatch):
    monkeypatch.setattr(known_links, "MOST_LINKS", 10)
    rng, worker, lead = random.Random(1), KnownLinks(), KnownLinks()
    for _ in range(200):
        page = Document([Link(f"/{rng.randrange(30)}", line=line) for line in range(rng.randrange(15))])
        with pytest.raises(TypeError):
            worker.pack(Document([Link(f"/{rng.randrange(30)}")], title="\udcff"))
        assert lead.unpack(*worker.pack(page)) == page
