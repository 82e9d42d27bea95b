"""Finding the rate and the connections that a host takes. `benchmarks/throttling.py` measures the time it costs."""

import random
import threading
import time

import pytest

from crawlkit.frontier.throttle import Throttle
from tests.support.limited import LIMITS, limited_nginx
from tests.support.site import Reply, links


def simulate(takes, pages=400):
    """One request at a time, each answered at once. Returns the refusals and the seconds."""
    throttle, now, refusals, done = Throttle(1), 0.0, 0, 0
    while done < pages:
        now += max(throttle.gap, 0.001)
        if takes(now):
            done += 1
            throttle.answered(0.001)
        else:
            refusals += 1
            throttle.refused_alone(now, 30, throttle.gap)
    return refusals, now


def bucket(rate, burst):
    state = {"tokens": burst + 1.0, "at": 0.0}

    def takes(now):
        state.update(tokens=min(state["tokens"] + (now - state["at"]) * rate, burst + 1), at=now)
        taken = state["tokens"] >= 1
        state["tokens"] -= taken
        return taken

    return takes


@pytest.mark.parametrize("burst", [0, 5, 40])
@pytest.mark.parametrize("rate", [0.2, 1, 3, 10, 25, 100])
def test_the_throttle_finds_any_rate(rate, burst):
    refusals, seconds = simulate(bucket(rate, burst))
    assert refusals < 0.07 * 400 and seconds < 1.3 * 400 / rate + 1


@pytest.mark.parametrize("share", [0.02, 0.1, 0.25])
def test_refusals_by_chance_do_not_slow_a_crawl_without_end(share):
    rng = random.Random(1)
    assert simulate(lambda now: rng.random() > share, pages=2000)[1] < 2000 * 0.1


def test_the_throttle_lets_go_when_the_limit_does():
    limited = bucket(10, 0)
    assert simulate(lambda now: now > 10 or limited(now), pages=5000)[1] < 40


def test_throttling_costs_no_try(serve, quick_crawl):
    lock, last = threading.Lock(), [0.0]

    def answer(hit):
        with lock:
            if time.monotonic() - last[0] < 0.05:
                return Reply(status=429)
            last[0] = time.monotonic()
        return links(*(f"/{number}" for number in range(20)))

    site = serve({"/*": answer})
    run = quick_crawl(site, retries=0, retry_delay=0.2, robots=False)
    assert (run.findings, len(run.sitemap)) == ([], 21) and len(site.hits) > 21
    assert any("refused requests that came too fast" in notice for notice in run.summary["notices"])


def test_refusals_use_up_the_tries_until_the_host_has_given_a_2xx(serve, quick_crawl):
    site = serve({"/": Reply(status=429)})
    assert (quick_crawl(site).code, site.counts["/"]) == (3, 3)


def test_hosts_in_scope_on_one_server_share_a_pace(serve, quick_crawl):
    site = serve({"/*": Reply(wait=0.01), "/robots.txt": Reply(status=404, wait=0.01)})
    pages = [f"http://shop{n}.localhost:{site.server_port}/{page}" for n in range(8) for page in "ab"]
    site.pages["/"] = links(*pages)
    run = quick_crawl(f"http://localhost:{site.server_port}/", subdomains=True, concurrency=2, delay=0.03)
    assert len(run.resources) == 17 and max(hit.in_flight for hit in site.hits) <= 2
    assert site.hits[-1].time - site.hits[0].time > (len(site.hits) - 3) * 0.03


@pytest.mark.slow
@pytest.mark.parametrize("limit", LIMITS)
def test_the_limits_of_a_real_nginx(quick_crawl, tmp_path, limit):
    with limited_nginx(tmp_path / "nginx", limit, pages=150) as server:
        run = quick_crawl(server.url, retry_delay=1)
    assert (run.findings, len(run.sitemap)) == ([], 150)
    assert 0 < server.statuses.count(503) < 0.1 * len(server.statuses)
    assert any("refused requests that came too fast" in notice for notice in run.summary["notices"])
