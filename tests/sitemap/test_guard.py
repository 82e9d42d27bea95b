"""A crawl that did not finish, or that would take most of its entries, never replaces a published sitemap."""

import pytest

from tests.sitemap.reading import listed, names, notices, snapshot
from tests.support.site import Reply, links

DOWN = Reply(status=500)


@pytest.fixture
def site(serve):
    """Ten pages, five of them behind /hub."""
    pages = {"/": links("/a", "/b", "/c", "/hub"), "/hub": links(*(f"/deep/{n}" for n in range(5)))}
    return serve(pages | {"/*": "page"})


@pytest.fixture
def recrawl(site, quick_crawl):
    """Publishes the healthy site. Each call then changes pages and crawls again."""

    def again(changes=(), **options):
        site.pages.update(changes)
        return quick_crawl(site, retries=0, **options)

    assert len(again().sitemap) == 10
    return again


def test_over_half_of_twenty_entries_go_only_by_force_or_with_other_options(serve, quick_crawl, tmp_path):
    site = serve({"/": links(*(f"/p/{n}|" for n in range(19))), "/p/*": "page"})
    published = tmp_path / "www/sitemap.xml"

    def recrawl(**options):
        return notices(quick_crawl(site, sitemap=published, **options)), len(listed(published))

    recrawl()
    site.pages["/"] = links(*(f"/p/{n}|" for n in range(10, 29)))
    assert recrawl() == ("", 20)  # exactly half are others
    site.pages["/"] = "Back soon"
    for options in ({"max_seconds": 60}, {"out": tmp_path / "fresh"}):
        notice, count = recrawl(**options)
        assert ("19 of its 20 URLs would go; sitemap_force" in notice, count) == (True, 20)
    assert recrawl(max_depth=3) == ("", 1)


@pytest.mark.parametrize("home", ["Back soon", "<meta name=robots content=noindex>"])
def test_another_programs_sitemap_is_guarded_whatever_the_options_and_quiet_says_so(
    serve, crawl, quick_crawl, tmp_path, home
):
    site = serve({"/": home})
    quick_crawl(site, max_depth=3)
    theirs = "<urlset>" + "".join(f"<url><loc>{site.url}/p/{n}</loc></url>" for n in range(20)) + "</urlset>"
    (tmp_path / "map.xml").write_text(theirs)
    run = crawl(site, sitemap=tmp_path / "map.xml", quiet=True)
    assert (tmp_path / "map.xml").read_text() == theirs
    assert run.output.count("map.xml was kept as it is") == 1


def test_an_interrupted_crawl_writes_only_where_there_is_none(site, quick_crawl, tmp_path):
    published = snapshot(quick_crawl(site, sitemap_max_urls=4).out)
    site.pages["/hub"] = Reply(wait=60)
    run = quick_crawl(site, max_seconds=1, sitemap_force=True, sitemap_gzip=True)
    assert (run.code, snapshot(run.out)) == (3, published)
    assert "the crawl did not finish" in notices(run)
    assert site / "" in quick_crawl(site, max_seconds=1, out=tmp_path / "fresh").sitemap


def test_a_failed_crawl_writes_none_and_removes_none(site, recrawl, tmp_path):
    run = recrawl({"/": DOWN}, sitemap_force=True)
    assert (run.code, len(run.sitemap)) == (3, 10)
    assert "sitemap.xml was kept as it is: the site could not be crawled" in notices(run)
    assert names(recrawl(out=tmp_path / "fresh").out) == []


def test_sitemap_false_leaves_it_alone(recrawl):
    assert len(recrawl({"/": "no links"}, sitemap=False).sitemap) == 10


def test_a_site_with_nothing_left_to_list_loses_its_sitemap(recrawl):
    run = recrawl({"/": "<meta name=robots content=noindex>"})
    assert names(run.out) == []
    assert "was removed" in notices(run)


@pytest.mark.parametrize(("robots", "kept"), [(DOWN, True), ("User-agent: *\nDisallow: /", False)])
def test_a_host_whose_robots_txt_fails_keeps_its_sitemap(serve, quick_crawl, robots, kept):
    pages = {"http://site.test/": links("//blog.site.test/"), "http://blog.site.test/": links("/post")}
    site = serve(pages | {"http://blog.site.test/post": "post", "http://site.test/new": "page"})
    quick_crawl("http://site.test/", env=site.proxy, subdomains=True)
    site.pages["http://blog.site.test/robots.txt"] = robots
    site.pages["http://site.test/"] += links("/new")
    run = quick_crawl("http://site.test/", subdomains=True, retries=0)
    assert run.sitemap == ["http://site.test/", "http://site.test/new"]
    assert (run.out / "sitemaps/blog.site.test/sitemap.xml").exists() == kept
