"""Crawls that did not simply finish, and crawls with a baseline."""

import re

import pytest

from tests.exporters.html.reading import addresses, card, go
from tests.support.browser import PHONE, expect
from tests.support.site import Reply, links, redirect

pytestmark = pytest.mark.slow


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
    expect(page.locator("h1")).to_have_text("Only part of the site was checked")


def test_a_limit_skipped_links_and_notices_are_shown(serve, crawl, open_report):
    robots = "User-agent: *\nDisallow: /private\nCrawl-delay: 0.1"
    site = serve({"/": links("/private", "/a", "/b"), "/robots.txt": robots, "/*": ""})
    run = crawl(site, max_pages=2)
    page = open_report(run.out)
    expect(page.locator(".banner")).to_contain_text("reached its limit (max_pages)")
    expect(page.locator("h1")).to_have_text("Only part of the site was checked")
    expect(card(page, "Found but not checked")).to_contain_text(
        f"Forbidden by robots.txt (127.0.0.1:{site.server_port})1"
    )
    expect(page.locator(".hero")).to_contain_text("2 URLs not checked: 1 left at max_pages, 1 forbidden by robots.txt")
    assert run.summary["notices"]
    expect(page.locator(".notices li")).to_have_text(run.summary["notices"])


def test_with_a_baseline_new_places_come_first_in_every_view_and_fixed_findings_are_listed(serve, crawl, open_report):
    site = serve(
        {
            "/": [links("/a", "/z", "/gone", "/mended"), links("/a", "/z", "/gone")],
            "/a": links("/gone", "/dead", "/lost"),
            "/z": [links("/dead"), links("/gone", "/dead", "/z#fresh")],
        }
    )
    crawl(site)
    page = open_report(crawl(site, baseline="previous").out, viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect(page.locator(".tiles")).to_contain_text("2 new since the baseline, 1 fixed")
    expect(page.locator(".task .fresh")).to_have_text(["1 new", "new"])
    expect(page.locator(".lines .url").first).to_have_text("/z")

    go(page, "#/findings?kind=broken")
    expect(page.locator(".finding .head")).to_have_text(["/gone1 new place", "/dead", "/lost"])
    expect(page.locator(".places").first.locator(".url, .fresh")).to_have_text(["/z", "new", "/", "/a"])
    page.get_by_label("Age").select_option("Only new")
    expect(page.locator(".places .url")).to_have_text(["/z"])
    expect(page.get_by_label("Kind").locator("option")).to_have_text(
        ["Every kind", "Broken links (1)", "Missing anchors (1)"]
    )

    go(page, "#/findings?by=page")
    expect(page.locator("h2 .url")).to_have_text(["/z", "/a", "/"])
    expect(page.locator(".group").first.locator(".head .url")).to_have_text(["/gone", "/z#fresh", "/dead"])
    expect(page.locator(".head .fresh")).to_have_count(2)
    go(page, "#/urls")
    expect(addresses(page).first).to_have_text("/z")
    go(page, "#/structure")
    expect(page.locator(".entries .name").first).to_have_text("z")
    go(page, "#/fixed")
    expect(page.locator(".finding")).to_have_text(["/mendedWas: HTTP 404 Not Found"])
    go(page, f"#/finding?kind=broken&u={site.url}/mended")
    expect(page.locator("h1")).to_have_text("This finding was fixed")


def test_a_finding_has_an_address_and_shows_the_link_as_written(serve, crawl, open_report, tmp_path):
    home = '<a href="old?x">Offer</a><a href="/hidden">Hidden</a>'
    hidden = '<meta name="robots" content="noindex"><a href="lost">Lost</a>'
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/hidden.md").write_text("\n[Lost](lost)")
    site = serve({"/": home, "/old?x": redirect("/gone"), "/hidden": hidden})
    page = open_report(crawl(site, sources=tmp_path / "docs").out, "#/findings?q=hidden.md")
    expect(page.locator(".places li")).to_have_text([re.compile(r"docs/hidden.md:2on/hiddenLost<a> lost$")])
    go(page, "#/")
    page.locator(".task").first.get_by_role("link", name="/gone").click()
    page.reload()
    expect(page.locator("h1")).to_have_text("broken/gone")
    expect(page.locator(".place > *")).to_have_text(["Offer", "<a> old?x", "line 1"])
    expect(card(page, "What to do")).to_contain_text("Correct or remove the link")
    go(page, "#/urls?indexable=no")
    expect(page.locator(".grid-row .c-url")).to_have_text([re.compile("/hiddenNot indexable: .*noindex")])


def test_a_slice_of_the_structure_opens_the_urls_that_it_counts(tmp_path, crawl, open_report):
    names = [*(f"big/{number}" for number in range(200)), *map(str, range(60)), "small/a", "small/b"]
    names = [f"{name}.html" for name in names]
    for name in names:
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text("")
    (tmp_path / "site/index.html").write_text(links(*names, "gone", "lost", "big/gone"))
    page = open_report(crawl(folder=tmp_path / "site").out, "#/structure")
    slices = page.locator(".sunburst a[href^='#/urls']").evaluate_all(
        "(all) => all.map((a) => [a.getAttribute('href'), a.querySelector('title').textContent])"
    )
    assert sorted(title for _, title in slices) == [
        "Others in /: 2 URLs, 2 failed",
        "Others in /: 60 URLs",
        "Others in /big/: 200 URLs",
        "Others in /small/: 2 URLs",
    ]
    for href, title in slices:
        go(page, href)
        expect(page.locator(".tally")).to_have_text(f"{title.split()[3]} of 266 URLs")


def test_with_content_the_changed_lines_are_shown_as_text(serve, crawl, open_report):
    beans = ["<p>Beans<p>Sow in May", "<p>Beans<p>Sow in <code>&lt;b>June</code>"]
    site = serve({"/": links("/beans", "/peas"), "/beans": beans, "/peas": ["Peas", Reply(status=404)]})
    crawl(site, content=True)
    page = open_report(crawl(site, content=True, baseline="previous").out, "#/changes", viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect(page.locator(".finding .head")).to_have_text(["/beans", "/peas"])
    expect(page.locator(".diff > *")).to_have_text(["-Sow in May", "+Sow in `<b>June`"])
    page.get_by_label("Search changes").fill("june")
    expect(page.locator(".finding .head")).to_have_text(["/beans"])
