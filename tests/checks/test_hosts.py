"""The checks that judge a whole site or host."""

import pytest

from tests.support.certificates import make_certificate
from tests.support.site import Reply, links


def hiding(count, of):
    paths = [f"/{number}" for number in range(1, of)]
    hidden = Reply("text", headers={"X-Robots-Tag": "noindex"})
    return {"/": links(*paths)} | {path: hidden if number < count else "text" for number, path in enumerate(paths)}


@pytest.mark.parametrize(("count", "of", "fires"), [(8, 10, True), (7, 10, False), (8, 9, False)])
def test_site_noindex(serve, quick_crawl, count, of, fires):
    site = serve(hiding(count, of))
    run = quick_crawl(site, fail_on="site_noindex")
    assert (run.code, run.found("site_noindex")) == ((1, [site / ""]) if fires else (0, []))


def test_site_noindex_is_a_notice_when_the_check_is_off(serve, quick_crawl):
    run = quick_crawl(serve(hiding(9, 10)), fail_on="all")
    assert (run.code, run.findings) == (0, [])
    assert any("nearly every page is marked noindex" in notice for notice in run.summary["notices"])


def test_headers_and_certificates_are_judged_once_a_host(serve, quick_crawl, tmp_path):
    certificate = make_certificate(tmp_path, ["127.0.0.1"])  # it has just under 30 days left
    sound = {"Strict-Transport-Security": "max-age=600", "X-Content-Type-Options": "NoSniff"}
    meta = """<meta http-equiv="Content-Security-Policy" content="default-src 'self'">"""
    bare = serve(
        {"/": Reply(links("/a"), headers={"Strict-Transport-Security": "max-age=0"}), "/a": "a"},
        certificate=certificate,
    )
    careful = serve({"/": Reply(meta, headers=sound)}, certificate=certificate)
    plain = serve({"/": Reply(meta)})
    options = {"url": [bare.url, careful.url, plain.url], "ca_file": certificate[0], "checks": "delivery"}

    run = quick_crawl(**options, check_limits="expiring_certificate=29")
    missing = {f["url"]: f["message"].partition("send ")[2] for f in run.findings if "security" in f["kind"]}
    assert missing == {
        bare / "": "Strict-Transport-Security, Content-Security-Policy, X-Content-Type-Options",
        plain / "": "X-Content-Type-Options",
    }
    assert run.found("expiring_certificate") == []

    run = quick_crawl(**options, check_limits="expiring_certificate=30 days")
    assert run.found("expiring_certificate") == sorted([bare / "", careful / ""])


def test_a_sitemap_that_was_cut_off_proves_nothing_missing(serve, quick_crawl):
    site = serve({"/": links("/a"), "/a": "a"})
    site.pages["/sitemap.xml"] = f"<urlset><url><loc>{site.url}/</loc></url><url><loc>"
    run = quick_crawl(site, checks="missing_from_sitemap", sitemap_sources=site / "sitemap.xml")
    assert run.found("missing_from_sitemap") == []
    assert any("missing_from_sitemap is not checked" in notice for notice in run.summary["notices"])
