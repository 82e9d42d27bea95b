import zipfile
from pathlib import Path

import pytest

from crawlkit.options import read_urls_file

A, B, C = "https://a.test/a", "https://a.test/b", "https://a.test/c"


def read(content, base=None):
    Path("urls.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_urls_file("urls.csv", base)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings(encoding, newline):
    assert read(f"{A}é{newline}{B}".encode(encoding)) == [(A + "%C3%A9", None), (B, None)]


@pytest.mark.parametrize(
    "text",
    [
        f"{A},{B}\n{C}",
        f"{A};{B}\n{C};\n;\n",
        f"{A}\t{B}\tone, two\n{C}\t\t",
        f"{A}   {B}\n{C}",
        f"| Old | New |\n|---|---|\n| {A} | {B} |\n| {C} | |",
        f"sep=^\n{A}^{B}\n{C}",
        f'"{A}", "{B}"\n\n# done\n"{C}",""',
        f"Moves of 12/05/2024,,\n,,\nOld,New,Note\n{A},{B},in\tMay\n{C},,stays",
        f'#,From,Code,To,Note\n1,{A},301,{B},"two\nlines"\n2,{C},200,,',
        f"New URL,Old URL\n{B},{A}\n,{C}",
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
