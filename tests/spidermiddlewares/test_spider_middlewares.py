"""Each spider middleware as the only part of crawlkit in a project."""

import pytest

from tests.support.site import links, redirect

NO_DUPEFILTER = {"DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter"}
NO_OFFSITE = {"DOWNLOADER_MIDDLEWARES": {"scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None}}


def only(name, **settings):
    return {"SPIDER_MIDDLEWARES": {f"crawlkit.spidermiddlewares.{name}Middleware": 500}, **settings}


@pytest.fixture
def other(serve):
    return serve({"/*": ""}, host="127.0.0.2")


@pytest.mark.parametrize("stock", [NO_OFFSITE, {}], ids=["alone", "beside stock"])
def test_relativity_keeps_to_the_start_site(run, serve, other, spider, stock):
    site = serve({"/": links("a", other / "x"), "/a": ""})
    crawled = run(spider, site, only("Relativity", **stock))
    assert (site.requested, other.hits) == (["/", "/a"], [])
    assert crawled.stats["crawlkit/rejected/external"] == 1


def test_relativity_honours_allowed_domains(run, serve, other, spider):
    third = serve({}, host="127.0.0.3")
    site = serve({"/": links(other / "x", third / "y")})
    run(spider, site, only("Relativity", **NO_OFFSITE), allowed_domains=["127.0.0.1", "127.0.0.2"])
    assert (other.requested, third.hits) == (["/x"], [])


@pytest.mark.parametrize("arguments", [{"dont_filter": True}, {"meta": {"allow_offsite": True}}])
def test_a_request_can_insist_on_leaving(run, serve, other, arguments):
    run("plain", serve({"/": links(other / "x")}), only("Relativity"), **arguments)
    assert other.requested == ["/x"]


def test_where_a_start_url_redirects_joins_the_scope(run, serve, other):
    other.pages["/"] = links("x")
    run("plain", serve({"/": redirect(other / "")}), only("Relativity"))
    assert other.requested == ["/", "/x"]


def test_a_crawlkit_setting_beats_allowed_domains(run, serve):
    site = serve({"/docs/": links("a", "/blog"), "/*": ""})
    run("plain", [site / "docs/"], only("Relativity", CRAWLKIT_STAY_UNDER=True), allowed_domains=["127.0.0.1"])
    assert site.requested == ["/docs/", "/docs/a"]


@pytest.mark.parametrize("stock", [NO_DUPEFILTER, {}], ids=["alone", "beside stock"])
def test_uniqueness_requests_each_resource_once(run, serve, spider, stock):
    site = serve({"/": links("/", "~a", "%7Ea#top", "b"), "/b": links("/", "~a"), "/*": ""})
    run(spider, site, only("Uniqueness", **stock))
    assert site.requested == ["/", "/b", "/~a"]


def test_uniqueness_tells_posts_apart_by_their_bodies(run, serve):
    forms = "".join(f'<form action="/a" name="{name}"></form>' for name in "xyx")
    site = serve({"/": links("a") + forms, "/a": ""})
    run("plain", site, only("Uniqueness", **NO_DUPEFILTER))
    assert sorted(hit.body for hit in site.hits if hit.target == "/a") == [b"", b"x", b"y"]


def test_uniqueness_passes_dont_filter(run, serve):
    site = serve({"/": links("a", "a"), "/a": ""})
    run("plain", site, only("Uniqueness"), dont_filter=True)
    assert site.counts["/a"] == 2


def test_uniqueness_uses_the_projects_own_fingerprinter(run, serve):
    site = serve({"/": links("a", "a", "b"), "/b": links("a"), "/a": ""})
    run("plain", site, only("Uniqueness", REQUEST_FINGERPRINTER_CLASS="shop.spiders.all.HeaderFingerprinter"))
    assert site.counts["/a"] == 2


def test_filter_group_applies_rules_own_filters_and_traps(run, serve, spider):
    site = serve({"/": links("a", "b", "x1", "xx1", "c?sid=1", "d", "/e" * 7), "/*": ""})
    rules = "regexp exclude /x{1,2}1\nget exclude sid\nregexp skip /d$"
    crawled = run(
        spider, site, only("FilterGroup", CRAWLKIT_FILTERS=rules, CRAWLKIT_LINK_FILTERS="shop.spiders.all.no_b")
    )
    assert site.requested == ["/", "/a"]
    rejected = {name.rpartition("/")[2]: count for name, count in crawled.stats.items() if "/rejected/" in name}
    assert rejected == {"filter": 3, "no_b": 1, "skip": 1, "trap": 1}


def test_filter_group_passes_start_urls_and_dont_filter(run, serve):
    site = serve({"/": links("a"), "/a": ""})
    run("plain", site, only("FilterGroup", CRAWLKIT_FILTERS=["regexp exclude ."]), dont_filter=True)
    assert site.requested == ["/", "/a"]


def test_filter_group_with_no_filters_drops_nothing(run, serve):
    site = serve({"/": links("a"), "/a": ""})
    run("plain", site, only("FilterGroup"))
    assert site.requested == ["/", "/a"]
