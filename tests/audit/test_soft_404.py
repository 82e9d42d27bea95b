from itertools import count

import pytest

from tests.support.site import Reply, links, redirect


def layout(title, main):
    return f'<title>{title}</title><nav><a href="/">Shop</a></nav><h1>{title}</h1>{main}<footer>Open daily</footer>'


SORRY = layout("Sorry", "<p>We looked everywhere, but there is no such address on this site.")
REAL = {
    "/": layout("Welcome", "<p>Tools for every garden, large or small.</p>" + links("/tools", "/help", "/dead")),
    "/tools": layout("Tools", "<p>Spades, rakes and shears, forged by hand."),
    "/help": layout("Help", "<p>If a bookmark gives you a 404 or 'page not found', search for the product."),
}
TICKS = count(10_000)


def soft_404s(run):
    return {f["url"]: [link["url"] for link in f["found_on"]] for f in run.findings if f["kind"] == "soft_404"}


@pytest.mark.parametrize(
    "catch_all",
    [
        SORRY,
        lambda hit: layout("Sorry", f"<p>The page <code>{hit.target}</code> could not be found here."),
        lambda hit: layout(f"No results for {hit.target[1:]}", "<p>Check the spelling, or try the search."),
        lambda hit: layout("Sorry", f"<p>There is no such page on this site. Request {next(TICKS)}."),
        REAL["/"],
    ],
    ids=["fixed", "echoes-the-path", "echoes-the-name", "request-id", "shows-the-home-page"],
)
def test_a_catch_all_page(serve, quick_crawl, catch_all):
    site = serve(REAL | {"/*": catch_all})
    run = quick_crawl(site, check_soft_404=True)
    assert list(soft_404s(run)) == [site / "dead"]
    assert site / "" in soft_404s(run)[site / "dead"]
    assert run.sitemap == [site / "", site / "help", site / "tools"]
    assert len(run.resources) == 4, "the probe is no resource"


def test_nothing_is_probed_unless_asked(serve, quick_crawl):
    site = serve(REAL | {"/*": SORRY})
    assert quick_crawl(site).findings == []
    assert site.requested == ["/", "/dead", "/help", "/tools"]


def test_a_site_with_real_404s_has_no_soft_ones(serve, quick_crawl):
    run = quick_crawl(site := serve(REAL | {"/*": Reply(SORRY, 404)}), check_soft_404=True)
    assert [(f["kind"], f["url"]) for f in run.findings] == [("broken", site / "dead")]


@pytest.mark.parametrize("home", ["/", "/index.html", "/en/"])
def test_the_home_page_that_unknown_urls_redirect_to_is_none(serve, quick_crawl, home):
    site = serve(REAL | {home: REAL["/"], "/*": redirect(home, 302)})
    run = quick_crawl(site, check_soft_404=True)
    assert [(f["kind"], f["url"]) for f in run.findings] == [("redirect", site / "dead")]


@pytest.mark.parametrize(
    ("pages", "landing"),
    [
        ({"/*": redirect("/sorry", 302)}, "/sorry"),
        ({"/*": redirect("/404", 302), "/404": redirect("/sorry")}, "/sorry"),
        ({"/*": lambda hit: redirect(f"/sorry?from={hit.target}", 302)}, "/sorry?from=/dead"),
        (
            {"/*": lambda hit: redirect(f"/404?from={hit.target}", 302), "/404*": redirect("/sorry")},
            "/sorry",
        ),
    ],
    ids=["direct", "two-hops", "path-in-the-query", "two-hops-with-a-query"],
)
def test_a_redirect_to_a_not_found_page_is_traced_to_the_link(serve, quick_crawl, pages, landing):
    site = serve(REAL | {"/sorry*": SORRY} | pages)
    run = quick_crawl(site, check_soft_404=True)
    assert soft_404s(run) == {site / landing: [site / ""]}
    assert site / landing not in run.sitemap


def test_a_real_page_of_the_same_script_is_none(serve, quick_crawl):
    site = serve(REAL | {"/*": redirect("/view?id=404"), "/view?id=404": SORRY})
    site.pages |= {"/tools": redirect("/view?id=7"), "/view?id=7": REAL["/tools"]}
    assert list(soft_404s(quick_crawl(site, check_soft_404=True))) == [site / "view?id=404"]


def test_a_slash_added_to_every_url_hides_nothing(serve, quick_crawl):
    site = serve(REAL | {"/*": lambda hit: SORRY if hit.target.endswith("/") else redirect(hit.target + "/")})
    assert soft_404s(quick_crawl(site, check_soft_404=True)) == {site / "dead/": [site / ""]}


def test_listed_urls_are_checked(serve, quick_crawl):
    site = serve(REAL | {"/*": SORRY})
    run = quick_crawl([site / "tools", site / "dead"], follow=False, check_soft_404=True)
    assert soft_404s(run) == {site / "dead": []}


def test_the_shell_of_an_app_is_none(serve, quick_crawl):
    shell = '<title>App</title><div id="root"></div><script src="/app.js"></script><a href="/about"></a>'
    assert quick_crawl(serve({"/app.js": "", "/*": shell}), check_soft_404=True).findings == []


def test_a_soft_404_gets_a_suggestion_and_no_title_check(serve, quick_crawl):
    site = serve(REAL | {"/tools": REAL["/tools"] + links("/Help"), "/*": SORRY})
    run = quick_crawl(site, check_soft_404=True, check_seo=True)
    assert [(f["kind"], f["url"], f["suggestion"]) for f in run.findings] == [
        ("soft_404", site / "Help", site / "help"),
        ("soft_404", site / "dead", None),
    ]
