"""Crawls that did not simply finish, and crawls with a baseline."""

from tests.report_html.reading import card, go
from tests.support.browser import expect
from tests.support.site import Reply, links


def test_a_crawl_that_requested_nothing_says_why(serve, crawl, open_report):
    run = crawl(serve({"/robots.txt": "User-agent: *\nDisallow: /"}))
    page = open_report(run.out)
    expect(page.get_by_role("alert")).to_contain_text("The crawl failed: no start URL gave a 2xx")
    expect(page.get_by_role("alert")).to_contain_text("robots.txt")
    for fragment, text in [
        ("#/findings", "No findings."),
        ("#/urls", "No URL matches."),
        ("#/structure", "No URL is in this folder."),
    ]:
        go(page, fragment)
        expect(page.locator(".empty")).to_have_text(text)


def test_an_interrupted_crawl_says_that_the_report_is_partial(serve, crawl, open_report):
    run = crawl(serve({"/": links("/a"), "/a": Reply(wait=60)}), max_seconds=2)
    page = open_report(run.out)
    expect(page.get_by_role("alert")).to_contain_text("interrupted (max_seconds) with 1 URL still waiting")
    expect(page.locator("h1")).to_have_text("Nothing broken so far")


def test_a_limit_skipped_links_and_notices_are_shown(serve, crawl, open_report):
    robots = "User-agent: *\nDisallow: /private\nCrawl-delay: 0.1"
    run = crawl(serve({"/": links("/private", "/a", "/b"), "/robots.txt": robots, "/*": ""}), max_pages=2)
    page = open_report(run.out)
    expect(page.locator(".banner")).to_contain_text("reached its limit (max_pages)")
    expect(card(page, "Found but not requested")).to_contain_text("Forbidden by robots.txt1")
    assert run.summary["notices"]
    expect(page.locator(".notices li")).to_have_text(run.summary["notices"])


def test_findings_that_the_baseline_lacks_are_marked_and_come_first(serve, crawl, open_report):
    site = serve({"/": [links("/a-known"), links("/a-known", "/b-fresh")]})
    crawl(site)
    page = open_report(crawl(site, baseline="previous").out)
    expect(page.locator(".tiles")).to_contain_text("1 new since the baseline")
    go(page, "#/findings")
    expect(page.locator(".finding .head")).to_have_text(["/b-freshnew", "/a-known"])
    page.get_by_label("Age").select_option("Only new")
    expect(page.locator(".finding .head .url")).to_have_text(["/b-fresh"])
