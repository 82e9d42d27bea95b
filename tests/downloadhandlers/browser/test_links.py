import json

from tests.downloadhandlers.browser.pages import ADD, scripted, targets
from tests.support.site import Reply, links, redirect

SHELL = '<!doctype html><link rel="stylesheet" href="/app.css"><body><script type="module" src="/app.js"></script>'
APP = f"""{ADD}
const {{load}} = await import("/chunk.js");
const view = await load(location.pathname);
document.title = view.title;
setTimeout(() => view.links.forEach((href) => add(href)), 300);
"""
CHUNK = "export const load = async (path) => (await fetch('/api' + path)).json();"
ROUTES = {"/": ["/shop", "/old"], "/shop": ["/", "/shop/hat", "/gone"], "/shop/hat": ["/shop"]}
VIEWS = {"/": "Home", "/shop": "Shop", "/shop/hat": "Hat"}


def test_a_single_page_app_is_mapped_and_each_url_is_requested_once(serve, render, quick_crawl):
    pages = {"/app.js": APP, "/chunk.js": CHUNK, "/app.css": "a {background: url(/a.png)}", "/a.png": "png"}
    for path, hrefs in ROUTES.items():
        pages |= {path: SHELL, f"/api{path}": json.dumps({"title": VIEWS[path], "links": hrefs})}
    site = serve(pages | {"/old": redirect("/shop/hat")})

    run = render(site)

    for path, hrefs in ROUTES.items():
        assert targets(run, site, path) == {*hrefs, "/app.js", "/app.css"}
    assert site.requested == sorted([*pages, "/old", "/gone"])
    assert targets(run, site, "/app.css") == {"/a.png"}
    assert run.resources[site / "old"]["redirects_to"] == site / "shop/hat"
    assert run.found("broken") == [site / "gone"]
    assert [page["title"] for page in run.lines("pages.jsonl")] == list(VIEWS.values())
    assert run.sitemap == [site / path for path in ROUTES]
    assert targets(quick_crawl(site), site) == {"/app.js", "/app.css"}


def test_links_in_every_place_and_from_every_way_to_leave(serve, render):
    script = """
        const outer = document.querySelector("div").attachShadow({mode: "open"});
        const inner = outer.appendChild(document.createElement("p")).attachShadow({mode: "open"});
        add("/shadow", outer);
        setTimeout(() => add("/nested", inner), 1200);
        new Worker("/worker.js").onmessage = (event) => add(event.data);
        alert("hello");
        open("/popup");
        location = "/assigned";
        location.reload();
        history.back();
        document.forms[0].submit();
    """
    before = """<div></div><noscript><a href="/noscript">no</a></noscript><iframe src="/frame"></iframe>
        <img src="/image.png" onerror="this.remove()"><form method="post" action="/posted"></form>
        <meta http-equiv="refresh" content="0; url=/refreshed">
        <span><template shadowrootmode="open"><a href="/declared">x</a></template></span>"""
    expected = ["/shadow", "/nested", "/declared", "/noscript", "/frame", "/image.png", "/worked", "/after"]
    expected += ["/popup", "/assigned", "/refreshed"]
    worker = "fetch('/word').then((answer) => answer.text()).then(postMessage)"
    pages = {"/": scripted(script, before) + links("/after"), "/worker.js": worker, "/word": "/worked"}
    site = serve({path: path.strip("/") for path in expected} | pages)

    run = render(site)

    assert targets(run, site) == set(expected)
    assert site.requested == sorted([*expected, *pages])
    assert set(run.summary["unique_urls"].values()) == {1}


def test_charsets_headers_xhtml_and_a_changed_address(serve, render):
    old = '<meta charset="windows-1251">' + scripted('add("/найти?q=да"); document.title = "Привет \\u2603"')
    xhtml = """<html xmlns="http://www.w3.org/1999/xhtml"><head><script src="/x.js"/></head><body/></html>"""
    site = serve(
        {
            "/": links("/old", "/x", "/bad-x", "/pushed", "/cut"),
            "/old": Reply(old.encode("cp1251"), 203, {"X-Robots-Tag": "noindex"}, type="text/html"),
            "/x": Reply(xhtml, type="application/xhtml+xml"),
            "/x.js": ADD + "onload = () => add('/from-xhtml')",
            "/bad-x": Reply("<html><script></script><p>&</i>" + links("/kept"), type="application/xhtml+xml"),
            "/cut": Reply(scripted("add('/from-cut')") + "<meta", type="text/html"),
            "/pushed": scripted("history.pushState(0, '', '/app/home'); add('about')"),
        }
    )

    run = render(site)

    assert targets(run, site, "/old") == {"/%D0%BD%D0%B0%D0%B9%D1%82%D0%B8?q=%E4%E0"}
    assert run.resources[site / "old"]["status_code"] == 203
    page = next(page for page in run.lines("pages.jsonl") if page["url"] == site / "old")
    assert (page["title"], page["indexable"]) == ("Привет ☃", False)
    assert targets(run, site, "/x") == {"/x.js", "/from-xhtml"}
    assert targets(run, site, "/bad-x") == {"/kept"}
    assert targets(run, site, "/cut") == {"/from-cut"}
    assert targets(run, site, "/pushed") == {"/app/about", "/app/home"}


def test_a_folder_is_rendered_without_a_server(render, tmp_path):
    folder = tmp_path / "public"
    folder.mkdir()
    (folder / "index.html").write_text('<body><script src="app.js"></script>')
    (folder / "app.js").write_text(ADD + "add('about')")
    (folder / "about.html").write_text("About")

    run = render("https://site.test/", folder=folder)

    assert run.resources["https://site.test/"]["refers_to"] == ["https://site.test/about", "https://site.test/app.js"]
    assert not run.findings
