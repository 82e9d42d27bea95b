import shutil

import pytest

import crawlkit
from tests.sitemap.reading import content, flat_site, listed, locs, names, notices, snapshot
from tests.support.site import links

SPLIT = {"sitemap_max_urls": 2}
HOSTS = {
    "http://site.test/": links("/a", "http://blog.site.test/"),
    "http://site.test/a": "page",
    "http://blog.site.test/": links("/1", "/2"),
    "http://blog.site.test/*": "post",
}


@pytest.mark.parametrize(
    ("options", "parts", "index"),
    [
        ({"sitemap_max_urls": 3}, ["sitemap.xml"], None),
        (SPLIT, ["sitemap1.xml", "sitemap2.xml"], "sitemap.xml"),
        ({"sitemap_name": "pages"}, ["pages.xml"], None),
        ({"sitemap_name": "pages", **SPLIT}, ["pages1.xml", "pages2.xml"], "sitemap.xml"),
        ({"sitemap_index_name": "all"}, ["sitemap.xml"], "all.xml"),
        ({"sitemap_index_name": "sitemap"}, ["sitemap1.xml"], "sitemap.xml"),
        ({"sitemap_index_name": "sitemap1", **SPLIT}, ["sitemap2.xml", "sitemap3.xml"], "sitemap1.xml"),
        ({"sitemap_numbered": True}, ["sitemap1.xml"], None),
        ({"sitemap_gzip": True}, ["sitemap.xml.gz"], None),
        ({"sitemap_gzip": True, **SPLIT}, ["sitemap1.xml.gz", "sitemap2.xml.gz"], "sitemap.xml.gz"),
        ({"sitemap": "www/map.xml"}, ["www/map.xml"], None),
        ({"sitemap": "www/map.xml", **SPLIT}, ["www/map1.xml", "www/map2.xml"], "www/map.xml"),
        ({"sitemap": "www/map.xml.gz"}, ["www/map.xml.gz"], None),
        ({"sitemap": "www/"}, ["www/sitemap.xml"], None),
    ],
)
def test_names(serve, quick_crawl, tmp_path, monkeypatch, options, parts, index):
    monkeypatch.chdir(tmp_path)
    site = serve(flat_site(2))
    quick_crawl(site, out=tmp_path, **options)
    assert names(tmp_path) == sorted(filter(None, [*parts, index]))
    assert listed(tmp_path / (index or parts[0])) == [site / "", site / "p/0", site / "p/1"]
    if index:
        assert locs(tmp_path / index) == [site / part.removeprefix("www/") for part in parts]


@pytest.mark.parametrize("gzip", [False, True])
def test_files_are_filled_up_to_their_uncompressed_size(serve, quick_crawl, gzip):
    out = quick_crawl(serve(flat_site(60)), sitemap_max_mb=1 / 1024, sitemap_gzip=gzip).out
    index, *parts = (out / name for name in names(out))
    sizes = [len(content(part)) for part in parts]
    assert max(sizes) <= 1024
    assert min(sizes[:-1]) > 1024 - 60  # no room for another entry
    assert len(listed(index)) == len(set(listed(index))) == 61


def test_gzip_gives_the_same_bytes_every_time(serve, quick_crawl, tmp_path):
    site = serve(flat_site(3))
    first, second = (quick_crawl(site, out=tmp_path / name, sitemap_gzip=True).out for name in "ab")
    assert snapshot(first) == snapshot(second)
    assert (first / "sitemap.xml.gz").read_bytes()[4:8] == bytes(4)  # the header's time


def test_the_index_of_a_folder_points_to_where_it_is_mounted(quick_crawl, tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "build/index.html").write_text("home")
    run = quick_crawl("https://site.test/project/", folder=tmp_path / "build", sitemap_index_name="all")
    assert locs(run.out / "all.xml") == ["https://site.test/project/sitemap.xml"]


def test_each_host_has_its_own_sitemap_until_it_is_gone(serve, quick_crawl):
    site = serve(HOSTS)
    out = quick_crawl("http://site.test/", env=site.proxy, subdomains=True, **SPLIT).out
    blog = out / "sitemaps/blog.site.test/sitemap.xml"
    assert locs(out / "sitemap.xml") == ["http://site.test/", "http://site.test/a"]
    assert locs(blog) == ["http://blog.site.test/sitemap1.xml", "http://blog.site.test/sitemap2.xml"]
    assert listed(blog) == [f"http://blog.site.test/{path}" for path in ("", 1, 2)]

    quick_crawl("http://site.test/", subdomains=True, sitemap_url="https://cdn.test/a b", **SPLIT)
    assert locs(blog)[0] == "https://cdn.test/a%20b/sitemaps/blog.site.test/sitemap1.xml"

    quick_crawl("http://site.test/")
    assert names(out) == ["sitemap.xml"]
    assert not (out / "sitemaps").exists()


def test_another_host_never_takes_the_main_hosts_place(serve, quick_crawl):
    site = serve(HOSTS | {"http://site.test/": '<meta name=robots content=noindex><a href="//blog.site.test">'})
    run = quick_crawl("http://site.test/", env=site.proxy, subdomains=True)
    assert names(run.out) == ["sitemaps/blog.site.test/sitemap.xml"]
    assert "no sitemap was written for site.test" in notices(run)


@pytest.mark.parametrize("outside", [False, True])
def test_leftovers_go_but_other_files_stay(serve, quick_crawl, tmp_path, outside):
    site, folder = serve(flat_site(5)), tmp_path / ("www" if outside else "out")
    place = {"sitemap": folder / "sitemap.xml"} if outside else {}
    quick_crawl(site, sitemap_max_urls=1, **place)
    shutil.copy(folder / "sitemap1.xml", folder / "sitemap9.xml")
    (folder / "sitemap5.xml").write_text("<urlset/>")
    (folder / "notes.xml.gz").write_text("not gzip")
    others = ["notes.xml.gz", "sitemap5.xml", "sitemap9.xml"]
    for options, ours in [
        ({"sitemap_max_urls": 3}, ["sitemap.xml", "sitemap1.xml", "sitemap2.xml"]),
        ({"sitemap_gzip": True}, ["sitemap.xml.gz"]),
        ({"sitemap_name": "p", "sitemap_numbered": True, "sitemap_index_name": "i"}, ["i.xml", "p1.xml"]),
        ({}, ["sitemap.xml"]),
    ]:
        quick_crawl(site, **options, **place)
        assert names(folder) == sorted(ours + others)


def test_two_sitemaps_share_a_folder(serve, quick_crawl, tmp_path):
    site, www = serve(flat_site(2)), tmp_path / "www"
    quick_crawl(site, sitemap=www / "blog.xml", **SPLIT)
    quick_crawl(site, sitemap=www / "shop.xml")
    quick_crawl(site, sitemap=www, sitemap_name="news")
    assert names(www) == ["blog.xml", "blog1.xml", "blog2.xml", "news.xml", "shop.xml"]


def test_a_part_that_cannot_be_written_leaves_the_published_set_whole(serve, quick_crawl, tmp_path):
    site = serve(flat_site(11))
    name = "s" * 225  # with the name of a draft around it, this has room for one digit only
    out = quick_crawl(site, sitemap_name=name, **SPLIT).out
    before = snapshot(out)
    with pytest.raises(crawlkit.StorageError, match=r"cannot write .*s10\.xml"):
        quick_crawl(site, sitemap_name=name, sitemap_max_urls=1)
    assert snapshot(out) == before


def test_write_sitemap_writes_exactly_that_path(serve, quick_crawl, tmp_path):
    site, www = serve(flat_site(2)), tmp_path / "www"
    run = quick_crawl(site, sitemap=False, sitemap_gzip=True, sitemap_index_name="all", **SPLIT)
    written = crawlkit.load(run.out).write_sitemap(www / "map.xml")
    assert written == [www / "map1.xml", www / "map2.xml", www / "map.xml"]
    assert listed(www / "map.xml") == [site / "", site / "p/0", site / "p/1"]
