"""What someone who knows Scrapy expects of the `site` spider: commands, settings, and components of their own."""

import asyncio
import copy
import json
import pickle

import pytest
import scrapy
from scrapy import signals
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware
from scrapy.spiders import Rule

import crawlkit
from crawlkit.spiders import SiteSpider
from tests.support import runs
from tests.support.outputs import query
from tests.support.site import Reply, links, redirect

PAGES = {"/": links("/a", "/b", "/b"), "/a": links("/a/1", "/"), "/b": links("/b/1", "/a"), "/*": "<h1>Leaf</h1>"}
PATHS = ["/", "/a", "/a/1", "/b", "/b/1"]
AIOHTTP = {"DOWNLOAD_HANDLERS": {"http": "scrapy.core.downloader.handlers._aiohttp.AiohttpDownloadHandler"}}


@pytest.fixture
def site(serve):
    return serve(dict(PAGES))


def spider_middleware(request=None, item=None, priority=543):
    class Own(BaseSpiderMiddleware):
        def get_processed_request(self, given, response):
            return request(given) if request else given

        def get_processed_item(self, given, response):
            return item(given) if item else given

    return {"SPIDER_MIDDLEWARES": {Own: priority}}


def pipeline(process, priority=300):
    class Own:
        async def process_item(self, item):
            await asyncio.sleep(0.001)
            return process(item) or item

    return {"ITEM_PIPELINES": {Own: priority}}


def drop_a(item):
    if item["url"].endswith("/a"):
        raise DropItem("private")


def test_each_new_url_is_one_request_that_everyone_sees(site, quick_crawl):
    seen, scheduled = [], []

    class Watching(SiteSpider):
        @classmethod
        def from_crawler(cls, crawler, **arguments):
            crawler.signals.connect(
                lambda request: scheduled.append(request.url), signals.request_scheduled, weak=False
            )
            return super().from_crawler(crawler, **arguments)

    settings = spider_middleware(lambda request: seen.append((request.url, request.meta["depth"])) or request)
    quick_crawl(site, spider=Watching, settings=settings)
    assert sorted(seen) == [(site / path, depth) for path, depth in zip(PATHS, (0, 1, 2, 1, 2), strict=True)]
    assert sorted(scheduled) == [site / path for path in PATHS]


def test_a_request_that_a_middleware_or_a_signal_drops_is_skipped(site, quick_crawl):
    def refuse(request):
        if request.url.endswith("/b/1"):
            raise IgnoreRequest

    class Refusing(SiteSpider):
        @classmethod
        def from_crawler(cls, crawler, **arguments):
            crawler.signals.connect(refuse, signals.request_scheduled)
            return super().from_crawler(crawler, **arguments)

    settings = spider_middleware(lambda request: None if request.url.endswith("/a") else request)
    run = quick_crawl(site, spider=Refusing, settings=settings)
    assert site.requested == ["/", "/b"]
    skipped = query(run, "SELECT url, reason FROM urls WHERE fate = 'skipped' ORDER BY 1")
    assert skipped == [(site / "a", "middleware"), (site / "b/1", "middleware")]


def test_middlewares_also_see_what_sitemaps_and_folders_list(quick_crawl, tmp_path):
    (tmp_path / "www").mkdir()
    for name in ("index", "unlinked", "private", "private-listed"):
        (tmp_path / f"www/{name}.html").write_text("<title>Page</title>")
    (tmp_path / "www/sitemap.xml").write_text("http://localhost/private-listed.html\n")
    settings = spider_middleware(lambda request: None if "private" in request.url else request)
    run = quick_crawl(folder=tmp_path / "www", sitemap_sources="hierarchical", settings=settings)
    assert list(run.resources) == ["http://localhost/", "http://localhost/unlinked.html"]


def test_what_a_middleware_changes_is_sent_however_long_the_queue(site, quick_crawl, monkeypatch):
    def change(request):
        return request.replace(url=request.url.replace("/b/1", "/c"), headers={"X-Own": "1"})

    monkeypatch.setattr("crawlkit.frontier.queue.HEAD", 1)
    run = quick_crawl(site, settings=spider_middleware(change))
    assert {hit.target: hit.headers["X-Own"] for hit in site.page_hits} == dict.fromkeys([*PATHS[:4], "/c"], "1")
    assert site / "c" in run.sitemap and run.resources[site / "c"]["refered_by"] == [site / "b"]


def test_a_middleware_before_the_verdicts_can_reject_a_link(site, quick_crawl):
    def reject(page):
        assert isinstance(page, crawlkit.PageItem) and page.depth <= 2
        for link in page.links:
            if link.text == "/b":
                page.reject(link.url, "no_b")
        return page

    run = quick_crawl(site, settings=spider_middleware(item=reject, priority=995))
    assert (site.requested, run.summary["skipped_counts"]) == (PATHS[:3], {"no_b": 1})


@pytest.mark.parametrize(
    "settings",
    [pipeline(drop_a), spider_middleware(item=lambda item: None if item["url"].endswith("/a") else item)],
    ids=["pipeline", "spider middleware"],
)
def test_a_dropped_page_stays_out_of_the_sitemap_and_its_links_are_followed(site, quick_crawl, settings):
    run = quick_crawl(site, settings=settings)
    assert (site.requested, run.findings, len(run.resources)) == (PATHS, [], 5)
    assert run.sitemap == [site / path for path in PATHS if path != "/a"]
    assert runs.run([*runs.CRAWLKIT, "report", run.out], run.out).sitemap == run.sitemap


def test_a_drop_after_the_sitemaps_pipeline_only_filters_the_feeds(site, quick_crawl):
    assert len(quick_crawl(site, settings=pipeline(drop_a, priority=950)).sitemap) == 5


def test_a_subclass_with_callbacks_has_only_its_own_items_and_they_can_be_dropped(site, quick_crawl):
    class Own(SiteSpider):
        rules = [Rule(callback="parse_page", follow=True)]

        def parse_page(self, response):
            yield {"url": response.url, "own": True}

    items = []
    run = quick_crawl(site, spider=Own, settings=pipeline(lambda item: items.append(item) or drop_a(item)))
    assert [item["own"] for item in items] == [True] * 4
    assert run.sitemap == [site / path for path in PATHS if path != "/a"]


def test_a_page_item_is_the_row_that_pipelines_have_always_got(site, quick_crawl):
    items = []
    quick_crawl(site / "b/1", extract={"heading": "h1"}, settings=pipeline(items.append))
    row = {"url": site / "b/1", "status": 200, "content_type": "text/html", "title": None, "description": None}
    row |= {"h1": "Leaf", "canonical": None, "heading": "Leaf"}
    (item,) = items
    assert list(item.items()) == list(row.items())
    assert json.loads(json.dumps(item)) == copy.deepcopy(item) == pickle.loads(pickle.dumps(item)) == row


def test_switching_a_pipeline_off_leaves_its_file_out(site, quick_crawl):
    run = quick_crawl(site, settings={"ITEM_PIPELINES": {"crawlkit.pipelines.SitemapPipeline": None}})
    assert len(run.resources) == 5 and not (run.out / "sitemap.xml").exists()


class SignsInByWaiting(SiteSpider):
    async def start(self):
        await self.crawler.engine.download_async(scrapy.Request(self.options.url[0] + "session", method="POST"))
        async for request in super().start():
            yield request


class SignsInByRequest(SiteSpider):
    async def start(self):
        yield scrapy.Request(self.options.url[0] + "session", lambda response: None, method="POST")


@pytest.mark.parametrize("spider", [SignsInByWaiting, SignsInByRequest])
def test_start_can_sign_in_first_and_again_on_resume(serve, quick_crawl, spider):
    def members_only(hit):
        if hit.headers["Cookie"] != "member=1":
            return Reply(status=401)
        return Reply(links("/a", "/b"), wait=600 if hit.target == "/b" and site.counts["/b"] == 1 else 0)

    site = serve({"/session": Reply(headers={"Set-Cookie": "member=1"}, wait=0.1), "/*": members_only})
    assert quick_crawl(site, spider=spider, max_seconds=1.5).summary["pending"] == 1
    run = quick_crawl(site, spider=spider, resume=True)
    assert (run.code, len(run.sitemap), site.counts["/session"]) == (0, 3, 2)


def test_the_standard_limits(site, quick_crawl):
    site.pages |= {"/": links("/a", "/old", "/large", "/" + "x" * 80), "/old": redirect("/b/1"), "/large": "." * 999}
    run = quick_crawl(site, settings={"DEPTH_LIMIT": 1, "DOWNLOAD_MAXSIZE": 500, "URLLENGTH_LIMIT": 60})
    assert site.requested == ["/", "/a", "/b/1", "/large", "/old"]
    assert (run.found("too_large"), run.skipped) == ([site / "large"], {site / "a/1", site / ("x" * 80)})


def test_settings_without_effect_are_named_in_one_notice(site, quick_crawl, tmp_path):
    settings = {"JOBDIR": str(tmp_path / "job"), "REDIRECT_ENABLED": False, "DEPTH_PRIORITY": 0, "RETRY_TIMES": 1}
    (notice,) = quick_crawl(site, settings=settings).summary["notices"]
    assert notice.endswith(": JOBDIR (use out and resume), REDIRECT_ENABLED (use max_redirects=0)")


def test_another_handler_gets_the_credentials_and_no_cache_does(site, quick_crawl, serve, tmp_path):
    other = serve({"/*": ""}, host="127.0.0.2")
    site.pages["/a"] = redirect(other / "")
    settings = AIOHTTP | {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path / "cache")}
    given = {"headers": {"X-Key": "rye-2207"}, "auth": "ann:oat", "cookies": {"visit": "barley-55"}}
    quick_crawl(site, settings=settings, check_external=True, read_only=True, user_agent="mill/1", **given)
    sent = {tuple(map(hit.headers.get, ("X-Key", "Cookie", "Authorization", "User-Agent"))) for hit in site.hits}
    assert sent == {("rye-2207", "visit=barley-55", "Basic YW5uOm9hdA==", "mill/1")}
    assert [hit.headers["X-Key"] or hit.headers["Cookie"] for hit in other.hits] == [None, None]
    cached = b"".join(path.read_bytes() for path in (tmp_path / "cache").rglob("*") if path.is_file())
    assert b"Leaf" in cached
    assert not any(secret in cached for secret in (b"rye-2207", b"barley-55", b"YW5uOm9hdA"))


@pytest.mark.parametrize("option", [{"folder": "."}, {"private_hosts": False}, {"render": True}, {"bind": "127.0.0.1"}])
def test_an_option_that_another_handler_cannot_give_is_refused(site, quick_crawl, tmp_path, option):
    with pytest.raises(crawlkit.OptionError, match=f"^{next(iter(option))}: AiohttpDownloadHandler cannot"):
        quick_crawl(site, settings=AIOHTTP, **option)
    assert not site.hits and not (tmp_path / "out").exists()


def test_with_another_handler_a_links_host_is_checked(site, serve, quick_crawl):
    proxy = serve({"http://mill.test/": links(site / "a")})
    run = quick_crawl("http://mill.test/", env=proxy.proxy, settings=AIOHTTP, check_external=True)
    assert (run.summary["skipped_counts"], site.hits, len(proxy.hits)) == ({"private_hosts": 1}, [], 2)
    assert any("only a URL's host is checked" in notice for notice in run.summary["notices"])


def test_for_fleets(site, tmp_path):
    class Shop(SiteSpider):
        name = "shop"

    site.pages["/"], pages = Reply("Hello", headers={"X-Tag": ["a", "b"]}), []
    result = crawlkit.crawl(site.url, spider=Shop, out=f"{tmp_path}/{{spider}}", on_page=pages.append)
    assert (result.out, pages[0].body, pages[0].headers["x-tag"]) == (tmp_path / "shop", b"Hello", "a, b")
    with pytest.raises(crawlkit.OptionError, match=r"spider: .* is not a subclass"):
        crawlkit.crawl(site.url, spider=scrapy.Spider)


SUBCLASS = '''
from crawlkit.spiders import SiteSpider

class Mine(SiteSpider):
    name = "mine"
    start_urls = ["{url}/"]
    custom_settings = {{"CRAWLKIT_HEADERS": "X-Key: 7"}}

    def parse_leaf(self, response):
        """
        @url {url}/b/1
        @returns items 1 1
        """
        yield {{"heading": response.css("h1::text").get()}}
'''


@pytest.mark.parametrize(
    ("words", "printed", "key"),
    [
        (["fetch", "URL"], "<h1>Leaf</h1>", None),
        (["fetch", "--spider", "mine", "URL"], "<h1>Leaf</h1>", "7"),
        (["shell", "URL", "-c", "response.status"], "200", None),
        (["shell", "--spider", "mine", "URL", "-c", "spider.name"], "mine", "7"),
        (["parse", "--spider", "site", "URL"], "Leaf", None),
        (["parse", "--spider", "mine", "-c", "parse_leaf", "--pipelines", "URL"], "Leaf", "7"),
        (["check", "mine"], "OK", "7"),
    ],
)
def test_only_a_crawl_crawls_or_writes(site, tmp_path, words, printed, key):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    (tmp_path / "own_settings.py").write_text("from crawlkit.settings import *\nSPIDER_MODULES += ['mine']\n")
    (tmp_path / "mine.py").write_text(SUBCLASS.format(url=site.url))
    command = [site / "b/1" if word == "URL" else word for word in words]
    run = runs.run([*runs.SCRAPY, *command, "-s", "CRAWLKIT_OUT=out"], cwd=tmp_path)
    assert (run.code, printed in run.output, site.requested) == (0, True, ["/b/1"]), run.output
    assert site.page_hits[0].headers["X-Key"] == key
    assert not (tmp_path / "out").exists() and not (tmp_path / "crawls").exists()
