import json

import pytest
from scrapy.settings import Settings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

import crawlkit
from crawlkit.downloadermiddlewares import RetryMiddleware
from tests.support import runs
from tests.support.site import Reply, links, redirect

ADDON = {"ADDONS": {"crawlkit.Addon": 500}}
STOCK_RETRY = "scrapy.downloadermiddlewares.retry.RetryMiddleware"


@pytest.mark.parametrize("item", ["dict", "dataclass", "item"])
def test_all_components_work_together(run, serve, spider, item, tmp_path):
    other = serve({}, host="127.0.0.2")
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": links("flaky", "private", "cart", "old", "gone", "q?a=1&b=2", "q?b=2&a=1", other / ""),
            "/flaky": [Reply(status=503), links("/", "gone")],
            "/old": redirect("/new"),
            "/new": links("flaky"),
            "/q*": "",
        }
    )
    settings = {"CRAWLKIT_OUT": tmp_path / "out", "CRAWLKIT_FILTERS": "regexp exclude cart", "CRAWLKIT_DELAY": 0.02}
    crawled = run(spider, site, ADDON | settings, item=item, allowed_domains=["127.0.0.1"])
    assert site.requested == ["/", "/flaky", "/flaky", "/gone", "/new", "/old", "/q?a=1&b=2", "/q?b=2&a=1"]
    assert (site.counts["/robots.txt"], other.hits, crawled.log) == (1, [], [])
    assert site.hits[-1].time - site.hits[0].time > 7 * 0.02
    assert crawled.resources[site / "gone"]["refered_by"] == [site / "", site / "flaky"]
    assert crawled.sitemap == sorted(item["url"] for item in crawled.items)
    assert crawled.skipped == {site / "cart", site / "private", other / ""}


@pytest.mark.slow
def test_the_real_command_with_the_template_as_it_is(scrapy_crawl, serve, tmp_path):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /b", "/": links("a", "b"), "/a": ""})
    feed = tmp_path / "items.json"
    crawled = scrapy_crawl("plain", ADDON | {"CRAWLKIT_OUT": tmp_path / "out"}, "-O", feed, url=site / "")
    assert [item["url"] for item in json.loads(feed.read_text())] == crawled.sitemap == [site / "", site / "a"]
    assert site.hits[-1].time - site.hits[0].time > 0.9  # two gaps of DOWNLOAD_DELAY, less its jitter
    assert "WARNING" not in crawled.output and "Warning" not in crawled.output


def test_options_of_the_site_spider_are_named_in_a_warning(run, serve):
    crawled = run("plain", serve({"/": ""}), ADDON | {"CRAWLKIT_MAX_DEPTH": 1, "CRAWLKIT_RETRIES": 1})
    assert crawled.log == ["only a SiteSpider follows CRAWLKIT_MAX_DEPTH"]


def test_without_an_out_folder_nothing_is_written(run, serve, project):
    site = serve({"/": ""})
    assert len(run("plain", site, ADDON).items) == 1
    assert not list(project.folder.glob(f"crawls/*_{site.server_port}"))


def test_without_a_scope_only_a_rules_requests_are_kept_on_the_start_site(scrapy_crawl, serve, tmp_path):
    api, other = serve({"/*": links("/deeper")}, host="127.0.0.2"), serve({}, host="127.0.0.3")
    site = serve({"/": links("a", other / "x", other / "y"), "/a": f'<p data-api="{api / "a"}">'})
    crawled = scrapy_crawl("api", ADDON | {"DOWNLOAD_DELAY": 0, "LOG_LEVEL": "INFO"}, url=site / "")
    assert (api.requested, other.hits) == (["/a"], [])
    assert crawled.output.count(f"dropped a request to 127.0.0.3:{other.server_port} as out of scope") == 1


@pytest.mark.parametrize(("settings", "requested"), [({}, ["/x"]), ({"CRAWLKIT_SUBDOMAINS": True}, [])])
def test_a_callbacks_request_is_limited_only_by_a_scope_that_the_user_has_set(run, serve, settings, requested):
    other = serve({"/x": ""}, host="127.0.0.2")
    run("plain", serve({"/": links(other / "x")}), ADDON | settings)
    assert other.requested == requested


def test_posts_and_dont_filter(run, serve):
    site = serve({"/": links("a", "a") + '<form action="/a" name="x"></form>' * 2, "/a": ""})
    run("plain", site, ADDON, dont_filter=True)
    assert sorted(hit.method for hit in site.hits if hit.target == "/a") == ["GET", "GET", "POST"]


def test_jobdir_remembers_what_was_seen(run, serve, tmp_path):
    site = serve({"/": links("a"), "/a": ""})
    for _ in range(2):
        run("plain", site, ADDON | {"JOBDIR": tmp_path / "job"})
    assert site.requested == ["/", "/", "/a"]


def test_another_reactor_is_refused_by_name(project, serve):
    site = serve({})
    other = {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor", "FORCE_CRAWLER_PROCESS": True}
    process = runs.start(runs.scrapy_command({"url": site.url}, ADDON | other, "plain"), cwd=project.folder)
    assert "TWISTED_REACTOR: crawlkit needs Scrapy's default" in process.communicate(timeout=60)[0]
    assert not site.hits


def configured(**own):
    settings = Settings()
    settings.setdict(own, "project")
    crawlkit.Addon().update_settings(settings)
    enabled = getattr(settings, "get_component_priority_dict_with_base", settings.getwithbase)("DOWNLOADER_MIDDLEWARES")
    return settings, {load_object(key): enabled[key] for key in build_component_list(enabled)}


def test_it_takes_the_stock_middlewares_place():
    _, places = configured(DOWNLOADER_MIDDLEWARES={STOCK_RETRY: 90})
    assert places[RetryMiddleware] == 90
    assert load_object(STOCK_RETRY) not in places


def test_the_projects_own_choices_stand():
    _, places = configured(DOWNLOADER_MIDDLEWARES={"crawlkit.downloadermiddlewares.RetryMiddleware": None})
    assert RetryMiddleware not in places and load_object(STOCK_RETRY) in places
    assert RetryMiddleware not in configured(DOWNLOADER_MIDDLEWARES={STOCK_RETRY: None})[1]
    own = {"DUPEFILTER_CLASS": "shop.Mine", "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "DOWNLOAD_DELAY": 3}
    settings, _ = configured(**own, CRAWLKIT_CONCURRENCY=4)
    assert {name: settings[name] for name in own} == own
