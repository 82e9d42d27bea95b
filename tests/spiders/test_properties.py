"""What holds for every site, tried on seeded random ones."""

import random

import pytest

from crawlkit.frontier import queue as frontier
from crawlkit.store import writer
from tests.support.outputs import query, results
from tests.support.random_site import RandomSite
from tests.support.site import Reply


def random_options(seed):
    choose = random.Random(seed).choice
    options = {
        "max_depth": choose([-1, 2, 3, 4]),
        "max_redirects": choose([1, 2, 10]),
        "nofollow": choose([True, False]),
        "filters": choose([None, "regexp exclude /drafts/"]),
        "sitemap_sources": choose([None, "robots"]),
    }
    return {name: value for name, value in options.items() if value is not None}


@pytest.mark.parametrize("seed", range(12))
def test_a_crawl_agrees_with_the_model(serve, quick_crawl, seed):
    model, options = RandomSite.make(seed), random_options(seed)
    site = serve(model.pages(seed))
    run = quick_crawl(site, **options)

    expected = model.expected(**options)
    assert {url.removeprefix(site.url): r["depth"] for url, r in run.resources.items()} == expected
    assert [path for path in site.requested if path != "/map.xml"] == sorted(expected)

    forwards = {(url, to) for url, r in run.resources.items() for to in r["refers_to"]}
    assert forwards == {(by, url) for url, r in run.resources.items() for by in r["refered_by"]}
    assert forwards == {(site / a, site / b) for a in expected for b in model.targets(a) if b in expected}
    assert run.graph["link_count"] == len(forwards)

    for path in expected:
        skipped = {url.removeprefix(site.url) for url in run.summary["skipped_urls"].get(site / path, ())}
        assert skipped == set(model.targets(path)) - expected.keys()
    for url, fate, reason in query(run, "SELECT url, fate, reason FROM urls"):
        assert fate in (("fetched", "failed") if url in run.resources else ("skipped",))
        assert (reason is None) == (url in run.resources)


@pytest.mark.parametrize("seed", range(100, 106))
def test_the_result_depends_on_neither_concurrency_nor_caches(serve, quick_crawl, tmp_path, monkeypatch, seed):
    model, options = RandomSite.make(seed), random_options(seed)
    site = serve(model.pages(longest_wait=0))
    one_by_one = quick_crawl(site, concurrency=1, out=tmp_path / "one", **options)

    site.pages = model.pages(seed)
    monkeypatch.setattr(frontier, "HEAD", 2)
    monkeypatch.setattr(writer, "URL_CACHE", 3)
    monkeypatch.setattr(writer, "LINK_CACHE", 3)
    monkeypatch.setattr("crawlkit.core.crawl.PAGES_IN_A_BATCH", 2)
    assert results(quick_crawl(site, concurrency=16, **options)) == results(one_by_one)


def test_a_server_that_fails_one_request_in_five_gives_the_same_result(serve, quick_crawl, tmp_path):
    pages = RandomSite.make(7, size=120).pages(longest_wait=0)
    site, rng, faults = serve(pages), random.Random(1), []
    sound = quick_crawl(site, out=tmp_path / "sound", sitemap_sources="robots")

    def now_and_then_failing(answer):
        failures = [Reply(fault="reset"), Reply(status=503), Reply(wait=5), Reply("<a href=/half>", fault="cut")]
        turns = []
        while rng.random() < 0.2:
            turns.append(failures[len(faults) % 4])
            faults.append(turns[-1])
        return [*turns, answer]

    site.counts.clear()
    site.pages = {path: now_and_then_failing(answer) for path, answer in pages.items()}
    run = quick_crawl(site, sitemap_sources="robots", retries=12, timeout=0.7)
    assert query(run, "SELECT sum(tries - 1) FROM resources")[0][0] >= 10
    assert results(run) == results(sound)
