"""What a release stored opens whole in every later one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import crawlkit
from crawlkit.cli import main
from crawlkit.options import resolve
from crawlkit.store.opening import FORMAT, create_database, open_database
from tests.support.runs import Run
from tests.support.site import links, redirect

HERE = Path(__file__).parent
HOME = "http://old.test/"
FORMATS = range(1, FORMAT)  # the released ones
FINDINGS = {"bad_url": 1, "broken": 1, "missing_anchor": 1, "orphan": 1, "redirect": 1}
SITE = {
    HOME + "moved": redirect("/page"),
    HOME + "page": links("/"),
    HOME + "island": "",
    HOME + "robots.txt": "User-agent: *\nDisallow: /c",
}


def restore(folder, version, name, then=""):
    with closing(sqlite3.connect(folder / "crawl.db")) as database:
        database.executescript((HERE / f"format-{version}-{name}.sql").read_text() + then)
    return folder


def skipped_as_traps(folder):
    with closing(sqlite3.connect(folder / "crawl.db")) as database:
        return database.execute("SELECT url FROM urls WHERE reason = 'trap'").fetchall()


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
    assert run.findings[1]["found_on"] == [
        {"url": HOME, "text": "/gone", "tag": "a", "line": 4, "written": "/gone", "source": None}
    ]
    assert crawlkit.load(tmp_path).finding_counts == FINDINGS
    facts = [(row["words"], row["linking_pages"], row["link_score"]) for row in run.lines("pages.jsonl")]
    words = [None] * 3 if version == 1 else [10, 0, 0]
    assert facts == list(zip(words, [1, 0, 1], [100, 15, 100], strict=True))
    notices = "".join(notice for notice in run.summary["notices"] if "need a new one" in notice)
    assert ("thin_content" in notices, "missing_title" in notices) == (version == 1, False)


@pytest.mark.parametrize("version", FORMATS)
def test_a_stored_frontier_is_carried_on(tmp_path, serve, quick_crawl, version):
    site = serve(SITE)
    killed = """UPDATE meta SET value = '"running"' WHERE key = 'state';
                UPDATE meta SET value = json_set(value, '$.max_pages', 0) WHERE key = 'options';"""
    run = quick_crawl(out=restore(tmp_path, version, "stopped", killed), resume=True, env=site.proxy)
    assert run.summary["finding_counts"] == FINDINGS
    assert HOME not in site.requested


@pytest.mark.parametrize("version", FORMATS)
def test_reading_an_older_format_leaves_the_file_as_it_is(tmp_path, serve, quick_crawl, version):
    old = tmp_path / "old"
    old.mkdir()
    before = (restore(old, version, "finished") / "crawl.db").read_bytes()
    assert main(["report", str(old), "--format", "csv,sarif,html"]) == 0
    assert crawlkit.load(old).finding_counts == FINDINGS
    site = serve({"/": links("/gone", "/also-gone")})
    run = quick_crawl(site, baseline=old, out=tmp_path / "new")
    assert [finding["is_new"] for finding in run.findings] == [True, False]
    assert main(["diff", str(old), str(run.out)]) == 0
    quick_crawl(site, out=old, baseline="previous")
    assert (old / "previous.db").read_bytes() == before


@pytest.mark.parametrize("version", FORMATS)
def test_an_incremental_crawl_blames_the_version_and_not_an_option_that_it_lacked(
    tmp_path, serve, quick_crawl, version
):
    run = quick_crawl(serve({"/": "Home"}), out=restore(tmp_path, version, "finished"), incremental=True)
    assert [notice for notice in run.summary["notices"] if notice.startswith("incremental")] == [
        "incremental: the previous crawl was made by another version of crawlkit, so everything is fetched"
    ]


@pytest.mark.parametrize("version", FORMATS)
def test_writing_migrates_to_the_tables_of_a_new_crawl(tmp_path, version):
    (new := tmp_path / "new").mkdir()
    create_database(new / "crawl.db", {}).close()
    with open_database(restore(tmp_path, version, "stopped")) as database:
        assert columns(tmp_path) != columns(new)
        database.start_writing()
    assert columns(tmp_path) == columns(new)
    with closing(sqlite3.connect(tmp_path / "crawl.db")) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (FORMAT,)


def test_format_1_gets_the_list_of_checks_that_format_2_stored(tmp_path):
    checked = []
    for version in (1, 2):
        (folder := tmp_path / str(version)).mkdir()
        with open_database(restore(folder, version, "finished")) as database:
            checked.append(database.get("checked"))
            assert (database.get("options")["checks"], database.get("first_format")) == ([], None)
    assert checked[0] == checked[1]


def test_the_switches_of_format_1_decide_what_it_checked(tmp_path):
    switches = """UPDATE meta
                  SET value = json_set(value, '$.check_html', json('true'), '$.check_anchors', json('false'))
                  WHERE key = 'options';"""
    with open_database(restore(tmp_path, 1, "finished", switches)) as database:
        assert {"bad_html", "missing_anchor", "soft_404"} & set(database.get("checked")) == {"bad_html"}


@pytest.mark.parametrize("version", FORMATS)
def test_echoes_stay_skipped_as_one_trap(tmp_path, serve, quick_crawl, version):
    site = serve(SITE)
    echoes = """INSERT INTO url (url, skipped)
                VALUES ('http://old.test/x/x/a', 'echo'), ('http://old.test/x/x/b', 'echo');
                UPDATE meta SET value = '"running"' WHERE key = 'state';
                UPDATE meta SET value = json_set(value, '$.max_pages', 0) WHERE key = 'options';"""
    run = quick_crawl(out=restore(tmp_path, version, "stopped", echoes), resume=True, env=site.proxy)
    assert not [url for url in site.requested if "/x/" in url]
    assert run.summary["finding_counts"]["trap"] == 1
    assert {HOME + "x/x/a", HOME + "x/x/b"} == {row[0] for row in skipped_as_traps(tmp_path)}


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(crawlkit.OptionError, match="from a newer crawlkit"):
        crawlkit.load(restore(tmp_path, 1, "finished", f"PRAGMA user_version = {FORMAT + 1};"))


def test_the_later_checks_stay_off_when_format_1_is_resumed(tmp_path, refusal):
    with open_database(restore(tmp_path, 1, "stopped")) as database:
        stored = database.get("options")
    assert not resolve({"checks": "links"}, stored=stored).runs("deep_page")
    assert "thin_content needs a new crawl" in refusal(resolve, {"fail_on": "thin_content"}, stored=stored)
