"""Each key of examples/setting.conf has its effect on a real crawl."""

import csv
import re
import shutil
from pathlib import Path

import pytest

from crawlkit.options.setting_conf import KEYS
from tests.sitemap.reading import entries, flat_site, listed, locs, names
from tests.support import need, runs
from tests.support.certificates import make_certificate
from tests.support.site import Reply, Site, links, redirect

EXAMPLE = (runs.ROOT / "examples/setting.conf").read_text(encoding="utf-8")
HOME = "http://site.test/"
PUBLISHED, LOGS = Path("crawls/published"), Path("crawls/logs")

PATHS = ["news/1", "basket/", "list?sort=1", "guide.pdf", "down", "hop/0", "//blog.site.test/", "http://["]
PAGES = {
    HOME: links(*PATHS, "http://other.test/") + '<img src="logo.png">',
    HOME + "news/1": "<div></span></div>",
    HOME + "down": Reply(status=500),
    **{f"{HOME}hop/{n}": redirect(f"/hop/{n + 1}") for n in range(9)},
    "http://blog.site.test/": "blog",
}


def write_conf(folder, **keys):
    """The example, with other values for these keys."""
    text = EXAMPLE
    for key, value in keys.items():
        text, count = re.subn(rf"(?m)^{key} =.*", f"{key} = {value}", text)
        assert count == 1
    (folder / "setting.conf").write_text(text, encoding="utf-8")


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter=";"))


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The site, and the folder in which the example ran with nothing changed but its `url`."""
    folder, site = tmp_path_factory.mktemp("example"), Site(PAGES)
    write_conf(folder, url=HOME)
    shutil.copy(runs.ROOT / "scrapy.cfg", folder)
    try:
        run = runs.run(runs.scrapy_command({"profile": "setting.conf"}), env=site.proxy, cwd=folder)
    finally:
        site.close()
    assert run.code == 0, run.output
    return site, folder


@pytest.fixture
def crawl_with(quick_crawl, tmp_path, monkeypatch):
    """Crawls with the example after changing some keys, in the current folder."""
    monkeypatch.chdir(tmp_path)

    def start(site, **keys):
        proxied = HOME in site.pages
        write_conf(tmp_path, url=HOME if proxied else site.url, **keys)
        return quick_crawl(profile="setting.conf", env=site.proxy if proxied else None)

    return start


def test_the_example_has_every_key():
    assert set(re.findall(r"(?m)^(\w+) =", EXAMPLE)) == {key for keys in KEYS.values() for key in keys}


def test_url_subdomain_link_check_filter_try_limit_and_redirect_limit(example):
    site, _ = example
    paths = ["", "down", "down", *(f"hop/{n}" for n in range(5)), "news/1"]
    assert site.requested == ["http://blog.site.test/", *(HOME + path for path in paths)]


def test_sitemap_dir_names_and_xml_tag(example):
    folder = example[1] / PUBLISHED
    files = ["pages1.xml", "sitemap_index.xml"]
    assert names(folder) == files + [f"sitemaps/blog.site.test/{name}" for name in files]
    assert locs(folder / "sitemap_index.xml") == [HOME + "pages1.xml"]
    assert entries(folder / "pages1.xml") == [
        (HOME, [("changefreq", "monthly"), ("priority", "1.0")]),
        (HOME + "guide.pdf", [("changefreq", "monthly"), ("priority", "0.5")]),
        (HOME + "news/1", [("changefreq", "daily"), ("priority", "0.5")]),
    ]


@pytest.mark.parametrize(
    ("log", "column", "cells"),
    [
        ("error_reply", "url", [HOME + "down", HOME + "hop/0"]),
        ("redirect", "url", [f"{HOME}hop/{n}" for n in range(5)]),
        ("bad_html", "url", [HOME + "news/1"]),
        ("bad_url", "found", ["http://["]),
        ("ignored_url", "found", ["basket/", "list?sort=1"]),
        ("skipped_url", "url", [HOME + "guide.pdf"]),
        ("info", "id", [str(n) for n in range(1, 15)]),
        ("other", "msg", []),
    ],
)
def test_log_type_dir_separator_and_each_log(example, log, column, cells):
    folder = example[1] / LOGS
    assert [row[column] for row in table(folder / f"{log}.csv")] == cells
    assert (folder / f"{log}.xml").read_text().count("<row>") == len(cells)


def test_the_switches_the_other_way(serve, crawl_with):
    site = serve(PAGES)
    crawl_with(site, link_check="on", enabled="off", log_info="off", type="csv")
    assert {HOME + "logo.png", "http://other.test/"} <= set(site.requested)
    assert names(Path()) == []
    assert len(list(LOGS.iterdir())) == 7
    assert not (LOGS / "info.csv").exists()
    run = crawl_with(site, subdomain="off")
    assert "http://blog.site.test/" in run.skipped


def test_thread(serve, crawl_with):
    site = serve(flat_site(12) | {"/p/*": Reply(wait=0.3)})
    crawl_with(site)
    assert max(hit.in_flight for hit in site.hits) == 4


def test_sleep(serve, crawl_with):
    site = serve(flat_site(4))
    crawl_with(site, thread=1, sleep=200)
    assert sum(site.gaps) > 4 * 0.15


def test_url_limit(serve, crawl_with):
    site = serve(flat_site(9))
    crawl_with(site, url_limit=4)
    assert len(site.requested) == 4


def test_bind_interface(serve, crawl_with):
    site = serve(flat_site(1))
    crawl_with(site, bind_interface="127.0.0.2")
    assert {hit.address for hit in site.hits} == {"127.0.0.2"}


def test_certificate_keys(serve, crawl_with, tmp_path):
    certificate = make_certificate(tmp_path / "ca", ["127.0.0.1"])
    site = serve(flat_site(0), certificate=certificate)
    assert crawl_with(site).code == 3
    assert crawl_with(site, ca_cert_file_path=certificate[0]).code == 0
    assert crawl_with(site, cert_verification="off").code == 0
    assert "cert_verification is off" in table(LOGS / "other.2.csv")[0]["msg"]
    runs.run([need("openssl", "apt install openssl"), "rehash", tmp_path / "ca"])
    assert crawl_with(site, ca_cert_dir_path=tmp_path / "ca").code == 0


@pytest.mark.parametrize(
    "limit",
    [
        {"entry_lim": 3},
        {"filemb_lim": 0.0005, "xml_filemb_lim": ""},
        {"xml_filemb_lim": 0.0005, "filemb_lim": ""},
    ],
    ids=lambda limit: next(iter(limit)),
)
def test_sitemap_limits(serve, crawl_with, limit):
    crawl_with(serve(flat_site(4)), **limit)
    assert names(PUBLISHED) == ["pages1.xml", "pages2.xml", "sitemap_index.xml"]
    assert len(listed(PUBLISHED / "sitemap_index.xml")) == 5


@pytest.mark.parametrize(
    ("keys", "files"), [({"max_log_cnt": 2}, ["info.1.csv", "info.csv"]), ({"rewrite": "on"}, ["info.csv"])]
)
def test_log_rotation(serve, crawl_with, keys, files):
    site = serve(flat_site(0))
    for _ in range(3):
        crawl_with(site, **keys)
    assert sorted(path.name for path in LOGS.glob("info*.csv")) == files
