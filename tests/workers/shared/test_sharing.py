"""Several workers give the result of one process, and keep to its rules."""

from base64 import b64encode
from itertools import pairwise

import pytest

import crawlkit
from tests.support import runs
from tests.support.site import Reply, links
from tests.workers.shared.team import count_of, sender, senders, star, varied_site


def test_three_workers_give_the_outputs_of_one_process(serve, team, quick_crawl):
    site = serve(varied_site())
    options = {"check_html": True, "check_soft_404": True, "extract": {"number": "float:h1"}, "retries": 0}
    plain = quick_crawl(site, **options)
    asked_by_one = site.requested
    site.hits.clear()

    workers = team.workers("a", "b")
    shared = quick_crawl(site, out=team.out, **options, **team.options)

    assert shared.code == 0
    for name in ("graph.json", "findings.jsonl", "pages.jsonl", "sitemap.xml", "redirects.csv"):
        assert (shared.out / name).read_text() == (plain.out / name).read_text()
    assert site.requested == asked_by_one == sorted(set(asked_by_one))
    assert senders(site) == {"lead", "a", "b"}
    for name, worker in zip("ab", workers, strict=True):
        run = runs.finish(worker)
        assert run.code == 0
        assert f"the crawl has ended; fetched={list(map(sender, site.hits)).count(name)}\n" in run.output
    assert team.redis.client.keys() == []


@pytest.mark.parametrize(
    ("robots", "options"), [("", {"delay": 0.2}), ("User-agent: *\nCrawl-delay: 0.2", {})], ids=["delay", "Crawl-delay"]
)
def test_no_two_requests_are_closer_than_the_delay(serve, team, quick_crawl, robots, options):
    site = serve(star(9, wait=0.3) | {"/robots.txt": robots})
    team.workers("a", "b")
    assert quick_crawl(site, **options, **team.options).code == 0
    assert len(senders(site)) > 1
    # The server's threads take their own time to note an arrival.
    assert min(later.time - earlier.time for earlier, later in pairwise(site.hits)) > 0.17


def test_concurrency_and_max_pages_hold_across_workers(serve, team, quick_crawl):
    site = serve(star(60, wait=0.1))
    team.workers("a", "b")
    run = quick_crawl(site, concurrency=3, max_pages=30, **team.options)
    assert len(site.requested) == len(run.resources) == 30
    assert max(hit.in_flight for hit in site.hits) == 3
    assert len(senders(site)) > 1


def test_depth_is_the_shortest_whoever_answers_first(serve, team, quick_crawl):
    pages = {"/": links("/slow", "/a"), "/slow": Reply(links("/c"), wait=0.7), "/b": links("/c")}
    pages |= {"/a": links("/b", *(f"/p{number}" for number in range(20))), "/p*": Reply(wait=0.1)}  # work for all
    site = serve(pages | {"/c": links("/d"), "/d": links("/e"), "/robots.txt": Reply(wait=0.5)})
    team.workers("a")
    run = quick_crawl(site, max_depth=3, **team.options)
    assert [run.resources[site / name]["depth"] for name in "cd"] == [2, 3]
    assert run.skipped == {site / "e"}
    assert "a" in senders(site)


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


def test_the_lead_answers_for_a_folder_and_private_hosts_stay_shut(serve, team, quick_crawl, tmp_path):
    private, folder = serve({}), tmp_path / "public"
    folder.mkdir()
    (folder / "index.html").write_text(links("about.html", *(private / str(number) for number in range(30))))
    (folder / "about.html").write_text("About")
    [worker] = team.workers("a")
    run = quick_crawl("https://site.invalid/", folder=folder, check_external=True, delay=0.03, **team.options)
    assert set(run.resources) == {"https://site.invalid/", "https://site.invalid/about.html"}
    assert len(run.skipped) == 30
    assert private.hits == []
    assert count_of("fetched", worker) > 0


@pytest.mark.parametrize("redis", [{"persistent": True, "password": "redis-secret"}], indirect=True)
def test_no_credential_reaches_redis(serve, team, quick_crawl):
    page = Reply(headers={"Set-Cookie": "sid=cookie-secret; Path=/"}, wait=0.05)
    proxy = serve({"http://site.invalid/": star(30)["/"], "http://site.invalid/p*": page})
    login = {"auth": "user:auth-secret", "cookies": {"sid": "cookie-secret"}}
    logins = {name: f"{name}:proxy-secret" for name in ("lead", "a")}
    through = {name: {"http_proxy": proxy.url.replace("//", f"//{pair}@")} for name, pair in logins.items()}
    team.workers("a", env=through["a"], **login)
    key = {"X-Key": "header-secret"}
    assert (
        quick_crawl(
            "http://site.invalid/", env=through["lead"], headers=key, read_only=True, **login, **team.options
        ).code
        == 0
    )

    assert senders(proxy) == {"lead", "a"}
    for hit in proxy.hits:
        assert hit.headers["Authorization"] == "Basic " + b64encode(b"user:auth-secret").decode()
        assert hit.headers["Proxy-Authorization"] == "Basic " + b64encode(logins[sender(hit)].encode()).decode()
        assert hit.headers["Cookie"] == "sid=cookie-secret"
    written = team.all_that_redis_saw()
    assert b"http://site.invalid/p" in written
    for secret in ("secret", "Basic ", "uthorization", proxy.url.removeprefix("http://")):
        assert secret.encode() not in written
