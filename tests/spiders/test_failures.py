"""Whatever goes wrong with one URL, the crawl goes on and does not call a sound link broken."""

import socket

import pytest

import crawlkit
from tests.support.site import links, redirect


@pytest.fixture
def dead_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/"


def test_a_link_is_not_broken_by_a_robots_txt_that_redirects_to_a_dead_host(serve, quick_crawl, dead_url):
    other = serve({"/robots.txt": redirect(dead_url + "robots.txt"), "/page": "fine"})
    run = quick_crawl(serve({"/": links(other / "page", dead_url)}), check_external=True)
    assert (run.found("unverified"), run.found("broken")) == ([other / "page"], [dead_url])


def test_an_external_link_is_not_worth_a_very_long_crawl_delay(serve, quick_crawl):
    other = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 86400", "/page": "fine"})
    run = quick_crawl(serve({"/": links(other / "page")}), check_external=True)
    assert (run.found("unverified"), other.requested) == ([other / "page"], [])


def test_reaching_max_pages_within_the_redirects_of_the_start_is_finishing(serve, quick_crawl):
    run = quick_crawl(serve({"/": redirect("/home"), "/home": "home"}), max_pages=1)
    assert (run.code, run.summary["pending"]) == (0, 1)


def test_text_that_sqlite_refuses_does_not_end_the_crawl(serve, quick_crawl):
    def extract(response):
        return [crawlkit.Link("/gone", text="half \ud800")]

    run = quick_crawl(serve({"/": "home"}), link_extractors=[extract])
    assert run.findings[0]["found_on"][0]["text"] == "half ?"


def test_the_login_in_a_malformed_link_is_not_stored(serve, quick_crawl):
    run = quick_crawl(serve({"/": '<a href="http://ann:sesame@h.test:99999/">x</a>'}))
    assert run.found("bad_url") == ["http://h.test:99999/"]
    assert [file.name for file in run.out.iterdir() if b"sesame" in file.read_bytes()] == []


def test_credentials_for_several_hosts_get_a_notice(serve, quick_crawl):
    run = quick_crawl([serve({"/": "a"}).url, serve({"/": "b"}).url], auth="ann:pw")
    assert "the credentials go to each of the 2 hosts of the start URLs" in run.summary["notices"]


def test_a_damaged_database_is_named(serve, quick_crawl):
    site = serve({"/": "home"})
    database = quick_crawl(site).out / "crawl.db"
    database.write_bytes(database.read_bytes()[:8192].ljust(database.stat().st_size, b"\0"))
    with pytest.raises(crawlkit.OptionError, match=r"crawl\.db is damaged"):
        quick_crawl(site)
