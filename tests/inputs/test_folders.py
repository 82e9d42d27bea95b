"""`folder`, which is crawled, and `out`, which is written."""

import sqlite3
from contextlib import closing

import pytest

import crawlkit
from crawlkit.errors import OptionError
from tests.support import runs
from tests.support.outputs import notices
from tests.support.site import Reply, links

BASE = "https://mill.test/project/"


def build(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_folder_is_served_as_a_static_host_would(quick_crawl, tmp_path):
    home = links("about", "docs", "About.html", "..%2Fbeside.html")
    files = {"index.html": home, "about.html": "", "docs/index.html": "", "lost.html": links("nowhere"), "404.html": ""}
    (tmp_path / "beside.html").write_text("not part of it")
    run = quick_crawl(BASE, folder=build(tmp_path / "built", files))
    assert run.found("broken") == [BASE + "..%2Fbeside.html", BASE + "About.html", BASE + "nowhere"]
    assert run.found("orphan") == [BASE + "lost.html"]
    assert run.sitemap == [BASE, BASE + "about", BASE + "docs/"]


@pytest.mark.parametrize(("options", "code"), [({}, 0), ({"robots": True}, 3)])
def test_a_folders_robots_txt_is_obeyed_only_on_request(quick_crawl, tmp_path, options, code):
    built = build(tmp_path / "built", {"index.html": "", "robots.txt": "User-agent: *\nDisallow: /"})
    assert quick_crawl(folder=built, **options).code == code


def test_canonicals_on_another_host_get_a_notice(quick_crawl, tmp_path):
    built = build(tmp_path / "built", {"index.html": '<link rel=canonical href="https://mill.test/">'})
    assert "url=https://mill.test/" in notices(quick_crawl(folder=built))


def test_a_folder_in_use_is_refused(serve, quick_crawl, tmp_path):
    site = serve({"/": Reply(wait=300)})
    process = runs.start(runs.scrapy_command({"url": site.url, "out": tmp_path / "out"}))
    try:
        runs.wait_until(lambda: site.counts["/"])
        for options in ({"url": site}, {"resume": True}):
            with pytest.raises(OptionError, match="in use"):
                quick_crawl(**options)
    finally:
        process.terminate()
    assert runs.finish(process, tmp_path / "out").summary["interrupted"]


def test_the_last_good_crawl_and_its_sitemap_outlive_bad_ones(serve, quick_crawl):
    site = serve({"/": links("/a"), "/a": ""})
    good = quick_crawl(site)
    published = good.sitemap
    for answer, options in ((Reply(status=404), {}), (Reply(wait=300), {"max_seconds": 0.3})):
        site.pages["/"] = answer
        assert quick_crawl(site, **options).code == 3
        assert good.sitemap == published
        assert crawlkit.load(good.out / "previous.db").was_indexed(site / "a")


def test_only_our_own_files_are_removed(serve, quick_crawl, tmp_path):
    site = serve({"/": ""})
    theirs = {"notes.txt": "mine", "sitemap7.xml": "mine", "logs/info.txt": "mine"}
    out = build(tmp_path / "out", theirs)
    quick_crawl(site)
    quick_crawl(site, graph=False)
    assert not (out / "graph.json").exists()
    assert {name: (out / name).read_text() for name in theirs} == theirs


def test_a_crawl_db_that_is_not_ours_is_left_alone(serve, quick_crawl, tmp_path):
    site, out = serve({"/": ""}), build(tmp_path / "out", {"crawl.db": "a list of pubs, " * 100})
    with pytest.raises(OptionError, match=r"crawl\.db"):
        quick_crawl(site)
    assert ((out / "crawl.db").read_text()[:6], site.hits) == ("a list", [])


def test_a_reader_of_the_last_crawl_does_not_stop_the_next(serve, quick_crawl):
    site = serve({"/": ""})
    with closing(sqlite3.connect(quick_crawl(site).out / "crawl.db")) as reader:
        assert reader.execute("SELECT count(*) FROM resources").fetchall() == [(1,)]
        assert quick_crawl(site).code == 0


def test_a_folder_is_free_again_after_a_crawl_that_could_not_start(serve, quick_crawl, monkeypatch):
    def full(*_):
        raise crawlkit.StorageError("the disk is full")

    site = serve({"/": ""})
    with monkeypatch.context() as patch, pytest.raises(crawlkit.StorageError) as kept:
        patch.setattr("crawlkit.store.batch.Batch.commit", full)
        quick_crawl(site)
    assert (kept.value.exit_code, quick_crawl(site).code) == (3, 0)
