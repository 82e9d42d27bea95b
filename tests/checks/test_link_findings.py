"""Findings about links: what is reported, and on which page, line and link."""

import pytest

from tests.support.certificates import make_certificate
from tests.support.site import Reply, links, redirect


def only(run, kind):
    (finding,) = (finding for finding in run.findings if finding["kind"] == kind)
    return finding


def places(finding):
    return [(link["url"], link["text"], link["tag"], link["line"]) for link in finding["found_on"]]


def test_a_sound_site_has_no_findings(serve, quick_crawl):
    site = serve({"/": "<title>Home</title>" + links("/a#x"), "/a": '<title>A</title><p id="x">'})
    run = quick_crawl(site, profile="audit", skip_checks="content,delivery", fail_on="all")
    assert (run.code, run.findings) == (0, [])


def test_broken_lists_every_referrer(serve, quick_crawl):
    site = serve(
        {
            "/": '<a href="/b">B</a>\n<a href="/gone">Old\n  <b>news</b></a>\n<link rel=stylesheet href=/s.css>',
            "/b": '\n\n<iframe src="gone"></iframe>\n<a href="./gone#part">Again</a>',
            "/s.css": "\nbody { background: url(/gone) }",
        }
    )
    finding = only(quick_crawl(site), "broken")
    assert (finding["url"], finding["message"]) == (site / "gone", "HTTP 404 Not Found")
    assert places(finding)[:3] == [
        (site / "", "Old news", "a", 2),
        (site / "b", "", "iframe", 3),
        (site / "b", "Again", "a", 4),
    ]
    assert (finding["found_on"][3]["url"], finding["found_on"][3]["line"]) == (site / "s.css", 2)
    assert finding["found_on_count"] == 4


def test_each_kind_of_failure(serve, quick_crawl):
    broken = {f"/{status}": Reply(status=status) for status in (400, 404, 410, 500, 503)} | {
        "/drop": Reply(fault="drop"),
        "/cut": Reply("<p>half", fault="cut"),
        "/slow": Reply(wait=30),
        "/nowhere": Reply(status=302),
        "/not-gzip": Reply("<p>plain", headers={"Content-Encoding": "gzip"}),
    }
    unverified = {f"/{status}": Reply(status=status) for status in (401, 403, 407, 429, 999)}
    site = serve({"/": links(*broken, *unverified)} | broken | unverified)
    run = quick_crawl(site, retries=0, timeout=2)
    assert run.found("broken") == sorted(site / path for path in broken)
    assert run.found("unverified") == sorted(site / path for path in unverified)
    assert all([place[0] for place in places(finding)] == [site / ""] for finding in run.findings)


def test_other_sites_are_judged_only_when_asked(serve, quick_crawl):
    other = serve({"/slow": Reply(wait=30)})
    site = serve({"/": links(other / "gone", other / "slow")})
    assert quick_crawl(site).findings == []
    run = quick_crawl(site, check_external=True, retries=0, timeout=1)
    assert [(f["kind"], f["url"], f["internal"]) for f in run.findings] == [
        ("broken", other / "gone", False),
        ("unverified", other / "slow", False),
    ]


def test_a_dead_page_behind_redirects_is_traced_to_the_link(serve, quick_crawl):
    site = serve({"/": '\n<a href="/old">Offer</a>', "/old": redirect("/mid"), "/mid": redirect("/gone", 302)})
    run = quick_crawl(site)
    broken, moved = only(run, "broken"), only(run, "redirect")
    assert (broken["url"], moved["url"]) == (site / "gone", site / "old")
    assert places(broken) == places(moved) == [(site / "", "Offer", "a", 2)]
    assert moved["message"] == f"301 redirect in 2 hops to {site / 'gone'} (HTTP 404 Not Found)"


def test_a_start_url_that_redirects_is_no_finding(serve, quick_crawl):
    assert quick_crawl(serve({"/": redirect("/en/"), "/en/": "hello"})).findings == []


def test_loops_and_long_chains_are_reported_at_their_first_url(serve, quick_crawl):
    chain = {f"/{n}": redirect(f"/{n + 1}") for n in range(5)}
    loop = {"/in": redirect("/a"), "/a": redirect("/b"), "/b": redirect("/a")}
    site = serve({"/": links("/0", "/in"), "/5": "end"} | chain | loop)
    long, looping = quick_crawl(site, max_redirects=3).findings
    assert (long["kind"], long["url"], long["message"]) == ("broken", site / "0", "more than 3 redirects")
    assert (looping["kind"], looping["url"]) == ("broken", site / "in")
    assert looping["message"].startswith("redirect loop")
    assert places(looping) == [(site / "", "/in", "a", 2)]


def test_bad_url_is_the_link_as_written(serve, quick_crawl):
    site = serve({"/": '<a href="mailto:x">Mail</a>\n<a href="http://[oops/">Typo</a>'})
    (finding,) = quick_crawl(site).findings
    assert (finding["kind"], finding["url"]) == ("bad_url", "http://[oops/")
    assert places(finding) == [(site / "", "Typo", "a", 2)]


def test_a_malformed_location_is_found_on_the_redirect(serve, quick_crawl):
    site = serve({"/": '<a href="/old">Old</a>', "/old": redirect("http://[oops/")})
    (finding,) = quick_crawl(site).findings
    assert (finding["kind"], finding["url"]) == ("bad_url", "http://[oops/")
    assert places(finding) == [(site / "old", "", "redirect", None)]


def test_missing_anchors(serve, quick_crawl):
    fine = ["#", "#top", "#!x", "#/x", "#:~:text=x", "/a#id", "/a#name", "/a#caf%C3%A9", "/f.pdf#page=2"]
    site = serve(
        {
            "/": links("#here", "/a#ID", "/old#lost", "/old#id", "/named#overridden", *fine),
            "/a": '<p id="id"><a name="name"></a><p id="café">',
            "/old": redirect("/a"),
            "/named": redirect("/a#id"),
            "/f.pdf": "%PDF",
        }
    )
    run = quick_crawl(site)
    found = {f["url"]: places(f) for f in run.findings if f["kind"] == "missing_anchor"}
    assert found == {
        site / "#here": [(site / "", "#here", "a", 1)],
        site / "a#ID": [(site / "", "/a#ID", "a", 2)],
        site / "old#lost": [(site / "", "/old#lost", "a", 3)],
    }
    assert quick_crawl(site, check_anchors=False).found("missing_anchor") == []


def test_a_missing_anchor_in_a_location_is_found_on_the_redirect(serve, quick_crawl):
    site = serve({"/": '<a href="/faq">FAQ</a>', "/faq": redirect("/help#faq"), "/help": "<p>Help"})
    finding = only(quick_crawl(site), "missing_anchor")
    assert finding["url"] == site / "help#faq"
    assert places(finding) == [(site / "faq", "", "redirect", None)]


def test_mixed_content_is_what_an_https_page_loads(serve, quick_crawl, tmp_path):
    certificate = make_certificate(tmp_path, ["127.0.0.1"])
    plain = serve({})
    page = f'<a href="{plain / "page"}">Fine</a>\n<script src="{plain / "app.js"}"></script>'
    site = serve({"/": page}, certificate=certificate)
    (finding,) = quick_crawl(site, ca_file=certificate[0]).findings
    assert (finding["kind"], finding["url"]) == ("mixed_content", plain / "app.js")
    assert places(finding) == [(site / "", "", "script", 2)]
    assert plain.hits == []


def test_an_https_asset_that_redirects_to_http_is_mixed_content(serve, quick_crawl, tmp_path):
    certificate = make_certificate(tmp_path, ["127.0.0.1"])
    plain = serve({})
    pages = {
        "/": '<a href="/away">Fine</a>\n<img src="/logo.png">',
        "/away": redirect(plain / "page"),
        "/logo.png": redirect("/new.png"),
        "/new.png": redirect(plain / "logo.png"),
    }
    site = serve(pages, certificate=certificate)
    finding = only(quick_crawl(site, ca_file=certificate[0]), "mixed_content")
    assert (finding["url"], places(finding)) == (plain / "logo.png", [(site / "", "", "img", 2)])


def test_trap_and_too_large(serve, quick_crawl):
    endless = "/x" * 7
    site = serve({"/": links(endless, "/big", "/big.png"), "/big": "x" * 5000, "/big.png": "x" * 5000})
    run = quick_crawl(site, max_bytes=2000)
    assert [(f["kind"], f["url"], places(f)) for f in run.findings] == [
        ("too_large", site / "big", [(site / "", "/big", "a", 2)]),
        ("trap", site / endless, [(site / "", endless, "a", 1)]),
    ]


@pytest.mark.parametrize(
    ("dead", "meant"),
    [
        ("/Prices", "/prices"),
        ("/guide", "/guide/"),
        ("/about.htm", "/about.html"),
        ("/instalation", "/installation"),
        ("/zebra", None),
    ],
)
def test_a_near_miss_gets_a_suggestion(serve, quick_crawl, dead, meant):
    live = dict.fromkeys(("/prices", "/guide/", "/about.html", "/installation"), "page")
    site = serve({"/": links(dead, *live)} | live)
    finding = only(quick_crawl(site), "broken")
    assert finding["suggestion"] == (meant and site / meant)
    assert ("did you mean" in finding["message"]) == bool(meant)


def test_found_on_is_cut_at_a_thousand(serve, quick_crawl):
    finding = only(quick_crawl(serve({"/": links(*["/gone"] * 1200)})), "broken")
    assert finding["found_on_count"] == 1200
    assert [link["line"] for link in finding["found_on"]] == list(range(1, 1001))


def test_a_local_file_is_a_bad_url_only_where_a_visitor_meets_it(serve, quick_crawl):
    head = '<link rel="canonical" href="file:///doc/index.html"><link rel="stylesheet" href="file:///doc/a.css">'
    run = quick_crawl(serve({"/": head + '<a href="file:///doc/b.html">B</a>'}))
    assert run.found("bad_url") == ["file:///doc/a.css", "file:///doc/b.html"]
    assert run.summary["other_scheme_links"] == 1
