"""Several workers give the result of one process, and keep to its rules."""

import re

import pytest

import crawlkit
from tests.support import runs
from tests.support.files import write_tree
from tests.support.site import Reply, links
from tests.workers.shared.team import sender, senders, star, varied_site


def test_three_workers_give_the_outputs_of_one_process(serve, team, quick_crawl):
    site = serve(varied_site() | {"/robots.txt": ""})
    options = {"check_html": True, "check_soft_404": True, "extract": {"number": "float:h1"}, "retries": 0}
    options |= {"content": True, "bodies": "application/pdf"}
    plain = quick_crawl(site, **options)
    asked_by_one = site.requested
    site.hits.clear()

    site.pages.update(team.once_joined(workers=2))
    workers = team.workers("a", "b")
    shared = quick_crawl(site, out=team.out, **options, **team.options)

    assert shared.code == 0
    for name in ("graph.json", "findings.jsonl", "pages.jsonl", "sitemap.xml", "redirects.csv", "content.jsonl"):
        assert (shared.out / name).read_text() == (plain.out / name).read_text()
    assert site.requested == asked_by_one == sorted(set(asked_by_one))
    assert senders(site) == {"lead", "a", "b"}
    for name, worker in zip("ab", workers, strict=True):
        run = runs.finish(worker)
        assert run.code == 0
        assert f"the crawl has ended; fetched={list(map(sender, site.hits)).count(name)}\n" in run.output
    assert team.redis.client.keys() == []


@pytest.mark.parametrize(
    ("robots", "options"), [("", {"delay": 0.1}), ("User-agent: *\nCrawl-delay: 0.1", {})], ids=["delay", "Crawl-delay"]
)
def test_the_lead_sends_the_requests_that_keep_to_a_delay(serve, team, quick_crawl, robots, options):
    site = serve(star(4) | team.once_joined(robots))
    team.workers("a")
    assert quick_crawl(site, **options, **team.options).code == 0
    assert senders(site) == {"lead"}


def test_concurrency_and_max_pages_hold_across_workers(serve, team, quick_crawl):
    site = serve(star(60, wait=0.1, headers={"Set-Cookie": "consent=yes"}))
    team.workers("a", "b")
    run = quick_crawl(site, concurrency=3, max_pages=30, **team.options)
    assert len(site.requested) == len(run.resources) == 30
    assert max(hit.in_flight for hit in site.hits) == 3
    assert {sender(hit) for hit in site.hits if hit.headers.get("Cookie")} > {"lead"}


@pytest.mark.slow
def test_depth_is_the_shortest_whoever_answers_first(serve, team, quick_crawl):
    pages = {"/": links("/slow", "/a"), "/slow": Reply(links("/c"), wait=0.7), "/b": links("/c")}
    pages |= {"/a": links("/b", *(f"/p{number}" for number in range(20))), "/p*": Reply(wait=0.1)}  # work for all
    site = serve(pages | {"/c": links("/d"), "/d": links("/e"), "/robots.txt": Reply(wait=0.5)})
    team.workers("a")
    run = quick_crawl(site, max_depth=3, **team.options)
    assert [run.resources[site / name]["depth"] for name in "cd"] == [2, 3]
    assert run.skipped == {site / "e"}
    assert "a" in senders(site)


@pytest.mark.slow
def test_retry_after_pauses_every_worker(serve, team, quick_crawl):
    site = serve(star(20, wait=0.3) | {"/p0": [Reply(status=429, headers={"Retry-After": 2}), "fine"]})
    team.workers("a")
    run = quick_crawl(site, concurrency=4, **team.options)
    refused = next(hit.time for hit in site.hits if hit.target == "/p0")
    assert [hit.target for hit in site.hits if 0.5 < hit.time - refused < 2] == []
    assert run.summary["error_urls"] == {}


def test_callbacks_get_the_bodies_that_workers_fetch(serve, team):
    site = serve(star(20, "<h1>Hello</h1>", wait=0.05))
    team.workers("a")
    headings = []
    crawlkit.crawl(
        site.url,
        out=team.out,
        on_page=lambda page: headings.append(page.document.css("h1::text").get()),
        **team.options,
    )
    assert headings.count("Hello") == 20
    assert "a" in senders(site)


@pytest.mark.slow
def test_workers_read_a_folder_and_private_hosts_stay_shut(serve, team, quick_crawl, tmp_path):
    private = serve({})
    pages = {f"{number}.html": links(f"{number + 1}.html", private / str(number)) for number in range(400)}
    write_tree(tmp_path / "public", pages | {"index.html": links("0.html"), "400.html": "End"})
    [worker] = team.workers("a")
    options = {"folder": tmp_path / "public", "check_external": True, "robots": False}
    run = quick_crawl("https://site.invalid/", **options, **team.options)
    assert (len(run.resources), len(run.skipped)) == (402, 400)
    assert private.hits == []
    last_line = runs.finish(worker).output.splitlines()[-1]
    assert re.fullmatch(r"the crawl has ended; fetched=[1-9]\d* read=[1-9]\d*", last_line)
