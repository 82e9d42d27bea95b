"""The rules of Netlify and Vercel. The expected answers are those of their own parsers and matchers."""

import json
from pathlib import Path

import pytest

from crawlkit.inputs.static import StaticHost
from tests.support.files import write_tree
from tests.support.runs import Run
from tests.support.site import links

SITE = "https://a.test"
PAGES = dict.fromkeys(["index.html", "page.html", "guide/index.html", "admin/index.html", "a.png"], "")


@pytest.fixture
def host_with(tmp_path, monkeypatch):
    """Makes the host of the folder `public`, in a project with these files."""
    monkeypatch.chdir(tmp_path)

    def make(files, url=SITE):
        write_tree(tmp_path, {f"public/{name}": text for name, text in PAGES.items()} | files)
        return StaticHost(tmp_path / "public", url)

    return make


def served(host, path):
    answer = host.lookup(SITE + path)
    place = Path(answer.file).relative_to(host.root).as_posix() if answer.file else answer.location or ""
    return f"{answer.status} {place.removeprefix(SITE)}".strip()


def vercel(**settings):
    return {"vercel.json": json.dumps(settings, indent=2)}


@pytest.mark.parametrize(
    ("rules", "path", "expected", "notice"),
    [
        ("/a?id=3 /b", "/a?id=3", "404", "never matches"),
        ("/a?id=3 /b", "/a", "404", "never matches"),
        ("/a#top /b", "/a", "404", "never matches"),
        ("/a id=3 /b", "/a?id=3", "301 /b", None),
        ("/a id=3 /b", "/a?id=4", "404", None),
        ("/admin/* 200! Role=admin", "/admin/", "200 admin/index.html", None),
        ("/admin 200! Role=admin", "/admin/", "200 admin/index.html", "FROM TO"),
        ("/a /b 302 Country=de", "/a", "404", "some visitors"),
        ("/a /b 200 Sign=KEY", "/a", "404", None),
        ("/a /b 302 now", "/a", "302 /b", None),
        ("/a /b 999", "/a", "404", "status"),
        ("a /b", "/a", "301 /b", None),
        ("/a* /b/:splat", "/abc", "301 /b/bc", None),
        ("/a/*/c /b/:splat", "/a/x/y/c", "301 /b/x/y", None),
        ("/*.html /b", "/x.html", "404", "whole segment"),
        ("/a/:x-y /b/:x-y", "/a/z", "301 /b/z", None),
        ("/.netlify/a /b", "/.netlify/a", "204", "for itself"),
        ("/a mailto:x /b\n/c http://", "/c", "404", "not an http URL"),
        ("/x/* /x/:splat 200\n/* /page.html 404", "/x/lost", "404", None),
        ("/guide/* 200!\n/* /page.html 302!", "/guide/", "200 guide/index.html", None),
    ],
)
def test_a_line_of_redirects(host_with, rules, path, expected, notice):
    host = host_with({"public/_redirects": rules})
    assert served(host, path) == expected
    assert [notice in text for text in host.notices] == ([True] if notice else [])


TOML = """\
[build]
publish = "public/"

# to = "/guide/"
[[redirects]]
from = "/old/*"
to = "/guide/:splat"
status = 302

[[redirects]]
origin = "/shop"
destination = '/items/:id'
params = { id = ":id" }

[[redirects]]
from = "/page.html"
to = "/guide/"
force = true

[[redirects]]
from = "/both"
to = "/guide/"

[[redirects]]
from = "/admin/*"
status = 200
force = true
conditions = { Role = ["admin"] }

[[redirects]]
from = "/app/*"
to = "index.html"
status = "200"

[[redirects]]
from = "/no-target"
"""


@pytest.mark.parametrize(("place", "encoding"), [("", "utf-8"), ("public/", "utf-8-sig"), ("", "utf-16")])
def test_netlify_toml(host_with, place, encoding):
    text = TOML.replace("\n", "\r\n").encode(encoding)
    host = host_with({f"{place}netlify.toml": text, "public/_redirects": "/both /a.png"})
    expected = {
        "/old/a?b": "302 /guide/a?b",
        "/shop?id=7": "301 /items/7",
        "/page.html": "301 /guide/",
        "/both": "301 /a.png",
        "/admin/": "200 admin/index.html",
        "/app/x": "200 index.html",
    }
    assert {path: served(host, path) for path in expected} == expected
    [notice] = host.notices
    assert notice.startswith("netlify.toml has 1 rule") and notice.endswith(": /no-target")
    targets = host.rule_links()[f"{SITE}/netlify.toml"]
    assert [(link.written, link.line) for link in targets] == [
        ("/items/:id", 12),
        ("/guide/", 17),
        ("/guide/", 22),
        ("index.html", 32),
    ]


@pytest.mark.parametrize(
    ("source", "destination", "path", "expected"),
    [
        ("/a", "/b", "/a?q=1", "308 /b?q=1"),
        ("/a", "/b", "/a/", "404"),
        ("/page.html", "/b#c", "/page.html", "308 /b#c"),
        ("/café", "/b", "/caf%C3%A9", "308 /b"),
        ("/old/:path*", "/new/:path*", "/old/a/b.html", "308 /new/a/b.html"),
        ("/old/:path*", "/new/:path*", "/old", "308 /new/"),
        ("/old/:path*", "/new/:path*", "/old/a/", "404"),
        ("/old/:path+", "/new/:path+", "/old", "404"),
        ("/old/:page?", "/new/:page?", "/old/a", "308 /new/a"),
        ("/old/(.*)", "https://b.test:8443/$1", "/old/a/", "308 https://b.test:8443/a/"),
        (r"/post/:id(\d{1,})", "/news?id=:id", "/post/12", "308 /news?id=12"),
        (r"/post/:id(\d{1,})", "/news?id=:id", "/post/x", "404"),
        ("/:path((?!uk/).*)", "/uk/:path*", "/a/b", "308 /uk/a/b"),
        ("/:path((?!uk/).*)", "/uk/:path*", "/uk/b", "404"),
        ("/:name.:type", "/:type/:name", "/a.md", "308 /md/a"),
        ("/a{/}?", "/b", "/a/", "308 /b"),
        (r"/a\(1\)", "/b", "/a(1)", "308 /b"),
    ],
)
def test_a_redirect_of_vercel(host_with, source, destination, path, expected):
    host = host_with(vercel(redirects=[{"source": source, "destination": destination}]))
    assert (served(host, path), host.notices) == (expected, [])


def test_vercel_redirects_then_serves_files_and_functions_and_then_rewrites(host_with):
    redirects = [
        {"source": "/soon", "destination": "/", "permanent": False},
        {"source": "/moved", "destination": "/", "statusCode": 301},
        {"source": "/(.*)", "destination": "https://b.test/$1", "has": [{"type": "host", "value": "www.a.test"}]},
        {"source": "/q", "destination": "/:n", "has": [{"type": "query", "key": "p", "value": r"(?<n>\d+)"}]},
        {"source": "/m", "destination": "/", "missing": [{"type": "query", "key": "p"}]},
    ]
    rewrites = [{"source": "/card", "destination": "/api/og"}, {"source": "/(.*)", "destination": "/"}]
    host = host_with(vercel(redirects=redirects, rewrites=rewrites) | {"api/og.ts": "", "api/user/[id].py": ""})
    expected = {
        "/soon": "307 /",
        "/moved": "301 /",
        "/q?p=12": "308 /12",
        "/q?p=x": "200 index.html",
        "/m": "308 /",
        "/m?p": "200 index.html",
        "/page.html": "200 page.html",
        "/guide": "200 guide/index.html",
        "/card": "204",
        "/api/user/7": "204",
        "/_vercel/insights/script.js": "204",
    }
    assert {path: served(host, path) for path in expected} == expected
    assert ["answers every unknown URL" in notice for notice in host.notices] == [True]


@pytest.mark.parametrize(
    ("settings", "pages", "redirects"),
    [
        ({"cleanUrls": True}, "/ /admin/ /guide/ /page", {"/page.html": "/page", "/guide/index.html": "/guide"}),
        ({"cleanUrls": True, "trailingSlash": True}, "/ /admin/ /guide/ /page/", {"/page": "/page/", "/index": "/"}),
        ({"cleanUrls": True, "trailingSlash": False}, "/ /admin /guide /page", {"/guide/": "/guide"}),
        ({"trailingSlash": True}, "/ /admin/ /guide/ /page.html", {"/guide": "/guide/", "/a.png/": "/a.png"}),
    ],
)
def test_clean_urls_and_final_slashes(host_with, settings, pages, redirects):
    host = host_with(vercel(**settings))
    assert [url.removeprefix(SITE) for _, url in host.html_pages()] == pages.split()
    assert {path: served(host, path).removeprefix("308 ") for path in redirects} == redirects


def redirect(**entry):
    return vercel(redirects=[{"source": "/a", "destination": "/page.html"} | entry])


@pytest.mark.parametrize(
    ("files", "notice"),
    [
        (redirect(source="/a/*"), "its pattern cannot be read: /a/*"),
        (redirect(source="/a?id=3"), "its pattern cannot be read"),
        (redirect(source="/(a"), "its pattern cannot be read"),
        (redirect(source="/([a)"), "its pattern cannot be read"),
        (redirect(has=[{"type": "cookie", "key": "beta"}]), "only for some visitors: /a"),
        (redirect(has=[{"type": "query", "key": "p", "value": {"gt": 1}}]), "its condition"),
        (redirect(destination=None), "Vercel refuses"),
        (vercel(routes=[{"src": "/a", "dest": "/page.html"}]), "only redirects and rewrites are read: routes"),
        (vercel(redirects={"source": "/a"}), "redirects is not a list"),
        ({"vercel.json": '{"redirects": [],}'}, "line 1 column"),
        ({"netlify.toml": "[redirects]\nfrom = '/a'"}, "[[redirects]]"),
        ({"netlify.toml": "[[redirects]]\nfrom = /a"}, "line 2"),
        ({"netlify.toml": TOML.replace("public/", "app"), "app/index.html": ""}, "publishes another folder, app"),
    ],
)
def test_what_cannot_be_applied_gets_a_notice(host_with, files, notice):
    host = host_with(files)
    assert served(host, "/a") == "404"
    assert [notice in text for text in host.notices] == [True], host.notices


def test_vercel_under_a_sub_path(host_with):
    host = host_with(redirect(source="/old/:name", destination="/:name.html"), f"{SITE}/p/")
    assert served(host, "/p/old/page") == "308 /p/page.html"


@pytest.mark.parametrize("mount", ["/", "/p/"])
def test_the_hosts_own_paths_are_not_broken_and_not_called_checked(cli, tmp_path, mount):
    own = ["/.netlify/functions/f", "/_vercel/insights/script.js", "/cdn-cgi/trace", f"/cdn-cgi/image/w=5{mount}a.png"]
    lost = f"/.netlify/images?url={mount}lost.png"
    write_tree(tmp_path / "site", {"index.html": links(*own, lost), "a.png": ""})
    cli("crawl", SITE + mount, "--folder", tmp_path / "site", "--out", tmp_path / "out")
    run = Run(tmp_path / "out", 0)
    assert run.found("broken") == ([SITE + lost] if mount == "/" else [])
    assert run.summary["unchecked_counts"] == ({"hosts_own": 4} if mount == "/" else {"external": 5})


def test_the_pool_has_the_rules_of_the_current_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = [f"/old/{number}" for number in range(30)]
    write_tree(tmp_path, {"public/index.html": links(*old)} | redirect(source="/old/:n", destination="/"))
    cli("crawl", SITE, "--folder", "public", "--workers", 2, "--out", "out")
    run = Run(tmp_path / "out", 0)
    assert (run.found("broken"), len(run.found("redirect"))) == ([], 30)


def test_one_file_is_one_sitemap_entry(cli, tmp_path):
    spellings = ["/a", "/a.html", "/a.html?x=1", "/b//c.html", "/b/c.html", "/b/", "/b/index", "/alias/a", "/d.html?x"]
    files = dict.fromkeys(["a.html", "b/c.html", "b/index.html", "d.html"], "Alike")
    write_tree(tmp_path / "site", files | {"index.html": links(*spellings), "_redirects": "/alias/* /:splat 200"})
    cli("crawl", SITE, "--folder", tmp_path / "site", "--out", tmp_path / "out")
    listed = [url.removeprefix(SITE) for url in Run(tmp_path / "out", 0).sitemap]
    assert listed == ["/", "/a", "/b/", "/b/c.html", "/d.html?x"]
