"""robots.txt, in each of its answers."""

import pytest

from crawlkit.store.opening import open_database
from tests.support.certificates import make_certificate
from tests.support.outputs import notices, reasons
from tests.support.site import Reply, links, redirect

RULES = "User-agent: *\nDisallow: /a\n\nUser-agent: crawlkit\nDisallow: /b\n\nUser-agent: heron\nDisallow: /c\n"
PAGES = {"/": links("/a", "/b", "/c"), "/*": ""}


@pytest.mark.parametrize(
    ("options", "forbidden"),
    [({}, "/b"), ({"user_agent": "Heron/2 (grey)"}, "/c"), ({"robots_agent": "egret"}, "/a")],
)
def test_the_group_is_chosen_by_the_product_token(serve, quick_crawl, options, forbidden):
    site = serve(PAGES | {"/robots.txt": RULES})
    assert reasons(quick_crawl(site, **options), site) == {forbidden: "robots"}
    assert (site.counts["/robots.txt"], site.counts[forbidden]) == (1, 0)
    assert {hit.headers["User-Agent"][:5] for hit in site.hits} == {options.get("user_agent", "crawlkit")[:5]}


def test_it_is_not_fetched_when_switched_off(serve, quick_crawl):
    site = serve(PAGES | {"/robots.txt": RULES})
    assert len(quick_crawl(site, robots=False).resources) == 4 and not site.counts["/robots.txt"]


@pytest.mark.parametrize("answer", [Reply(RULES, 401), Reply(RULES, 404), redirect("/robots.txt"), Reply(status=302)])
def test_answers_that_allow_everything(serve, quick_crawl, answer):
    site = serve(PAGES | {"/robots.txt": answer})
    assert (len(quick_crawl(site).resources), site.counts["/robots.txt"]) == (4, 1)


@pytest.mark.parametrize(
    "answer", [Reply(status=500), Reply(status=429), Reply(fault="reset"), Reply("User-agent: *", fault="cut")]
)
def test_answers_that_forbid_everything(serve, quick_crawl, answer):
    site = serve(PAGES | {"/robots.txt": answer})
    assert (quick_crawl(site, retries=1).code, site.requested, site.counts["/robots.txt"]) == (3, [], 2)


def test_it_is_retried_and_followed_through_redirects(serve, quick_crawl):
    site = serve(PAGES | {"/robots.txt": [Reply(status=502), redirect("/rules.txt")], "/rules.txt": "\ufeff" + RULES})
    assert reasons(quick_crawl(site), site) == {"/b": "robots"}


def test_external_links_by_their_hosts_robots_txt(serve, quick_crawl):
    answers = {
        "closed": "User-agent: *\nDisallow: /",
        "failing": Reply(status=500),
        "slow": Reply(wait=30),
        "dead": Reply(fault="reset"),
        "cut": Reply("User-agent: *", fault="cut"),
        "shy": Reply(fault="drop"),
    }
    pages = {f"http://{host}.test/robots.txt": answer for host, answer in answers.items()}
    pages |= {"http://dead.test/": Reply(fault="reset"), "http://shy.test/": "alive"}
    site = serve(pages | {"http://mill.test/": links(*(f"http://{host}.test/" for host in answers))})
    run = quick_crawl("http://mill.test/", env=site.proxy, check_external=True, timeout=1, retries=1)
    assert set(site.requested) == {"http://dead.test/", "http://mill.test/", "http://shy.test/"}
    assert run.resources["http://shy.test/"]["status_code"] == 200
    assert (reasons(run), run.summary["external_robots_skipped"]) == ({"http://closed.test/": "robots"}, 1)
    assert run.found("unverified") == ["http://cut.test/", "http://failing.test/", "http://slow.test/"]
    assert run.found("broken") == ["http://dead.test/"]


def test_a_link_whose_host_hangs_up_is_asked_for_once(serve, quick_crawl):
    other = serve({"/robots.txt": Reply(fault="drop"), "/a": Reply(fault="drop")})
    run = quick_crawl(serve({"/": links(other / "a")}), check_external=True)
    assert (run.found("broken"), other.requested) == ([other / "a"], ["/a"])


def test_a_link_is_not_broken_for_the_handshake_of_its_robots_txt(serve, quick_crawl, tmp_path):
    other = serve({"/a": "A"}, certificate=(certificate := make_certificate(tmp_path, ["127.0.0.1"])))
    refusals, no_tls = iter([True]), serve({}).url.replace("http:", "https:") + "/a"
    other.verify_request = lambda *_: not next(refusals, False)
    site = serve({"/": links(other / "a", no_tls)})
    run = quick_crawl(site, check_external=True, retries=0, ca_file=certificate[0], timeout=2)
    assert (run.found("broken"), other.requested) == ([no_tls], ["/a"])


def test_a_forbidden_start_url_names_the_line_of_its_group(serve, quick_crawl):
    site = serve(PAGES | {"/robots.txt": RULES})
    run = quick_crawl(site / "b")
    with open_database(run.out) as database:
        assert database.get("failure").endswith(f"the group that begins on line 4 of {site / 'robots.txt'}")


def test_a_larger_crawl_delay_wins(serve, quick_crawl):
    site = serve(PAGES | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.3"})
    run = quick_crawl(site, delay=0.01)
    assert site.page_hits[-1].time - site.hits[0].time > 4 * 0.3 - 0.15
    assert "Crawl-delay of 0.3 s, so the crawl will take 5 minutes" in notices(run)


@pytest.mark.parametrize("options", [{}, {"robots": False, "sitemap_sources": "robots"}])
def test_a_link_to_it_costs_no_second_request(serve, quick_crawl, options):
    site = serve({"/": links("/robots.txt"), "/robots.txt": RULES})
    assert quick_crawl(site, **options).resources[site / "robots.txt"]["status_code"] == 200
    assert site.counts["/robots.txt"] == 1


@pytest.mark.parametrize(("second", "skipped"), [(RULES, {"/b": "robots"}), (None, {})], ids=["rules", "loop"])
def test_a_redirect_that_sets_a_cookie_earns_the_file_one_more_try(serve, quick_crawl, second, skipped):
    gate = redirect("/robots.txt", 302, **{"Set-Cookie": "seen=1"})
    site = serve(PAGES | {"/robots.txt": [gate, second or gate]})
    assert reasons(quick_crawl(site), site) == skipped
    assert [hit.headers["Cookie"] for hit in site.hits if hit.target == "/robots.txt"] == [None, "seen=1"]
