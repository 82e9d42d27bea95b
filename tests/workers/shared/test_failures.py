"""The graph is the same whatever dies."""

import signal
import time
from threading import Thread

import pytest

from crawlkit.errors import CrawlkitError
from tests.support import runs
from tests.support.site import Reply
from tests.workers.shared.team import Gate, sender, senders, star, varied_site


@pytest.fixture
def site(serve):
    return serve(varied_site())


@pytest.fixture
def graph(site, quick_crawl):
    """What one process finds, with no retry to hide a lost request."""
    graph = quick_crawl(site, retries=0).graph
    site.hits.clear()
    return graph


def test_a_worker_is_killed_and_another_stopped(site, graph, team):
    gate = Gate(site, "killed", "stopped")
    killed, stopped = team.workers("killed", "stopped")
    lead = team.lead(site, retries=0)
    gate.wait_until_shut()
    assert len(team.leases()) == 2
    stopped.terminate()
    assert runs.finish(stopped).code == 3
    assert len(team.leases()) == 1  # so the lead need not wait to take its jobs back
    killed.kill()
    gate.open.set()
    run = runs.finish(lead, team.out)
    assert (run.code, run.graph) == (0, graph)
    assert "a worker's lease has lapsed, so its requests are sent again" in run.output
    assert team.redis.client.keys() == []


@pytest.mark.slow
def test_a_slow_answer_keeps_its_lease(serve, team, quick_crawl):
    from crawlkit.workers.shared.server import LEASE

    site = serve(star(8) | {"/p*": lambda hit: Reply(wait=LEASE + 1 if sender(hit) == "a" else 0.2)})
    team.workers("a")
    assert quick_crawl(site, concurrency=4, **team.options).code == 0
    assert "a" in senders(site)
    assert len(site.requested) == 9


@pytest.mark.slow
def test_a_frozen_workers_job_is_sent_again_in_its_turn(serve, team):
    site = serve(star(30))
    [worker] = team.workers("a")
    lead = team.lead(site, delay=0.1, retries=0, max_pages=16)
    runs.wait_until(lambda: "a" in senders(site))
    worker.send_signal(signal.SIGSTOP)
    asked = len(site.hits)
    runs.wait_until(lambda: len(site.hits) >= min(asked + 5, 16))
    worker.send_signal(signal.SIGCONT)
    run = runs.finish(lead, team.out)
    assert (len(run.resources), run.summary["error_urls"]) == (16, {})
    assert min(site.gaps) > 0.07
    assert runs.finish(worker).code == 0


def test_the_lead_is_killed_and_resumed(site, graph, team):
    gate = Gate(site, "a")
    [worker] = team.workers("a")
    lead = team.lead(site, retries=0)
    gate.wait_until_shut()
    lead.kill()
    lead.wait()
    gate.open.set()
    before = len(site.hits)
    run = runs.run(runs.scrapy_command({"out": team.out, "resume": True}), team.out)
    assert (run.code, run.graph) == (0, graph)
    assert "a" in map(sender, site.hits[before + 8 :])
    assert runs.finish(worker).code == 0
    assert team.redis.client.keys() == []


@pytest.mark.parametrize(
    "redis", [pytest.param({"persistent": True}, marks=pytest.mark.slow), {}], indirect=True, ids=["kept", "forgotten"]
)
def test_redis_restarts(site, graph, team):
    gate = Gate(site, "a")
    [worker] = team.workers("a")
    lead = team.lead(site, retries=0)
    gate.wait_until_shut()
    team.redis.kill()
    gate.open.set()
    time.sleep(0.5)
    before = len(site.hits)
    team.redis.start()
    run = runs.finish(lead, team.out)
    assert (run.code, run.graph) == (0, graph)
    assert "a" in map(sender, site.hits[before:])
    assert runs.finish(worker).code == 0
    runs.wait_until(lambda: team.redis.client.keys() == [])  # a lease that came back from the disk has to lapse


def test_redis_is_flushed(site, graph, team):
    gate = Gate(site, "a")
    [worker] = team.workers("a")
    lead = team.lead(site, retries=0)
    gate.wait_until_shut()
    team.redis.client.flushall()
    runs.wait_until(team.leases)
    time.sleep(0.5)
    before = len(site.hits)
    gate.open.set()
    run = runs.finish(lead, team.out)
    assert (run.code, run.graph) == (0, graph)
    assert "Redis has lost the crawl's keys" in run.output
    assert "a" in map(sender, site.hits[before:])
    assert runs.finish(worker).code == 0
    assert team.redis.client.keys() == []


@pytest.mark.slow
@pytest.mark.parametrize("reader", ["lead", "worker"])
def test_a_queue_is_evicted(site, graph, team, reader):
    """A queue holds something only while its reader is held up."""
    gate = Gate(site, "a")
    [worker] = team.workers("a")
    lead = team.lead(site, retries=0)
    gate.wait_until_shut()
    client, held_up = team.redis.client, lead if reader == "lead" else worker
    held_up.send_signal(signal.SIGSTOP)
    gate.open.set()
    runs.wait_until(lambda: client.keys("crawlkit:test:queue:*"))
    [queue] = client.keys("crawlkit:test:queue:*")
    assert client.ttl(queue) > 0
    client.delete(queue)
    held_up.send_signal(signal.SIGCONT)
    run = runs.finish(lead, team.out)
    assert (run.code, run.graph) == (0, graph)
    assert "requests are sent again" in run.output
    assert runs.finish(worker).code == 0


def test_redis_goes_for_good_and_the_crawl_resumes_later(site, graph, team, quick_crawl, monkeypatch):
    monkeypatch.setattr("crawlkit.workers.shared.server.PATIENCE", 0.5)
    gate = Gate(site, "lead")

    def pull_the_plug():
        gate.wait_until_shut()
        team.redis.kill()
        gate.open.set()

    Thread(target=pull_the_plug).start()
    with pytest.raises(CrawlkitError, match=r"cannot reach Redis at .*; resume=true carries on") as raised:
        quick_crawl(site, out=team.out, retries=0, **team.options)
    assert raised.value.exit_code == 3
    assert runs.Run(team.out, 3).summary["interrupted"]
    team.redis.start()
    assert quick_crawl(out=team.out, resume=True).graph == graph
