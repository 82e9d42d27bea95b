"""`--kind` and `--only-new`, and what counts as fixed since the baseline."""

import csv
import io
import json

import pytest
from openpyxl import load_workbook

import crawlkit
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.opening import open_database
from tests.support.site import links

HOME = "http://localhost/"
BEFORE = {
    "index.html": links("a.html", "gone", "mended", "a.html#lost") + '<img src="lost.png">',
    "a.html": links("b.html"),
    "b.html": links("deep"),
}
AFTER = BEFORE | {
    "index.html": links("a.html", "gone", "a.html#lost") + '<img src="lost.png">',
    "a.html": links("b.html", "gone", "fresh"),
}


def crawl(folder, pages, **options):
    (folder / "site").mkdir(exist_ok=True)
    for name, text in pages.items():
        (folder / "site" / name).write_text(text)
    crawlkit.crawl(folder=folder / "site", out=folder / "out", **options)
    return folder / "out"


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return crawl(tmp_path_factory.mktemp("before"), BEFORE, check_seo=True)


@pytest.fixture(scope="module")
def after(tmp_path_factory, before):
    return crawl(tmp_path_factory.mktemp("after"), AFTER, baseline=before)


def fixed(out):
    with open_database(out) as database:
        return [(kind, url.removeprefix(HOME)) for kind, url, _ in StoredCrawl(database).fixed()]


def test_only_new_keeps_the_new_places_and_leaves_the_crawl_alone(after, cli):
    stored = (after / "crawl.db").read_bytes()
    rows = csv.DictReader(io.StringIO(cli("report", after, "--format", "csv", "--only-new", "--output", "-").out))
    assert [(row["url"], row["found_on"]) for row in rows] == [
        (f"{HOME}fresh", f"{HOME}a.html"),
        (f"{HOME}gone", f"{HOME}a.html"),
    ]
    assert (after / "crawl.db").read_bytes() == stored


def test_kind_narrows_every_format_that_holds_findings(after, cli):
    def export(name):
        return cli("report", after, "--format", name, "--kind", "missing_anchor", "--output", "-").out

    for name in ("csv", "junit", "sarif", "markdown", "github", "baseline"):
        assert "/gone" not in export(name), name
    assert [result["ruleId"] for result in json.loads(export("sarif"))["runs"][0]["results"]] == ["missing_anchor"]
    assert "no broken findings" not in export("junit")
    assert '"selection":"the findings of kind missing_anchor"' in export("html")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--kind broken", "--kind needs a --format"),
        ("--format csv,dot --only-new", "--only-new needs a --format that holds findings"),
        ("--format csv --kind borken", "did you mean 'broken'?"),
        ("--format csv --kind thin_content", "did not check thin_content"),
        ("--format csv --only-new", "had no baseline"),
    ],
)
def test_a_selection_that_would_mislead_is_refused(before, cli, flags, said):
    outcome = cli("report", before, *flags.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert said in outcome.err


def test_the_workbook_puts_new_places_first_and_lists_what_was_fixed(after, cli, tmp_path):
    cli("report", after, "--format", "xlsx", "--output", tmp_path)
    book = load_workbook(tmp_path / "report.xlsx")
    assert [cell.value for cell in book["broken"]["D"]] == ["New", "yes", "yes", "no", "no", "no"]
    assert list(book["Fixed"].values)[1:] == [("broken", f"{HOME}mended", "HTTP 404 Not Found")]
    assert "2 new, 1 fixed" in book["Summary"]["A2"].value


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"max_pages": 2}, []),
        ({"ignore": ["mended"]}, []),
        ({"tags": "links"}, []),
        ({"filters": ["regexp exclude /(b.html|lost.png)"]}, [("broken", "mended")]),
    ],
)
def test_what_was_not_looked_at_is_not_fixed(before, tmp_path, options, expected):
    assert fixed(crawl(tmp_path, AFTER, baseline=before, **options)) == expected


def test_a_text_baseline_tells_what_was_fixed_too(before, cli, tmp_path):
    cli("report", before, "--format", "baseline", "--output", tmp_path / "known.txt")
    assert fixed(crawl(tmp_path, AFTER, baseline=tmp_path / "known.txt")) == [("broken", "mended")]


def test_a_page_that_now_fails_has_not_had_its_title_fixed(before, tmp_path):
    pages = {"index.html": BEFORE["index.html"], "a.html": f"<title>A</title>{BEFORE['a.html']}"}
    assert fixed(crawl(tmp_path, pages, baseline=before, check_seo=True)) == [("missing_title", "a.html")]
