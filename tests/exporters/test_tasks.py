"""Tasks, and the workbook and the Markdown that list them."""

import io

import pytest
from openpyxl import load_workbook

import crawlkit
from crawlkit.core.ending import open_source
from crawlkit.exporters import xlsx

TEXTS = ["=1+1", "007", "https://a.test/", "<r><t>rich</t></r>", "{=A1}", "a\x1bb"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Thirty pages from one template, of which the first is linked from all."""
    folder = tmp_path_factory.mktemp("tasks")
    own = {
        0: '<a href="from-first">a</a>',
        7: '<a href="a-from-leaf">b</a> <a href="imprint">once more</a> <a href="0.html#lost">c</a>',
        8: "".join(f'<a href="twice">{text.replace("<", "&lt;")}</a>' for text in TEXTS),
        9: '<a href="twice">d</a>',
    }
    for number in range(30):
        footer = '<footer><nav><a href="imprint">Imprint</a> <a href="terms">Terms</a></nav></footer>'
        (folder / f"{number}.html").write_text(
            f'<title>Page {number}</title><link rel="stylesheet" href="lost.css"><a href="0.html">First</a>'
            f'<aside><a href="edit/{number}">Edit</a></aside>{own.get(number, "")}{footer if number != 7 else ""}'
        )
    (folder / "index.html").write_text("".join(f'<a href="{number}.html">{number}</a>' for number in range(30)))
    sources = tmp_path_factory.mktemp("sources")
    (sources / "7.md").write_text("# Page 7\n\n[b](a-from-leaf)\n")
    crawlkit.crawl(folder=folder, out=folder / "out", sources=sources, checks="missing_description,missing_title")
    return folder / "out"


@pytest.fixture
def book(out, cli, tmp_path):
    def load(*flags):
        assert cli("report", out, "--format", "xlsx", "--output", tmp_path / "a.xlsx", *flags).code == 0
        return load_workbook(tmp_path / "a.xlsx")

    return load


def table(sheet):
    headings, *rows = ([cell.value for cell in row] for row in sheet[sheet.auto_filter.ref])
    return [dict(zip(headings, row, strict=True)) for row in rows]


def test_a_fault_in_a_template_is_one_task_and_tasks_go_by_severity_and_score(out):
    source = open_source(out)
    with source.database:
        tasks = source.tasks
        total = sum(source.results.count_by_kind().values())
    assert {task.key: task.extent for task in tasks[:3]} == {
        "broken.footer": "2 URLs in the footer of 30 pages",
        "broken.sidebar": "30 URLs in the sidebar of 30 pages",
        "broken.template": "1 URL in the template of 30 pages",
    }
    assert [(task.key, task.extent) for task in tasks[3:]] == [
        ("broken", "3 URLs on 4 pages"),
        ("missing_anchor", "1 URL on 1 page"),
        ("The template lacks a description", "31 pages"),
        ("missing_title", "1 page"),
    ]
    ids = [finding_id for task in tasks for finding_id in task.finding_ids]
    assert len(ids) == len(set(ids)) == total


def test_the_workbook_has_the_tasks_and_a_sheet_for_each_kind(book):
    sheets = book()
    assert sheets.sheetnames == ["Summary", "broken", "missing_anchor", "missing_description", "missing_title"]
    for sheet in sheets:
        assert sheet.freeze_panes == f"A{sheet[sheet.auto_filter.ref][0][0].row + 1}"
    task = table(sheets["Summary"])[3]
    assert (task["Task"], task["What"], task["Findings"], task["Sheet"]) == (4, "Broken links", 3, "broken")
    assert task["Why it matters"] and task["What to do"] and "New" not in task

    rows = [row for row in table(sheets["broken"]) if row["Task"] == 4]
    assert list(dict.fromkeys(row["Link as written"] for row in rows)) == ["from-first", "twice", "a-from-leaf"]
    assert rows[0]["Edit at"].endswith("0.html:1")
    assert rows[-1]["Edit at"].endswith("7.md:3")
    first = table(sheets["missing_description"])[0]
    assert (first["URL"], first["Title"], first["Link score"]) == ("http://localhost/0.html", "Page 0", 100)


def test_text_stays_text_in_the_workbook(book):
    sheet = book()["broken"]
    cells = {cell.value: cell for row in sheet for cell in row}
    for text in [*TEXTS[:-1], r"a\x1bb"]:
        assert (cells[text].data_type, cells[text].hyperlink) == ("s", None)


def test_rows_that_a_sheet_cannot_hold_go_on_in_the_next(book, monkeypatch):
    whole = table(book()["broken"])
    monkeypatch.setattr(xlsx, "MOST_ROWS", 100)
    sheets = book()
    assert len(table(sheets["broken"])) == 99
    assert table(sheets["broken"]) + table(sheets["broken 2"]) == whole


def test_sheets_get_names_that_excel_takes():
    with xlsx.Workbook(io.BytesIO(), None) as sheets:
        names = [sheets.reserve(name) for name in ("Summary", "summary", "history", "x" * 40, "x" * 41)]
    assert names == ["Summary", "summary 2", "history 2", "x" * 31, "x" * 29 + " 2"]


def test_a_workbook_of_some_kinds_says_so(book):
    sheets = book("--kind", "missing_anchor,content")
    assert sheets.sheetnames == ["Summary", "missing_anchor", "missing_description"]
    assert any("holds only the findings of kind missing_anchor" in str(cell.value) for cell in sheets["Summary"]["A"])


def test_the_markdown_lists_five_tasks(out, cli):
    text = cli("report", out, "--format", "markdown", "--output", "-").out
    lines = text.split("**Tasks** (the first 5 of 7)\n\n")[1].split("\n\n")[0].splitlines()
    assert lines[3].startswith("4. **Broken links**: 3 findings, 3 URLs on 4 pages. Visitors and search engines reach")
    assert len(lines) == 5


def tasks_of_pages(folder, count, markup, checks):
    """Of a site whose pages all link to each other."""
    menu = "".join(f'<a href="{number}.html">{number}</a>' for number in range(count))
    for name in ["index", *range(count)]:
        (folder / f"{name}.html").write_text(markup.format(name) + menu)
    crawlkit.crawl(folder=folder, out=folder / "out", checks=checks)
    source = open_source(folder / "out")
    with source.database:
        return [(task.key, task.extent) for task in source.tasks]


def test_a_fault_of_the_whole_site_outranks_a_link_on_its_pages(tmp_path):
    assert tasks_of_pages(
        tmp_path, 10, '<meta name="robots" content="noindex"><a href="gone">x</a>', "site_noindex"
    ) == [
        ("site_noindex", "the whole site"),
        ("broken.template", "1 URL in the template of 11 pages"),
    ]


def test_a_logo_is_part_of_a_template_and_each_page_s_own_picture_is_not(tmp_path):
    (tmp_path / "logo.png").write_bytes(b"")
    markup = '<link rel="alternate" href="{0}.rss"><header><img src="logo.png"></header><img alt="" src="http://[{0}">'
    assert tasks_of_pages(tmp_path, 5, markup, "missing_alt") == [
        ("broken.template", "6 URLs in the template of 6 pages"),
        ("bad_url", "6 URLs on 6 pages"),
        ("missing_alt.header", "in the header of 6 pages"),
    ]
