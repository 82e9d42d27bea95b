"""`broken` means that a visitor meets a dead end."""

from itertools import repeat

import pytest

from tests.support.site import Reply, links, redirect


def stub(target):
    return f'<meta http-equiv="refresh" content="0; url={target}">'


def messages(run, kind):
    return {finding["url"]: finding["message"] for finding in run.findings if finding["kind"] == kind}


def test_what_other_sites_answer_to_bots_is_unverified_but_broken_on_the_site_itself(serve, quick_crawl):
    statuses = (400, 405, 406, 451)
    pages = {f"/{status}": Reply(status=status) for status in (*statuses, 410)}
    other = serve(pages)
    site = serve(pages | {"/": links(*pages, *(other / path for path in pages))})
    run = quick_crawl(site, check_external=True)
    assert run.found("unverified") == [other / str(status) for status in statuses]
    assert set(run.found("broken")) == {other / "410", *(site / path for path in pages)}


def test_an_instant_refresh_is_a_redirect_that_keeps_its_200(serve, quick_crawl):
    pages = {"/old": stub("/new"), "/pinned": stub("/new#here"), "/dead": stub("/gone"), "/new": "<p id=here>"}
    pages |= {"/ping": stub("/pong"), "/pong": stub("/ping")}
    site = serve(pages | {"/": links("/old#here", "/old#nowhere", "/pinned#other", "/dead", "/ping")})
    run = quick_crawl(site)
    assert (run.resources[site / "old"]["status_code"], run.sitemap) == (200, [site / "", site / "new"])
    assert run.found("missing_anchor") == [site / "old#nowhere"]
    assert messages(run, "redirect")[site / "old"] == f"instant refresh to {site / 'new'}"
    assert messages(run, "broken")[site / "ping"].startswith("redirect loop")
    gone = next(finding for finding in run.findings if finding["url"] == site / "gone")
    assert [place["url"] for place in gone["found_on"]] == [site / "", site / "dead"]


def test_an_asset_that_answers_with_a_web_page_is_broken_where_it_is_loaded(serve, quick_crawl):
    shell = Reply("<!doctype html><div id=app></div>", type="text/html")
    other = serve({"/lost.js": shell, "/pixel": Reply(status=204)})
    home = f"""<a href=/lost.png>x</a><img src=/lost.png><img src=/moved.png><script src=/config.php></script>
        <iframe src=/frame></iframe><link rel=icon href="#">
        <script src={other.url}/lost.js></script><img src={other.url}/pixel>"""
    pages = {"/lost.png": shell, "/frame": shell, "/moved.png": redirect("/"), "/config.php": "var a = '<b>'"}
    site = serve(pages | {"/": home})
    run = quick_crawl(site, check_external=True)
    found = {
        each["url"]: [place["tag"] for place in each["found_on"]] for each in run.findings if each["kind"] == "broken"
    }
    assert found == {site / "lost.png": ["img"], site / "moved.png": ["img"], other / "lost.js": ["script"]}


def test_a_bot_challenge_is_unverified_whatever_its_status(serve, quick_crawl):
    labelled = {
        f"/{status}": Reply(links("/solve"), status, {"cf-mitigated": "challenge", "Location": "/solve"})
        for status in (200, 202, 302, 404, 503)
    }
    pages = labelled | {"/markup": '<script id="anubis_challenge">{}</script>' + links("/solve")}
    pages["/interstitial"] = Reply("<script>window._cf_chl_opt = {}</script>", 503)
    pages["/nowhere"] = Reply("<script>var sucuri_cloudproxy_js=''</script>", 307)
    pages["/captcha"] = Reply("<script>window.gokuProps = {}</script>", 405)
    other = serve(pages | {"/sound": "A page"})
    site = serve(pages | {"/": links(*pages, other / "202", other / "markup", other / "sound")})
    run = quick_crawl(site, check_external=True, retries=0)
    assert {finding["kind"] for finding in run.findings} == {"unverified"}
    assert set(run.found("unverified")) == {other / "202", other / "markup", *(site / path for path in pages)}
    assert messages(run, "unverified")[site / "202"] == "a bot challenge by Cloudflare (HTTP 202 Accepted)"
    assert (run.sitemap, site.counts["/solve"], run.summary["unchecked_counts"]) == ([site / ""], 0, {"unverified": 11})
    assert quick_crawl(site / "markup").code == 3


@pytest.mark.parametrize(
    "answer",
    [Reply("Down", 503, fault="cut"), Reply("x" * 200_000, 503), Reply(repeat(b"x" * 999), 503)],
    ids=["cut", "long", "endless"],
)
def test_the_body_of_a_503_that_is_no_challenge_changes_nothing(serve, quick_crawl, answer):
    site = serve({"/": links("/a"), "/a": answer})
    assert messages(quick_crawl(site, retries=0), "broken") == {site / "a": "HTTP 503 Service Unavailable"}


def test_referer_follows_the_default_policy_unless_the_link_hides_it(serve, quick_crawl):
    other = serve({"/*": ""})
    page = (
        links(other / "told")
        + f"<a rel=noreferrer href={other.url}/hidden></a><img src=/own.png referrerpolicy=same-origin>"
    )
    site = serve({"/page": page, "/own.png": "png"})
    quick_crawl(site / "page", check_external=True)
    sent = {hit.target: hit.headers["Referer"] for hit in site.page_hits + other.page_hits}
    assert sent == {"/page": None, "/own.png": site / "page", "/told": site / "", "/hidden": None}
