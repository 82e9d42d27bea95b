"""What is never cut, what goes last, and what a trap does to the outputs and to later crawls."""

import re
import sqlite3
from contextlib import closing

import pytest

from crawlkit.frontier.traps.memory import RecentCounts, RecentSet
from tests.support import runs
from tests.support.site import Reply
from tests.traps.shapes import article, numbers, page, return_addresses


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
    assert run.sitemap == [site / "", site / "cal/2026/1", site / "calm"]
    rule, line = re.findall('"(.*?)"', finding["message"])
    assert quick_crawl(site, filters=[rule]).sitemap == [site / "", site / "calm"]
    site.pages["/robots.txt"] = f"User-agent: *\n{line}"
    assert quick_crawl(site).sitemap == [site / "", site / "calm"]


def test_detect_traps_can_be_turned_off(serve, quick_crawl):
    run = quick_crawl(serve({"/": home(), "/cal/*": weeks}), detect_traps=False, max_pages=200)
    assert (run.summary["finish_reason"], len(run.sitemap), run.findings) == ("max_pages", 200, [])


def test_a_folder_is_never_cut(tmp_path, quick_crawl):
    (folder := tmp_path / "site").mkdir()
    for number in range(200):
        (folder / f"{number or 'index'}.html").write_text(page([f"{number + 1}.html"] * (number < 199)))
    run = quick_crawl(folder=folder)
    assert (len(run.sitemap), run.findings) == (200, [])


def test_assets_documents_and_other_sites_are_never_cut(serve, quick_crawl):
    other = serve({"/*": ""})

    def week(hit):
        name = hit.target.replace("/", "-")
        return (
            weeks(hit, f"/cal/{name}.pdf", f"/get?file={name}", other / name) + f'<script src="/cal/{name}"></script>'
        )

    files = {"/cal/-*": Reply("", type="text/javascript"), "/get*": Reply("", type="application/pdf")}
    site = serve({"/": home(), "/cal/*": week} | files)
    run = quick_crawl(site, check_external=True)
    (skipped,) = reasons(run)
    assert re.fullmatch(r".*/cal/\d+/\d+", skipped) and len(other.requested) > 150


def test_a_run_of_errors_closes_nothing(serve, quick_crawl):
    dead = [f"/item/{number}" for number in range(200)]
    site = serve({"/": page(["/list/"]), "/list/": page(dead), "/item/199": article("last")})
    run = quick_crawl(site)
    assert (len(run.found("broken")), run.found("trap"), len(run.sitemap)) == (199, [], 3)


def test_a_crawl_that_is_cut_short_has_the_real_pages(serve, quick_crawl):
    chain = {f"/p{number}": article(number, [f"/p{number + 1}"] * (number < 49)) for number in range(50)}
    site = serve({"/": article("home", ["/x/in", "/p0"]), "/x/*": lambda hit: return_addresses(hit.target)} | chain)
    quick_crawl(site, max_pages=56)
    assert set(chain) <= set(site.requested)


@pytest.mark.parametrize("by", ["page", "sitemap"])
def test_a_doubtful_url_is_requested_if_a_real_page_or_a_sitemap_names_it(serve, quick_crawl, by):
    blanks = [f"/blank/{number}" for number in range(300)]
    entries = "<urlset><url><loc>{}</loc></url></urlset>"
    site = serve({"/": page(["/list/"]), "/list/": page(["/late", *blanks]), "/blank/*": page()})
    site.pages["/late"] = article("late", [blanks[250]] * (by == "page"))
    site.pages["/map.xml"] = Reply(entries.format(site / (blanks[250] if by == "sitemap" else "")), wait=0.3)
    run = quick_crawl(site, sitemap_sources=[site / "map.xml"])
    assert blanks[250] in site.requested and len(reasons(run)) > 50


def test_a_new_page_among_the_last_samples_opens_the_group_again(serve, quick_crawl):
    profiles = [f"/user/{number}" for number in range(400)]
    site = serve({"/": page(["/users/"]), "/users/": page(profiles), "/user/*": page()})
    site.pages |= {path: article(path) for path in profiles[200:]}
    run = quick_crawl(site)
    assert (len(run.sitemap), run.findings) == (402, [])


def test_resuming_goes_on_counting(serve, quick_crawl, tmp_path):
    site = serve({"/": home(), "/cal/*": weeks})
    whole = quick_crawl(site, out=tmp_path / "whole")
    expected = whole.findings, whole.sitemap, set(site.requested)
    site.hits.clear()
    site.counts.clear()
    site.pages["/cal/2028/16"] = [Reply(wait=60), weeks]
    process = runs.start(runs.scrapy_command({"url": site.url, "out": tmp_path / "out"}))
    runs.wait_until(lambda: site.counts["/cal/2028/16"])
    process.terminate()
    runs.finish(process)
    resumed = quick_crawl(resume=True)
    assert (resumed.findings, resumed.sitemap, set(site.requested)) == expected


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
    seen, counts = RecentSet(10), RecentCounts(10)
    for key in range(1, 1000):
        assert seen.add([0, key]) and not seen.add([0])
        counts[key], counts[0] = 1, counts[0] + 1
    assert len(seen.unseen(range(1000))) >= 980
    assert counts[0] == 999 and sum(counts[key] for key in range(1, 1000)) <= 20


def test_a_shared_crawl_ends_too(serve, crawl):
    site = serve({"/": home(), "/cal/*": weeks})
    run = crawl(site, workers=2, max_pages=400)
    assert (run.found("trap"), run.sitemap) == ([site / "cal/2026/1"], [site / "", site / "cal/2026/1"])
