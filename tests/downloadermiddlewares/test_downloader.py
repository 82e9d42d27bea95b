"""Each downloader middleware as the only part of crawlkit in a project."""

import pytest

from tests.support.site import Reply, links, redirect

STOCK = {
    "Retry": "scrapy.downloadermiddlewares.retry.RetryMiddleware",
    "Robots": "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware",
}
PLACES = {"Robots": 100, "Retry": 550, "Delay": 950}
ONE_QUEUE = {"SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue"}
BUSY = Reply(status=503)
ROBOTS = "User-agent: *\nDisallow: /a\n\nUser-agent: shopbot\nDisallow: /b\n"

with_and_without_stock = pytest.mark.parametrize("stock", [False, True], ids=["alone", "beside stock"])


def only(*names, stock=False, **settings):
    middlewares = {f"crawlkit.downloadermiddlewares.{name}Middleware": PLACES[name] for name in names}
    middlewares |= {STOCK[name]: None for name in names if name in STOCK and not stock}
    return {"DOWNLOADER_MIDDLEWARES": middlewares, **settings}


def test_delay_spaces_requests(run, serve, spider):
    site = serve({"/": links("a", "b", "c"), "/*": ""})
    crawled = run(spider, site, only("Delay", CRAWLKIT_DELAY=0.15, CONCURRENT_REQUESTS_PER_DOMAIN=8))
    assert len(crawled.items) == 4
    assert site.page_hits[-1].time - site.hits[0].time > 0.45
    assert crawled.stats["crawlkit/delay/waited"] >= 3


def test_the_templates_concurrency_and_a_longer_download_delay_stand(run, serve):
    site = serve({"/": links("a", "b", "c"), "/*": Reply(wait=0.02)})
    run("plain", site, only("Delay", CRAWLKIT_DELAY=0.01, DOWNLOAD_DELAY=0.15, DOWNLOAD_DELAY_JITTER=0))
    assert max(hit.in_flight for hit in site.hits) == 1
    assert site.hits[-1].time - site.hits[0].time > 0.45


@pytest.mark.parametrize("name", ["Delay", "Retry"])
def test_a_slow_or_paused_host_does_not_starve_another(run, serve, name):
    slow = serve({"/0": [Reply(status=429, headers={"Retry-After": 2}), ""], "/*": ""})
    if name == "Delay":
        slow.pages = {"/0": Reply(wait=2), "/*": ""}
    quick = serve({"/": links(*map(str, range(10))), "/*": ""}, host="127.0.0.2")
    starts = [*(slow / str(number) for number in range(12)), quick / ""]
    crawled = run("plain", starts, only(name, CONCURRENT_REQUESTS=4, ROBOTSTXT_OBEY=False))
    assert len(crawled.items) == 23
    assert quick.hits[-1].time < slow.hits[0].time + 2 <= slow.hits[-1].time


def test_the_redirect_of_a_request_that_was_put_back_is_still_filtered(run, serve):
    quick = serve({"/*": ""}, host="127.0.0.2")
    pages = {"/": links("slow", *"abcd", quick / "far", "end"), "/slow": Reply(wait=0.6), "/end": ""}
    slow = serve(pages | {"/*": redirect("/slow")})
    settings = only("Delay", CONCURRENT_REQUESTS=4, ROBOTSTXT_OBEY=False)
    run("plain", slow, settings | {"SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue"} | ONE_QUEUE)
    assert quick.counts["/far"] == slow.counts["/slow"] == 1


@pytest.mark.parametrize("name", ["Delay", "Retry"])
def test_closing_ends_a_pause_and_jobdir_keeps_what_waited(run, serve, name, tmp_path):
    pause = Reply(status=429, headers={"Retry-After": 3600})
    site = serve({"/": links(*"abcdef"), "/*": pause})
    settings = only(name, CONCURRENT_REQUESTS=2, ROBOTSTXT_OBEY=False, JOBDIR=tmp_path / "job")
    first = run("closes_at_429", site, settings)
    assert first.stats["finish_reason"] == "refused" and "log_count/ERROR" not in first.stats
    assert len(site.hits) <= 3
    site.pages["/*"] = ""
    second = run("closes_at_429", site, settings)
    assert {item["url"] for item in second.items} == {site / path for path in ["", *"abcdef"]}


def test_jobdir_keeps_the_requests_that_were_parked(run, serve, tmp_path):
    paused = serve({"/": links(*"abcdefghijkl"), "/*": Reply(status=429, headers={"Retry-After": 3600})})
    other = serve({"/": ""}, host="127.0.0.2")
    settings = only("Retry", CONCURRENT_REQUESTS=4, ROBOTSTXT_OBEY=False, JOBDIR=tmp_path / "job")
    first = run("plain", [other / "", paused / ""], settings | {"CLOSESPIDER_TIMEOUT": 1})
    assert first.stats["finish_reason"] == "closespider_timeout" and len(paused.hits) < 8
    paused.pages["/*"] = ""
    second = run("plain", [other / "", paused / ""], settings)
    assert {item["url"] for item in second.items} >= {paused / path for path in "abcdefghijkl"}


def test_a_robots_txt_that_fails_is_named_once(run, serve):
    site = serve({"/robots.txt": Reply(status=500)})
    crawled = run("plain", [site / "a", site / "b"], only("Robots", RETRY_ENABLED=False))
    why = "its robots.txt could not be read (HTTP 500 Internal Server Error)"
    assert (crawled.log, site.requested) == ([f"nothing is requested from {site.url}: {why}"], [])


@with_and_without_stock
def test_retry_waits_longer_each_time(run, serve, spider, stock):
    site = serve({"/": links("a", "gone"), "/a": [BUSY, Reply(status=500), ""]})
    crawled = run(spider, site, only("Retry", stock=stock, CRAWLKIT_RETRY_DELAY=0.1))
    first, second, third = (hit.time for hit in site.hits if hit.target == "/a")
    assert second - first >= 0.1 and third - second >= 0.2
    assert (site.counts["/gone"], crawled.stats["retry/count"], len(crawled.items)) == (1, 2, 2)


@pytest.mark.parametrize(
    ("settings", "meta", "tries"),
    [
        ({}, {}, 3),
        ({"RETRY_TIMES": 4}, {}, 5),
        ({"RETRY_TIMES": 4, "CRAWLKIT_RETRIES": 1}, {}, 2),
        ({"RETRY_ENABLED": False}, {}, 1),
        ({"RETRY_HTTP_CODES": [404]}, {}, 1),
        ({"RETRY_HTTP_CODES": "404,503"}, {}, 3),
        ({}, {"dont_retry": True}, 1),
        ({"CRAWLKIT_RETRIES": 1}, {"max_retry_times": 3}, 4),
        ({}, {"max_retry_times": 0}, 1),
    ],
)
def test_retry_honours_stock_settings_and_meta(run, serve, settings, meta, tries):
    site = serve({"/": links("a"), "/a": BUSY})
    run("plain", site, only("Retry", **settings), meta=meta)
    assert site.counts["/a"] == tries


@pytest.mark.parametrize("retries", [0, 4])
def test_retry_limit_holds_with_the_stock_one_on(run, serve, retries):
    site = serve({"/": BUSY})
    run("plain", site, only("Retry", stock=True, CRAWLKIT_RETRIES=retries))
    assert site.counts["/"] == retries + 1


def test_retry_repeats_a_post_and_a_cut_off_answer(run, serve):
    home = '<form action="/buy" name="two"></form>'
    site = serve({"/": [Reply(home, fault="cut"), home], "/buy": [BUSY, ""]})
    run("plain", site, only("Retry"))
    sent = [(hit.method, hit.body) for hit in site.page_hits]
    assert sent == [("GET", b""), ("GET", b""), ("POST", b"two"), ("POST", b"two")]


@with_and_without_stock
def test_robots_forbids(run, serve, spider, stock):
    site = serve({"/robots.txt": ROBOTS, "/": links("a", "b"), "/*": ""})
    crawled = run(spider, site, only("Robots", stock=stock))
    assert (site.requested, crawled.log) == (["/", "/b"], [])
    assert site.counts["/robots.txt"] == 1 + stock


@pytest.mark.parametrize(
    ("settings", "meta", "requested"),
    [
        ({"ROBOTSTXT_OBEY": False}, {}, "ab"),
        ({"ROBOTSTXT_OBEY": False, "CRAWLKIT_ROBOTS": True}, {}, "b"),
        ({"CRAWLKIT_ROBOTS": "off"}, {}, "ab"),
        ({"USER_AGENT": "ShopBot/2.0 (+http://localhost/)"}, {}, "a"),
        ({"USER_AGENT": "other/1", "ROBOTSTXT_USER_AGENT": "shopbot"}, {}, "a"),
        ({"ROBOTSTXT_USER_AGENT": "shopbot", "CRAWLKIT_ROBOTS_AGENT": "other"}, {}, "b"),
        ({}, {"dont_obey_robotstxt": True}, "ab"),
    ],
)
def test_robots_honours_stock_settings_and_meta(run, serve, settings, meta, requested):
    site = serve({"/robots.txt": ROBOTS, "/": links("a", "b"), "/*": ""})
    run("plain", site, only("Robots", **settings), meta=meta)
    assert "".join(site.requested).replace("/", "") == requested


def test_a_failing_robots_txt_forbids_all(run, serve):
    site = serve({"/robots.txt": BUSY, "/": ""})
    crawled = run("plain", site, only("Robots"))
    assert (site.requested, crawled.stats["crawlkit/robots/forbidden"]) == ([], 1)


def test_crawl_delay_is_kept_with_the_delay_middleware(run, serve):
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.2", "/": links("a", "b"), "/*": ""})
    run("plain", site, only("Robots", "Delay"))
    assert site.hits[-1].time - site.hits[0].time > 0.4


def test_a_misspelt_setting_stops_the_run(run, serve):
    site = serve({})
    crawled = run("plain", site, only("Retry", CRAWLKIT_RETRYS=1))
    assert crawled.error == "OptionError: unknown setting 'CRAWLKIT_RETRYS'; did you mean 'CRAWLKIT_RETRIES'?"
    assert not site.hits
