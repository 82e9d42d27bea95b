"""A published sitemap loses an entry only on evidence."""

import gzip
import shutil

import pytest

import crawlkit
from tests.sitemap.reading import entries, listed, names, notices, snapshot
from tests.support import runs
from tests.support.site import Reply, links, redirect

DOWN, GONE = Reply(status=500), Reply(status=404)
NOINDEX = "<meta name=robots content=noindex>"
MISSING = "<title>Page not found</title><p>There is nothing at this address."
DEEP = [f"/deep/{number}" for number in range(5)]
ALL = ["/", "/a", "/b", *DEEP, "/hub"]


@pytest.fixture
def site(serve):
    """Five of its pages are behind /hub."""
    dated = Reply("page", headers={"Last-Modified": "Wed, 01 May 2024 10:00:00 GMT"})
    return serve({"/": links("/a", "/b", "/hub"), "/hub": links(*DEEP)} | dict.fromkeys(["/a", "/b", *DEEP], dated))


@pytest.fixture
def recrawl(site, quick_crawl):
    """Publishes the healthy site. Each call then changes pages, crawls again, and returns the paths that were lost."""

    def again(changes=(), **options):
        site.pages.update(changes)
        site.hits.clear()
        again.run = quick_crawl(site, retries=0, **options)
        published = listed(again.run.out / "sitemap.xml")
        return [path for path in ALL if site / path not in published]

    assert again() == []
    return again


def asked(site):
    return sorted(hit.target for hit in site.hits if hit.target.startswith("/deep/"))


@pytest.mark.parametrize(
    "failure",
    [DOWN, Reply(status=403), Reply(fault="reset"), redirect("/hub", 302), redirect("/b", 302)],
    ids=["500", "403", "reset", "a loop", "a redirect to a failure"],
)
def test_a_failure_takes_no_entry_and_no_lastmod(site, recrawl, failure):
    before = snapshot(recrawl.run.out)
    assert recrawl({"/hub": failure, "/b": DOWN}) == []
    assert (recrawl.run.code, snapshot(recrawl.run.out), asked(site)) == (0, before, DEEP)
    assert "the sitemap keeps 7 URLs" in notices(recrawl.run)
    assert site / DEEP[0] not in recrawl.run.resources


@pytest.mark.parametrize("path", ["/a", DEEP[0]], ids=["linked", "behind the hole"])
def test_only_evidence_takes_an_entry(site, recrawl, path):
    canonical = '<link rel="canonical" href="/b">'
    evidence = [GONE, Reply(status=410), redirect("/b"), NOINDEX, canonical, MISSING, Reply("x", type="image/png")]
    evidence += [Reply("page", headers={"X-Robots-Tag": "noindex"})]
    doubts = [Reply(status=403), redirect("/b", 302), Reply("", 202, {"x-amzn-waf-action": "challenge"})]
    site.pages |= {"/hub": DOWN, "/*": Reply(MISSING, 404)}
    sitemap = recrawl.run.out / "sitemap.xml"
    published = sitemap.read_bytes()
    for answer in evidence + doubts:
        sitemap.write_bytes(published)
        assert recrawl({path: answer}) == ([path] if answer in evidence else []), answer


@pytest.mark.parametrize("away", [redirect("/b", 302), "<div id=app></div><script>build()</script>"])
def test_a_published_page_that_is_away_for_a_night_takes_no_entry_with_it(site, recrawl, away):
    assert (recrawl({"/hub": away}), asked(site)) == ([], DEEP)


def test_an_unlinked_page_goes_on_the_first_night_without_a_hole(site, recrawl):
    assert recrawl({"/hub": "no more links", "/a": DOWN}) == []
    assert recrawl({"/a": '<img src="/x.png">' + links("/dead"), "/x.png": DOWN}) == DEEP
    assert asked(site) == []


@pytest.mark.parametrize(
    "options",
    [
        {"filters": "regexp exclude /deep/0"},
        {"link_filters": [lambda link, source: not link.url.endswith("/deep/0")]},
        {"robots": True},
    ],
    ids=["filters", "link_filters", "robots.txt"],
)
def test_what_the_options_rule_out_goes_unrequested(site, recrawl, options):
    changes = {"/hub": DOWN, "/robots.txt": "User-agent: *\nDisallow: /deep/0"}
    assert recrawl(changes, **{"robots": False} | options) == DEEP[:1]
    assert asked(site) == DEEP[1:]


def test_limits_hold_and_force_keeps_nothing(site, recrawl):
    assert recrawl({"/hub": DOWN}, max_pages=6) == []
    assert len(asked(site)) == 2
    assert (recrawl(sitemap_force=True), asked(site)) == ([*DEEP, "/hub"], [])


def test_a_sitemap_that_fails_is_a_hole(site, recrawl):
    source = {"sitemap_sources": site / "list.txt"}
    lines = [f"{site / path}\n" for path in DEEP]
    assert recrawl({"/hub": "no more links", "/list.txt": "".join(lines)}, **source) == []
    for failure in (DOWN, Reply(lines[0], fault="cut")):
        assert recrawl({"/list.txt": failure}, **source) == []
    assert recrawl({"/list.txt": lines[0]}, **source) == DEEP[1:]


def test_an_interrupted_crawl_asks_nothing_until_it_is_resumed(site, recrawl):
    assert recrawl({"/hub": DOWN, DEEP[0]: GONE, "/a": Reply(wait=60)}, max_seconds=1) == []
    assert (recrawl.run.code, asked(site)) == (3, [])
    assert recrawl({"/a": "page"}, resume=True) == DEEP[:1]


def test_report_and_write_sitemap_give_the_same_sitemap_again(site, recrawl, tmp_path):
    assert recrawl({"/hub": DOWN, DEEP[0]: GONE}) == DEEP[:1]
    out = recrawl.run.out
    written = snapshot(out)
    (out / "sitemap.xml").unlink()
    assert runs.run([*runs.CRAWLKIT, "report", out]).code == 0
    assert snapshot(out) == written
    crawlkit.load(out).write_sitemap(tmp_path / "copy.xml")
    assert entries(tmp_path / "copy.xml") == entries(out / "sitemap.xml")


def test_each_host_of_a_split_sitemap_outside_a_new_out(serve, quick_crawl, tmp_path):
    blog = "http://blog.site.test"
    pages = {
        "http://site.test/": links("/hub", "/a|b"),
        "http://site.test/hub": links("/c|d", f"{blog}/1", f"{blog}/2"),
    }
    site = serve(pages | {"http://site.test/*": "page", f"{blog}/*": "post"})
    www = tmp_path / "www"
    options = {"subdomains": True, "sitemap": www / "map.xml.gz", "sitemap_max_urls": 2, "retries": 0}
    home = listed(www / "map.xml.gz") if quick_crawl("http://site.test/", env=site.proxy, **options).code == 0 else []
    shutil.rmtree(tmp_path / "out")
    site.pages |= {"http://site.test/hub": DOWN, "http://site.test/a|b": DOWN, f"{blog}/2": GONE}
    quick_crawl("http://site.test/", **options)
    assert (len(home), listed(www / "map.xml.gz")) == (4, home)
    assert listed(www / "sitemaps/blog.site.test/map.xml.gz") == [f"{blog}/1"]


def test_another_programs_entries_are_judged_like_ours(site, quick_crawl, tmp_path):
    www = tmp_path / "www"
    (www / "maps").mkdir(parents=True)
    (www / "sitemap.xml").write_text(f"<sitemapindex><sitemap><loc>{site / 'maps/1.gz'}</loc></sitemap></sitemapindex>")
    dates = {site / DEEP[0]: "2020-02-03", site / DEEP[1]: "&lt;soon", site / "gone": "", "http://other.test/": ""}
    theirs = "".join(f"<url><lastmod>{date}</lastmod><loc>{url}</loc></url>" for url, date in dates.items())
    (www / "maps/1.gz").write_bytes(gzip.compress(f"<urlset>{theirs}</urlset>".encode()))
    site.pages["/hub"] = DOWN
    quick_crawl(site, sitemap=www / "sitemap.xml", retries=0)
    assert entries(www / "sitemap.xml")[3:] == [(site / DEEP[0], [("lastmod", "2020-02-03")]), (site / DEEP[1], [])]
    assert names(www) == ["sitemap.xml"] and (www / "maps/1.gz").exists()


def test_an_entry_that_may_change_something_is_not_requested_with_credentials(serve, quick_crawl, tmp_path):
    site = serve({"/": DOWN, "/home": "page", "/logout": "bye", "/note": "page"})
    (tmp_path / "map.xml").write_text(f"{site / 'logout'}\n{site / 'note'}\n")
    quick_crawl([site / "home", site / ""], auth="user:secret", read_only=True, sitemap=tmp_path / "map.xml", retries=0)
    assert "/logout" not in site.requested and "/note" in site.requested
    assert listed(tmp_path / "map.xml") == [site / "home", site / "note"]


def test_with_credentials_only_the_entries_that_are_allowed_are_asked_for(site, recrawl):
    start = {"auth": "user:secret", "sitemap_sources": site / "list.txt"}
    assert recrawl({"/list.txt": DOWN, DEEP[0]: GONE}, **start) == []
    assert (recrawl.run.code, asked(site)) == (3, [])
    assert (recrawl(visit="/a", **start), asked(site)) == ([], [])
    assert (recrawl(visit=DEEP[0], **start), asked(site)) == (DEEP[:1], DEEP[:1])


SPIDER = """
import scrapy

class Mine(scrapy.Spider):
    name = "mine"
    custom_settings = {"ITEM_PIPELINES": {"crawlkit.pipelines.SitemapPipeline": 1}, "RETRY_ENABLED": False}

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"url": response.url}
        yield from response.follow_all(css="a")
"""


@pytest.mark.slow
def test_another_spider_cannot_ask_so_a_hole_or_jobdir_keeps_what_it_did_not_reach(site, tmp_path):
    (tmp_path / "mine.py").write_text(SPIDER)

    def run(*settings):
        settings = ["TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0", "CRAWLKIT_OUT=out", *settings]
        command = [*runs.SCRAPY, "runspider", "mine.py", f"-aurl={site.url}/", *(f"-s{each}" for each in settings)]
        return len(runs.run(command, tmp_path / "out", cwd=tmp_path).sitemap)

    assert run("JOBDIR=job", "CLOSESPIDER_PAGECOUNT=2", "CONCURRENT_REQUESTS=1") < len(ALL)
    assert run("JOBDIR=job") == len(ALL)
    assert run("JOBDIR=job") == len(ALL)  # it has nothing left to request
    site.pages |= {"/hub": DOWN, "/a": GONE}
    assert run() == len(ALL) - 1
    site.pages["/hub"] = "no more links"
    assert run("JOBDIR=new") == 3
