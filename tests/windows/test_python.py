"""The Python API and the HTTP client, on whichever event loop the system has by default."""

import asyncio
import socket
import ssl
import threading
import time

import pycurl
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

import crawlkit
from crawlkit.downloadhandlers.curl import tls
from crawlkit.downloadhandlers.curl.client import Client
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.urls.outcomes import Fault, FetchError
from crawlkit.workers import loops
from tests.support.certificates import make_certificate
from tests.support.site import Reply, links
from tests.windows import system


def fetch(url, **options):
    """Return the response, or the `FetchError`."""

    async def run():
        client = Client(proxy="", **options)
        try:
            return await client.fetch(FetchRequest(url, proxy=""))
        except FetchError as error:
            return error
        finally:
            client.close()

    return asyncio.run(run())


def our_threads():
    return [thread.name for thread in threading.enumerate() if thread.name in ("crawlkit-curl", "crawlkit-browser")]


def test_a_second_crawl_takes_the_folder_while_the_first_result_is_in_use(serve, here):
    site = serve({"/": links("a", "gone"), "/a": "<title>頁</title>"})
    first = crawlkit.crawl(site.url, out="out")
    loaded = crawlkit.load("out")
    site.pages["/gone"] = ""
    second = crawlkit.crawl(site.url, out="out", workers=2)

    assert (
        [finding.url for finding in first.findings] == [finding.url for finding in loaded.findings] == [site / "gone"]
    )
    assert (second.exit_code, second.findings) == (0, [])


def test_libcurl_has_a_thread_if_the_callers_loop_cannot_serve_it(serve, here, monkeypatch):
    if not system.IS_WINDOWS:
        monkeypatch.setattr(loops, "can_watch_sockets", lambda: False)
    site = serve({"/": links("a", "slow"), "/a": "", "/slow": [Reply(wait=200), ""]})

    async def stop_and_resume():
        crawling = asyncio.create_task(crawlkit.acrawl(site.url, out="out", delay=0.01))
        while "/slow" not in site.requested and not crawling.done():
            await asyncio.sleep(0.01)
        assert our_threads() == ["crawlkit-curl"]
        crawling.cancel()
        await asyncio.wait([crawling])
        return [page.url async for page in crawlkit.pages(out="out", resume=True)]

    assert site / "slow" in asyncio.run(stop_and_resume())
    assert crawlkit.load("out").exit_code == 0
    assert our_threads() == []


def test_a_refused_connection_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
    error = fetch(f"http://127.0.0.1:{port}/")
    assert (error.kind, str(error)) == (Fault.CONNECT, "connection refused")


def test_a_failure_of_our_own_quotes_libcurl(serve, monkeypatch):
    monkeypatch.setattr(tls, "trust_options", lambda *_: {pycurl.PORT: -1})
    with pytest.raises(pycurl.error) as caught:
        pycurl.Curl().setopt(pycurl.PORT, -1)
    code, reason = caught.value.args
    assert str(fetch(serve({}).url)) == f"the request failed (libcurl: {code} {reason}".rstrip() + ")"


@pytest.mark.parametrize(
    ("host", "expired", "is_trusted", "words"),
    [
        ("localhost", False, False, "authority"),
        ("localhost", True, True, "has expired"),
        ("other.test", False, True, "for another host"),
    ],
)
def test_a_bad_certificate_is_refused_with_the_reason(serve, here, host, expired, is_trusted, words):
    authority = make_certificate(here, ["authority.test"])
    site = serve({"/": ""}, certificate=make_certificate(here, [host], expired, authority))
    url = site.url.replace("127.0.0.1", "localhost")

    error = fetch(url, ca_file=(authority if is_trusted else make_certificate(here, ["another.test"]))[0])

    assert isinstance(error, FetchError) and words in str(error)
    assert not error.transient and site.hits == []
    expires = fetch(url, verify_tls=False).certificate_expires
    assert (expires < time.time()) is expired


def test_a_client_certificate_in_pem_is_shown(serve, here, monkeypatch):
    monkeypatch.setattr(ec, "generate_private_key", lambda _: rsa.generate_private_key(65537, 2048))  # Wine needs RSA
    own, key = make_certificate(here, ["client.test"])
    site = serve({"/": "welcome"}, certificate=make_certificate(here, ["localhost"]))
    site.socket.context.load_verify_locations(own)
    site.socket.context.verify_mode = ssl.CERT_REQUIRED

    shown = fetch(site.url, verify_tls=False, client_cert=own, client_key=key, client_cert_origins={site.url})

    assert getattr(shown, "body", shown) == b"welcome"
    assert isinstance(fetch(site.url, verify_tls=False), FetchError)


def test_a_folder_of_authorities_in_the_environment_does_not_fail_plain_requests(serve, here, monkeypatch):
    make_certificate(here, ["authority.test"])
    monkeypatch.setenv("SSL_CERT_DIR", str(here))
    assert fetch(serve({"/": ""}).url).status == 200
