"""Answers that would never end, or would fill the memory."""

import gzip
import time
from itertools import repeat

import pytest

from tests.support.outputs import query
from tests.support.site import Reply, links


def drip():
    while True:
        yield b"."
        time.sleep(1)


def test_bombs_and_endless_answers_end_in_findings(serve, quick_crawl):
    bomb = gzip.compress(bytes(10_000_000)) * 200
    site = serve(
        {
            "/": links("/bomb", "/endless", "/endless.png", "/fine"),
            "/bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}),
            "/endless": Reply(repeat(b"<p>more" * 10_000)),
            "/endless.png": Reply(repeat(bytes(65536))),
            "/fine": "",
        }
    )
    run = quick_crawl(site)
    assert run.found("too_large") == [site / "bomb", site / "endless"]
    assert run.resources[site / "endless.png"]["status_code"] == 200
    assert (run.code, len(run.findings), max(site.counts.values())) == (0, 2, 1)


def test_the_timeout_covers_an_answer_that_drips(serve, quick_crawl):
    site = serve({"/": links("/drip"), "/drip": Reply(drip())})
    run = quick_crawl(site, timeout=1.5, retries=0)
    assert run.found("broken") == [site / "drip"]
    assert run.resources[site / "drip"]["status_code"] == -1


def test_a_link_under_100_000_elements_is_found(serve, quick_crawl):
    site = serve({"/": "<div>" * 100_000 + links("/bottom"), "/bottom": ""})
    assert site / "bottom" in quick_crawl(site).resources


@pytest.mark.slow
def test_every_one_of_200_000_links_has_a_fate(serve, quick_crawl):
    site = serve({"/": links(*(f"/{n}" for n in range(200_000))), "/*": ""})
    run = quick_crawl(site, max_pages=5, report=False)
    assert query(run, "SELECT fate, count(*) FROM urls GROUP BY 1") == [("fetched", 5), ("pending", 199_996)]
