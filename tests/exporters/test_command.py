"""`crawlkit report`: which files it writes, where, and what it refuses."""

import csv
import io
import sys

import pytest

from tests.support import runs
from tests.support.site import Reply, links

ALL = "csv,junit,sarif,markdown,graphml,dot"
EXPORTS = ["findings.csv", "urls.csv", "junit.xml", "findings.sarif", "report.md", "graph.graphml", "graph.dot"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_the_usual_files_are_written_again_from_the_database(faulty, quick_crawl, cli):
    out = quick_crawl(faulty).out
    before, hits = contents(out), len(faulty.hits)
    for name in before.keys() - {"crawl.db"}:
        (out / name).unlink()
    outcome = cli("report", out)
    assert outcome.code == 0
    assert sorted(outcome.out.split()) == sorted(str(out / name) for name in before.keys() - {"crawl.db"})
    assert (contents(out), len(faulty.hits)) == (before, hits)


def test_exports_go_into_out_until_the_next_crawl(faulty, quick_crawl, cli):
    out = quick_crawl(faulty).out
    outcome = cli("report", out, "--format", ALL, "--format", "HTML")
    assert outcome.out.split() == [str(out / name) for name in [*EXPORTS, "report.html"]]
    assert cli("report", out, "--format", "junit", "--output", out / "kept.xml").code == 0
    assert cli("report", out).code == 0
    assert contents(out).keys() >= set(EXPORTS)
    quick_crawl(faulty)
    assert contents(out).keys() & {*EXPORTS, "kept.xml"} == {"kept.xml"}


def test_output_is_a_folder_a_file_or_standard_output(faulty, quick_crawl, cli, tmp_path):
    out = quick_crawl(faulty).out
    before = contents(out)
    cli("report", out / "crawl.db", "--format", ALL, "--output", f"{tmp_path}/new/")
    cli("report", out, "--format", "csv", "--output", tmp_path / "deep" / "one.csv")
    printed = cli("report", out, "--format", "csv", "--output", "-")
    written = contents(tmp_path / "new")
    assert written.keys() == set(EXPORTS)
    assert written["findings.csv"] == (tmp_path / "deep" / "one.csv").read_bytes()
    assert printed.out.splitlines() == written["findings.csv"].decode().splitlines()
    assert "urls.csv" in printed.err
    assert contents(out) == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing"], "there is no crawl here"),
        (["out/summary.json"], "not a crawlkit database"),
        (["out", "--format", "junti"], "did you mean 'junit'?"),
        (["out", "--output", "x"], "--output needs a --format"),
        (["out", "--format", "csv,dot", "--output", "-"], "several formats need a folder"),
        (["out", "--format", "csv", "--output", ""], "--output is empty"),
        (["out", "--format", "csv", "--output", "out/crawl.db"], "where a crawl is kept"),
        (["out/previous.db"], "belong to crawl.db"),
    ],
)
def test_bad_usage_gives_one_line_and_changes_nothing(faulty, quick_crawl, cli, monkeypatch, words, cause):
    quick_crawl(faulty)
    out = quick_crawl(faulty).out
    monkeypatch.chdir(out.parent)
    before = contents(out)
    outcome = cli("report", *words)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err
    assert contents(out) == before


def test_an_output_that_cannot_be_written(faulty, quick_crawl, cli):
    out = quick_crawl(faulty).out
    outcome = cli("report", out, "--format", "dot", "--output", out / "summary.json" / "graph.dot")
    assert (outcome.code, outcome.err.count("\n")) == (3, 1)
    assert "cannot write" in outcome.err


def test_a_killed_crawl_is_reported_as_unfinished(serve, cli, export, tmp_path):
    site, out = serve({"/": links("/slow"), "/slow": Reply(wait=60)}), tmp_path / "out"
    process = runs.start(runs.scrapy_command({"url": site.url, "out": out}))
    try:
        runs.wait_until(lambda: "/slow" in site.requested)
        assert "in use" in cli("report", out).err
    finally:
        process.kill()
    run = runs.finish(process, out)
    assert "did not finish" in export(run, "markdown")
    assert cli("report", out).code == 0
    assert run.summary["interrupted"]


def test_scrapy_is_not_imported(faulty, quick_crawl):
    out = str(quick_crawl(faulty).out)
    commands = [["report", out], ["report", out, "--format", ALL], ["diff", out, out]]
    script = f"import sys, crawlkit.cli as c; sys.exit(any(map(c.main, {commands})) or 'scrapy' in sys.modules)"
    assert runs.run([sys.executable, "-c", script]).code == 0


def test_findings_csv_has_a_row_for_every_referrer(serve, quick_crawl, export):
    site = serve({"/": links(*["/gone"] * 1100)})
    run = quick_crawl([site.url, site / "unlinked"])
    *rows, unlinked = csv.DictReader(io.StringIO(export(run, "csv")))
    assert [row["line"] for row in rows] == [str(line) for line in range(1, 1101)]
    assert list(rows[0].values()) == [
        *("broken", site / "gone", "HTTP 404 Not Found", site / "", "/gone", "a", "1", "", "true", "true"),
        *("/gone", "", "", ""),
    ]
    assert (unlinked["url"], unlinked["found_on"]) == (site / "unlinked", "")


def test_urls_csv_has_every_url(faulty, quick_crawl, cli):
    run = quick_crawl(faulty)
    cli("report", run.out, "--format", "csv")
    rows = csv.DictReader(io.StringIO((run.out / "urls.csv").read_text()))
    columns = ("url", "fate", "reason", "status_code", "depth", "redirects_to", "title", "in_sitemap")
    assert [tuple(row[name] for name in columns) for row in rows] == [
        (faulty / "", "fetched", "", "200", "0", "", "Home", "true"),
        (faulty / "a", "fetched", "", "200", "1", "", "A", "true"),
        (faulty / "gone", "failed", "", "404", "1", "", "", "false"),
        (faulty / "old", "fetched", "", "301", "1", faulty / "a", "", "false"),
        (faulty / "shut", "failed", "", "403", "1", "", "", "false"),
        ("https://other.test/", "skipped", "external", "", "2", "", "", "false"),
    ]
