"""Credentials stay with their host, and a crawl talks to no one else."""

import json
import sys
from base64 import b64encode

import pytest

from crawlkit.errors import OptionError
from tests.support import runs
from tests.support.site import Reply, links, redirect

GIVEN = {"auth": "miller:oat-9431", "headers": {"X-Key": "rye-2207"}, "cookies": {"visit": "barley-5518"}}
SECRETS = ["oat-9431", b64encode(b"miller:oat-9431").decode(), "rye-2207", "barley-5518"]


def test_credentials_reach_no_other_host_no_log_and_no_file(serve, crawl, tmp_path):
    others = ["http://far.test/", "http://shop.mill.test/", "http://mill.test:81/"]
    site = serve(
        {
            "http://mill.test/": links("/out", "/failing", "http://www.mill.test/", *others),
            "http://mill.test/out": redirect("http://far.test/landing"),
            "http://mill.test/failing": Reply(fault="reset"),
            "http://*": "",
        }
    )
    settings = {"LOG_LEVEL": "DEBUG", "COOKIES_DEBUG": True, "HTTPCACHE_ENABLED": True}
    settings |= {"HTTPCACHE_DIR": tmp_path / "out/cache", "CRAWLKIT_AUTH": GIVEN["auth"]}
    options = GIVEN | {"auth": None, "read_only": True, "check_external": True, "subdomains": True, "logs": "all"}
    run = crawl("http://mill.test/", env=site.proxy, settings=settings, **options)
    assert (run.code, "DEBUG" in run.output, site.counts["http://far.test/landing"]) == (0, True, 1)
    for hit in site.hits:
        trusted = hit.headers["Host"] in ("mill.test", "www.mill.test")
        assert [secret for secret in SECRETS if secret in str(hit.headers)] == (SECRETS[1:] if trusted else [])
    written = run.output.encode() + b"".join(path.read_bytes() for path in run.out.rglob("*") if path.is_file())
    assert [secret for secret in SECRETS if secret.encode() in written] == []


def test_a_crawl_that_had_credentials_resumes_only_with_them(serve, quick_crawl):
    site = serve({"/": Reply(wait=300)})
    quick_crawl(site, headers={"X-Key": "env:MILL_KEY"}, env={"MILL_KEY": "rye"}, max_seconds=0.3)
    with pytest.raises(OptionError, match="headers"):
        quick_crawl(resume=True)
    site.pages["/"] = ""
    assert quick_crawl(resume=True, headers={"X-Key": "env:MILL_KEY"}, max_seconds=0).code == 0
    assert site.hits[-1].headers["X-Key"] == "rye"


# The plain event loop makes its sockets in Python, where an audit hook sees every one. The client reports libcurl's.
WATCHED_CRAWL = """
import json, socket, sys
from scrapy.cmdline import execute
record = open(sys.argv.pop(1), "w", buffering=1)
def watch(event, arguments):
    if event in ("socket.listen", "socket.connect", "socket.sendto"):
        print(json.dumps([event, arguments[1]]), file=record)
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        print(json.dumps([event, arguments[0]]), file=record)
sys.addaudithook(watch)
socket.socket.listen = lambda self, *_: sys.audit("socket.listen", self, self.getsockname())
execute(["scrapy", *sys.argv[1:], "-s", "ASYNCIO_EVENT_LOOP=asyncio.SelectorEventLoop"])
"""


def test_no_port_is_opened_and_no_other_host_contacted(serve, tmp_path):
    cookie = {"Set-Cookie": "visit=1; Domain=mill.test"}
    site = serve({"http://www.mill.test/": Reply(links("/in", "http://far.test/"), headers=cookie), "http://*": ""})
    words = runs.scrapy_command({"url": "http://www.mill.test/", "out": tmp_path / "out"})[len(runs.SCRAPY) :]
    run = runs.run([sys.executable, "-c", WATCHED_CRAWL, tmp_path / "sockets", *words], env=site.proxy)
    assert (run.code, site.hits[-1].headers["Cookie"]) == (0, "visit=1")
    assert {hit.headers["Host"] for hit in site.hits} == {"www.mill.test"}
    events = set((tmp_path / "sockets").read_text().splitlines())
    assert events == {json.dumps(["socket.connect", site.server_address])}
