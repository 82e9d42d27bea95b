"""A URL is requested as it was written, while its identity is the normal form."""

import pytest

from crawlkit import urls
from crawlkit.urls.link import Link
from crawlkit.urls.resolver import LinkResolver
from tests.support.site import Reply, links, redirect

BASE = "http://mill.test/caf%c3%a9/"


@pytest.mark.parametrize(
    ("reference", "identity", "requested"),
    [
        ("/a?sig=a%2bb#x", "/a?sig=a%2Bb", "/a?sig=a%2bb"),
        ("/%7eann/é", "/~ann/%C3%A9", "/%7eann/%C3%A9"),
        ("menu.html", "/caf%C3%A9/menu.html", "/caf%c3%a9/menu.html"),
        ("//me:secret@mill.test/%2f", "/%2F", "/%2f"),
        ("/plain", "/plain", "/plain"),
    ],
)
def test_a_link_keeps_its_spelling(reference, identity, requested):
    for link in LinkResolver().resolve([Link(reference), Link(reference)], urls.identity(BASE), BASE, "utf-8"):
        assert link.url == "http://mill.test" + identity
        assert urls.as_written(link.url, link.spelling) == "http://mill.test" + requested


def test_a_spelling_does_not_undo_a_rewrite():
    assert urls.as_written("http://mill.test/new", "/%6fld") == "http://mill.test/new"


def test_every_way_to_a_url_keeps_its_spelling(serve, quick_crawl, tmp_path):
    pages = {
        "/%7estart/": links("page", "/file?sig=a%2bb&utm=1", "/old", "/thé", "/loop%2f"),
        "/%7estart/page": "",
        "/%7elisted": "",
        "/file?sig=a%2bb": "",
        "/old": redirect("/new?sig=%2f"),
        "/new?sig=%2f": "",
        "/th%C3%A9": redirect("/th%c3%a9"),
        "/th%c3%a9": "",
        "/loop%2f": redirect("/loop%2F"),
        "/loop%2F": redirect("/loop%2f"),
        "/%7eindex.xml": redirect("/index.xml?%2f"),
        "/%7eentry": "",
        "/robots.txt": redirect("/rules?sig=%2b"),
        "/rules?sig=%2b": "",
    }
    site = serve(pages)
    pages["/index.xml?%2f"] = f"<sitemapindex><sitemap><loc>{site / '%7emap.xml'}</loc></sitemap></sitemapindex>"
    pages["/%7emap.xml"] = f"<urlset><url><loc>{site / '%7eentry'}</loc></url></urlset>"
    (tmp_path / "urls.txt").write_text("/%7elisted\n")
    options = {"urls_file": tmp_path / "urls.txt", "sitemap_sources": site / "%7eindex.xml", "drop_params": "utm"}
    run = quick_crawl(site / "%7estart/", **options)
    assert site.requested == sorted(pages.keys() - {"/robots.txt"})
    assert run.found("broken") == [site / "loop%2F"]
    assert {site / "th%C3%A9", site / "~start/page", site / "file?sig=a%2Bb"} <= set(run.sitemap)


def test_a_spelling_survives_resume_and_an_unchanged_page(serve, quick_crawl):
    def home(hit):
        return Reply(links("/a?sig=%2b"), 304 if hit.headers["If-None-Match"] else 200, {"ETag": '"1"'})

    site = serve({"/": home, "/a?sig=%2b": Reply(wait=300)})
    assert quick_crawl(site, max_seconds=0.5).code == 3
    site.pages["/a?sig=%2b"] = ""
    assert quick_crawl(resume=True, max_seconds=0).findings == []
    assert quick_crawl(site, incremental=True).findings == []
    assert set(site.requested) == {"/", "/a?sig=%2b"}
    assert site.page_hits[-2].headers["If-None-Match"]
