"""SiteSpider and its subclasses, in another project and on its Twisted reactor."""

import csv
import json

import pytest

from tests.support import runs
from tests.support.site import Reply, links, redirect

SHOP = {
    "/": links("list", "news/1", "about"),
    "/list": links("item/1", "item/gone", "item/cut", "item/old"),
    "/item/1": "<h1>Spade</h1>" + links("/item/unfollowed"),
    "/item/cut": Reply("half", fault="cut"),
    "/item/old": redirect("/item/2"),
    "/item/2": "<h1>Rake</h1>",
    "/news/1": '<a href="2">Older</a>',
    "/news/2": links("/"),
}


@pytest.fixture
def run_site(run, tmp_path):
    return lambda *given, **arguments: run(*given, out=tmp_path / "out", **arguments)


def kinds(crawled, site):
    return sorted((item["kind"], item["url"].removeprefix(site.url)) for item in crawled.items)


@pytest.mark.parametrize("settings", [{}, {"ADDONS": {"crawlkit.Addon": 500}}], ids=["alone", "with the add-on"])
def test_own_rules_yield_own_items_and_the_graph_is_written(run_site, serve, settings):
    site = serve(SHOP)
    crawled = run_site("shop", None, settings, url=site.url, currency="GBP")
    assert kinds(crawled, site) == [
        *[("failed", "/item/cut"), ("failed", "/item/gone"), ("item", "/item/1"), ("item", "/item/2")],
        *[("news", "/news/1"), ("news", "/news/2"), ("start", "/")],
    ]
    assert {"kind": "item", "url": site / "item/1", "name": "Spade", "currency": "GBP"} in crawled.items
    assert {"kind": "news", "url": site / "news/2", "text": "Older"} in crawled.items
    assert set(crawled.resources) == {site / path for path in [*SHOP, "item/gone"]}
    assert crawled.skipped == {site / "about", site / "item/unfollowed"}
    assert crawled.found("broken") == [site / "item/cut", site / "item/gone"]
    assert (site.counts["/"], site.counts["/robots.txt"], crawled.log) == (1, 1, [])


def test_options_still_limit_the_rules(run_site, serve):
    site = serve(SHOP)
    run_site("shop", None, url=site.url, max_depth=1, filters="regexp exclude news")
    assert site.requested == ["/", "/list"]


def test_sitemap_entries_go_to_the_rule_that_matches_them(run_site, serve):
    site = serve(SHOP | {"/": ""})
    site.pages["/map.txt"] = "\n".join(site / path for path in ("news/2", "item/2", "about"))
    crawled = run_site("shop", None, url=site.url, sitemap_sources=site / "map.txt")
    assert kinds(crawled, site) == [("item", "/item/2"), ("news", "/news/2"), ("start", "/")]
    assert "/about" not in site.requested


def test_process_links_and_process_request(run_site, serve):
    site = serve({"/": links("a?print", "cart", "secret", "old"), "/old": redirect("/new"), "/*": ""})
    crawled = run_site("processing", None, url=site.url)
    assert {hit.target: hit.headers["X-Sign"] for hit in site.page_hits} == {
        "/": None,
        **dict.fromkeys(["/a", "/old", "/new"], "yes"),
    }
    expected = [{"url": site / path, "signed": True, "from": site / ""} for path in ("a", "new")]
    assert sorted(crawled.items, key=str) == expected


def test_process_requests_headers_do_not_follow_a_redirect_to_another_site(run_site, serve):
    other = serve({"/*": ""})
    site = serve({"/": links("old"), "/old": redirect(other / "new")})
    run_site("processing", None, url=site.url, check_external=True)
    assert [hit.headers["X-Sign"] for hit in other.page_hits] == [None]


def test_own_requests_and_own_arguments(run_site, serve):
    def echo(hit):
        return Reply(json.dumps({"got": hit.body.decode()}), type="application/json")

    site = serve({"/": links("a"), "/a": "", "/api": echo, "/moved": redirect("/end"), "/end": echo})
    crawled = run_site("own_requests", None, url=site.url, query="rakes")
    assert sorted(crawled.items, key=str) == [
        {"url": site / "api", "got": "rakes"},
        {"url": site / "end", "got": ""},
        {"url": site / "missing", "status": 404},
    ]
    assert set(crawled.resources) == {site / "", site / "a"}


def test_an_argument_that_nothing_declares_is_refused(run_site, serve):
    assert "unknown option 'max_dept'" in run_site("shop", None, url=serve({}).url, max_dept=1).error


def test_a_callback_that_raises_loses_no_link(run_site, serve):
    site = serve({"/": links("a"), "/a": links("b"), "/b": ""})
    crawled = run_site("faulty", None, url=site.url)
    assert (len(crawled.resources), crawled.stats["spider_exceptions/ValueError"]) == (3, 2)


def test_start_urls_and_custom_settings(project, serve, tmp_path, scrapy_crawl):
    site = serve({"/": links("a"), "/a": links("b")})
    source = f"from .all import Bare\nclass Fixed(Bare):\n    name = 'fixed'\n    start_urls = [{site.url!r}]\n"
    (project.folder / "shop/spiders/fixed.py").write_text(source)
    crawled = scrapy_crawl("fixed", {}, out=tmp_path / "out")
    assert (crawled.code, set(crawled.resources)) == (0, {site / "", site / "a"})
    assert site.hits[-1].time - site.hits[0].time > 1  # the template's DOWNLOAD_DELAY


def test_exit_codes_come_with_the_commands_module(scrapy_crawl, serve, tmp_path, project):
    settings = project.folder / "shop/with_commands.py"
    settings.write_text("from shop.settings import *\nCOMMANDS_MODULE = 'crawlkit.commands'\n")
    options = {"url": serve({"/": links("gone")}).url, "out": tmp_path / "out", "fail_on": "broken", "delay": 0}
    command = runs.scrapy_command(options, spider="bare")
    assert runs.run(command, env={"SCRAPY_SETTINGS_MODULE": "shop.with_commands"}, cwd=project.folder).code == 1


def test_http_cache_stats_and_signals(run_site, serve, tmp_path):
    site = serve({"/": links("a", "old", "gone"), "/a": "", "/old": redirect("/a")})
    settings = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": tmp_path / "cache"}
    first = run_site("bare", None, settings, url=site.url)
    graph, hits = first.graph, len(site.hits)
    assert (first.stats["item_scraped_count"], len(first.items)) == (4, 4)
    assert (first.stats["downloader/request_count"], first.stats["response_received_count"]) == (hits, hits)
    second = run_site("bare", None, settings, url=site.url)
    assert (second.graph, len(site.hits), second.stats["httpcache/hit"]) == (graph, hits, hits)


def test_feeds_have_one_row_a_page_with_the_extracted_fields(serve, tmp_path):
    site = serve({"/": "<title>Shop</title>" + links("a", "gone"), "/a": '<h1>Rake</h1><b class="price">$1,200.50</b>'})
    options = {"url": site.url, "out": tmp_path / "out", "extract": {"price": "float:.price"}}
    feeds = ["-O", str(tmp_path / "items.jsonl"), "-O", str(tmp_path / "items.csv")]
    rows = runs.run([*runs.scrapy_command(options), *feeds], tmp_path).lines("items.jsonl")
    assert sorted((row["url"], row["status"], row["price"]) for row in rows) == [
        (site / "", 200, None),
        (site / "a", 200, 1200.5),
        (site / "gone", 404, None),
    ]
    as_text = [{name: "" if value is None else str(value) for name, value in row.items()} for row in rows]
    assert list(csv.DictReader((tmp_path / "items.csv").read_text().splitlines())) == as_text
