"""Exporting, copying and printing the list that is shown, in Chromium and in Firefox."""

import csv
import io
import re
import subprocess
import sys
from datetime import date

import pytest
from pypdf import PdfReader

from tests.exporters.html.conftest import ITEMS
from tests.exporters.html.reading import detail, exported
from tests.support import need
from tests.support.browser import expect
from tests.support.namespace import Namespace
from tests.support.runs import ROOT

URLS, FINDINGS = "#/urls?q=item&sort=-url", "#/findings?kind=broken"


def table(text, separator=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


def check_urls(sample, file, clipboard, pdf):
    rows = table(file.decode("utf-8-sig"))
    assert file.startswith(b"\xef\xbb\xbfurl,status_code,")
    assert [row["url"] for row in rows] == [sample.url + path for path in reversed(ITEMS)]
    assert {(row["title"], row["indexable"], row["linking_pages"]) for row in rows} == {("An item", "true", "1")}
    assert table(clipboard, "\t") == rows
    text = printed_text(pdf)
    assert re.findall(r"/shop/item-\d+", text) == ITEMS[::-1]
    assert "120of131URLs" in text and "Search:“item”" in text


def check_findings(sample, file, clipboard, pdf):
    rows = table(file.decode("utf-8-sig"))
    broken = [finding for finding in sample.findings if finding["kind"] == "broken"]
    places = [(found["url"], place["url"], str(place["line"])) for found in broken for place in found["found_on"]]
    assert sorted((row["url"], row["found_on"], row["line"]) for row in rows) == sorted(places)
    assert table(clipboard, "\t") == rows
    text = printed_text(pdf)
    assert "Kind:Brokenlinks(3)" in text and "/docs/guide/lost.png" in text and "nowhere" not in text


def printed_text(pdf):
    """Without spaces, which a PDF does not keep. It checks what every printout has in common."""
    text = re.sub(r"\s", "", "".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages))
    assert re.search(rf"crawled\d+[A-Za-z]+\d{{4}}.*Printed\d+[A-Za-z]+{date.today().year}", text)
    assert "ExportCSV" not in text
    need("pdftoppm", "apt install poppler-utils")
    picture = subprocess.run(["pdftoppm", "-gray", "-r", "20", "-l", "1", "-"], input=pdf, capture_output=True)
    shades = picture.stdout.split(b"\n", 3)[3]
    assert shades.count(255) > len(shades) / 2, "the paper is not white"
    return text


CHECKS = {URLS: check_urls, FINDINGS: check_findings}


@pytest.mark.parametrize("fragment", CHECKS)
def test_chromium_hands_over_the_whole_list_that_is_shown(sample, open_report, fragment):
    page = open_report(sample.out, fragment, color_scheme="dark")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    assert re.fullmatch(r"127\.0\.0\.1_\d+-[a-z]+-\d{4}-\d\d-\d\d\.csv", download.value.suggested_filename)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.locator(".outcome")).to_contain_text("Copied")
    clipboard = page.evaluate("navigator.clipboard.readText()")
    CHECKS[fragment](sample, download.value.path().read_bytes(), clipboard, page.pdf(print_background=True))


@pytest.mark.slow
def test_firefox_hands_over_the_whole_list_that_is_shown(sample, tmp_path):
    program = need("firefox-esr", "apt install firefox-esr")
    with Namespace() as offline:
        script = (sys.executable, "-m", "tests.exporters.html.in_firefox")
        command = offline.command(*script, program, sample.out / "report.html", tmp_path, *CHECKS)
        subprocess.run(command, cwd=ROOT, check=True)
    for number, check in enumerate(CHECKS.values()):
        file, clipboard, pdf = ((tmp_path / f"{number}.{end}").read_bytes() for end in ("csv", "txt", "pdf"))
        check(sample, file, clipboard.decode(), pdf)


def test_every_other_list_is_exported_too(sample, open_report):
    page = open_report(sample.out)
    by_page = exported(page, "#/findings?by=page")
    assert [row["found_on"].removeprefix(sample.url) for row in by_page][:3] == ["/docs/guide/"] * 3
    assert [row["kinds"] for row in exported(page, "#/tasks")] == ["broken", "missing_anchor", "redirect"]
    assert [row["urls"] for row in exported(page, "#/structure")][:4] == ["5", "1", "1", "121"]
    links = exported(page, detail(f"{sample.url}/old"))
    assert [(row["target"], row["status_code"]) for row in links] == [
        (f"{sample.url}/old", "301"),
        (f"{sample.url}/new", "200"),
    ]


def test_a_list_that_grows_on_the_screen_is_printed_whole(sample, open_report):
    page = open_report(sample.out, f"#/structure?folder={sample.url}/shop/")
    expect(page.get_by_role("button", name="Show more (21 left)")).to_be_attached()
    assert set(re.findall(r"item-\d{3}", printed_text(page.pdf()))) == {path[6:] for path in ITEMS}
    expect(page.locator("#printout")).to_be_empty()


def test_a_list_is_copied_where_the_clipboard_api_is_missing(sample, open_report):
    page = open_report(sample.out, "#/tasks")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("window.real = navigator.clipboard; Object.defineProperty(navigator, 'clipboard', {}); 0")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator(".outcome")).to_have_text("Copied 3 rows")
    assert table(page.evaluate("real.readText()"), "\t")[0]["title"] == "Broken links"
