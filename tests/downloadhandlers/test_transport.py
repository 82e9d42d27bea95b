"""The HTTP options, through a whole crawl."""

import gzip
import socket
import subprocess
import zlib

import brotli
import pytest

from tests.support import need
from tests.support.certificates import make_certificate
from tests.support.outputs import notices, reasons
from tests.support.site import Reply, links


def test_a_timeout_is_broken_in_scope_and_unverified_outside(serve, quick_crawl):
    other = serve({"/": Reply(wait=30)})
    site = serve({"/": links("/slow", other.url), "/slow": Reply(wait=30)})
    run = quick_crawl(site, timeout=1, retries=0, check_external=True)
    assert (run.found("broken"), run.found("unverified")) == ([site / "slow"], [other / ""])


def test_max_bytes_is_only_for_bodies_that_are_read(serve, quick_crawl):
    site = serve(
        {"/": links("/at", "/over", "/big.pdf"), "/at": "x" * 2048, "/over": "x" * 2049, "/big.pdf": "x" * 9999}
    )
    assert quick_crawl(site, max_bytes="2KiB").found("too_large") == [site / "over"]


def test_content_codings(serve, quick_crawl):
    codings = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "odd": bytes}
    pages = {
        f"/{name}": Reply(pack(links(f"/in-{name}").encode()), headers={"Content-Encoding": name})
        for name, pack in codings.items()
    }
    pages["/half"] = Reply(gzip.compress(bytes(range(256)) * 9)[:100], headers={"Content-Encoding": "gzip"})
    pages["/denied"] = Reply("not gzip", 403, {"Content-Encoding": "gzip"})
    site = serve(pages | {"/": links(*pages), "/*": ""})
    run = quick_crawl(site)
    assert {f"/in-{name}" for name in codings} <= set(site.requested)
    assert (run.found("broken"), run.found("unverified")) == ([site / "half"], [site / "denied"])


def test_certificates(serve, quick_crawl, tmp_path):
    right, wrong = (make_certificate(tmp_path / name, ["127.0.0.1"]) for name in ("right", "wrong"))
    for name in ("right", "wrong"):
        subprocess.run([need("openssl", "apt install openssl"), "rehash", tmp_path / name], check=True)
    site = serve({"/": ""}, certificate=right)
    refused = quick_crawl(site)
    assert (refused.code, site.hits) == (3, [])
    assert "certificate" in refused.summary["error_urls"][site / ""]
    assert quick_crawl(site, verify_tls=False).code == 0
    assert quick_crawl(site, ca_file=right[0]).code == 0
    assert quick_crawl(site, ca_dir=tmp_path / "right").code == 0
    assert quick_crawl(site, ca_dir=tmp_path / "right", ca_file=wrong[0]).code == 3


def test_bind(serve, quick_crawl):
    with socket.socket() as trial:
        try:
            trial.bind(("127.0.0.7", 0))
        except OSError:
            pytest.skip("this system has one loopback address")
    site = serve({"/": ""})
    quick_crawl(site, bind="127.0.0.7")
    assert {hit.address for hit in site.hits} == {"127.0.0.7"}


def test_proxies_and_no_proxy(serve, quick_crawl):
    proxy, site = serve({"http://*": ""}), serve({"/": links("http://far.test/")})
    login = proxy.url.replace("//", "//me:pass@")
    quick_crawl(site, check_external=True, env={"http_proxy": login, "no_proxy": "127.0.0.1"})
    assert (site.requested, proxy.requested) == (["/"], ["http://far.test/"])
    assert {hit.headers["Proxy-Authorization"] for hit in proxy.hits} == {"Basic bWU6cGFzcw=="}
    assert {hit.headers["Proxy-Authorization"] for hit in site.hits} == {None}


@pytest.mark.parametrize("private_hosts", [None, True])
def test_a_public_site_does_not_lead_to_a_private_address(serve, quick_crawl, private_hosts):
    inner = serve({"/": ""})
    site = serve({"http://mill.test/": links(inner.url)})
    env = site.proxy | {"no_proxy": "127.0.0.1"}
    run = quick_crawl("http://mill.test/", env=env, check_external=True, private_hosts=private_hosts)
    if private_hosts:
        assert inner.requested == ["/"]
    else:
        assert (inner.hits, reasons(run), run.findings) == ([], {inner / "": "private_hosts"}, [])
        assert "private_hosts=true" in notices(run)
