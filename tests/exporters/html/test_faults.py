"""No faulty page looks clean, and no sound one looks faulty."""

import csv
import io
import os
import re
from unittest.mock import patch

import pytest

import crawlkit
from tests.exporters.html.reading import addresses, card, detail, exported, go
from tests.support import runs
from tests.support.browser import expect
from tests.support.site import Reply, Site, links, redirect

REPORT = "/c/a-long-name-for-a-folder/annual-report-2019-final-version.pdf"
LINK_TEXT = "Read the annual report for 2019, with all the tables"
DEAD_LINK = f'<a href="{REPORT}">{LINK_TEXT}</a>'


def sound(title, body=""):
    """A page that gets hints under the content checks, and no warning."""
    return f"<html lang=en><meta name=viewport content=width=device-width><title>{title}</title><h1>{title}</h1>{body}"


HINTED = {f"/big/{number}": sound(f"Page {number}") for number in range(8)}
PAGES = {
    "/": sound("Home", links("/a/loop", "/members", "/c/page", "/d/bare", *HINTED) + '<img alt=a src="/a/pic.png">'),
    "/a/loop": redirect("/a/round"),
    "/a/round": redirect("/a/loop"),
    "/a/pic.png": Reply(sound("No picture"), type="text/html"),
    "/members": Reply(status=403),
    "/c/page": [
        sound("Reports", f'\n{links("/")}\n{DEAD_LINK}\n<a href="{REPORT}">Again</a>'),
        sound("Reports", f"\n{links('/')}\n{DEAD_LINK}"),
    ],
    "/d/bare": "<p>No title",
    **HINTED,
}


@pytest.fixture(scope="session")
def faulty(tmp_path_factory):
    """The second crawl of `PAGES`, with the first as its baseline."""
    site, out = Site(PAGES), tmp_path_factory.mktemp("faulty")
    options = {"url": site.url, "out": out, "accept": "members 403", "checks": "content"}
    try:
        with patch.dict(os.environ, runs.environment(), clear=True):
            crawlkit.crawl(**options)
            run = runs.Run(out, crawlkit.crawl(**options, baseline="previous").exit_code)
    finally:
        site.close()
    run.url = site.url
    return run


def test_a_loop_and_an_image_that_is_a_page_are_listed_and_marked(faulty, open_report):
    page = open_report(faulty.out, "#/urls?status=faults")
    expect(addresses(page)).to_have_text(["/", "/a/loop", "/a/pic.png", "/a/round", REPORT, "/c/page", "/d/bare"])
    expect(page.locator(".grid-row .pill.bad")).to_have_text(["301", "200", "301", "404"])
    expect(page.locator(".grid-row", has_text="/a/loop").first).to_contain_text("redirect loop")
    go(page, f"#/structure?folder={faulty.url}/a/")
    expect(page.locator(".entries .pill.bad")).to_have_text(["broken"] * 3)
    expect(page.locator(".slice.bad")).to_have_count(3)


def test_an_accepted_status_is_no_failure(faulty, open_report):
    page = open_report(faulty.out)
    assert list(faulty.summary["error_urls"]) == [faulty.url + REPORT]
    expect(page.locator(".tile", has_text="Failed URLs").locator("strong")).to_have_text("1")
    expect(page.locator(".legend")).to_contain_text("403, accepted1")
    go(page, "#/urls?status=failed")
    expect(addresses(page)).to_have_text([REPORT])
    go(page, "#/structure")
    expect(page.locator(".tally")).to_contain_text(" 1 failed")


def test_a_page_exports_and_copies_its_links_to_fix(faulty, open_report):
    page = open_report(faulty.out)
    rows = exported(page, detail(f"{faulty.url}/c/page"))
    assert [(row["url"], row["line"], row["text"]) for row in rows] == [(faulty.url + REPORT, "3", LINK_TEXT)]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.locator(".outcome")).to_have_text("Copied 1 row")
    assert list(csv.DictReader(io.StringIO(page.evaluate("navigator.clipboard.readText()")), delimiter="\t")) == rows
    with page.expect_download() as download:
        page.get_by_role("button", name="Download links").click()
    assert download.value.path().read_text("utf-8-sig").startswith("source,target,status_code")


def test_one_of_two_links_to_a_dead_url_is_fixed(faulty, open_report):
    page = open_report(faulty.out)
    expect(page.locator(".tiles")).to_contain_text("1 place fixed")
    go(page, "#/fixed")
    expect(card(page, "Partly fixed").locator(".head > *")).to_have_text([REPORT, "1 place fixed"])
    (row,) = exported(page, "#/fixed")
    assert (row["found_on"], row["line"], row["text"]) == (f"{faulty.url}/c/page", "4", "Again")


def test_link_texts_are_whole_on_a_phone(faulty, open_report):
    page = open_report(faulty.out, viewport={"width": 390, "height": 800})
    for fragment in ("#/findings", "#/findings?by=page", detail(f"{faulty.url}/c/page")):
        go(page, fragment)
        text = page.locator("q", has_text=LINK_TEXT)
        assert text.evaluate("(q) => q.scrollWidth <= q.clientWidth && q.getBoundingClientRect().right <= 390")


def test_the_worst_folder_is_first_and_hints_are_no_faults(faulty, open_report):
    assert any("/big/" in finding["url"] for finding in faulty.findings)
    page = open_report(faulty.out, "#/structure")
    assert [" ".join(text.split()) for text in page.locator(".entries a").all_inner_texts()] == [
        "a/ 3 broken 3",
        "c/ 1 failed 1 to edit 2",
        "d/ 1 to edit 1",
        "(index) to edit",
        "big/ 8",
        "members",
    ]


def test_urls_are_searched_by_status_and_with_a_fragment(faulty, open_report):
    page = open_report(faulty.out, "#/urls")
    for query, found in [("404", [REPORT]), (f"{faulty.url}/c/page#top", ["/c/page"]), ("/d/ 200", ["/d/bare"])]:
        page.get_by_role("searchbox").fill(query)
        expect(addresses(page)).to_have_text(found)


def test_the_message_of_a_copy_goes_when_the_list_changes(faulty, open_report):
    page = open_report(faulty.out, "#/urls")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.locator(".outcome")).to_contain_text("Copied")
    page.get_by_label("Status").select_option("failed")
    expect(page.locator(".outcome")).to_be_empty()


def crawl_site_folder(tmp_path, *flags):
    """In a process of its own, since Playwright's event loop is running in this one."""
    out = tmp_path / "out"
    return runs.run([*runs.CRAWLKIT, "crawl", "--folder", tmp_path / "site", "--out", out, *flags], out)


def test_the_report_leads_with_the_tasks_of_the_terminal(tmp_path, open_report):
    names = [f"{folder}/topic-{number}.html" for folder in ("en", "da", "ko") for number in range(5)]
    for name in names:
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text(f"<title>On {name[3:]}</title>{f'All about {name[3:]}. ' * 40}")
    (tmp_path / "site/index.html").write_text(links(*names, *(f"old/{number}" for number in range(6))))
    run = crawl_site_folder(tmp_path, "--checks", "all")
    titles = re.findall(r"^  \d\. (.*): [\d,]+ finding", run.output, re.MULTILINE)
    assert len(titles) == 5
    page = open_report(run.out)
    expect(page.locator(".task h3 a")).to_contain_text([title.replace("`", "") for title in titles])
    expect(page.locator(".task")).to_have_count(5)

    tasks = run.summary["tasks"]
    rows = exported(page, "#/tasks")
    assert [(row["title"], int(row["findings"])) for row in rows] == [
        (task["title"], task["findings"]) for task in tasks
    ]
    number, copies = next((number, task) for number, task in enumerate(tasks) if "duplicate_content" in task["kinds"])
    page.locator(".task h3 a").nth(number).click()
    expect(page.locator(".chosen .guidance")).to_contain_text(copies["advice"].replace("`", ""))
    expect(page.locator("h2")).to_contain_text(["Duplicate titles"])


@pytest.mark.parametrize("size", [20, pytest.param(1000, marks=pytest.mark.slow)])
def test_dead_links_in_a_footer_are_stored_once_and_shown_on_every_page(tmp_path, open_report, size):
    footer = f"<footer>{links(*(f'/dead/{number}' for number in range(30)))}</footer>"
    names = [f"{folder}/{number}.html" for folder in "abcz" for number in range(size)]
    for number, name in enumerate(names):
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text("\n" * (number % 7) + footer)
    (tmp_path / "site/index.html").write_text(links(*names))
    run = crawl_site_folder(tmp_path)
    lines = (run.out / "report.html").read_text(encoding="utf-8").splitlines()
    stored = [line for line in lines if 'data-block="task"' in line or 'data-block="pageLists"' in line]
    assert len("".join(stored)) < 10_000 + 10 * len(names)

    page = open_report(run.out, "#/structure")
    expect(page.locator(".entries .pill")).to_have_text(["30 failed", *[f"{size:,} to edit"] * 4])
    go(page, "#/findings?q=/z/&by=page")
    expect(page.locator(".tally")).to_have_text(f"30 findings on {size:,} pages")
    expect(page.locator(".note")).to_have_count(0)
    rows = exported(page, "#/findings?q=/dead/29")
    assert {(row["found_on"], int(row["line"])) for row in rows} == {
        (f"http://localhost/{name}", 30 + number % 7) for number, name in enumerate(names)
    }
