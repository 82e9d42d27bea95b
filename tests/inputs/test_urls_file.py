import gzip
import os
import zipfile
from pathlib import Path

import pytest

from crawlkit.inputs.urls_file import read_urls_file
from crawlkit.options import resolve
from tests.support.site import redirect

A, B, C = "https://a.test/a", "https://a.test/b", "https://a.test/c"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(content, base=None, columns=()):
    Path("urls.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_urls_file("urls.csv", base, columns)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings(encoding, newline):
    assert read(f"{A}é{newline}{B}".encode(encoding)) == [(A + "%C3%A9", None), (B, None)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_a_rare_encoding_is_refused_with_the_cure(encoding, refusal):
    assert "save it as CSV in UTF-8" in refusal(read, A.encode(encoding))


@pytest.mark.parametrize(
    "text",
    [
        f"{A},{B}\n{C}",
        f"{A};{B};one, two\n{C}",
        f"{A},{B},moved\n{C},\n{A},{B}",
        f"{A};{B}\n{C};\n;\n",
        f"{A}\t{B}\tone, two\n{C}\t\t",
        f"{A}   {B}\n{C}",
        f"| Old | New |\n|---|---|\n| {A} | {B} |\n| {C} | |",
        f"sep=^\n{A}^{B}\n{C}",
        f'"{A}", "{B}"\n\n# done\n"{C}",""',
        f"Moves of 12/05/2024,,\n,,\nOld,New,Note\n{A},{B},in\tMay\n{C},,stays",
        f'#,From,Code,To,Note\n1,{A},301,{B},"two\nlines"\n2,{C},200,,',
        f"Alte URL,Neue URL\n{A},{B}\n{C},",
        f"URL to redirect,Redirects to\n{A},{B}\n{C},",
        f"Old,New\n{A},{B}\nOld,New\n{C},\n{A},",
        "a.test/a,/b\n/c,",
    ],
)
def test_tables(text):
    assert read(text, base="https://a.test/x/y") == [(A, B), (C, None)]


@pytest.mark.parametrize(
    "text",
    [
        f"URL\n{A}\n\n  {B}\xa0\n{C} # last",
        f"Address,Status,Type\n{A},200,text/html\n{B},404,text/html\n{C},200,text/css",
        f"Address,Time to first byte,Redirect URL\n{A},1,\n{B},2,\n{C},3,",
        f"{A},the first\n{B},https://a.test/ticket/1\n{C},the last",
        f"```\n{A}\t\n{B}#top\n{C}\n```",
    ],
)
def test_lists(text):
    assert read(text) == [(A, None), (B, None), (C, None)]


def test_a_plain_list_keeps_its_commas():
    listed = [f"{A}/0,1518,7.html", f"{B}?ids=1,2", f"{C}.php;jsessionid=1"]
    assert read("Pages, as of May\n" + "\n".join(listed)) == [(url, None) for url in listed]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{A}\nabout us", "line 2: 'about us' is not a URL"),
        (f"htps://a.test/\n{A}", "line 1: 'htps://a.test/'"),
        (f"about.html\n{A}", "line 1: 'about.html'"),
        (f"{A}\n#N/A", "line 2: '#N/A'"),
        (f"{A}\nhttps://a.test:port/", "line 2: "),
        ("\n/old", "line 2: '/old' is a path"),
        (f"{A},new.html\n{B},{C}", "line 1: 'new.html'"),
        (f"Old,New\n{A},gone", "line 2: 'gone'"),
        (f"{A},{B}\n,{C}", "line 2: an empty cell"),
        (f"{A},{B}\n{A},{C}", "line 2: https://a.test/a has another target"),
        (f'"{A}\n{B}', "line 1: a quote is not closed"),
        (f"URL,Hits\n{A},3\n{B}/1,2,3", "line 3: it has extra columns"),
        ("URL\n", "holds no URL"),
    ],
)
def test_a_wrong_line_is_named(text, said, refusal):
    assert said in refusal(read, text)


def test_a_workbook_is_refused(refusal):
    with zipfile.ZipFile("urls.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    assert "save it as CSV" in refusal(read_urls_file, "urls.xlsx")


@pytest.mark.parametrize(
    ("text", "said", "columns", "entry"),
    [
        (f"New URL,Old URL\n{B},{A}", "1 ('New URL'), 2 ('Old URL'); choose", ["old_url", "NEW URL"], (A, B)),
        (f"finalUrl;Page\n{B};{A}", "or 2,1 for URLs and where", ["2", "1"], (A, B)),
        (f"URL,Legacy URL\n{B},{A}", "the targets come first", ["Legacy URL", "URL"], (A, B)),
        (f"Old URL,Staging URL,Final URL\n{A},{C},{B}", "2 ('Staging URL'), 3", ["Old URL", "3"], (A, B)),
        (f"{A},{C},{B}", "3 columns hold URLs: 1, 2, 3;", ["1", "3"], (A, B)),
        (f"Address,Code,Canonical Link Element 1\n{A},200,{B}", "3 ('Canonical Link", ["Address"], (A, None)),
    ],
)
def test_columns_that_are_in_doubt_are_named_and_can_be_chosen(text, said, columns, entry, refusal):
    message = refusal(read, text)
    assert said in message and "urls_columns" in message
    assert read(text, columns=columns) == [entry]


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        (["Olde"], "no column is called 'Olde'; give urls_columns a heading or a number of these: 1 ('Old'), 2"),
        (["0"], "no column is called '0'"),
        (["4"], "no column is called '4'"),
        (["New"], "several columns are called 'New'"),
        (["Old", "1"], "names column 1 ('Old') twice"),
    ],
)
def test_a_wrong_choice_of_columns_is_refused(columns, said, refusal):
    assert said in refusal(read, f"Old,New,New\n{A},{B},{C}", columns=columns)


def test_the_ways_to_write_urls_columns(refusal):
    read(A)

    def columns(value, **more):
        return resolve({"urls_file": "urls.csv", "urls_columns": value} | more).urls_columns

    assert {columns(value) for value in ("1, 3", "[1, 3]", [1, 3], '["1", "3"]')} == {("1", "3")}
    assert (columns(2), columns('["Old, long"]'), columns("")) == (("2",), ("Old, long",), ())
    assert "more than two columns" in refusal(columns, "a,b,c")
    assert "give urls_file too" in refusal(columns, "a", urls_file="", url=A)


def test_a_sitemap_is_a_list(refusal):
    entries = f"<url><loc>{A}?x=1&amp;y=2</loc></url>\n<url><loc> {B} </loc><lastmod>2024-01-01</lastmod></url>"
    sitemap = f'<?xml version="1.0"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    Path("sitemap.xml.gz").write_bytes(gzip.compress(sitemap.encode()))
    assert read(sitemap) == read_urls_file("sitemap.xml.gz") == [(f"{A}?x=1&y=2", None), (B, None)]
    assert "has no columns" in refusal(read, sitemap, columns=["1"])
    assert "line 3: 'b.html' is not a URL" in refusal(read, sitemap.replace(B, "b.html"))
    assert "urls_file: urls.csv" in refusal(read, sitemap[:-30])
    assert "sitemap_sources" in refusal(read, f"<sitemapindex><sitemap><loc>{A}</loc></sitemap></sitemapindex>")


def test_a_crawl_checks_the_chosen_columns(serve, quick_crawl):
    site = serve({"/old": redirect("/new"), "/new": ""})
    Path("urls.csv").write_text(f"Staging,Final,Old\n/staging,/new,{site / 'old'}")
    run = quick_crawl(urls_file="urls.csv", urls_columns="Old,Final", follow=False, fail_on="wrong_redirect")
    assert (run.code, list(run.resources)) == (0, [site / "new", site / "old"])


def test_a_file_given_as_standard_input_on_macos(tmp_path, monkeypatch):
    """There, opening `/dev/stdin` duplicates the descriptor, and so shares its position."""
    path = tmp_path / "stdin"
    path.write_text("<urlset><url><loc>http://a.test/</loc></url></urlset>")
    with path.open("rb") as stdin, monkeypatch.context() as patch:
        patch.setattr(type(path), "open", lambda _, mode: os.fdopen(os.dup(stdin.fileno()), mode))
        assert list(read_urls_file(path)) == [("http://a.test/", None)]
