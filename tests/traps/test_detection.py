"""What is never cut, what waits, and what a trap does to the outputs and to later crawls."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule

import crawlkit
from crawlkit.spiders import SiteSpider
from crawlkit.traps.novelty import RecentSet
from crawlkit.urls.rules import UrlRules
from tests.support import runs
from tests.support.site import Reply
from tests.traps.shapes import article, numbers, page, return_addresses

AS_IF_KILLED = """UPDATE meta SET value = '"running"' WHERE key = 'state';
                  UPDATE meta SET value = json_set(value, '$.max_pages', 1000) WHERE key = 'options';"""


def weeks(hit, *more):
    (year, week) = numbers(hit.target)
    return page([f"/cal/{year + week // 52}/{week % 52 + 1}", *more], "No events")


def home(*links):
    return article("home", ["/cal/2026/1", *links])


def reasons(run):
    with closing(sqlite3.connect(run.out / "crawl.db")) as database:
        return dict(database.execute("SELECT url, skipped FROM url WHERE skipped NOTNULL"))


def test_a_trap_is_counted_as_unchecked_and_its_advice_works(serve, quick_crawl):
    site = serve({"/": home("/calm"), "/calm": article("calm"), "/cal/*": weeks})
    run = quick_crawl(site)
    (finding,) = run.findings
    tried = [path for path in site.requested if path.startswith("/cal/")]
    assert (finding["url"], finding["found_on"][0]["url"]) == (site / "cal/2026/1", site / "")
    assert finding["message"].startswith(f"a calendar, with no new content: {len(tried)} URLs tried, 1 skipped.")
    assert (list(reasons(run).values()), run.summary["unchecked_counts"]) == (["trap"], {"trap": 1})
    assert run.sitemap == [site / "", site / "calm"]
    rule, line = re.findall('"(.*?)"', finding["message"])
    assert (quick_crawl(site, fail_on="trap", ignore="/cal/").code, quick_crawl(site, fail_on="trap").code) == (0, 1)
    filtered = quick_crawl(site, fail_on="trap", filters=[rule])
    assert (filtered.code, filtered.sitemap) == (0, [site / "", site / "calm"])
    site.pages["/robots.txt"] = f"User-agent: *\n{line}"
    assert quick_crawl(site).findings == []


def test_no_filter_is_advised_where_real_pages_lie_among_the_empty_ones(serve, quick_crawl):
    def week(hit):
        return weeks(hit) + (article(hit.target) if "/2026/" in hit.target else "")

    site = serve({"/": home(), "/cal/*": week})
    run = quick_crawl(site)
    (finding,) = run.findings
    assert len(run.sitemap) == 53 and 'the filter "' not in finding["message"] and "Disallow" not in finding["message"]
    assert quick_crawl(site, fail_on="trap", ignore=re.findall('ignore "(.*?)"', finding["message"])).code == 0


@pytest.mark.parametrize("failing", ["/hub", "/cal/2026/gala"])
def test_the_advice_spares_an_entry_that_the_sitemap_keeps(serve, quick_crawl, failing):
    site = serve({"/": article("home", ["/hub"]), "/hub": article("hub", ["/cal/2026/gala"]), "/cal/*": weeks})
    site.pages["/cal/2026/gala"] = article("gala")
    quick_crawl(site)
    site.pages |= {"/": home("/hub"), failing: Reply(status=500)}
    run = quick_crawl(site, retries=0)
    (message,) = [finding["message"] for finding in run.findings if finding["kind"] == "trap"]
    rules = UrlRules(re.findall('the filter "(.*?)"', message))
    assert site / "cal/2026/gala" in run.sitemap and rules.excludes(site / "cal/2029/1")
    assert not any(map(rules.excludes, run.sitemap))


def test_detect_traps_can_be_turned_off(serve, quick_crawl):
    run = quick_crawl(serve({"/": home(), "/cal/*": weeks}), detect_traps=False, max_pages=300)
    assert (run.summary["finish_reason"], len(run.sitemap), run.findings) == ("max_pages", 300, [])


def test_a_folder_is_never_cut(tmp_path, quick_crawl):
    (folder := tmp_path / "site").mkdir()
    for number in range(600):
        (folder / f"{number or 'index'}.html").write_text(page([f"{number + 1}.html"] * (number < 599)))
    run = quick_crawl(folder=folder)
    assert (len(run.sitemap), run.findings) == (600, [])


def test_assets_documents_and_other_sites_are_never_cut(serve, quick_crawl):
    other = serve({"/*": ""})

    def week(hit):
        name = hit.target.replace("/", "-")
        return weeks(hit, f"/cal/{name}.pdf", other / name) + f'<script src="/cal/{name}"></script>'

    files = {"/cal/-*": Reply("", type="text/javascript")}
    site = serve({"/": home(), "/cal/*": week} | files)
    run = quick_crawl(site, check_external=True)
    (skipped,) = reasons(run)
    assert re.fullmatch(r".*/cal/\d+/\d+", skipped) and len(other.requested) > 150


def test_leaves_are_requested_and_listed_unless_only_the_series_leads_to_them(serve, quick_crawl):
    blanks = [f"/blank/{number}" for number in range(300)]
    site = serve({"/": home("/list/"), "/list/": page(["/"]), "/blank/*": page(), "/day/*": page()})
    site.pages["/cal/*"] = lambda hit: weeks(hit, hit.target.replace("cal", "day") + "/notes")
    site.pages |= {"/list/": page(["/list/all"]), "/list/all": page([*blanks, "/day/2029/1/notes"])}
    run = quick_crawl(site)
    assert run.found("trap") == [site / "cal/2026/1"]
    assert set(run.sitemap) == {site / path for path in ("/", "/list/", "/list/all", "/day/2029/1/notes", *blanks)}


def test_a_crawl_that_is_cut_short_has_the_real_pages_and_can_be_resumed(serve, quick_crawl):
    blanks = [f"/blank/{number}" for number in range(300)]
    chain = {f"/p{number}": article(number, [f"/p{number + 1}"] * (number < 9)) for number in range(10)}
    site = serve({"/": page(["/list/", "/p0"]), "/list/": page(blanks), "/blank/*": page()} | chain)
    run = quick_crawl(site, max_pages=212)
    assert set(chain) <= set(site.requested)
    assert (run.summary["finish_reason"], run.summary["pending"], run.findings) == ("max_pages", 100, [])
    with closing(sqlite3.connect(run.out / "crawl.db")) as database:
        database.executescript(AS_IF_KILLED)
    assert len(quick_crawl(resume=True).sitemap) == len(site.page_hits) == 312


@pytest.mark.parametrize("by", ["page", "sitemap"])
def test_a_held_url_is_requested_if_a_real_page_or_a_sitemap_names_it(serve, quick_crawl, by):
    wanted, entries = "/x/help?next=%2Fx%2Fhelp", "<urlset><url><loc>{}</loc></url></urlset>"
    for _ in range(5):
        wanted = f"/x/help?next={quote(wanted, safe='')}"
    site = serve({"/": article("home", ["/x/help", "/late"]), "/x/*": lambda hit: return_addresses(hit.target)})
    site.pages["/late"] = Reply(article("late", [wanted] * (by == "page")), wait=1)
    site.pages["/map.xml"] = Reply(entries.format(site / (wanted if by == "sitemap" else "")), wait=1)
    run = quick_crawl(site, sitemap_sources=[site / "map.xml"])
    assert wanted in site.requested and run.found("trap")


def test_a_page_that_gave_an_item_is_no_part_of_a_trap(serve, tmp_path):
    def mark(request, response):
        return request.replace(headers={"X-Mine": "yes"})

    class Weeks(SiteSpider):
        rules = (Rule(LinkExtractor(), "parse_week", follow=True, process_request=mark),)

        def parse_week(self, response):
            if numbers(urlsplit(response.url).path)[0] < 2032:
                yield {"url": response.url}

    site = serve({"/": home(), "/cal/*": weeks})
    result = crawlkit.crawl(site.url, spider=Weeks, out=tmp_path)
    run = runs.Run(tmp_path, result.exit_code)
    assert (run.found("trap"), len(run.sitemap)) == ([site / "cal/2032/1"], 1 + 6 * 52)
    assert all(hit.headers["X-Mine"] for hit in site.page_hits[1:])


def test_resuming_goes_on_counting(serve, quick_crawl, tmp_path):
    site = serve({"/": home(), "/cal/*": weeks})
    whole = quick_crawl(site, out=tmp_path / "whole")
    expected, requested = (whole.found("trap"), whole.sitemap), set(site.requested)
    site.hits.clear()
    site.counts.clear()
    site.pages["/cal/2028/16"] = [Reply(wait=60), weeks]
    process = runs.start(runs.scrapy_command({"url": site.url, "out": tmp_path / "out"}))
    runs.wait_until(lambda: site.counts["/cal/2028/16"])
    process.terminate()
    runs.finish(process)
    resumed = quick_crawl(resume=True)
    assert (resumed.found("trap"), resumed.sitemap) == expected
    assert len(set(site.requested) ^ requested) <= 2


def test_an_incremental_crawl_ends_with_no_body_read(serve, quick_crawl):
    def week(hit):
        return Reply(status=304) if hit.headers["If-None-Match"] else Reply(weeks(hit), headers={"ETag": '"1"'})

    site = serve({"/": home(), "/cal/*": week})
    first = quick_crawl(site)
    expected = first.findings, first.sitemap
    site.hits.clear()
    second = quick_crawl(site, incremental=True, max_pages=400)
    assert (second.findings, second.sitemap) == expected
    assert all(hit.headers["If-None-Match"] for hit in site.page_hits[1:])


def test_memory_is_bounded_and_keeps_what_is_in_use():
    seen = RecentSet(10)
    for key in range(1, 1000):
        assert seen.add([0, key]) and not seen.add([0])
    assert sum(key in seen for key in range(1000)) <= 22


def test_a_shared_crawl_ends_too(serve, crawl):
    site = serve({"/": home(), "/cal/*": weeks})
    run = crawl(site, workers=2, max_pages=400)
    assert (run.found("trap"), run.sitemap) == ([site / "cal/2026/1"], [site / ""])


def test_a_crawl_that_release_1_1_left_in_a_trap_is_carried_on(serve, quick_crawl, tmp_path):
    """Its queue has doubtful entries with their trails, and it has cut a page that is only a leaf."""
    cut = """UPDATE url SET skipped = 'trap', queued = (SELECT details FROM queue WHERE row_id = url.id)
                 WHERE url LIKE '%/blank/11';
             DELETE FROM queue WHERE url LIKE '%/blank/11';"""
    with closing(sqlite3.connect(tmp_path / "crawl.db")) as database:
        database.executescript(Path(__file__).with_name("format-2-in-a-calendar.sql").read_text() + cut + AS_IF_KILLED)
    old = "http://old.test/"
    site = serve({f"{old}cal/*": weeks, f"{old}blank/*": page()})
    run = quick_crawl(out=tmp_path, resume=True, env=site.proxy)
    assert (run.summary["finish_reason"], run.found("trap")) == ("finished", [f"{old}cal/2026/1"])
    assert set(run.sitemap) == {old + path for path in ("", "list/", "list/all", *(f"blank/{n}" for n in range(12)))}
