"""Redirects as resources, their limits, and cookies."""

import csv

import pytest

from tests.support.outputs import reasons
from tests.support.site import Reply, links, redirect


def test_a_target_is_judged_like_any_link(serve, quick_crawl):
    moves = {"/1": "/new", "/2": "/new", "/3": "http://far.test/", "/4": "/secret", "/5": "/x.zip"}
    pages = {path: redirect(target) for path, target in moves.items()}
    site = serve(pages | {"/": links(*moves), "/new": "", "/robots.txt": "User-agent: *\nDisallow: /secret"})
    run = quick_crawl(site, filters="ext exclude zip", max_depth=1)
    assert site.requested == ["/", *moves, "/new"]
    assert reasons(run, site) == {"http://far.test/": "external", "/secret": "robots", "/x.zip": "filter"}
    assert run.resources[site / "3"]["redirects_to"] == "http://far.test/"
    assert run.found("redirect") == [site / path for path in moves]


def test_redirects_that_lead_nowhere(serve, quick_crawl):
    site = serve(
        {
            "/": links("/ping", "/hop/1", "/mute", "/garbled", "/file"),
            "/ping": redirect("/pong"),
            "/pong": redirect("/ping"),
            "/hop/*": lambda hit: redirect(int(hit.target[5:]) + 1),
            "/mute": Reply(status=302),
            "/garbled": redirect("http://[oops/"),
            "/file": redirect("ftp://far.test/x"),
        }
    )
    run = quick_crawl(site, max_redirects=3)
    assert run.found("broken") == [site / "hop/1", site / "mute", site / "ping"]
    assert run.found("bad_url") == ["http://[oops/"]
    assert [path for path in site.requested if "hop" in path] == ["/hop/1", "/hop/2", "/hop/3", "/hop/4"]


def gate(hit):
    return links("/inside") if hit.headers["Cookie"] else redirect("/stamp", 302)


def stamp(hit):
    return redirect("/", 302, **{"Set-Cookie": "stamp=1; Path=/"})


def test_a_redirect_that_sets_a_cookie_earns_one_more_try(serve, quick_crawl):
    site = serve({"/": gate, "/stamp": stamp, "/inside": ""})
    run = quick_crawl(site)
    assert (run.code, run.resources[site / ""]["status_code"], run.found("broken")) == (0, 200, [])
    assert site.requested == ["/", "/", "/inside", "/stamp"]
    assert site.hits[-1].headers["Cookie"] == "stamp=1"


def test_the_one_more_try_is_not_counted_by_max_pages(serve, quick_crawl):
    site = serve({"/": gate, "/stamp": stamp})
    assert quick_crawl(site, max_pages=2).code == 0
    assert site.requested == ["/", "/", "/stamp"]


def test_only_then_is_it_a_loop(serve, quick_crawl):
    site = serve({"/": links("/again"), "/again": redirect("/again", 302, **{"Set-Cookie": "n=1"})})
    assert quick_crawl(site).found("broken") == [site / "again"]
    assert site.counts["/again"] == 2


def test_a_cookie_reaches_its_domain_and_never_a_public_suffix(serve, quick_crawl):
    cookies = ["own=1", "family=1; Domain=mill.co.uk", "everyone=1; Domain=co.uk"]
    others = ["http://shop.mill.co.uk/", "http://rival.co.uk/"]
    site = serve({"http://www.mill.co.uk/": Reply(links(*others), headers={"Set-Cookie": cookies}), "http://*": ""})
    quick_crawl("http://www.mill.co.uk/", env=site.proxy, check_external=True)
    sent = {hit.target: hit.headers["Cookie"] for hit in site.page_hits}
    assert [sent[url] for url in others] == ["family=1", None]


def test_a_gate_with_a_new_token_each_time_gets_only_one_more_try(serve, quick_crawl):
    tries = [redirect(f"/login?state={number}", 302) for number in range(30)]
    site = serve({"/": links("/area"), "/area": tries, "/login*": redirect("/area", 302, **{"Set-Cookie": "n=1"})})
    assert quick_crawl(site).found("broken") == [site / "area"]
    assert site.requested == ["/", "/area", "/area", "/login?state=0", "/login?state=1"]


@pytest.mark.parametrize("opens", [True, False])
def test_the_one_more_try_when_pages_link_to_both_ends_of_the_loop(serve, quick_crawl, opens):
    pages = {
        "/": links("/area", "/login"),
        "/area": [redirect("/login", 302), links("/inside") if opens else redirect("/login", 302)],
        "/login": redirect("/area", 302, **{"Set-Cookie": "n=1"}),
        "/inside": "",
    }
    site = serve(pages)
    assert quick_crawl(site).found("broken") == ([] if opens else [site / "area", site / "login"])
    assert site.requested == ["/", "/area", "/area", *["/inside"] * opens, "/login"]


@pytest.mark.parametrize(("limit", "most_hops"), [(10, 50), (54, 55)])
def test_a_very_long_chain_whose_hops_are_all_linked_is_listed_only_in_part(serve, quick_crawl, limit, most_hops):
    hops = {f"/{number}": redirect(f"/{number + 1}") for number in range(60)}
    site = serve({"/": links(*hops), **hops, "/60": "The end"})
    run = quick_crawl(site, max_redirects=limit)
    assert set(run.found("broken")) == {site / str(number) for number in range(60 - limit)}
    rows = {
        row["source"]: row for row in csv.DictReader((run.out / "redirects.csv").read_text("utf-8-sig").splitlines())
    }
    assert (rows[site / "0"]["hops"], rows[site / "0"]["note"]) == (str(most_hops), "the chain goes on")
    whole = rows[site / str(60 - most_hops)]
    assert (whole["final_url"], whole["note"]) == (site / "60", "")
