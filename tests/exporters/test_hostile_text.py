"""Titles, link texts and URLs that are full of markup, formulas and terminal escapes stay text."""

import csv
import io
import json
import re
import subprocess
from html import escape
from xml.etree import ElementTree

import networkx
import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from parsel import Selector

from tests.support import need
from tests.support.site import links, redirect

PRINTABLE = [
    '<script>alert(1)</script><img src=x onerror="alert(1)">',
    "]]></failure></data><!-- &amp; &#1; -->",
    '=HYPERLINK("http://evil.test","x")',
    "@SUM(1+1);-2,+3",
    "`` ` | [click](http://evil.test) ![](x) **bold** @team #1 {0}`",
    '"]; n0 -> evil [label="\\N \\',
]
ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e\uffff"
TEXTS = [*PRINTABLE, ESCAPES]
RAW_CONTROL = re.compile("[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]")
ODD_PATH = "/a[1]|%zz?q=^`{x}\\&b=" + "&" * 3500


@pytest.fixture
def hostile(serve, quick_crawl):
    """Each text is a title (twice), the text of a dead link, and part of a malformed link."""
    site = serve({"/": "empty"})
    quick_crawl(site)
    site.pages |= {"/": links(ODD_PATH, "/old"), ODD_PATH: links("/gone"), "/old": redirect(ODD_PATH)}
    for number, text in enumerate(map(escape, TEXTS)):
        page = f'<title>{text}</title><a href="/gone{number}">{text}</a><a href="http://a:port/{text}.">x</a>'
        site.pages[f"/{number}"], site.pages[f"/{number}b"] = page, f"<title>{text}</title>"
        site.pages["/"] += links(f"/{number}", f"/{number}b")
    return quick_crawl(site, check_seo=True)


def test_no_output_holds_a_raw_control_character(hostile, cli):
    paths = cli("report", hostile.out, "--format", "csv,junit,sarif,markdown,graphml,dot").out.split()
    outputs = {path: (hostile.out / path).read_text() for path in [*paths, "redirects.csv"]}
    outputs |= {name: cli("diff", hostile.out, "--format", name).out for name in ("text", "json", "markdown")}
    assert [name for name, text in outputs.items() if RAW_CONTROL.search(text)] == []
    assert [name for name, text in outputs.items() if "owned" not in text] == ["redirects.csv"]


def test_json_keeps_the_text_exactly(hostile, cli):
    diff = json.loads(cli("diff", hostile.out, "--format", "json").out)
    for findings in (hostile.findings, diff["new_findings"]):
        assert {link["text"] for finding in findings for link in finding["found_on"]} >= set(TEXTS)


def test_csv_holds_no_formula(hostile, cli):
    for path in cli("report", hostile.out, "--format", "csv").out.split():
        rows = list(csv.reader(io.StringIO((hostile.out / path).read_text())))
        cells = {cell for row in rows for cell in row}
        assert len(set(map(len, rows))) == 1
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
        assert {cell.removeprefix("'").replace(";'", ";") for cell in cells} >= set(PRINTABLE)


def test_junit(hostile, export):
    suites = {suite.name: suite for suite in JUnitXml.fromstring(export(hostile, "junit").encode())}
    details = "\n".join(case.result[0].text for case in suites["broken"])
    assert all(text in details for text in PRINTABLE)
    assert {case.name for case in suites["bad_url"]} >= {f"http://a:port/{text}." for text in PRINTABLE}


def test_sarif_has_valid_uris_and_no_link_or_placeholder(hostile, sarif):
    messages = "\n".join(result["message"]["text"] for result in sarif(hostile)["results"])
    assert PRINTABLE[0] in messages
    assert "](" not in messages
    assert "{" not in messages.replace("{{", "")


def test_markdown_keeps_it_in_code_spans(hostile, export, cli):
    for markdown in (export(hostile, "markdown"), cli("diff", hostile.out, "--format", "markdown").out):
        page = Selector(MarkdownIt("commonmark").enable("table").render(markdown))
        in_code = "\n".join(page.css("code::text").getall())
        outside = "".join(page.xpath("//text()[not(parent::code)]").getall())
        assert all(text in in_code for text in PRINTABLE)
        assert not page.css("a, img, script")
        assert not re.search("evil|alert|@|`", outside)


def test_graphml(hostile, export):
    graph = networkx.parse_graphml(export(hostile, "graphml"))
    assert {url for _, url in graph.nodes(data="url")} == set(hostile.resources)
    assert {title for _, title in graph.nodes(data="title")} >= set(PRINTABLE)


def test_dot(hostile, export):
    command = [need("dot", "apt install graphviz"), "-Tsvg"]
    drawn = subprocess.run(command, input=export(hostile, "dot").encode(), capture_output=True, check=True)
    svg = ElementTree.fromstring(drawn.stdout)
    assert drawn.stderr == b""
    assert len(svg.findall(".//*[@class='node']")) == len(hostile.resources)
    assert svg.find(".//{*}script") is None
    tooltips = {link.get("{http://www.w3.org/1999/xlink}title") for link in svg.findall(".//{*}a")}
    assert tooltips >= {text for text in PRINTABLE if "\\" not in text}  # Graphviz unescapes tooltips twice
    assert any(label.text.startswith(ODD_PATH[:40]) for label in svg.findall(".//{*}text"))
