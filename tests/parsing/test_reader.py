"""The reader, given plain data."""

import pickle
import subprocess
import sys
from dataclasses import replace

import pytest

from crawlkit.parsing.charsets import MOST_AT_ONCE
from crawlkit.parsing.document import Document
from crawlkit.parsing.reader import Reader, Received
from crawlkit.parsing.tags import TagSet
from crawlkit.urls.parameters import Unwanted

URL = "http://h.test/dir/page"
HEAVY = ["scrapy", "twisted", "asyncio", "pydantic", "tinycss2", "parsel", "lxml", "markdown_it", "rapidfuzz"]
HTML = {b"Content-Type": [b"text/html"]}
READER = Reader(TagSet.parse(["all"]), frozenset({"anchors", "external_anchors"}), unwanted=Unwanted(["utm_*"]))


def test_a_pickled_reader_reads_in_a_process_that_loads_no_heavy_library():
    page = Received(URL, 200, HTML, b"<title>T</title><a href='next?utm_source=x'>on</a>")
    program = f"""
import pickle, sys
reader, page = pickle.load(sys.stdin.buffer)
pickle.dump((reader.read(page), sorted(sys.modules.keys() & {HEAVY})), sys.stdout.buffer)
"""
    child = subprocess.run(
        [sys.executable, "-c", program], input=pickle.dumps((READER, page)), capture_output=True, check=True
    )
    document, loaded = pickle.loads(child.stdout)
    assert (document.title, [link.url for link in document.links]) == ("T", ["http://h.test/dir/next"])
    assert loaded == []


def test_the_status_decides_what_is_read():
    headers = HTML | {b"Location": [b"../moved#part"]}
    page, redirect, error = (READER.read(Received(URL, status, headers, b"<a href=x>")) for status in (200, 301, 404))
    assert [link.url for link in page.links] == ["http://h.test/dir/x"]
    assert [(link.url, link.fragment) for link in redirect.links] == [("http://h.test/moved", "part")]
    assert error == Document()


def test_of_another_site_only_noindex_and_anchors_are_kept():
    page = Received(URL, 200, HTML, b"<meta name=robots content=noindex><h1 id=one>One</h1><a href=x>")
    assert READER.read_external(page) == Document(noindex=True, anchors=["top", "one"])


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "link",
    [
        "<a href=x\nclass=c>",
        "<A\nHREF=x>",
        "<a\rhref=x>",
        "<a class=c\r\n href=x>",
        "<a title='a>\nb' href=x>",
        '<a title=">"\nhref=x>',
    ],
)
def test_lines_are_the_same_without_columns(link, codec):
    page = Received(URL, 200, HTML, f"<p>\n<a href=first>one</a>\n{link}two</a>\n<a href=last>".encode(codec))
    with_columns, without = (replace(READER, columns=columns).read(page).links for columns in (True, False))
    assert len(without) == 3
    assert [link.line for link in without] == [link.line for link in with_columns]


@pytest.mark.parametrize("padding", range(3))
def test_a_large_page_that_declares_no_charset_is_read_as_utf_8(padding):
    body = (" " * padding + "日" * MOST_AT_ONCE + "<a href=é>").encode()
    assert [link.written for link in READER.read(Received(URL, 200, HTML, body)).links] == ["é"]
