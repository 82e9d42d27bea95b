"""The requests that a subclass of `SiteSpider` makes or changes, across a stop and a resume."""

import asyncio
import sqlite3
import sys
from contextlib import closing, suppress
from datetime import date

import pytest
from scrapy import Request, signals
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import IgnoreRequest
from scrapy.spiders import Rule

import crawlkit
from crawlkit.linkextractors import LinkExtractor
from crawlkit.spiders import SiteSpider
from tests.support import runs
from tests.support.site import Reply, links, redirect

HANG = Reply(wait=600)
SECRET = "rye-2207"


class Job:
    """A crawl that can be stopped and resumed, with the items of all its runs."""

    def __init__(self, out):
        self.out, self.items = out, []

    def run(self, spider, site, until=None, **options):
        """With `until`, the crawl is stopped once the site has been asked for those paths."""
        items = self.items

        class Keep:
            def process_item(self, item):
                items.append(item)
                return item

        async def main():
            given = {"out": self.out, "retry_delay": 0.01, "settings": {"ITEM_PIPELINES": {Keep: 300}}} | options
            task = asyncio.create_task(crawlkit.acrawl(site.url, spider=spider, **given))
            if until:
                await asyncio.to_thread(runs.wait_until, lambda: all(site.counts[path] for path in until))
                task.cancel()
            with suppress(asyncio.CancelledError):
                await task

        asyncio.run(main())
        return crawlkit.load(self.out)

    @property
    def stored(self):
        return b"".join(path.read_bytes() for path in self.out.glob("crawl.db*"))


@pytest.fixture
def job(tmp_path, quick_crawl):
    return Job(tmp_path / "out")


class Chain(SiteSpider):
    rules = [Rule(LinkExtractor(allow="/p/"), "product")]

    def product(self, response):
        yield {"product": response.url[-1]}
        yield response.follow("/shared", self.shared)
        yield response.follow(f"/stock/{response.url[-1]}", self.stock, meta=response.meta | {"day": date(2026, 1, 2)})

    def shared(self, response):
        yield {"shared": True}

    def stock(self, response):
        yield response.follow("/shared", self.shared)
        number = response.url[-1]
        arguments = {"cb_kwargs": {"number": number}, "meta": {"day": response.meta["day"]}, "errback": self.failed}
        yield response.follow(f"/price/{number}", self.price, method="POST", body=f"n={number}", **arguments)

    def price(self, response, number):
        yield {"price": number, "day": response.meta["day"], "body": response.text}

    def failed(self, failure):
        yield {"failed": failure.request.url[-1]}


def echo(hit):
    return f"{hit.method} {hit.body.decode()}"


def test_a_stop_loses_no_request_of_a_chain_and_repeats_no_item(job, serve):
    pages = {"/": links("/p/1", "/p/2", "/p/3"), "/stock/1": [HANG, ""], "/price/1": echo, "/*": ""}
    pages |= {"/price/2": [Reply(status=500), redirect("/moved", 307)], "/moved": [HANG, echo]}
    site = serve(pages | {"/price/3": [HANG, Reply(fault="reset")]})
    assert job.run(Chain, site, until=["/stock/1", "/moved", "/price/3"]).interrupted
    result = job.run(Chain, site, resume=True)
    prices = [{"price": number, "day": date(2026, 1, 2), "body": f"POST n={number}"} for number in "12"]
    expected = [*({"product": number} for number in "123"), *prices, {"shared": True}, {"failed": "3"}]
    assert sorted(job.items, key=str) == sorted(expected, key=str)
    assert (result.finish_reason, result.notices) == ("finished", [])
    asked = len(site.hits)
    job.run(Chain, site, resume=True)
    assert len(site.hits) == asked


def test_another_spider_leaves_the_requests_to_the_one_that_made_them(job, serve):
    site = serve({"/": links("/p/1"), "/price/1": [HANG, echo], "/*": ""})
    job.run(Chain, site, until=["/price/1"])
    assert "resume with the spider that made it" in job.run(SiteSpider, site, resume=True).notices[0]
    job.run(Chain, site, resume=True)
    assert job.items[-1]["price"] == "1"


def test_max_pages_counts_them_across_a_resume(job, serve):
    site = serve({"/": links("/p/1"), "/price/1": echo, "/*": ""})
    assert job.run(Chain, site, max_pages=4).finish_reason == "max_pages"
    job.run(Chain, site, resume=True)
    assert len(site.page_hits) == 4


def test_what_failed_in_an_outage_is_sent_again(job, serve):
    def goes_down(hit):
        site.pages = {"/robots.txt": Reply(status=500), "/*": Reply(status=500)}
        return Reply(status=500)

    class Outlasted(Chain):
        rules = [*Chain.rules, Rule()]

    def late(hit):
        runs.wait_until(lambda: {"failed": "1"} in job.items)
        return links(*"abcdefgh")

    pages = {"/": links("/p/1", "/late"), "/late": late, "/price/1": goes_down, "/*": ""}
    site = serve(pages)
    assert job.run(Outlasted, site, outage_wait=0.1, retries=0).finish_reason == "outage"
    site.pages = pages | {"/price/1": echo}
    job.run(Outlasted, site, resume=True)
    assert [item["price"] for item in job.items if "price" in item] == ["1"]


UNSTORABLE = {
    "lambda": lambda spider: {"callback": lambda response: spider.last(response)},
    "meta": lambda spider: {"meta": {"generator": (number for number in ())}},
    "header": lambda spider: {"headers": {"X-Key": SECRET}},
    "cookie": lambda spider: {"cookies": {"visit": SECRET}},
    "form": lambda spider: {"method": "POST", "body": f"user=ann&password={SECRET}"},
    "option": lambda spider: {"meta": {"mine": spider.options.host_headers["example.test"]}},
}


@pytest.mark.parametrize(("kind", "source"), [*((kind, "/") for kind in UNSTORABLE), ("header", "/first")])
def test_a_request_that_cannot_be_stored_is_made_again(job, serve, kind, source):
    class Own(SiteSpider):
        def parse_start_url(self, response):
            return self.first(response) if source == "/" else [response.follow("/first", self.first)]

        def first(self, response):
            yield response.follow("/stored", self.last)
            yield response.follow("/last", **{"callback": self.last} | UNSTORABLE[kind](self))

        def last(self, response):
            yield {"url": response.url}

    site = serve({"/stored": [HANG, ""], "/last": [HANG, ""], "/*": ""})
    options = {"host_headers": f"example.test X-Key: {SECRET}"}
    stopped = job.run(Own, site, until=["/stored", "/last"], **options)
    assert [notice for notice in stopped.notices if "a resume runs the callback that made it again" in notice]
    assert SECRET.encode() not in job.stored
    assert job.run(Own, site, resume=True, **options).finish_reason == "finished"
    assert sorted(item["url"] for item in job.items) == [site / "last", site / "stored"]
    job.run(Own, site, resume=True, **options)
    assert (site.counts[source], site.counts["/stored"]) == (2, 2)


def test_what_descends_from_start_is_made_again_and_never_stored(job, serve):
    class SignsIn(SiteSpider):
        async def start(self):
            yield Request(self.options.url[0] + "form", self.form)

        def form(self, response):
            yield response.follow("/session", lambda _: None, method="POST", body=f"pin={SECRET}")
            yield response.follow("/confirm", self.confirmed, method="POST", body=f"pin={SECRET}")

        def confirmed(self, response):
            pass

    site = serve({"/": [HANG, ""], "/*": ""})
    job.run(SignsIn, site, until=["/"])
    assert SECRET.encode() not in job.stored
    assert job.run(SignsIn, site, resume=True).notices == []
    assert site.requested == sorted(["/", "/form", "/session", "/confirm"] * 2)


def test_changes_to_a_rules_request_are_stored_without_its_headers(job, serve):
    class Marking(SiteSpider):
        rules = [Rule(callback="page", process_request="mark")]

        def mark(self, request, response):
            return request.replace(cb_kwargs={"source": response.url}, headers={"X-Key": SECRET})

        def page(self, response, source):
            yield {"source": source}

    site = serve({"/": links("a"), "/a": [HANG, ""]})
    (notice,) = job.run(Marking, site, until=["/a"]).notices
    assert "header X-Key" in notice and SECRET.encode() not in job.stored
    job.run(Marking, site, resume=True)
    assert job.items == [{"source": site / ""}]


def test_a_callback_that_the_stop_cuts_short_runs_again(job, serve):
    class Inline(SiteSpider):
        async def parse_start_url(self, response):
            await self.crawler.engine.download_async(response.follow("/inline"))
            return {"done": True}

    site = serve({"/": "", "/inline": [HANG, ""]})
    job.run(Inline, site, until=["/inline"])
    job.run(Inline, site, resume=True)
    assert job.items == [{"done": True}]


def test_a_callback_can_retry_or_copy_its_pages_request(job, serve):
    class Retrying(SiteSpider):
        rules = [Rule(callback="page", follow=True)]

        def page(self, response):
            if response.text == "wait":
                yield get_retry_request(response.request, spider=self, reason="not ready")
                return
            yield {"url": response.url}
            if response.url.endswith("/a"):
                yield response.request.replace(url=response.url + "?page=2")

    site = serve({"/": links("a"), "/a": ["wait", links("b")], "/*": ""})
    assert job.run(Retrying, site).finish_reason == "finished"
    assert sorted(item["url"] for item in job.items) == [site / "a", site / "a?page=2", site / "b"]


def test_a_request_that_a_signal_drops_is_not_left_over(job, serve):
    class Dropping(Chain):
        async def start(self):
            self.crawler.signals.connect(self.drop, signals.request_scheduled)
            async for request in super().start():
                yield request

        def drop(self, request):
            if "/stock/" in request.url:
                raise IgnoreRequest

    site = serve({"/": links("/p/1"), "/*": ""})
    assert job.run(Dropping, site).finish_reason == "finished"
    job.run(Chain, site, resume=True)
    assert site.requested == ["/", "/p/1", "/shared"]


def test_kill_loses_no_request_that_was_committed(job, serve):
    def stored_count():
        with closing(sqlite3.connect(job.out / "crawl.db")) as database:
            return database.execute("SELECT count(*) FROM own_request WHERE instr(request, 'price')").fetchone()[0]

    site = serve({"/": links("/p/1"), "/price/1": [HANG, echo], "/*": ""})
    program = f"import crawlkit, {__name__} as own; crawlkit.crawl({site.url!r}, spider=own.Chain, out=r'{job.out}')"
    process = runs.start([sys.executable, "-c", program])
    try:
        runs.wait_until(lambda: site.counts["/price/1"] and stored_count())
    finally:
        process.kill()
        process.communicate()
    job.run(Chain, site, resume=True)
    assert [item["body"] for item in job.items if "price" in item] == ["POST n=1"]


@pytest.mark.parametrize(("options", "requested"), [({}, ["/api"]), ({"stay_under": True}, [])])
def test_a_callback_may_leave_the_site_unless_the_user_has_set_a_scope(job, serve, options, requested):
    class Reading(SiteSpider):
        def parse_start_url(self, response):
            yield Request(api / "api", lambda _: None)

    api = serve({"/api": ""}, host="127.0.0.2")
    result = job.run(Reading, serve({"/": links(api / "linked")}), **options)
    assert (api.requested, len(result.notices)) == (requested, 1 - len(requested))


class Parsing(SiteSpider):
    def parse(self, response):
        yield {"url": response.url}


class ParsingByRule(Parsing):
    rules = [Rule(callback="parse")]


class ParsingByRequest(Parsing):
    def parse_start_url(self, response):
        return [response.follow(href, self.parse) for href in ["/a"]]


@pytest.mark.parametrize("spider", [Parsing, ParsingByRule, ParsingByRequest])
def test_a_parse_that_nothing_calls_is_named(job, serve, spider, caplog):
    result = job.run(spider, serve({"/": ""}))
    said = "Parsing.parse is never called"
    assert (said in caplog.text, said in "".join(result.notices)) == (spider is Parsing,) * 2
