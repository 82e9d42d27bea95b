"""Session ids, path parameters, and the copies and exports that a sitemap does without."""

from uuid import uuid4

import pytest

from crawlkit.urls.parameters import without_session_id
from tests.support.site import Reply, links, redirect

HEX = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ("/a;jsessionid=A1.node2?x=1", "/a?x=1"),
        ("/a;v=2;JSESSIONID=A1/b", "/a;v=2/b"),
        ("/a?x=1&PHPSESSID=k&y=%20", "/a?x=1&y=%20"),
        ("/a?CFID=1&CFTOKEN=2", "/a"),
        ("/a?ASPSESSIONIDQQGGQGPG=k", "/a"),
        (f"/t?t=5&sid={HEX}", "/t?t=5"),
        ("/shop/(X(1)S(lit3py55t21z5v55vlm25s55))/a.aspx", "/shop/a.aspx"),
        *[(same, same) for same in ("/story?sid=42", "/talk?session_id=7", "/a?q=jsessionid=1", "/(S(a))/b", "/a;b?")],
    ],
)
def test_session_ids(given, plain):
    assert without_session_id("http://a.test" + given) == "http://a.test" + plain


def test_a_session_id_is_no_part_of_a_link_or_a_redirect(serve, quick_crawl):
    site = serve(
        {"/old": redirect("/new;jsessionid=1"), "/*": lambda hit: links(f"/a;jsessionid={uuid4().hex}", "/old")}
    )
    assert quick_crawl(site).sitemap == [site / "", site / "a", site / "new"]
    assert site.requested == ["/", "/a", "/new", "/old"]


def test_a_site_that_insists_on_a_session_id_is_no_redirect_loop(serve, quick_crawl):
    def answer(hit):
        return (
            links("/a;jsessionid=1") if ";" in hit.target else redirect(f"{hit.target};jsessionid={uuid4().hex}", 302)
        )

    site = serve({"/*": answer})
    run = quick_crawl(site)
    assert (run.found("broken"), run.sitemap) == ([], [site / "", site / "a"])


def test_a_start_url_is_not_listed_with_its_session_id(serve, quick_crawl):
    site = serve({"/*": links("/a")})
    assert quick_crawl(site / "?PHPSESSID=5f2c1d9e0a7b4c3d8e6f1a2b").sitemap == [site / "a"]


def test_drop_params_reaches_path_parameters_and_ignore_query_does_not(serve, quick_crawl):
    site = serve({"/*": links("/a;visit=1;v=2/b;visit=3?visit=4&q=5")})
    assert quick_crawl(site, drop_params="vis*").sitemap[1] == site / "a;v=2/b?q=5"
    assert quick_crawl(site, ignore_query=True).sitemap[1] == site / "a;visit=1;v=2/b;visit=3"


def test_tracked_copies_and_exports_are_checked_and_not_listed(serve, quick_crawl):
    listed = ["/", "/a", "/b?id=1&gclid=1", "/list", "/list?get=prices", "/list.pdf", "/prices.csv"]
    copies = ["/a?utm_source=x", "/b?id=1&utm_medium=mail", "/list.csv?sort=a", "/list?format=pdf", "/list/export.csv"]
    table, document = Reply("a,b", type="text/csv"), Reply("%PDF", type="application/pdf")
    files = {path: table for path in listed + copies if "csv" in path or "get=" in path}
    site = serve({"/*": links(*listed, *copies), "/list?format=pdf": document} | files)
    assert set(quick_crawl(site).sitemap) == {site / path for path in listed}
    assert site.requested == sorted(listed + copies)
