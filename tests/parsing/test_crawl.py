"""What is read from pages decides what is requested."""

from tests.support import runs
from tests.support.site import Reply, links, redirect


def test_the_outputs_of_a_small_site(serve, crawl):
    site = serve(
        {
            "/": '<title>Home</title><a href="">me</a> <a href="#top">up</a>\n<a href="old">Old</a> <img src="p.png">',
            "/old": redirect("/new"),
            "/new": links("/", "/gone", "/gone#x", "http://elsewhere.test/", "tel:1"),
            "/p.png": "png",
        }
    )
    run = crawl(site)
    home, old, new, gone, image = (site / path for path in ("", "old", "new", "gone", "p.png"))
    assert run.code == 0
    assert (run.graph["resource_count"], run.graph["link_count"]) == (5, 6)
    assert [list(resource.values()) for resource in run.graph["resources"]] == [
        [home, [home, new], [home, old, image], 200, 0, "text/html"],
        [gone, [new], [], 404, 2, "text/html"],
        [new, [old], [home, gone], 200, 1, "text/html"],
        [old, [home], [new], 301, 1, None, new],
        [image, [home], [], 200, 1, "image/png"],
    ]
    assert run.summary["unique_urls"] == {home: 3, gone: 2, new: 1, old: 1, image: 1}
    assert run.summary["urls_per_depth"] == {"0": 1, "1": 3, "2": 1}
    assert run.summary["skipped_urls"] == {new: ["http://elsewhere.test/"]}
    assert run.summary["error_urls"] == {gone: "HTTP 404 Not Found"}
    assert run.summary["other_scheme_links"] == 1
    assert run.sitemap == [home, new]
    assert run.findings[-1]["found_on"] == [
        {"url": home, "text": "Old", "tag": "a", "line": 2, "written": "old", "source": None}
    ]


def test_the_example_site_shows_its_faults(crawl):
    run = crawl(folder=runs.ROOT / "examples/site", fail_on="broken")
    assert run.code == 1
    assert run.summary["finding_counts"] == {"bad_url": 1, "broken": 3, "missing_anchor": 1, "orphan": 1, "redirect": 1}
    assert 'on http://localhost/catalogue.html, line 19 "Runner bean"' in run.output


def test_a_fragment_under_a_base_that_leads_elsewhere_is_a_link(serve, quick_crawl):
    site = serve({"/": '<base href="/other"><p id="a"><a href="#a">x</a><a href="#b">y</a>', "/other": '<p id="b">'})
    run = quick_crawl(site)
    assert run.resources[site / ""]["refers_to"] == [site / "other"]
    assert run.found("missing_anchor") == [site / "other#a"]


def test_a_query_is_sent_in_the_charset_of_its_page(serve, quick_crawl):
    page = Reply('<a href="/日?q=日">x</a>'.encode("euc-jp"), type="text/html; charset=euc-jp")
    site = serve({"/": page, "/*": "leaf"})
    quick_crawl(site)
    assert site.requested == ["/", "/%E6%97%A5?q=%C6%FC"]


def test_dropped_parameters_leave_the_rest_as_written(serve, quick_crawl):
    site = serve({"/": links("/a?utm_x=1&b=%2F&&c", "/a?b=%2F&utm%5Fy&&c", "/b?sid=1", "/c?"), "/*": "leaf"})
    quick_crawl(site, drop_params="utm_*,sid")
    assert site.requested == ["/", "/a?b=%2F&&c", "/b", "/c?"]


def test_a_login_in_a_link_is_neither_sent_nor_stored(serve, quick_crawl):
    site = serve({"/inner": "leaf"})
    site.pages["/"] = f'<a href="{site.url.replace("//", "//ann:pw@")}/inner">x</a>'
    run = quick_crawl(site)
    assert [hit.headers["Authorization"] for hit in site.page_hits] == [None, None]
    assert [file.name for file in run.out.iterdir() if b"ann:pw" in file.read_bytes()] == []


def test_two_crawls_of_a_site_write_the_same_files(serve, quick_crawl, tmp_path):
    pages = {f"/{n}": Reply(links(*(f"/{(n * k) % 37}" for k in range(5))), wait=n % 3 / 200) for n in range(1, 30)}
    site = serve(pages | {"/": links("/7", "/3", "/x#y")})
    first, second = (quick_crawl(site, out=tmp_path / str(lanes), concurrency=lanes).out for lanes in (1, 16))
    for name in ("graph.json", "findings.jsonl", "pages.jsonl", "sitemap.xml", "redirects.csv"):
        assert (first / name).read_bytes() == (second / name).read_bytes(), name
