"""Sitemaps as a source of links."""

import gzip

import pytest

from tests.support.outputs import reasons
from tests.support.site import Reply, links, redirect

HOME = "http://mill.test/"


def urlset(*paths):
    return "<urlset>" + "".join(f"<url><loc>{HOME}{path}</loc></url>" for path in paths) + "</urlset>"


def index(*paths):
    return "<sitemapindex>" + "".join(f"<sitemap><loc>{HOME}{p}</loc></sitemap>" for p in paths) + "</sitemapindex>"


@pytest.fixture
def mill(serve, quick_crawl):
    """Crawl pages given by their path on HOME. Returns the run, and the site."""

    def start(pages, sources, **options):
        site = serve({"http://mill.test/p*": "", HOME: ""} | {HOME + path: page for path, page in pages.items()})
        return quick_crawl(**{"url": HOME} | options, env=site.proxy, sitemap_sources=sources), site

    return start


def paths(urls):
    return [url.removeprefix(HOME) for url in urls]


def test_every_source_and_format_with_each_file_loaded_once(mill):
    pages = {
        "": links("shop/"),
        "shop/": "",
        "robots.txt": f"Sitemap: /sitemap.xml\nSitemap: {HOME}moved.xml",
        "sitemap.xml": index("inner.xml", "list.txt"),
        "inner.xml": index("sitemap.xml", "zipped.xml", "list.txt"),
        "zipped.xml": gzip.compress(urlset("p1").encode()),
        "list.txt": f"{HOME}p2\r\n",
        "moved.xml": redirect("/rss"),
        "rss": f"<rss><channel><item><link>{HOME}p3</link></item></channel></rss>",
        "atom": f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{HOME}p4"/></entry></feed>',
        "shop/sitemap.xml": urlset("p5?a=1&b=2", "shop/"),
    }
    run, site = mill(pages, ["robots", "hierarchical", HOME + "atom", HOME + "list.txt"])
    orphans = ["p1", "p2", "p3", "p4", "p5?a=1&b=2"]
    assert paths(run.resources) == ["", *orphans, "shop/"]
    assert paths(run.found("orphan")) == orphans
    assert (len(run.findings), run.summary["urls_per_depth"]["unlinked"], max(site.counts.values())) == (5, 5, 1)


@pytest.mark.parametrize(("depth", "folders"), [(0, [""]), (1, ["p/", ""]), (-1, ["p/q/", "p/", ""])])
def test_hierarchical_guesses_are_no_errors(mill, depth, folders):
    run, site = mill({"": links("p//q/page?x=/y/")}, "hierarchical", sitemap_depth=depth)
    assert [p for p in paths(site.requested) if "sitemap" in p] == [folder + "sitemap.xml" for folder in folders]
    assert run.findings == []


def test_a_file_that_fails_is_reported_and_the_crawl_goes_on(mill, tmp_path):
    (tmp_path / "local.txt").write_text("p-local")
    entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "local.txt").as_uri()}">]>'
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    failing = {
        "circle.xml": redirect("/circle.xml"),
        "cut.xml": Reply(urlset("p1", "p-half").removesuffix("alf</loc></url></urlset>"), fault="cut"),
        "entity.xml": entity + urlset("&e;"),
        "gone.xml": Reply(status=404),
        "huge.xml": gzip.compress(b"<urlset>" + b" " * (51 << 20)),
        "laughs.xml": f'<!DOCTYPE x [<!ENTITY e0 "ha">{laughs}]>' + urlset("&e9;"),
        "web-page.xml": "<!doctype html><title>Hello</title>",
    }
    run, _ = mill(failing | {"index.xml": index(*failing, "good.xml"), "good.xml": urlset("p2")}, HOME + "index.xml")
    assert (run.code, paths(run.found("sitemap_error")), paths(run.resources)) == (0, list(failing), ["", "p1", "p2"])


def test_a_file_of_more_than_50_000_entries(mill):
    big = urlset(*(f"n{n}" for n in range(50_001)))
    run, _ = mill({"big.xml": big}, HOME + "big.xml", max_depth=0, report=False)
    assert (paths(run.found("sitemap_error")), len(run.skipped)) == (["big.xml"], 50_000)


def test_entries_are_judged_like_links_and_files_are_not(mill):
    pages = {
        "robots.txt": "User-agent: *\nDisallow: /p-no\nSitemap: /map.xml?sid=1",
        "map.xml?sid=1": urlset("p1?sid=2", "p-no", "p.xml").replace(
            "</urlset>", "<url><loc>http://far.test/</loc></url></urlset>"
        ),
        "p1": links("p2"),
    }
    run, _ = mill(pages, "robots", filters="ext exclude xml", drop_params="sid", max_depth=1)
    assert paths(run.resources) == ["", "p1"]
    assert {url.removeprefix(HOME): why for url, why in reasons(run).items()} == {
        "p-no": "robots",
        "p.xml": "filter",
        "p2": "max_depth",
        "http://far.test/": "external",
    }


def test_sitemap_delay_comes_before_each_listed_file(mill):
    pages = {"index.xml": index("a.xml", "b.xml"), "a.xml": urlset("p1"), "b.xml": urlset("p2")}
    _, site = mill(pages, HOME + "index.xml", sitemap_delay=0.3)
    began, first, second = (hit.time for hit in site.hits if hit.target.endswith(".xml"))
    assert (first - began > 0.29, second - began > 0.59) == (True, True)


def test_a_link_to_a_sitemap_costs_no_second_request(mill):
    run, site = mill({"": links("sitemap.xml"), "sitemap.xml": urlset("p1")}, "hierarchical")
    assert run.resources[HOME + "sitemap.xml"]["status_code"] == 200
    assert paths(site.requested) == ["", "p1", "sitemap.xml"]


def test_a_linked_sitemap_that_redirects_keeps_within_max_pages(mill):
    pages = {"": links("sitemap.xml"), "sitemap.xml": redirect("/real.xml"), "real.xml": urlset()}
    run, _ = mill(pages, "hierarchical", max_pages=2)
    assert paths(run.resources) == ["", "sitemap.xml"]


def test_a_start_url_that_is_also_a_named_sitemap(mill):
    pages = {"map": redirect("/map.xml"), "map.xml": urlset("p1")}
    run, _ = mill(pages, HOME + "map", url=HOME + "map", filters="ext exclude xml")
    assert (run.code, paths(run.resources)) == (0, ["map", "map.xml", "p1"])


@pytest.mark.parametrize("opens", [True, False])
def test_a_redirect_that_sets_a_cookie_earns_a_sitemap_one_more_try(mill, opens):
    pages = {
        "map.xml": [redirect("/gate", 302), urlset("p1") if opens else redirect("/gate", 302)],
        "gate": redirect("/map.xml", 302, **{"Set-Cookie": "seen=1"}),
    }
    run, site = mill(pages, [HOME + "map.xml"])
    assert paths(site.requested) == ["", "gate", "map.xml", "map.xml", *["p1"] * opens]
    assert paths(run.found("sitemap_error")) == ([] if opens else ["map.xml"])


def test_a_page_that_sitemap_files_redirect_to_is_not_requested_again(mill):
    pages = {"robots.txt": "Sitemap: /old.xml", "old.xml": redirect("/"), "sitemap.xml": redirect("/")}
    run, site = mill(pages, ["robots", "hierarchical"])
    assert paths(site.requested) == ["", "old.xml", "sitemap.xml"]
    assert [(f["url"], f["message"]) for f in run.findings] == [(HOME + "old.xml", f"it redirects to the page {HOME}")]
