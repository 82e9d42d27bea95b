"""With credentials, a link is followed only where `visit` or `read_only` allows it."""

import shlex

import pytest

from crawlkit import OptionError
from crawlkit.auth.visit import VisitPattern, pattern_for
from tests.support.site import Reply, links, redirect

HOME = "http://site.test"


@pytest.mark.parametrize(
    ("pattern", "allowed", "refused"),
    [
        ("/orders/*/", "/orders/1/ /orders/1/?", "/orders/1 /orders/1/ship/ /orders/1/?claim /Orders/1/"),
        ("/wiki/**?page&sort", "/wiki/ /wiki/a/b?sort=1&page", "/wiki /wiki/a?page=1&do=x /wiki/a?page=1;do"),
        ("/**?*", "/ /a/b?x=1&y /#/route?z", ""),
        ("/a?f_*", "/a?f_size=1", "/a?size=1"),
        ("/設定/a b", "/%E8%A8%AD%E5%AE%9A/a%20b", "/a"),
        ("/a/*", "/a/b%2Fc", "/a%2Fb /a/b#/stop"),
        ("/app#/orders/*?page", "/app#/orders/1?page=2", "/app#/orders/1/ship /app#/orders/1?ship"),
        ("/a.b+(c)", "/a.b+(c)", "/axb+(c)"),
    ],
)
def test_patterns(pattern, allowed, refused):
    targets = [*allowed.split(), *refused.split()]
    assert [target for target in targets if VisitPattern(pattern).matches(HOME + target)] == allowed.split()


@pytest.mark.parametrize("target", ["/t/12/?take", "/a/**?b*=1", "/%E8%A8%AD?a%5B%5D=1&b", "/a'b;c?=1", "/#/x/3?y=1"])
def test_a_proposed_pattern_allows_its_url_and_no_other_name(target):
    pattern = VisitPattern(pattern_for(HOME + target))
    assert pattern.matches(HOME + target) and not pattern.matches(HOME + "/a/stop?bomb=1")


@pytest.mark.parametrize(("visit", "cause"), [("wiki/**", "must begin with /"), ("/?do=view", "name it alone")])
def test_a_bad_pattern(quick_crawl, visit, cause):
    with pytest.raises(OptionError, match=f"visit: .*{cause}"):
        quick_crawl(HOME, auth="ann:pw", visit=visit)


def desk(serve, **more):
    menu = '<a href="/orders/1/">First order</a>' + links("/orders/2/", "/jobs?do=flushall")
    pages = {"/": f'<link rel="stylesheet" href="/a.css"><iframe src="/frame"></iframe>{menu}'}
    pages |= {"/a.css": "p { background: url(/moved.png) }", "/moved.png": redirect("/a.png")}
    pages |= {"/frame": links("/stop"), "/orders/1/": links("/orders/1/?claim", "/orders/3/"), "/*": Reply()}
    return serve(pages | more)


UNCLICKED = ["/", "/a.css", "/a.png", "/frame", "/moved.png"]


def test_the_advice_can_be_pasted_into_a_resume(serve, crawl, quick_crawl):
    site = desk(serve)
    run = crawl(site, auth="ann:pw", quiet=True)
    assert (run.code, run.summary["finish_reason"], site.requested) == (3, "unapproved", UNCLICKED)
    first, *others = (line for line in run.output.splitlines() if line.startswith("  --visit"))
    assert first == """  --visit '/orders/*/'    # 2 URLs: "First order", "/orders/2/\"""" and len(others) == 2
    assert "--read-only" in run.output

    run = quick_crawl(resume=True, auth="ann:pw", visit=shlex.split(first, comments=True)[1])
    assert (run.code, run.summary["unchecked_counts"]) == (0, {"unapproved": 3})
    assert site.requested == [*UNCLICKED, "/orders/1/", "/orders/2/", "/orders/3/"]
    assert run.resources[site / "orders/3/"]["depth"] == 2

    run = quick_crawl(resume=True, auth="ann:pw", visit="/stop")
    assert (run.code, site.counts["/stop"], run.summary["notices"]) == (0, 1, [])


def test_what_was_queued_is_not_requested_once_the_permission_is_taken_back(serve, quick_crawl):
    site = desk(serve, **{"/a.css": Reply(wait=30)})
    assert quick_crawl(site, auth="ann:pw", read_only=True, concurrency=1, max_seconds=1).summary["pending"] > 3
    site.pages["/a.css"] = ""
    assert quick_crawl(resume=True, auth="ann:pw", read_only=False).code == 3
    assert set(site.requested) == {"/", "/a.css", "/frame"}


def test_a_page_that_is_no_longer_allowed_is_not_probed(serve, quick_crawl):
    site = serve({"/": links("/stop", "/failing"), "/stop": "Stopped", "/failing": Reply(wait=30)})
    quick_crawl(site, auth="ann:pw", read_only=True, max_seconds=3)
    site.pages["/failing"] = Reply(status=500)
    run = quick_crawl(resume=True, auth="ann:pw", read_only=False, visit="/failing")
    assert (run.found("broken"), set(site.probes)) == ([site / "failing"], {"/"})


def test_sitemap_entries_and_a_refresh_need_no_permission(serve, quick_crawl):
    site = serve({"/": '<meta http-equiv="refresh" content="0; url=/home">', "/*": "A page"})
    site.pages["/sitemap.xml"] = f"{site / 'listed'}\n"
    run = quick_crawl(site, cookies="sid=1", sitemap_sources=site / "sitemap.xml")
    assert (run.code, site.requested) == (0, ["/", "/home", "/listed", "/sitemap.xml"])


def test_credentials_reach_no_link_by_way_of_another_scope(serve, quick_crawl):
    site = serve({"/*": "A page"})
    other = serve({"/short": redirect(site / "docs/stop")}, host="127.0.0.2")
    site.pages["/docs/"] = links("/admin/stop", other / "short")
    run = quick_crawl(site / "docs/", auth="ann:pw", stay_under=True, check_external=True)
    assert (run.code, site.requested, other.requested) == (3, ["/docs/"], ["/short"])


def test_host_headers_need_permission_only_on_the_site(serve, quick_crawl):
    other = serve({"/": ""}, host="127.0.0.2")
    site = serve({"/": links("/a", other.url), "/a": ""})
    assert quick_crawl(site, check_external=True, host_headers=f"{other.url} X-Key: 1").code == 0
    assert quick_crawl(site, host_headers=f"{site.url} X-Key: 1").code == 3
    assert (site.counts["/a"], other.counts["/"]) == (1, 1)


def test_a_link_that_another_option_rules_out_needs_no_permission(serve, quick_crawl):
    site = serve({"/": links("/a")})
    for options in ({"max_depth": 0}, {"filters": "regexp exclude /a"}, {"follow": False}):
        assert quick_crawl(site, auth="ann:pw", **options).code == 0


def test_a_pattern_that_does_nothing_is_named(serve, crawl, quick_crawl):
    site = serve({"/": links("/a"), "/a": ""})
    output = crawl(site, auth="ann:pw", visit="/a,/b").output
    assert "visit: no URL matches /a,/b" in output and "No broken links" not in output
    assert "visit has no effect" in quick_crawl(site, visit="/b").summary["notices"][0]
