from itertools import count

import pytest

from crawlkit.parsing.not_found import is_not_found_message
from tests.support.files import write_tree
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


MISSING = layout("Page not found", "<p>Try the search, or start again from the top.")


def probes(site):
    return [path.partition("crawlkit-probe")[0] for path in site.requested if "crawlkit-probe" in path]


def test_by_default_nothing_is_probed_unless_a_page_says_that_it_was_not_found(serve, quick_crawl):
    site = serve(REAL | {"/help": layout("What to do about 404 Not Found errors", "<p>Search."), "/*": SORRY})
    assert quick_crawl(site).findings == []
    assert site.requested == ["/", "/dead", "/help", "/tools"]


@pytest.mark.parametrize("status", [200, 404, 410])
def test_the_answer_to_a_probe_confirms_it_whatever_its_status(serve, quick_crawl, status):
    site = serve(REAL | {"/dead": MISSING, "/*": Reply(MISSING, status)})
    run = quick_crawl(site, profile="ci")
    assert (run.code, run.found("soft_404"), probes(site)) == (1, [site / "dead"], ["/"])
    assert site / "dead" not in run.sitemap


def test_a_section_has_its_own_not_found_page_and_an_article_only_its_title(serve, quick_crawl):
    article = layout("Module not found", "<p>Install it into the right environment.")
    pages = {"/": links("/shop/1", "/shop/2", "/q/7/module", "/404.html"), "/shop/*": MISSING, "/q/7/*": article}
    site = serve(pages | {"/404.html": MISSING})
    run = quick_crawl(site)
    assert (run.found("soft_404"), probes(site)) == ([site / "shop/1", site / "shop/2"], ["/", "/q/", "/shop/"])
    assert run.sitemap == [site / "", site / "q/7/module"]


@pytest.mark.parametrize("off", [{"check_soft_404": False}, {"skip_checks": "soft_404"}])
def test_it_can_be_turned_off(serve, quick_crawl, off):
    site = serve(REAL | {"/*": MISSING})
    assert (quick_crawl(site, profile="ci", **off).code, probes(site)) == (0, [])


def test_naming_it_compares_every_page_with_a_real_404_too(serve, quick_crawl):
    site = serve(REAL | {"/dead": SORRY, "/*": Reply(SORRY, 404)})
    assert quick_crawl(site, checks="soft_404").found("soft_404") == [site / "dead"]


def test_a_page_that_has_not_changed_is_still_one(serve, quick_crawl):
    def dead(hit):
        return Reply(status=304) if hit.headers["If-None-Match"] else Reply(MISSING, headers={"ETag": '"1"'})

    site = serve(REAL | {"/dead": dead, "/*": MISSING})
    for _ in range(2):
        assert quick_crawl(site, incremental=True).found("soft_404") == [site / "dead"]


def test_the_not_found_page_of_a_folder_is_no_dead_link(quick_crawl, tmp_path):
    files = {"index.html": links("/dead"), "oops.html": MISSING, "_redirects": "/* /oops.html 200"}
    write_tree(tmp_path / "public", files)
    run = quick_crawl("https://site.test/", folder=tmp_path / "public")
    assert run.found("soft_404") == ["https://site.test/dead"]


def test_what_a_title_has_to_say():
    saying = [
        "404",
        "Error 404 - Shop",
        "Shop | Not Found",
        "Oops! That page can’t be found.",
        "ページが見つかりません",
    ]
    saying += ["Seite nicht gefunden – Laden", "We couldn't find that product", "This page doesn't exist"]
    others = ["Page 404", "Peugeot 404 for sale", "404 ways to cook", "Lost and found", "Not found in any shop", None]
    assert [text for text in saying + others if is_not_found_message(text)] == saying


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
    assert quick_crawl(serve({"/app.js": "", "/*": shell}), check_soft_404=True).found("soft_404") == []


def test_a_soft_404_gets_a_suggestion_and_no_title_check(serve, quick_crawl):
    site = serve(REAL | {"/tools": REAL["/tools"] + links("/Help"), "/*": SORRY})
    run = quick_crawl(site, check_soft_404=True, check_seo=True)
    assert [(f["kind"], f["url"], f["suggestion"]) for f in run.findings] == [
        ("soft_404", site / "Help", site / "help"),
        ("soft_404", site / "dead", None),
    ]
