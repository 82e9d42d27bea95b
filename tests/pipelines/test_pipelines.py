"""Each pipeline as the only part of crawlkit in a project."""

import pytest

from tests.support.site import Reply, links, redirect

FILES = {"Graph": "graph.json", "Sitemap": "sitemap.xml", "Summary": "summary.json"}
PAGES = {
    "/robots.txt": "User-agent: *\nDisallow: /private",
    "/": links("a", "old", "gone", "private"),
    "/a": links("/", "a", "gone", "gone", "#top"),
    "/old": redirect("/new"),
    "/new": '<meta name="robots" content="noindex">' + links("a"),
}
EDGES = {"/": ["/a", "/gone", "/old"], "/a": ["/", "/a", "/gone"], "/gone": [], "/new": ["/a"], "/old": ["/new"]}


@pytest.fixture
def only(tmp_path):
    def settings(*names, **more):
        pipelines = {f"crawlkit.pipelines.{name}Pipeline": 900 for name in names or FILES}
        return {"ITEM_PIPELINES": pipelines, "CRAWLKIT_OUT": tmp_path / "out", **more}

    return settings


def table(crawled, site, name):
    def short(value):
        return [url.removeprefix(site.url) for url in value] if isinstance(value, list) else value

    return {url.removeprefix(site.url): short(resource[name]) for url, resource in crawled.resources.items()}


def written(crawled):
    return [name for name in FILES.values() if (crawled.out / name).exists()]


def test_graph_has_redirects_errors_and_repeated_links(run, serve, only, spider):
    site = serve(PAGES)
    crawled = run(spider, site, only("Graph"))
    assert table(crawled, site, "refers_to") == EDGES
    assert table(crawled, site, "status_code") == {"/": 200, "/a": 200, "/gone": 404, "/new": 200, "/old": 301}
    assert table(crawled, site, "depth") == {"/": 0, "/a": 1, "/gone": 1, "/new": 1, "/old": 1}
    assert crawled.resources[site / "old"]["redirects_to"] == site / "new"
    assert (written(crawled), crawled.log) == (["graph.json"], [])


@pytest.mark.parametrize("item", ["dict", "dataclass", "item", "object"])
def test_sitemap_lists_the_items_that_are_fit_for_it(run, serve, only, spider, item):
    site = serve(PAGES)
    crawled = run(spider, site, only("Sitemap"), item=item)
    assert crawled.sitemap == [site / "", site / "a"]
    assert {item["url"] for item in crawled.items} == {site / "", site / "a", site / "new"}
    assert (written(crawled), crawled.log) == (["sitemap.xml"], [])


def test_summary(run, serve, only, spider):
    site = serve(PAGES)
    crawled = run(spider, site, only("Summary"))
    summary = crawled.summary
    assert summary["unique_urls"] == {site / "": 2, site / "a": 3, site / "gone": 3, site / "new": 1, site / "old": 1}
    assert summary["error_urls"] == {site / "gone": "HTTP 404 Not Found"}
    assert summary["skipped_urls"] == {site / "": [site / "private"]}
    assert summary["urls_per_depth"] == {"0": 1, "1": 4}
    assert (summary["base_url"], summary["interrupted"], summary["exit_code"]) == (site / "", False, 0)
    assert written(crawled) == ["summary.json"]


@pytest.mark.parametrize("settings", [{"REFERER_ENABLED": False}, {"REFERRER_POLICY": "origin"}])
def test_the_graph_does_not_depend_on_referer(run, serve, only, settings):
    site = serve({"/": links("a"), "/a": links("b"), "/b": ""})
    crawled = run("plain", site, only(**settings))
    assert table(crawled, site, "refers_to") == {"/": ["/a"], "/a": ["/b"], "/b": []}
    assert table(crawled, site, "depth") == {"/": 0, "/a": 1, "/b": 2}


def test_a_cached_crawl_gives_the_same_graph(run, serve, only, tmp_path):
    site, settings = serve(PAGES), only(HTTPCACHE_ENABLED=True, HTTPCACHE_DIR=tmp_path / "cache")
    first, hits = run("plain", site, settings).graph, len(site.hits)
    assert run("plain", site, settings).graph == first
    assert len(site.hits) == hits


def test_failures_retries_refreshes_and_posts(run, serve, only):
    def form(hit):
        return Reply(status=400) if hit.method == "POST" else '<form action="/form" name="x"></form>'

    pages = {
        "/": links("cut", "flaky", "refresh", "form") + '<form action="/api" name="x"></form>',
        "/cut": Reply("half", fault="cut"),
        "/flaky": [Reply(status=503), ""],
        "/refresh": '<meta http-equiv="refresh" content="0; url=/end">',
        "/form": form,
        "/*": "",
    }
    site = serve(pages)
    crawled = run("plain", site, only())
    statuses = table(crawled, site, "status_code")
    assert statuses == dict.fromkeys(["/", "/api", "/end", "/flaky", "/form", "/refresh"], 200) | {"/cut": -1}
    assert crawled.resources[site / "api"]["refered_by"] == [site / ""]
    assert crawled.resources[site / "end"]["refered_by"] == [site / "refresh"]


def test_items_for_pages_that_were_not_requested(run, serve, only):
    site = serve({"/": links("p1", "p2", "p2#reviews")})
    crawled = run("listing", site, only())
    assert crawled.sitemap == [site / "p1", site / "p2"]
    assert (len(crawled.items), crawled.stats["crawlkit/items_without_url"]) == (5, 2)


def test_a_crawl_that_is_closed_early_says_so(run, serve, only):
    site = serve({"/*": lambda hit: Reply(links(hit.target + "x"), wait=0.05)})
    summary = run("plain", site, only(CLOSESPIDER_TIMEOUT=0.3)).summary
    assert (summary["interrupted"], summary["finish_reason"]) == (True, "closespider_timeout")


def test_the_default_folder_is_named_after_the_site(run, serve, only, project):
    site = serve(PAGES)
    run("plain", site, only(CRAWLKIT_OUT=None))
    assert (project.folder / f"crawls/127.0.0.1_{site.server_port}/graph.json").exists()


def test_a_folder_that_cannot_be_used_stops_the_run(run, serve, only, tmp_path):
    site = serve(PAGES)
    (tmp_path / "out").write_text("a file")
    assert run("plain", site, only()).error.startswith("OptionError: out: ")
    assert not site.hits
