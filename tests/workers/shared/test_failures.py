"""The graph is the same whatever dies."""

import signal

import pytest

from tests.support import runs
from tests.support.site import Reply, links
from tests.workers.shared.team import Gate, sender, star, varied_site

pytestmark = pytest.mark.slow


@pytest.fixture
def site(serve):
    return serve(varied_site())


@pytest.fixture
def graph(site, quick_crawl):
    """What one process finds, with no retry to hide a lost request."""
    graph = quick_crawl(site, retries=0).graph
    site.hits.clear()
    return graph


def test_a_worker_is_stopped_and_the_last_one_killed(site, graph, team):
    site.pages.update(team.once_joined(workers=2))
    gate = Gate(site, "killed", "stopped")
    killed, stopped = team.workers("killed", "stopped")
    lead = team.lead(site, retries=0, timeout=600)  # so no timeout brings a job back
    gate.wait_until_shut()
    stopped.terminate()
    assert runs.finish(stopped).code == 3
    killed.kill()
    gate.open.set()
    run = runs.finish(lead, team.out)
    assert (run.code, run.graph) == (0, graph)
    assert "some jobs did not come back from the workers" in run.output
    assert team.redis.client.keys() == []


@pytest.mark.slow
def test_a_killed_workers_request_is_delivered_to_another(serve, team):
    killed, _ = team.workers("killed", "other")
    lost = []

    def page(hit):
        if sender(hit) == "killed":
            killed.kill()
            lost.append(hit.target)
        return Reply(wait=0.1)

    site = serve(star(200) | {"/p*": page} | team.once_joined(workers=2))
    run = runs.finish(team.lead(site, retries=0, timeout=2, concurrency=4), team.out)
    assert (run.code, len(run.resources), run.summary["error_urls"]) == (0, 201, {})
    assert [sender(hit) for hit in site.hits if hit.target == lost[0]] == ["killed", "other"]


@pytest.mark.slow
def test_the_lead_gives_up_on_a_frozen_worker_which_then_skips_its_old_jobs(serve, team):
    [worker] = team.workers("a")

    def freeze(hit):
        if hit.target == "/first" and sender(hit) == "lead":
            worker.send_signal(signal.SIGSTOP)
        return links(*(f"/p{number}" for number in range(30)))

    site = serve({"/": links("/first"), "/first": freeze, "/p*": ""} | team.once_joined())
    run = runs.finish(team.lead(site, retries=0, timeout=2), team.out)
    assert (run.code, len(run.resources), run.summary["error_urls"]) == (0, 32, {})
    assert "some jobs did not come back from the workers" in run.output
    before = len(site.hits)
    worker.send_signal(signal.SIGCONT)
    assert runs.finish(worker).code == 0
    assert len(site.hits) - before <= 1  # the one that Redis had handed it


@pytest.mark.slow
def test_the_lead_is_killed_and_resumed(site, graph, team):
    site.pages.update(team.once_joined())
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


def restart(redis):
    redis.kill()
    redis.start()


def evict_a_queue(redis):
    redis.client.delete(*redis.client.keys("crawlkit:test:*:fetch"))


@pytest.mark.parametrize(
    ("redis", "harm"),
    [
        pytest.param({}, restart, id="restart"),
        pytest.param({"persistent": True}, restart, id="restart from disk", marks=pytest.mark.slow),
        pytest.param({}, lambda redis: redis.client.flushall(), id="flush", marks=pytest.mark.slow),
        pytest.param({}, evict_a_queue, id="eviction", marks=pytest.mark.slow),
    ],
    indirect=["redis"],
)
def test_redis_loses_the_jobs_and_the_worker_joins_again(site, graph, team, harm):
    site.pages.update(team.once_joined())
    gate = Gate(site, "a")
    [worker] = team.workers("a")
    lead = team.lead(site, retries=0, timeout=600)
    gate.wait_until_shut()
    client = team.redis.client
    [old] = client.pubsub_channels("crawlkit:test:*:fetch")
    harm(team.redis)
    runs.wait_until(lambda: set(client.pubsub_channels("crawlkit:test:*:fetch")) - {old})
    before = len(site.hits)
    gate.open.set()
    run = runs.finish(lead, team.out)
    assert (run.code, run.graph) == (0, graph)
    assert "a" in map(sender, site.hits[before:])
    assert runs.finish(worker).code == 0
    assert all(client.ttl(key) > 0 for key in client.scan_iter())


def test_the_lead_finishes_alone_when_redis_goes_for_good(site, graph, team):
    gate = Gate(site, "lead")
    lead = team.lead(site, retries=0)
    gate.wait_until_shut()
    team.redis.kill()
    gate.open.set()
    run = runs.finish(lead, team.out)
    assert (run.code, run.graph) == (0, graph)
    assert "the lead works alone until Redis is back" in run.output
