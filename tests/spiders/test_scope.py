"""Which URLs a crawl requests. Named hosts are reached through the test server, as a proxy."""

import pytest

from tests.support.outputs import notices, reasons
from tests.support.site import Reply, links, redirect

HOME = "http://www.mill.test/"
NEIGHBOURS = ["http://mill.test/", "http://shop.mill.test/", "http://windmill.test/", "http://www.mill.test:81/"]


@pytest.mark.parametrize(
    ("options", "crawled"),
    [({}, []), ({"subdomains": True}, NEIGHBOURS[:2]), ({"domain_regex": "^(www|wind)"}, NEIGHBOURS[2:])],
)
def test_hosts_in_scope(serve, quick_crawl, options, crawled):
    site = serve({HOME: links(*NEIGHBOURS), "http://*": ""})
    run = quick_crawl(HOME, env=site.proxy, **options)
    assert site.requested == sorted([HOME, *crawled])
    assert reasons(run) == {url: "external" for url in NEIGHBOURS if url not in crawled}


def test_a_start_url_is_fetched_though_domain_regex_misses_it(serve, quick_crawl):
    site = serve({HOME: links("/wheel", NEIGHBOURS[1]), "http://*": ""})
    run = quick_crawl(HOME, env=site.proxy, domain_regex="^shop")
    assert site.requested == [NEIGHBOURS[1], HOME]
    assert "domain_regex does not match" in notices(run)


def test_stay_under_takes_its_folder_from_where_the_start_redirects(serve, quick_crawl):
    site = serve({"/guide": redirect("/guide/"), "/guide/": links("one", "/guidebook", "../shop"), "/guide/one": ""})
    run = quick_crawl(site / "guide", stay_under=True)
    assert reasons(run, site) == {"/guidebook": "external", "/shop": "external"}
    assert site.requested == ["/guide", "/guide/", "/guide/one"]


def test_check_external_asks_once_follows_redirects_and_reads_nothing(serve, quick_crawl):
    site = serve(
        {
            HOME: links("http://far.test/a", "http://far.test/a#b", "http://far.test/old"),
            "http://far.test/a": links("/never"),
            "http://far.test/old": redirect("http://farther.test/gone"),
        }
    )
    run = quick_crawl(HOME, env=site.proxy, check_external=True)
    assert site.requested == ["http://far.test/a", "http://far.test/old", "http://farther.test/gone", HOME]
    assert run.found("broken") == ["http://farther.test/gone"]


def test_the_host_where_a_start_url_ends_joins_the_scope(serve, quick_crawl):
    hops = {"http://mill.test/": redirect("http://gate.test/"), "http://gate.test/": redirect(HOME)}
    site = serve(hops | {HOME: links("/wheel", "http://gate.test/other"), HOME + "wheel": ""})
    run = quick_crawl("http://mill.test/", env=site.proxy, filters="regexp exclude gate", max_depth=1)
    assert site.requested == sorted([*hops, HOME, HOME + "wheel"])
    assert "www.mill.test is crawled too" in notices(run)


@pytest.mark.parametrize("check_external", [False, True])
def test_links_met_before_their_host_joins_the_scope_are_crawled(serve, quick_crawl, check_external):
    site = serve(
        {
            "http://blog.test/": links(HOME + "early"),
            "http://mill.test/": Reply(status=301, headers={"Location": HOME}, wait=0.4),
            HOME: "",
            HOME + "early": links("behind"),
            HOME + "behind": "",
        }
    )
    run = quick_crawl(["http://blog.test/", "http://mill.test/"], env=site.proxy, check_external=check_external)
    assert run.resources[HOME + "behind"]["depth"] == 2


def test_a_start_chain_is_followed_though_a_link_got_to_one_of_its_hops_first(serve, quick_crawl):
    site = serve(
        {
            "http://mill.test/": links("/hop"),
            "http://mill.test/late": Reply(status=301, headers={"Location": "/hop"}, wait=0.4),
            "http://mill.test/hop": redirect(HOME),
            HOME: links("/wheel"),
            HOME + "wheel": "",
        }
    )
    run = quick_crawl(["http://mill.test/", "http://mill.test/late"], env=site.proxy)
    assert run.resources[HOME + "wheel"]["depth"] == 1
    assert max(site.counts.values()) == 1


def test_urls_file_checks_redirects_without_widening_the_scope(serve, quick_crawl, tmp_path):
    site = serve({HOME + "a": redirect("http://new.test/a"), HOME + "b": redirect("/c"), "http://*": links("/more")})
    (tmp_path / "moves.csv").write_text(f"from,to\n{HOME}a,http://new.test/a\n{HOME}b,http://new.test/b\n")
    run = quick_crawl(urls_file=tmp_path / "moves.csv", env=site.proxy)
    assert site.requested == ["http://new.test/a", *(HOME + path for path in ("a", "b", "c", "more"))]
    assert run.found("wrong_redirect") == [HOME + "b"]


def test_without_follow_only_starts_and_their_redirects_are_requested(serve, quick_crawl):
    site = serve({HOME + "a": redirect("http://new.test/"), "http://*": links("/more")})
    quick_crawl([HOME + "a", HOME + "b"], env=site.proxy, follow=False, sitemap_sources="hierarchical")
    assert site.requested == ["http://new.test/", HOME + "a", HOME + "b"]


STOCK = ["/a.TAR.gz", "/b.pdf", "/list?page=2", "/list?sort=up", "/Old/x", "/plain"]


@pytest.mark.parametrize(
    ("filters", "dropped"),
    [
        ("regexp exclude /old/", ["/Old/x"]),
        ("regexp include list\nregexp include plain", ["/a.TAR.gz", "/b.pdf", "/Old/x"]),
        ("get exclude sort", ["/list?sort=up"]),
        ("get include sort", ["/list?page=2"]),
        ("ext exclude tar.gz", ["/a.TAR.gz"]),
        ("ext include pdf", ["/a.TAR.gz"]),
        ("ext skip pdf\nregexp exclude /b", ["/b.pdf"]),
        ("regexp exclude .", STOCK),
    ],
)
def test_filters(serve, quick_crawl, filters, dropped):
    site = serve({"/": links(*STOCK), "/*": ""})
    assert reasons(quick_crawl(site, filters=filters), site) == dict.fromkeys(dropped, "filter")
    assert set(site.requested) == {"/", *STOCK} - set(dropped)


def test_skip_lists_what_is_in_scope_and_allowed(serve, quick_crawl):
    robots = "User-agent: *\nDisallow: /b"
    site = serve({"/": links("/a.pdf", "/b.pdf", "http://far.test/c.pdf"), "/robots.txt": robots})
    assert quick_crawl(site, filters="ext skip pdf").sitemap == [site / "", site / "a.pdf"]
    assert site.requested == ["/"]


@pytest.mark.parametrize(
    ("options", "left"), [({"ignore_query": True}, "/item"), ({"drop_params": "utm_*,sid"}, "/item?id=4")]
)
def test_parameters_are_dropped_from_links_but_not_from_redirects(serve, quick_crawl, options, left):
    site = serve({"/": links("/item?utm_x=1&id=4", "/item?id=4&sid=9", "/go"), "/go": redirect("/in?sid=1")})
    quick_crawl(site, **options)
    assert site.requested == ["/", "/go", "/in?sid=1", left]


def test_nofollow(serve, quick_crawl):
    site = serve(
        {
            "/": '<a rel="NoFollow" href=/shy>.</a><a rel=nofollow href=/meta>.</a>' + links("/meta", "/head", "/bot"),
            "/meta": '<meta name=robots content="none">' + links("/m"),
            "/head": Reply(links("/h"), headers={"X-Robots-Tag": "nofollow"}),
            "/bot": Reply(links("/b"), headers={"X-Robots-Tag": "otherbot: nofollow"}),
        }
    )
    assert reasons(quick_crawl(site, nofollow=True), site) == dict.fromkeys(["/shy", "/m", "/h"], "nofollow")
    assert reasons(quick_crawl(site)) == {}


def test_max_depth_goes_by_the_shortest_path_though_it_answers_last(serve, quick_crawl):
    chain = {"/a": links("/b"), "/b": links("/c"), "/c": links("/d"), "/d": links("/e")}
    site = serve({"/": links("/a", "/slow"), "/slow": Reply(links("/c"), wait=0.4), **chain})
    run = quick_crawl(site, max_depth=3)
    assert (run.resources[site / "d"]["depth"], reasons(run, site)) == (3, {"/e": "max_depth"})


@pytest.mark.parametrize("limit", [1, 7, 20])
def test_max_pages_is_exact(serve, quick_crawl, limit):
    pages = {f"/r{n}": redirect(f"/p{n}") for n in range(20)} | {"/robots.txt": "User-agent: *\nDisallow: /x"}
    home = links(*(f"/{kind}{n}" for n in range(20) for kind in "xr"))
    site = serve(pages | {"/": [Reply(status=500), home], "/*": ""})
    run = quick_crawl(site, max_pages=limit)
    assert len(set(site.requested)) == len(run.resources) == limit
    assert (run.code, run.summary["finish_reason"], run.summary["interrupted"]) == (0, "max_pages", False)


def test_traps_by_shape(serve, quick_crawl):
    traps = ["/a" * 6, "".join(f"/{n}" for n in range(51)), "/long?" + "x" * 4096]
    near_misses = ["/a" * 5, "".join(f"/{n}" for n in range(50))]
    site = serve({"/": links(*traps, *near_misses), "/*": ""})
    assert set(quick_crawl(site).found("trap")) == {site / path for path in traps}
    assert site.requested == sorted(["/", *near_misses])


def test_echoes_end_with_one_finding(serve, quick_crawl):
    site = serve({"/*": links(*(f"{letter}/" for letter in "abcdefgh"))})
    run = quick_crawl(site, max_pages=3000)
    assert (run.summary["finish_reason"], len(run.found("trap"))) == ("finished", 1)
    assert len(run.resources) < 500


def test_echoes_end_without_detect_traps_and_despite_a_query_link(serve, quick_crawl):
    site = serve({"/*": links("north/", "south/", "east/", "?print=1")})
    run = quick_crawl(site, max_pages=500, detect_traps=False)
    assert (run.summary["finish_reason"], len(run.found("trap"))) == ("finished", 1)


def test_pages_that_share_a_menu_are_no_echoes(serve, quick_crawl):
    site = serve({"/": links(*(f"n{n}/" for n in range(120))), "/*": links("../", "notes")})
    run = quick_crawl(site)
    assert (len(run.resources), run.found("trap")) == (241, [])


def test_max_variants_ends_a_calendar(serve, quick_crawl):
    site = serve({"/days?*": lambda hit: links(f"?d={int(hit.target.partition('=')[2]) + 1}")})
    run = quick_crawl(site / "days?d=1", max_variants=5)
    assert (len(site.requested), run.found("trap")) == (5, [site / "days?d=6"])


def test_max_variants_also_caps_links_that_had_to_wait(serve, quick_crawl):
    site = serve({"/": links("/list"), "/list": links(*(f"/find?q={n}" for n in range(230))), "/find*": ""})
    run = quick_crawl(site, max_variants=210)
    assert (len(run.found("trap")), run.summary["unchecked_counts"]) == (1, {"max_variants": 19, "trap": 1})


def test_without_max_variants_a_notice_names_the_path(serve, quick_crawl):
    site = serve({"/": links(*(f"/find?q={n}" for n in range(1001)))})
    assert f"{site / 'find'} has passed 1,000" in notices(quick_crawl(site, max_pages=1))


def test_urls_are_requested_once_and_as_a_browser_writes_them(serve, quick_crawl):
    distinct = ["/a?", "/a", "/A", "/a/", "//a", "/a;", "/q?x=[1]|2", "/q?a=1&b=2", "/q?b=2&a=1", "/~me", "/%2F"]
    site = serve({"/*": ""})
    site.pages["/"] = links(*(site.url + path for path in distinct), "/%7eme", "/%2f", "/./a#part")
    quick_crawl(site)
    assert site.requested == sorted(["/", *distinct])
