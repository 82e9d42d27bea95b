"""Retries, delays and concurrency. Times are checked from below only, with room for a late server thread."""

import asyncio
import resource
import threading
import time
from contextlib import aclosing
from email.utils import formatdate

import pytest

import crawlkit
from crawlkit.frontier import slots
from tests.support import runs
from tests.support.outputs import query
from tests.support.site import Reply, links

SLACK = 0.12


def hub(count, answer=""):
    return {"/": links(*(f"/{n}" for n in range(count))), "/*": answer}


def times(site, target):
    return [hit.time for hit in site.hits if hit.target == target]


def test_what_is_retried(serve, quick_crawl):
    passing = {f"/{status}": Reply(status=status) for status in (408, 429, 500, 502, 503, 504, 522, 524)}
    passing |= {f"/{fault}": Reply("half", fault=fault) for fault in ("drop", "reset", "cut")}
    lasting = {f"/{status}": Reply(status=status) for status in (400, 403, 404, 410, 501)}
    site = serve({"/": links(*passing, *lasting), **passing, **lasting})
    run = quick_crawl(site, retries=1)
    assert [path for path in site.requested if path != "/"] == sorted([*passing, *passing, *lasting])
    assert run.found("unverified") == [site / "403", site / "429"]
    assert len(run.found("broken")) == len(passing) + len(lasting) - 2


def test_the_wait_doubles(serve, quick_crawl):
    site = serve({"/": [Reply(status=500)] * 3 + ["well again"]})
    run = quick_crawl(site, retries=3, retry_delay=0.1)
    assert query(run, "SELECT status_code, tries FROM resources") == [(200, 4)]
    assert all(gap > wait - 0.01 for gap, wait in zip(site.gaps, (0.1, 0.2, 0.4), strict=True))


@pytest.mark.parametrize(
    "value", [lambda: 1, lambda: formatdate(time.time() + 2, usegmt=True)], ids=["seconds", "date"]
)
def test_retry_after_pauses_the_whole_host(serve, quick_crawl, value):
    site = serve(hub(3) | {"/0": [lambda hit: Reply(status=503, headers={"Retry-After": value()}), ""]})
    assert quick_crawl(site, concurrency=1).findings == []
    assert site.page_hits[1].target == "/0"
    assert site.gaps[1] > 0.95


def test_a_long_retry_after_is_cut_to_the_longest_wait(serve, quick_crawl, monkeypatch):
    monkeypatch.setattr("crawlkit.frontier.pacing.LONGEST_WAIT", 0.3)
    site = serve({"/": [Reply(status=429, headers={"Retry-After": 86400}), ""]})
    assert quick_crawl(site, max_seconds=30).code == 0
    assert site.gaps[0] > 0.29


def test_a_429_slows_the_host(serve, quick_crawl):
    site = serve(hub(6) | {"/0": Reply(status=429)})
    quick_crawl(site, concurrency=1, retries=0)
    assert site.page_hits[-1].time - times(site, "/0")[0] > 0.3


def test_delay_is_between_starts_across_all_lanes(serve, quick_crawl):
    site = serve(hub(4, Reply(wait=0.6)))
    quick_crawl(site, delay=0.2)
    assert site.page_hits[-1].time - site.page_hits[0].time > 4 * 0.2 - SLACK
    assert max(hit.in_flight for hit in site.hits) > 1  # the time that an answer takes is not added


def test_each_lane_can_keep_its_own_delay(serve, quick_crawl):
    site = serve(hub(8))
    run = quick_crawl(site, delay=0.5, delay_scope="lane", concurrency=3, robots=False)
    starts = [hit.time for hit in site.hits]
    assert all(fourth - first > 0.5 - 2 * SLACK for first, fourth in zip(starts, starts[3:], strict=False))
    assert min(site.gaps) < 0.25
    assert query(run, "SELECT DISTINCT lane FROM answer ORDER BY 1") == [(1,), (2,), (3,)]


@pytest.mark.parametrize("concurrency", [1, 3, 40])
def test_concurrency_is_reached_and_never_passed(serve, quick_crawl, concurrency):
    together = threading.Barrier(concurrency, timeout=20)
    site = serve(hub(3 * concurrency, lambda hit: Reply("" if hit.is_probe else str(together.wait()), wait=0.02)))
    assert quick_crawl(site, concurrency=concurrency).findings == []
    assert max(hit.in_flight for hit in site.hits) == concurrency


@pytest.mark.parametrize(
    "trouble",
    [
        {"/*": Reply(wait=300)},
        {"/*": Reply(status=429, headers={"Retry-After": 300})},
        {"/robots.txt": Reply(wait=300)},
        {"/robots.txt": "User-agent: *\nCrawl-delay: 300"},
    ],
    ids=["stalled", "paused", "stalled-robots", "crawl-delay"],
)
@pytest.mark.usefixtures("quick_crawl")  # which keeps proxies out
def test_a_troubled_host_holds_up_no_other(serve, tmp_path, trouble):
    troubled = serve(trouble)
    steps = {f"/{n}": links(f"/{n + 1}") for n in range(10)}
    site = serve(steps | {"/": links(*(troubled / str(n) for n in range(1000)), "/0")})

    async def until_the_last_step():
        options = {"check_external": True, "timeout": 200, "max_seconds": 40, "out": tmp_path / "out"}
        async with aclosing(crawlkit.pages(site.url, **options)) as pages:
            async for page in pages:
                if page.url == site / "10":
                    break

    asyncio.run(until_the_last_step())
    assert site.counts["/10"] == 1


def test_more_hosts_than_places(serve, quick_crawl, monkeypatch):
    monkeypatch.setattr(slots, "MOST", 2)
    far = [f"http://host{n}.test/{page}" for n in range(25) for page in range(1 + n % 3)]
    site = serve({"http://mill.test/": links(*far), "http://*": [Reply(status=500), ""]})
    run = quick_crawl("http://mill.test/", env=site.proxy, check_external=True)
    assert (len(run.resources), run.findings) == (len(far) + 1, [])


def test_many_hosts_do_not_use_up_the_open_files(serve, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))  # the default of macOS

    far = [f"http://host{n}.test/" for n in range(300)]
    site = serve({"http://mill.test/": links(*far), "http://*": Reply(wait=0.3)})
    options = {"url": "http://mill.test/", "out": tmp_path, "check_external": True, "robots": False, "retries": 0}
    run = runs.finish(runs.start(runs.scrapy_command(options), site.proxy, preexec_fn=limit), tmp_path)
    assert (len(run.resources), run.findings) == (301, [])
