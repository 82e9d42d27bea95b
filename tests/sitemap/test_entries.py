from email.utils import formatdate

import pytest

from tests.sitemap.reading import entries, names, notices
from tests.support.site import Reply, links

MODIFIED = {"Last-Modified": "Fri, 31 May 2024 16:00:00 GMT"}


def test_lastmod_comes_from_the_header_alone(serve, quick_crawl):
    odd = {"/odd": "0", "/epoch": "Thu, 01 Jan 1970 00:00:01 GMT", "/future": "Fri, 01 Jan 2190 00:00:00 GMT"}
    pages = {path: Reply(headers={"Last-Modified": date}) for path, date in odd.items()}
    pages["/clock"] = lambda hit: Reply(headers={"Last-Modified": formatdate(usegmt=True)})
    site = serve(pages | {"/": links("/dated", *pages), "/dated": Reply(headers=MODIFIED)})
    assert dict(entries(quick_crawl(site).out / "sitemap.xml")) == {
        site / "dated": [("lastmod", "2024-05-31T16:00:00+00:00")],
        **{site / path: [] for path in ("", *pages)},
    }


def test_an_index_file_is_left_out_if_its_folder_shows_the_same_page(serve, quick_crawl):
    pages = {"/a/": "<p data-token=1>A", "/a/index.html": "<p data-token=2>A", "/b/": "B", "/b/index.php": "Other"}
    pages |= {"/c/": "<meta name=robots content=noindex>C", "/c/index.html": "C"}
    site = serve(pages | {"/": links(*pages)})
    assert quick_crawl(site).sitemap == [site / path for path in ("", "a/", "b/", "b/index.php", "c/index.html")]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_sitemap_has_the_scheme_that_the_crawl_began_on(quick_crawl, tmp_path, scheme):
    (tmp_path / "www").mkdir()
    (tmp_path / "www/index.html").write_text(links("a.html", "http://site.test/", "https://site.test/"))
    (tmp_path / "www/a.html").write_text("A")
    run = quick_crawl(f"{scheme}://site.test/", folder=tmp_path / "www")
    assert run.sitemap == [f"{scheme}://site.test/", f"{scheme}://site.test/a.html"]
    assert "left out of the sitemap: 2 URLs on http" in notices(run)


def test_tags_follow_the_rules_in_the_schemas_order(serve, quick_crawl):
    site = serve({"/": links("/docs/a", "/docs/old"), "/docs/*": Reply(headers=MODIFIED)})
    rules = [
        "priority 0.8 /docs/",
        "priority 0.1 old$",
        "priority 0.5 default",
        "changefreq never old$",
        "lastmod 2001-02-03 old$",
    ]
    assert entries(quick_crawl(site, sitemap_tags=rules).out / "sitemap.xml") == [
        (site / "", [("priority", "0.5")]),
        (site / "docs/a", [("lastmod", "2024-05-31T16:00:00+00:00"), ("priority", "0.8")]),
        (site / "docs/old", [("lastmod", "2001-02-03"), ("changefreq", "never"), ("priority", "0.1")]),
    ]


def test_two_urls_with_one_loc_are_listed_once(serve, quick_crawl):
    site = serve({"/": links("/p/a|b", "/p/a%7Cb", "/p/it's?a&amp;b[]"), "/p/*": "page"})
    run = quick_crawl(site)
    assert len(run.resources) == 4
    assert run.sitemap == [site / "", site / "p/a%7Cb", site / "p/it's?a&b%5B%5D"]
    assert b"it&apos;s?a&amp;b" in (run.out / "sitemap.xml").read_bytes()


def test_the_length_limit_counts_percent_escapes_but_not_entities(serve, quick_crawl):
    site = serve({"/p/*": "page"})
    fits = (site / "p/&").ljust(2047, "x")
    site.pages["/"] = links(fits.replace("&", "&amp;"), fits + "x", (site / "p/|").ljust(2046, "x"))
    run = quick_crawl(site)
    assert run.sitemap == [site / "", fits]
    assert "left out of the sitemap: 2 URLs over 2,047 characters long" in notices(run)


def test_a_url_too_short_for_the_schema_is_left_out(serve, quick_crawl):
    site = serve({"http://a.b/": links("/c"), "http://a.b/c": "page"})
    run = quick_crawl("http://a.b/", env=site.proxy)
    assert run.sitemap == ["http://a.b/c"]
    assert "1 URL under 12 characters long" in notices(run)


def test_a_skip_filter_lists_what_is_in_scope_and_allowed(serve, quick_crawl):
    page = links("/a.pdf", "/private/b.pdf", "http://other.test/c.pdf")
    site = serve({"/": page, "/robots.txt": "User-agent: *\nDisallow: /private/"})
    assert quick_crawl(site, filters="ext skip pdf").sitemap == [site / "", site / "a.pdf"]
    assert site.requested == ["/"]


@pytest.mark.parametrize(
    ("home", "why"),
    [
        ('<meta name="robots" content="noindex">', "1 URL marked noindex"),
        ('<link rel="canonical" href="https://live.test/">', "canonical to another URL, on https://live.test"),
        (Reply("{}", type="image/png"), "1 URL of a type other than a page or document"),
    ],
)
def test_with_nothing_to_list_a_notice_says_why(serve, quick_crawl, home, why):
    run = quick_crawl(serve({"/": home}))
    assert (run.code, names(run.out)) == (0, [])
    assert "no sitemap was written" in notices(run)
    assert why in notices(run)
