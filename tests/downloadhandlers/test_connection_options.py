import pytest

from crawlkit.errors import OptionError
from crawlkit.options import resolve
from crawlkit.workers.shared.briefing import Briefing
from tests.support.site import Reply, links


@pytest.mark.parametrize(
    ("given", "entries"),
    [
        ("Bücher.test:443:[::1],10.0.0.1", ["xn--bcher-kva.test:443:::1,10.0.0.1"]),
        ("a.test:80:10.0.0.1,b.test:80:10.0.0.2", ["a.test:80:10.0.0.1", "b.test:80:10.0.0.2"]),
        ("a.test:80:10.0.0.1\r\n a.test:80:2001:db8::1,2001:0:5::2", ["a.test:80:10.0.0.1,2001:db8::1,2001:0:5::2"]),
    ],
)
def test_resolve_as_people_write_it(given, entries):
    options = resolve({"url": "http://a.test/", "resolve": given})
    assert list(options.resolve) == entries == list(type(options).from_stored(options.stored()).resolve)


def test_a_start_url_that_resolve_misses_gets_a_notice():
    (notice,) = resolve({"url": "https://a.test/", "resolve": "a.test:80:10.0.0.1"}).notices
    assert "no entry for a.test:443" in notice


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"resolve": "a.test:10.0.0.1"}, "resolve: .* is not HOST:PORT:ADDRESS"),
        ({"resolve": "a.test:80:new.test"}, "resolve: .* is not an IP address"),
        ({"proxy": "ftp://me:oat-9431@a.test"}, "proxy: expected"),
        ({"proxy": "me:oat/9431@a.test:3128"}, "proxy: expected"),
        ({"client_key": "me.key"}, "client_cert: it is needed"),
    ],
)
def test_bad_values_are_named_without_their_password(given, message):
    with pytest.raises(OptionError, match=message) as caught:
        resolve({"url": "http://a.test/"} | given)
    assert "9431" not in str(caught.value)


def test_a_worker_must_bring_the_proxy_and_find_the_certificate(tmp_path):
    shared = {"redis_url": "redis://127.0.0.1", "crawl_id": "mill"}
    given = {"proxy": "me:oat-9431@proxy.test:1", "client_cert": tmp_path / "me.pem", "resolve": "a.test:80:10.0.0.1"}
    briefing = Briefing.of(resolve({"url": "http://a.test/"} | shared | given), ["http://a.test/"])
    assert b"proxy.test" not in briefing.encode()
    with pytest.raises(OptionError, match="proxy: the crawl needs it"):
        briefing.options_for(resolve(shared))
    own = resolve(shared | {"proxy": "other.test:1"})
    with pytest.raises(OptionError, match="client_cert: the lead uses"):
        briefing.options_for(own)
    given["client_cert"].touch()
    options = briefing.options_for(own)
    assert (options.proxy, options.resolve) == ("http://other.test:1", (given["resolve"],))


def test_a_proxy_with_a_password_is_asked_for_again_on_resume(serve, quick_crawl):
    site = serve({"http://mill.test/": Reply(wait=300)})
    proxy = site.url.replace("//", "//me:oat-9431@")
    quick_crawl("http://mill.test/", proxy=proxy, max_seconds=0.3)
    with pytest.raises(OptionError, match=r"proxy: .* give it again"):
        quick_crawl(resume=True)
    site.pages["http://mill.test/"] = ""
    assert quick_crawl(resume=True, proxy=proxy, max_seconds=0).code == 0
    assert site.hits[-1].headers["Proxy-Authorization"] == "Basic bWU6b2F0LTk0MzE="


def test_all_proxy_with_a_range_in_no_proxy(serve, quick_crawl):
    proxy, site = serve({"http://far.test/": ""}), serve({"/": links("http://far.test/")})
    run = quick_crawl(site, check_external=True, env={"ALL_PROXY": proxy.url, "no_proxy": "127.0.0.0/8"})
    assert (run.findings, site.requested, proxy.requested) == ([], ["/"], ["http://far.test/"])


def test_a_head_that_cannot_be_parsed_is_broken_in_scope_and_unverified_elsewhere(serve, quick_crawl):
    odd = Reply(headers={"Content-Length": "many"})
    far = serve({"/odd": odd})
    site = serve({"/": links("/odd", far / "odd"), "/odd": odd})
    run = quick_crawl(site, check_external=True, retries=0)
    assert (run.found("broken"), run.found("unverified")) == ([site / "odd"], [far / "odd"])
    assert all("Invalid Content-Length" in finding["message"] for finding in run.findings)


def test_another_download_handler_is_refused(serve, crawl):
    handlers = '{"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}'
    run = crawl(serve({}), resolve="a.test:80:127.0.0.1", settings={"DOWNLOAD_HANDLERS": handlers})
    assert (run.code, "resolve: HTTP11DownloadHandler cannot do this" in run.output) == (2, True)
