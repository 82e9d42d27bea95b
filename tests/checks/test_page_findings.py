"""Findings about pages and sitemaps."""

from unittest.mock import ANY

from tests.support.site import Reply, links, redirect


def page(title, head="", body=""):
    return f"<title>{title}</title>{head}{body}"


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def sitemap(*urls, root="urlset", entry="url"):
    return "\n".join([f"<{root}>", *(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls), f"</{root}>"])


NOINDEX = '<meta name="robots" content="noindex">'


def test_titles_are_checked_on_indexable_pages_alone(serve, quick_crawl):
    pages = {
        "/none": "<h1>No title</h1><svg><title>Icon</title></svg>",
        "/blank": page(" \n "),
        "/one": page("Shoes"),
        "/two": page(" Shoes\n"),
        "/copy": page("Shoes", canonical("/one")),
        "/hidden": page("Shoes", NOINDEX),
        "/hidden-untitled": Reply("<p>x", headers={"X-Robots-Tag": "noindex"}),
        "/file.pdf": "%PDF",
    }
    site = serve({"/": page("Home", body=links(*pages))} | pages)
    assert quick_crawl(site).findings == []
    run = quick_crawl(site, check_seo=True)
    assert [(f["kind"], f["url"], f["found_on"][0]["line"]) for f in run.findings] == [
        ("duplicate_title", site / "one", 3),
        ("duplicate_title", site / "two", 4),
        ("missing_title", site / "blank", 2),
        ("missing_title", site / "none", 1),
    ]
    assert run.findings[0]["message"] == f"'Shoes' is also the title of {site / 'two'}"


def test_bad_canonicals(serve, quick_crawl):
    pages = {
        "/to-dead": page("1", canonical("/gone")),
        "/to-moved": page("2", canonical("/moved")),
        "/to-hidden": Reply(page("3"), headers={"Link": '</hidden>; rel="canonical"'}),
        "/to-itself": page("4", canonical("/to-itself")),
        "/to-home": page("5", canonical("/")),
    }
    targets = {"/moved": redirect("/"), "/hidden": page("6", NOINDEX)}
    site = serve({"/": page("Home", body=links(*pages))} | pages | targets)
    run = quick_crawl(site, check_seo=True)
    assert {f["url"]: f["message"] for f in run.findings if f["kind"] == "bad_canonical"} == {
        site / "to-dead": f"its canonical URL is {site / 'gone'}: HTTP 404 Not Found",
        site / "to-moved": f"its canonical URL is {site / 'moved'}: redirects",
        site / "to-hidden": f"its canonical URL is {site / 'hidden'}: marked noindex",
    }


def test_what_a_sitemap_should_not_list(serve, quick_crawl):
    site = serve(
        {
            "/": page("Home", body=links("/hidden", "/copy")),
            "/alone": page("Alone", body=links("/behind")),
            "/behind": page("Behind"),
            "/hidden": page("Hidden", NOINDEX),
            "/copy": page("Copy", canonical("/")),
            "/moved": redirect("/"),
            "/robots.txt": "User-agent: *\nDisallow: /private\nSitemap: /map.xml",
        }
    )
    unfit = ["/copy", "/gone", "/hidden", "/moved", "/private"]
    site.pages["/map.xml"] = sitemap(*(site / path for path in ["/", "/alone", *unfit]))
    run = quick_crawl(site, sitemap_sources="robots", check_seo=True)
    assert run.found("sitemap_not_indexable") == [site / path for path in unfit]
    assert run.found("orphan") == [site / "alone"]
    entries = {f["kind"]: f["found_on"] for f in run.findings}
    entry = {"url": site / "map.xml", "text": "", "tag": "sitemap", "written": ANY, "source": None}
    assert entries["orphan"] == [entry | {"line": 3}]
    assert entries["broken"] == [entry | {"line": 5}]


def test_a_crawl_that_was_cut_short_does_not_claim_too_much(serve, quick_crawl):
    site = serve({"/": links("/a"), "/a": links("/b"), "/b": links("/deep"), "/deep": "deep"})
    site.pages["/map.xml"] = sitemap(site / "deep")
    (orphan,) = quick_crawl(site, sitemap_sources=site / "map.xml", max_depth=1).findings
    assert orphan["message"] == "a sitemap lists it, but no chain of links within max_depth reaches it"
    site.pages["/a"] = Reply(links("/b"), wait=0.5)  # so that the sitemap's entry is the third URL
    run = quick_crawl(site, sitemap_sources=site / "map.xml", max_pages=3)
    assert (site / "deep" in run.resources, run.findings) == (True, [])


def test_sitemap_errors(serve, quick_crawl):
    site = serve({"/": "home", "/page.xml": Reply("<html><p>Hello", type="text/html")})
    site.pages["/index.xml"] = sitemap(site / "gone.xml", root="sitemapindex", entry="sitemap")
    run = quick_crawl(site, sitemap_sources=["hierarchical", site / "index.xml", site / "page.xml"])
    assert [(f["kind"], f["url"], [link["url"] for link in f["found_on"]]) for f in run.findings] == [
        ("sitemap_error", site / "gone.xml", [site / "index.xml"]),
        ("sitemap_error", site / "page.xml", []),
    ]


def test_bad_html(serve, quick_crawl):
    site = serve({"/": links("/terse", "/stray"), "/terse": "<ul><li>a<li>b</ul>", "/stray": "<p>\n\n</span>"})
    assert quick_crawl(site).findings == []
    (finding,) = quick_crawl(site, check_html=True).findings
    assert (finding["kind"], finding["url"]) == ("bad_html", site / "stray")
    assert finding["message"].startswith("line 3: ")
    assert finding["found_on"] == [
        {"url": site / "", "text": "/stray", "tag": "a", "line": 2, "written": "/stray", "source": None}
    ]


def test_an_unlinked_file_in_a_folder_is_an_orphan_and_is_checked(quick_crawl, tmp_path):
    (folder := tmp_path / "public").mkdir()
    for name, body in {"index.html": "home", "draft.html": links("gone"), "404.html": "oops"}.items():
        (folder / name).write_text(body)
    assert [(f["kind"], f["url"]) for f in quick_crawl(folder=folder).findings] == [
        ("broken", "http://localhost/gone"),
        ("orphan", "http://localhost/draft.html"),
    ]


def test_a_folders_404_page_is_not_judged_as_content(quick_crawl, tmp_path):
    (tmp_path / "www").mkdir()
    for name in ("index.html", "404.html"):
        (tmp_path / "www" / name).write_text("<title>The mill's handbook</title>")
    run = quick_crawl(folder=tmp_path / "www", check_seo=True, checks="missing_h1")
    assert (run.found("duplicate_title"), run.found("missing_h1")) == ([], ["http://localhost/"])
