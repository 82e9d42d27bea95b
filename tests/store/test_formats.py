"""What a release stored opens whole in every later one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import crawlkit
from crawlkit.cli import main
from crawlkit.store.database import FORMAT
from tests.support.runs import Run
from tests.support.site import links, redirect

HERE = Path(__file__).parent
HOME = "http://old.test/"
FORMATS = range(1, FORMAT + 1)
FINDINGS = {"bad_url": 1, "broken": 1, "missing_anchor": 1, "orphan": 1, "redirect": 1}


def restore(folder, version, name, then=""):
    with closing(sqlite3.connect(folder / "crawl.db")) as database:
        database.executescript((HERE / f"format-{version}-{name}.sql").read_text() + then)
    return folder


def columns(folder):
    query = "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY 1, c.cid"
    with closing(sqlite3.connect(folder / "crawl.db")) as database:
        return database.execute(query).fetchall()


@pytest.mark.parametrize("version", FORMATS)
def test_a_stored_crawl_gives_all_its_outputs(tmp_path, version):
    assert main(["report", str(restore(tmp_path, version, "finished"))]) == 0
    run = Run(tmp_path, 0)
    assert {url.removeprefix(HOME): (row["status_code"], row["depth"]) for url, row in run.resources.items()} == {
        "": (200, 0),
        "gone": (404, 1),
        "island": (200, None),
        "moved": (301, 1),
        "page": (200, 1),
    }
    assert run.sitemap == [HOME, HOME + "island", HOME + "page"]
    assert run.skipped == {HOME + "closed", "http://away.test/", "http://[bad"}
    assert run.lines("pages.jsonl")[0]["heading"] == "Hello"
    assert run.findings[1]["found_on"] == [{"url": HOME, "text": "/gone", "tag": "a", "line": 4}]
    assert crawlkit.load(tmp_path).finding_counts == FINDINGS


@pytest.mark.parametrize("version", FORMATS)
def test_a_stored_frontier_is_carried_on(tmp_path, serve, quick_crawl, version):
    pages = {"moved": redirect("/page"), "page": links("/"), "island": "", "robots.txt": "User-agent: *\nDisallow: /c"}
    site = serve({HOME + path: page for path, page in pages.items()})
    killed = """UPDATE meta SET value = '"running"' WHERE key = 'state';
                UPDATE meta SET value = json_set(value, '$.max_pages', 0) WHERE key = 'options';"""
    run = quick_crawl(out=restore(tmp_path, version, "stopped", killed), resume=True, env=site.proxy)
    assert run.summary["finding_counts"] == FINDINGS
    assert HOME not in site.requested


def test_the_tables_do_not_change_without_a_new_format(tmp_path, serve, quick_crawl):
    assert columns(quick_crawl(serve({"/": "home"})).out) == columns(restore(tmp_path, FORMAT, "finished"))


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(crawlkit.OptionError, match="from a newer crawlkit"):
        crawlkit.load(restore(tmp_path, FORMAT, "finished", f"PRAGMA user_version = {FORMAT + 1};"))
