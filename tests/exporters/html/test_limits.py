"""What is left out of the report of a large crawl. The limits are lowered to make the sample one."""

import shutil
import subprocess
import sys

import pytest

from crawlkit.exporters import html
from crawlkit.exporters.html import limits
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.opening import open_database
from tests.exporters.html.reading import addresses, card, detail, exported, go
from tests.support.browser import expect
from tests.support.runs import ROOT

FAILED = ["/docs/guide/Install", "/docs/guide/lost.png", "/gone"]


@pytest.fixture
def rewrite(sample, tmp_path, monkeypatch):
    """Write the sample's report into `tmp_path` under other limits. Returns whether the graph was built."""

    def write(**lowered):
        for name, value in lowered.items():
            monkeypatch.setattr(limits, name, value)
        with open_database(sample.out) as database, (tmp_path / "report.html").open("wb") as file:
            source = StoredCrawl(database)
            html.write(source, file)
        return "adjacency" in vars(source)

    return write


@pytest.mark.parametrize(
    ("room", "kept"), [(3, FAILED), (7, ["/", "/docs/", "/docs/guide/", *FAILED, "/new"])], ids=["3", "7"]
)
def test_faulty_rows_are_the_last_to_go(rewrite, tmp_path, open_report, room, kept):
    assert not rewrite(ROWS=room)
    page = open_report(tmp_path, "#/urls")
    expect(addresses(page)).to_have_text(kept)
    expect(page.locator(".note")).to_contain_text(f"holds {room} of the 131 URLs")
    expect(page.locator(".note")).to_contain_text("graph.json has them all")
    go(page, "#/")
    expect(page.locator(".tile strong").first).to_have_text("131")
    go(page, "#/findings")
    expect(page.locator(".places .url").first).to_have_text("/")


def test_long_rows_are_limited_by_their_size(rewrite, tmp_path, open_report):
    rewrite(ROW_BYTES=140)
    expect(addresses(open_report(tmp_path, "#/urls?status=failed"))).to_have_text(FAILED)
    expect(open_report(tmp_path).locator(".note")).to_contain_text("of the 131 URLs")


def test_too_many_links_leave_the_whole_graph_unbuilt(rewrite, sample, tmp_path, open_report):
    assert not rewrite(LINKS=20)
    page = open_report(tmp_path, detail(f"{sample.url}/docs/"))
    expect(page.locator(".links").last.locator(".url")).to_have_text(["/gone", "/", "/docs/guide/"])
    expect(page.locator(".note")).to_contain_text("graph.json has them all")
    go(page, detail(f"{sample.url}/shop/item-007"))
    expect(card(page, "Links to")).to_contain_text("Left out of this report")
    expect(card(page, "Linked from").locator(".url")).to_have_text(["/shop/"])
    expect(page.locator(".path .url")).to_have_text(["/", "/shop/", "/shop/item-007"])


@pytest.mark.parametrize("lowered", [{"FINDINGS": 1}, {"FINDING_BYTES": 1}], ids=["count", "size"])
def test_too_many_findings_leave_some_of_every_kind(rewrite, tmp_path, open_report, lowered):
    rewrite(FINDINGS_OF_EVERY_TASK=1, **lowered)
    page = open_report(tmp_path, "#/findings")
    expect(page.locator("h2")).to_have_text(["Broken links1 of 3", "Missing anchors1", "Links to redirects1"])
    expect(page.locator(".note")).to_contain_text("holds and searches 3 of the 5 findings. crawlkit report OUT")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    assert download.value.suggested_filename.endswith("-partial.csv")
    expect(page.locator(".outcome")).to_contain_text("only the part that this report holds")


def test_too_many_referrers_are_cut_and_counted(rewrite, tmp_path, open_report):
    rewrite(REFERRERS=1, FEWEST_REFERRERS=1)
    finding = open_report(tmp_path, "#/findings?q=/gone").locator(".finding")
    expect(finding.locator(".places li")).to_have_count(1)
    expect(finding).to_contain_text("Linked from 2 places; this report holds 1. crawlkit report OUT")


@pytest.mark.parametrize(
    "lowered",
    [{"REFERRERS": 1, "FEWEST_REFERRERS": 1}, {"FINDINGS": 0, "FINDINGS_OF_EVERY_TASK": 0}],
    ids=["places", "findings"],
)
def test_a_page_whose_faults_were_left_out_is_not_clean(rewrite, sample, tmp_path, open_report, lowered):
    rewrite(**lowered)
    page = open_report(tmp_path, "#/structure")
    expect(page.locator(".tally")).to_have_text("131 URLs, 3 failed, 3 to edit")
    go(page, detail(f"{sample.url}/docs/"))
    expect(page.locator("main .banner")).to_contain_text("This page has 1 finding that the report has no room for")
    assert exported(page, "#/findings?q=/gone+/docs/")[-1]["kind"].startswith("Partial list")
    expect(page.locator(".note")).to_contain_text("This report holds and searches")


def test_a_zipped_package_writes_the_same_report(rewrite, sample, tmp_path):
    rewrite()
    egg = shutil.make_archive(tmp_path / "egg", "zip", ROOT, "crawlkit")
    program = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from crawlkit.exporters import html
from crawlkit.exporters import source
from crawlkit.store.database import Database
from crawlkit.store.opening import open_database
assert html.__file__.startswith(sys.argv[1])
html.write(source.StoredCrawl(open_database(pathlib.Path(sys.argv[2]))), sys.stdout.buffer)
"""
    written = subprocess.check_output([sys.executable, "-c", program, egg, sample.out], cwd=tmp_path)
    assert written == (tmp_path / "report.html").read_bytes()
