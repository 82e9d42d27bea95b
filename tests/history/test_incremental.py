"""A recrawl asks only for what changed, and its outputs equal a full crawl's."""

import os
from email.utils import formatdate, parsedate_to_datetime
from zlib import crc32

import pytest

from tests.support.outputs import notices, query, results
from tests.support.site import Reply, links, redirect

CHECKS = {"check_html": True, "check_seo": True, "check_soft_404": True, "extract": {"price": "float:b"}}


class Shop:
    """Answers conditional requests with one kind of validator, and notes which bodies it sent."""

    def __init__(self, validator):
        self.validator, self.files, self.headers, self.sent = validator, {}, {}, []
        self.put("/", "<title>Shop</title><link rel=stylesheet href=/a.css>" + links("/tea#cup", "/jam", "/old"))
        self.put(
            "/tea", '<h1 id=pot>Tea</h1><b>4.50</b></i>\n<a href="#no" rel=nofollow>x</a>' + links("http://[", "tel:1")
        )
        self.put("/jam", links("/jam?sid=1", "/list.pdf", "/tea#pot"))
        self.put("/a.css", "p { background: url(/missing.png) }")
        self.put("/list.pdf", "%PDF")

    def put(self, path, body, day=1):
        self.files[path] = body, 1_700_000_000 + 86400 * day

    def __call__(self, hit):
        if hit.target not in self.files:
            return redirect("/tea") if hit.target == "/old" else None
        body, time = self.files[hit.target]
        if self.validator == "ETag":
            value = f'"{crc32(body.encode())}"'
            unchanged = hit.headers["If-None-Match"] == value
        else:
            value, since = formatdate(time, usegmt=True), hit.headers["If-Modified-Since"]
            unchanged = since and time <= parsedate_to_datetime(since).timestamp()
        headers = {self.validator: value} | self.headers.get(hit.target, {})
        if unchanged:
            return Reply(status=304, headers=headers, type="")
        self.sent.append(hit.target)
        return Reply(body, headers=headers)


@pytest.fixture(params=["ETag", "Last-Modified"])
def shop(request):
    return Shop(request.param)


@pytest.fixture
def recrawl(serve, quick_crawl, tmp_path, shop):
    """After a first crawl: recrawl, compare with a full crawl, and return the bodies that were sent."""
    site = serve({"/*": shop})
    assert "everything is fetched" in notices(quick_crawl(site, incremental=True, **CHECKS))

    def again(**options):
        shop.sent.clear()
        run = quick_crawl(site, incremental=True, **CHECKS | options)
        sent = sorted(shop.sent)
        assert results(run) == results(quick_crawl(site, out=tmp_path / "full", **CHECKS | options))
        return sent

    return again


def test_pages_unchanged_then_changed_added_and_removed(shop, recrawl):
    assert recrawl() == []
    shop.put("/jam", links("/honey"), day=2)
    shop.put("/honey", links("/tea"))
    del shop.files["/a.css"]
    assert recrawl() == ["/honey", "/jam"]


def test_a_page_that_is_put_back_to_an_older_copy(shop, recrawl):
    shop.put("/jam", "sold out", day=0)
    assert recrawl() == ["/jam"]


def test_headers_that_come_and_go(shop, recrawl):
    shop.headers = {"/tea": {"X-Robots-Tag": "noindex"}, "/list.pdf": {"Link": '</jam>; rel="canonical"'}}
    assert recrawl() == ["/list.pdf", "/tea"]
    shop.headers = {}
    assert recrawl() == ["/list.pdf", "/tea"]


@pytest.mark.parametrize("shop", ["ETag"], indirect=True)
def test_changed_options(recrawl):
    assert recrawl(nofollow=True, filters="ext exclude pdf") == []
    assert recrawl() == ["/list.pdf"]
    assert len(recrawl(drop_params="sid")) == 5
    assert len(recrawl(drop_params="sid", extract={"name": "h1"})) == 5


def test_a_folder(quick_crawl, tmp_path):
    built = tmp_path / "built"
    built.mkdir()
    for name, body in {"index.html": links("a"), "a.html": links("b"), "b.html": "", "c.html": ""}.items():
        (built / name).write_text(body)
    quick_crawl(folder=built)
    before = (built / "a.html").stat()
    (built / "a.html").write_text(links("c"))
    os.utime(built / "a.html", ns=(before.st_atime_ns, before.st_mtime_ns))  # as reproducible builds do
    run = quick_crawl(folder=built, incremental=True)
    assert query(run, "SELECT url FROM findings WHERE kind = 'orphan'") == [("http://localhost/b.html",)]
    assert results(run) == results(quick_crawl(folder=built, out=tmp_path / "full"))
