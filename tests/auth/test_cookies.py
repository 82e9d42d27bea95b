import asyncio
import logging
import random

import pytest
from scrapy import Request
from scrapy.http import Response

from crawlkit.auth.cookiejar import MAX_HEADER_BYTES, MAX_PER_DOMAIN, CookieJar
from crawlkit.downloadermiddlewares.cookies import CookiesMiddleware
from tests.support.site import Reply, links

MILL = "http://mill.test/"


def header(jar, url):
    return "; ".join(f"{cookie.name}={cookie.value}" for cookie in jar.cookies_for(url))


@pytest.mark.parametrize(
    ("source", "attributes", "target", "sent"),
    [
        (MILL, "", "https://mill.test:8443/a/b", True),
        (MILL, "", "http://shop.mill.test/", False),
        (MILL, "Domain=.Mill.test", "http://shop.mill.test/", True),
        (MILL, "Domain=mill.test", "http://windmill.test/", False),
        (MILL, "Domain=far.test", "http://far.test/", False),
        (MILL, "Domain=shop.mill.test", "http://shop.mill.test/", False),
        (MILL, "Domain=test", "http://far.test/", False),
        ("http://mill.co.uk/", "Domain=co.uk", "http://mill.co.uk/", False),
        ("http://mill.github.io/", "Domain=github.io", "http://far.github.io/", False),
        ("http://github.io/", "Domain=github.io", "http://github.io/", True),
        ("http://github.io/", "Domain=github.io", "http://far.github.io/", False),
        ("http://localhost:81/", "Domain=localhost; Secure", "http://localhost:81/", True),
        ("http://127.0.0.1/", "Domain=127.0.0.1; Secure", "http://127.0.0.1/", True),
        ("http://127.0.0.1/", "Domain=0.0.1", "http://127.0.0.1/", False),
        ("http://[::1]/", "Secure", "http://[::1]/", True),
        ("https://mill.test/", "secure", MILL, False),
        (MILL, 'Path="/"', MILL + "a", True),
        (MILL + "a/b", "", MILL + "a?x", True),
        (MILL + "a/b", "", MILL, False),
        (MILL, "Path=/a", MILL + "ab", False),
        (MILL, "Path=/a/", MILL + "a", False),
        (MILL, "Path=/caf%c3%a9", MILL + "caf%C3%A9/menu", True),
        (MILL, "Max-Age=0", MILL, False),
        (MILL, "Max-Age=soon; Expires=never", MILL, True),
        (MILL, "Expires=Thu, 01-Jan-70 00:00:01 GMT", MILL, False),
        (MILL, "Expires=Fri, 31 Dec 99999 23:59:59 GMT", MILL, True),
        (MILL, "Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", MILL, True),
    ],
)
def test_where_a_cookie_goes(source, attributes, target, sent):
    jar = CookieJar()
    jar.store(source, f"a=1; {attributes}")
    assert header(jar, target) == ("a=1" if sent else "")


def test_values_go_back_as_they_came_longest_path_first():
    jar = CookieJar()
    for line in ("a=0", ' b = "x y" ', 'c={"k":[1,2]}==; Path=/in', "gone=1", "gone=; Max-Age=-1", "a=\xc3\xa0"):
        jar.store(MILL, line)
    for ignored in ("bare", "=1", "d=\r\nX: 1", "e=" + "x" * 5000):
        assert jar.store(MILL, ignored) is None
    assert header(jar, MILL + "in") == 'c={"k":[1,2]}==; a=\xc3\xa0; b="x y"'


@pytest.mark.parametrize("name", [".AspNetCore.Nonce.{random:0100x}", "{random:032x}", "seen_{number}"])
def test_a_pile_is_trimmed_and_the_session_survives(name):
    jar, chance = CookieJar(), random.Random(1)
    for number in range(300):
        if number == 50:
            jar.store(MILL, ".AspNetCore.Cookies=" + "s" * 900)
            jar.store(MILL, "JSESSION=kept")
        newest = jar.store(MILL, name.format(random=chance.getrandbits(128), number=number) + "=" + "n" * 40)
        sent = header(jar, MILL)
        assert len(sent) <= MAX_HEADER_BYTES and newest.name in sent
    assert "JSESSION=kept" in sent and ".AspNetCore.Cookies=" in sent


def test_a_domain_holds_a_bounded_number_and_pinned_cookies_go_last():
    jar = CookieJar()
    jar.store(MILL, "seen=given", pinned=True)
    jar.store(MILL, "seen=renewed")
    for number in range(300):
        jar.store(MILL, f"seen=1; Path=/{number}")
    assert (len(list(jar)), header(jar, MILL + "0")) == (MAX_PER_DOMAIN, "seen=renewed")


def exchange(middleware, request, *set_cookies):
    """The Cookie header that the request is sent with."""
    asyncio.run(middleware.process_request(request))
    asyncio.run(middleware.process_response(request, Response(request.url, headers={"Set-Cookie": set_cookies})))
    return request.headers.get("Cookie")


def test_a_copied_request_gets_the_current_cookies_and_keeps_its_own():
    middleware, request = CookiesMiddleware(), Request(MILL, headers={"Cookie": "own=1"})
    assert exchange(middleware, request, "a=1", "b=1") == b"own=1"
    assert exchange(middleware, request, "a=2", "b=; Max-Age=0") == b"own=1; a=1; b=1"
    assert exchange(middleware, request.copy()) == b"own=1; a=2"


def test_scrapys_ways_to_steer_cookies(caplog):
    caplog.set_level(logging.DEBUG)
    middleware = CookiesMiddleware(debug=True)
    assert exchange(middleware, Request(MILL, cookies={"a": "oat-é", b"n": 7}), "b=rye-2") == "a=oat-é; n=7".encode()
    assert exchange(middleware, Request(MILL, meta={"dont_merge_cookies": True}), "c=3") is None
    given = [{"name": "d", "value": "4", "domain": "mill.test"}, {"name": "e", "value": "5", "path": "/in"}]
    assert exchange(middleware, Request("http://www.mill.test/", cookies=given, meta={"cookiejar": 2})) == b"d=4"
    assert [cookie.name for cookie in middleware.jars[None]] == ["a", "n", "b"]
    assert "a, n" in caplog.text and "oat-" not in caplog.text and "rye-" not in caplog.text


def test_a_crawl_sends_back_a_secure_cookie_on_loopback(serve, quick_crawl):
    site = serve({"/": Reply(links("/in"), headers={"Set-Cookie": 'sid=1; Secure; Path="/"'}), "/in": ""})
    quick_crawl(site)
    assert site.hits[-1].headers["Cookie"] == "sid=1"
