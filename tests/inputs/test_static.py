"""`folder` as a static host: `_redirects`, 404 pages, stubs and the rest of the host."""

import pytest

import crawlkit
from crawlkit.inputs.static import StaticHost
from tests.support.files import write_tree
from tests.support.site import links

SITE = "https://a.test"
RULES = """\
# moved
/handbook      /guide/        301  # for good
/latest/*      /v2/:splat     302
/blog/:year/:name  /posts/:year-:name.html
/store id=:id  /items/:id
/café          /guide/#menu   308
/app/*         /app.html      200
/shadowed      /guide/
/forced.html   /guide/        301!
/gone          /404.html      410
/de-only       /guide/        302  Language=de
/proxy/*       https://api.test:8443/:splat  200
/function      /.netlify/functions/f  200
https://old.test/*  https://a.test/:splat  301!
"""
PAGES = ["guide/index.htm", "app.html", "shadowed.html", "forced.html", "404.html"]


@pytest.fixture(scope="module", params=["utf-8", "utf-8-sig", "utf-16"])
def host(request, tmp_path_factory):
    rules = (RULES if request.param == "utf-8" else RULES.replace("\n", "\r\n").replace("  ", "\t")).encode(
        request.param
    )
    return StaticHost(
        write_tree(tmp_path_factory.mktemp("site"), dict.fromkeys(PAGES, "") | {"_redirects": rules}), SITE
    )


def test_rules(host):
    expected = {
        "/handbook/": (301, "/guide/"),
        "/handbook?a=1": (301, "/guide/?a=1"),
        "/Handbook": (404, None),
        "/latest": (302, "/v2/"),
        "/latest/a/b/": (302, "/v2/a/b/"),
        "/latest-news": (404, None),
        "/blog/2024/hello/": (301, "/posts/2024-hello.html"),
        "/blog/2024": (404, None),
        "/store?id=7": (301, "/items/7"),
        "/store": (404, None),
        "/caf%C3%A9": (308, "/guide/#menu"),
        "/app/settings": (200, "app.html"),
        "/shadowed": (200, "shadowed.html"),
        "/forced.html": (301, "/guide/"),
        "/gone": (410, None),
        "/de-only": (404, None),
        "/proxy/a": (307, "https://api.test:8443/a"),
        "/function": (204, None),
        "/guide": (301, "/guide/"),
        "/guide/": (200, "index.htm"),
    }
    answers = {path: host.lookup(SITE + path) for path in expected}
    assert host.notices == [
        "_redirects has 1 rule that crawlkit cannot apply, as it is only for some visitors: line 11"
    ]
    assert expected == {
        path: (
            served.status,
            served.file.name if served.file else served.location and served.location.removeprefix(SITE),
        )
        for path, served in answers.items()
    }


@pytest.mark.parametrize("rule", ["/p/old /p/new", "/old /new", "/old /p/new"])
def test_a_rule_may_name_the_sub_path_or_not(tmp_path, rule):
    host = StaticHost(write_tree(tmp_path, {"_redirects": rule}), SITE + "/p/")
    assert host.lookup(SITE + "/p/old").location == SITE + "/p/new"


def test_lines_that_are_no_rules_and_catch_alls_get_notices(tmp_path):
    rules = "From To Status\n/a\n/a b\n/a,/b\n/a /b Country=de\n/* /index.html 200\n"
    unread, catch_all = StaticHost(write_tree(tmp_path, {"_redirects": rules}), SITE).notices
    assert unread.endswith("line 1, line 2, line 3, line 4, line 5")
    assert "line 6 answers every unknown URL" in catch_all


def test_a_crawl(tmp_path):
    rules = "/a /nowhere\n/b/* /v3/:splat\n/c/* /guide/:splat\n/d /guide/index.html\n/e /a.pdf\n/f /g\n/g /f\n"
    files = {
        "_redirects": rules + "/app/* /app.html 200\n",
        "index.html": links("guide/", f"{SITE}/other/", f"{SITE}/guide/", "/guide/", "../up", "/p"),
        "404.html": links("lost.css"),
        "stub.html": '<meta http-equiv="refresh" content="0; url=guide/">',
        "slow-stub.html": '<meta http-equiv="refresh" content="5; url=guide/">',
    }
    files |= dict.fromkeys(
        ["guide/index.html", "de/404.html", "fr/404/index.html", "app.html", "a.pdf", "x404.html"], ""
    )
    result = crawlkit.crawl(
        SITE + "/p/", folder=write_tree(tmp_path / "site", files), out=tmp_path / "out", report=False
    )
    places = {
        (finding.kind, finding.url.removeprefix(SITE)): [
            (place.url.removeprefix(SITE), place.line) for place in finding.found_on
        ]
        for finding in result.findings
        if finding.kind != "redirect"
    }
    assert places == {
        ("broken", "/guide/"): [("/p/", 4)],
        ("broken", "/up"): [("/p/", 5)],
        ("broken", "/p/lost.css"): [("/p/404.html", 1)],
        ("broken", "/p/nowhere"): [("/p/_redirects", 1)],
        ("broken", "/p/v3/"): [("/p/_redirects", 2)],
        ("broken", "/p/g"): [("/p/_redirects", 6)],
        ("broken", "/p/f"): [("/p/_redirects", 7)],
        ("orphan", "/p/x404.html"): [],
    }
    assert f"{SITE}/other/" in result.skipped_urls[SITE + "/p/"]
    assert "404" not in (tmp_path / "out/sitemap.xml").read_text()


def test_check_external_asks_the_live_host_about_its_other_paths_alone(tmp_path, serve):
    live = serve({"/other/": "", "/start/": ""})
    files = {"index.html": links(live / "other/", live / "gone/", "/start/"), "start/index.html": ""}
    options = {"folder": write_tree(tmp_path / "site", files), "out": tmp_path / "out", "report": False}
    result = crawlkit.crawl(live / "p/", check_external=True, sitemap_sources="robots,hierarchical", **options)
    broken = [(finding.url, finding.internal) for finding in result.findings if finding.kind == "broken"]
    assert broken == [(live / "gone/", False), (live / "start/", True)]
    assert set(live.counts) == {"/other/", "/gone/", "/start/"}


def test_the_attributes_that_macos_keeps_beside_a_file_are_no_page(tmp_path):
    host = StaticHost(write_tree(tmp_path, {"a.html": "", "._a.html": b"\0\5\26\7\0\2\0\0Mac OS X"}), SITE)
    assert [url for _, url in host.html_pages()] == [f"{SITE}/a.html"]
