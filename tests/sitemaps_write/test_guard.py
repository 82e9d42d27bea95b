"""A crawl that went badly never replaces a published sitemap."""

import pytest

from tests.sitemaps_write.reading import flat_site, listed, names, notices, snapshot
from tests.support.site import Reply, links, redirect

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


@pytest.mark.parametrize("failure", [DOWN, Reply(status=403), Reply(fault="reset")], ids=["500", "403", "reset"])
def test_failures_over_a_fifth_keep_the_sitemap(recrawl, failure):
    run = recrawl(dict.fromkeys(["/a", "/b", "/c"], failure))
    assert (run.code, len(run.sitemap)) == (0, 10)
    assert "from 10 URLs to 7; sitemap_force replaces it" in notices(run)
    assert len(recrawl(sitemap_force=True).sitemap) == 7


def test_a_source_that_is_cut_off_keeps_the_sitemap(site, recrawl):
    entries = [f"{site.url}/orphan/{number}\n" for number in range(8)]
    source = {"sitemap_sources": site / "list.txt"}
    assert len(recrawl({"/list.txt": "".join(entries)}, **source).sitemap) == 18
    assert len(recrawl({"/list.txt": Reply(entries[0], fault="cut")}, **source).sitemap) == 18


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


def test_a_split_and_compressed_sitemap_is_protected(recrawl):
    published = snapshot(recrawl(sitemap_gzip=True, sitemap_max_urls=4).out)
    run = recrawl({"/hub": DOWN})
    assert snapshot(run.out) == published
    assert "from 10 URLs to 4" in notices(run)


def test_exactly_a_fifth_may_go(recrawl):
    assert len(recrawl({"/a": DOWN, "/b": DOWN}).sitemap) == 8


def test_pages_behind_a_failure_count_night_after_night(recrawl):
    for _ in range(3):
        assert len(recrawl({"/hub": DOWN}).sitemap) == 10


def test_a_redirect_to_a_failure_counts(recrawl):
    assert len(recrawl({"/hub": redirect("/maintenance", 302), "/maintenance": DOWN}).sitemap) == 10


@pytest.mark.parametrize(
    "change",
    [{"/deep/*": Reply(status=404)}, {"/hub": "no more links"}, {"/deep/*": "<meta name=robots content=none>"}],
    ids=["404", "unlinked", "noindex"],
)
def test_pages_that_are_really_gone_shrink_it_even_beside_a_failure(recrawl, change):
    assert len(recrawl(change | {"/a": DOWN}).sitemap) == 4


def test_a_failed_image_hides_no_page(recrawl, tmp_path):
    (tmp_path / "out/crawl.db").unlink()  # so that there is no previous crawl to ask
    assert len(recrawl({"/hub": '<img src="/x.png">', "/x.png": DOWN}).sitemap) == 5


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


def test_another_programs_sitemap_is_protected_too(site, quick_crawl, tmp_path):
    www = tmp_path / "www"
    www.mkdir()
    index = f"<sitemapindex><sitemap><loc>{site / 'old.xml'}</loc></sitemap></sitemapindex>"
    (www / "sitemap.xml").write_text(index)
    entries = "".join(f"<url><loc>{site.url}/deep/{n}</loc></url>" for n in range(9))
    (www / "old.xml").write_text(f"<urlset>{entries}</urlset>")
    hub, site.pages["/hub"] = site.pages["/hub"], DOWN
    quick_crawl(site, sitemap=www / "sitemap.xml", retries=0)
    assert (www / "sitemap.xml").read_text() == index

    site.pages["/hub"] = hub
    quick_crawl(site, sitemap=www / "sitemap.xml")
    assert len(listed(www / "sitemap.xml")) == 10
    assert names(www) == ["old.xml", "sitemap.xml"]


def test_entries_of_a_sitemap_that_failed_count(serve, quick_crawl):
    site = serve(flat_site(0))
    site.pages["/list.txt"] = ["\n".join(site / f"p/{n}" for n in range(4)), DOWN]
    for _ in range(2):
        run = quick_crawl(site, sitemap_sources=site / "list.txt", retries=0)
        assert len(run.sitemap) == 5
    assert "list.txt" in notices(run)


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
