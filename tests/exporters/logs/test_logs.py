import csv
import re
from xml.etree import ElementTree

import pytest

from tests.support.site import Reply, links, redirect

FILTERS = ["regexp exclude secret", "ext skip pdf"]
COLUMNS = {
    "error_reply": "msg,url,id_parent",
    "redirect": "url,id_parent",
    "bad_html": "url,id,msg",
    "bad_url": "found,id_parent",
    "ignored_url": "found,id_parent",
    "skipped_url": "url,id_parent",
    "info": "id,parent,time,try_cnt,cnt,is_html,found,url,charset,msg",
    "other": "msg",
}


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": links("a", "a#top", "down", "old", "=secret()", "guide.pdf", "http://other.test/"),
            "/a": "<div>\n</span></div>" + links("gone", "=secret()", "http://[&lt;é\x1b!", "loop"),
            "/down": Reply(status=500),
            "/old": redirect("/a"),
            "/loop": redirect("/loop"),
        }
    )


def table(path, separator=","):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter=separator))


def test_each_log_holds_its_rows(site, quick_crawl):
    run = quick_crawl(site, logs="all", filters=FILTERS, check_html=True, sitemap_sources=site / "no.xml")
    logs = {path.stem: table(path) for path in (run.out / "logs").iterdir()}
    assert {name: ",".join(rows.pop(0)) for name, rows in logs.items()} == COLUMNS
    home, a = site / "", site / "a"  # with the ids 1 and 3
    times = [row.pop(2) for row in logs["info"]]
    assert logs["info"] == [
        ["1", "", "1", "0", "1", "", home, "utf-8", ""],
        ["2", home, "0", "2", "0", "'=secret()", site / "=secret()", "", "not requested: filter"],
        ["3", home, "1", "3", "1", "a", a, "utf-8", ""],
        ["4", home, "3", "1", "0", "down", site / "down", "", "HTTP 500 Internal Server Error"],
        ["5", a, "1", "1", "0", "gone", site / "gone", "", "HTTP 404 Not Found"],
        ["6", home, "0", "1", "0", "guide.pdf", site / "guide.pdf", "", "not requested: skip"],
        ["7", a, "1", "2", "0", "loop", site / "loop", "", f"redirect loop: {site / 'loop'} -> {site / 'loop'}"],
        ["8", home, "1", "1", "0", "old", site / "old", "", "HTTP 301 Moved Permanently"],
        ["9", home, "0", "1", "0", "http://other.test/", "http://other.test/", "", "not requested: external"],
    ]
    assert [bool(re.fullmatch(r"\d+\.\d+", time)) for time in times] == [row[2] != "0" for row in logs["info"]]
    assert logs["error_reply"] == [
        ["HTTP 500 Internal Server Error", site / "down", "1"],
        ["HTTP 404 Not Found", site / "gone", "3"],
        [logs["info"][6][-1], site / "loop", "3"],
    ]
    assert logs["redirect"] == [[site / "loop", "3"], [site / "old", "1"]]
    assert logs["bad_url"] == [[r"http://[<é\x1b!", "3"]]
    assert logs["ignored_url"] == [["'=secret()", "1"], ["'=secret()", "3"]]
    assert logs["skipped_url"] == [[site / "guide.pdf", "1"]]
    [[url, id, message]] = logs["bad_html"]
    assert (url, id) == (a, "3")
    assert re.match("line 2: .*span", message)
    assert logs["other"] == [[f"sitemap {site / 'no.xml'}: HTTP 404 Not Found"]]


def test_xml_holds_what_csv_does(site, quick_crawl, tmp_path):
    folder = tmp_path / "elsewhere"
    run = quick_crawl(site, logs="all", log_formats="csv,xml", csv_separator="tab", log_dir=folder)
    assert not (run.out / "logs").exists()
    for name in COLUMNS:
        header, *rows = table(folder / f"{name}.csv", "\t")
        root = ElementTree.parse(folder / f"{name}.xml").getroot()
        assert root.get("name") == name
        assert [[cell.tag for cell in row] for row in root] == [header] * len(rows)
        cells = [[(cell.text or "").replace("\ufffd", r"\x1b") for cell in row] for row in root]
        assert cells == [[cell.removeprefix("'") for cell in row] for row in rows]


def test_the_console_shows_urls_for_ids(site, crawl):
    run = crawl(site, logs="redirect,info,bad_url", log_formats="console", concurrency=1)
    lines = run.output.splitlines()
    assert f"[redirect] url: {site / 'old'}, parent: {site / ''}" in lines
    assert rf"[bad_url] found: http://[<é\x1b!, parent: {site / 'a'}" in lines
    assert re.search(rf"(?m)^\[info\] lane: 1, time: [\d.]+, url: {site / 'a'}, parent: {site / ''}$", run.output)
    assert "[error_reply]" not in run.output
    assert not (run.out / "logs").exists()


def test_other_holds_the_notices_of_the_reports(serve, quick_crawl):
    run = quick_crawl(serve({"/": "<meta name=robots content=noindex>"}), logs="other")
    assert table(run.out / "logs/other.csv")[1:] == [[notice] for notice in run.summary["notices"]] != []


def test_a_users_filter_counts_as_a_filter(site, quick_crawl):
    def not_old(link, source):
        return not link.url.endswith("/old")

    run = quick_crawl(site, logs="ignored_url", link_filters=[not_old])
    assert table(run.out / "logs/ignored_url.csv")[1:] == [["old", "1"]]


def test_the_bad_html_log_needs_no_other_option(site, quick_crawl):
    assert len(table(quick_crawl(site, logs="bad_html").out / "logs/bad_html.csv")) == 2


def test_runs_rotate_or_rewrite(serve, quick_crawl):
    site = serve({"/": "page"})
    for _ in range(2):
        folder = quick_crawl(site, logs="info", log_rewrite=True).out / "logs"
    assert [path.name for path in folder.iterdir()] == ["info.csv"]
    site.pages["/"] = links("/new")
    for _ in range(2):
        assert quick_crawl(site, logs="info", log_keep=2).code == 0
    assert {path.name: len(table(path)) for path in folder.iterdir()} == {"info.csv": 3, "info.1.csv": 3}
