"""Sites that scripts build: routes after `#`, and the notice for a crawl without `render`."""

import subprocess

import pytest

from tests.render.pages import notices, scripted
from tests.support import need, runs
from tests.support.namespace import Namespace
from tests.support.site import Reply, links

APP = """
    const route = location.hash.replace(/^#!?\\/?/, "") || "home";
    fetch("/nowhere/menu.txt").then(() => fetch("/menu.txt")).then(() => fetch(`/${route}.txt`))
        .then(async (answer) => document.body.insertAdjacentHTML("beforeend", await answer.text()));
"""


def test_each_route_is_a_page(serve, render):
    guide = '<h2 id="setup"></h2><img src="dead.png">' + links("#/", "#/guide?id=setup", "#setup", "#nothing")
    site = serve(
        {
            "/": scripted(APP),
            "/menu.txt": "",
            "/home.txt": links("#/guide#setup", "#!missing", "#!", "#/posts/3/delete")
            + '<img src=x.png onerror=0 onload="fetch(`/logout`)">',
            "/guide.txt": guide,
            "/x.png": Reply("png"),
        }
    )
    run = render(site, auth="ann:pw")
    assert {url for url in run.resources if "#" in url} == {site / "#/guide", site / "#!missing"}
    assert {(each["kind"], each["url"], each["found_on"][0]["url"]) for each in run.findings} == {
        ("broken", site / "dead.png", site / "#/guide"),
        ("broken", site / "missing.txt", site / "#!missing"),
        ("missing_anchor", site / "#/guide#nothing", site / "#/guide"),
    }
    assert (run.sitemap, run.skipped) == ([site / ""], {site / "#/posts/3/delete"})
    assert "/logout" not in site.requested and any("/logout is not loaded" in notice for notice in notices(run))
    assert not any("#" in hit.target + hit.headers.get("Referer", "") for hit in site.hits)


@pytest.mark.parametrize(
    ("page", "is_noticed"),
    [
        (scripted("", links("#/guide", "http://elsewhere.invalid/")), True),
        (scripted("", links("/a")), False),
        ('<script type="application/ld+json">{}</script>', False),
    ],
)
def test_a_start_page_with_scripts_and_no_links(serve, quick_crawl, capsys, page, is_noticed):
    run = quick_crawl(serve({"/": page, "/a": "A page"}), quiet=False)
    assert run.code == 0
    assert any("render=true" in notice for notice in notices(run)) == is_noticed
    assert ("No broken links" in capsys.readouterr().out) != is_noticed


DOCSIFY = {
    "index.html": """<!doctype html><meta charset="utf-8"><div id="app"></div>
        <script>window.$docsify = {loadSidebar: true}</script>
        <script src="node_modules/docsify/lib/docsify.min.js"></script>""",
    "_sidebar.md": "- [Home](/)\n- [Guide](guide/start.md)",
    "README.md": "# Home\n\n## Welcome",
    "guide/start.md": "# Guide\n\n## Setup\n\n![A map](map.png)\n\n[More](guide/gone.md)",
}


@pytest.mark.slow
def test_docsify(chromium, tmp_path):
    root = tmp_path / "docs"
    for name, text in DOCSIFY.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    install = [need("npm", "apt install npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run([*install, "--prefix", root, "docsify@4.13.1"], check=True, capture_output=True)
    url = "http://127.0.0.1:8080/"
    with Namespace() as namespace:
        server = [runs.SCRAPY[0], "-m", "http.server", "8080", "--bind", "127.0.0.1", "--directory", root]
        namespace.serve(*server, port=8080, log=tmp_path / "server.log")
        plain = namespace.crawl(url, tmp_path / "plain")
        run = namespace.crawl(url, tmp_path / "out", render=True)
    assert plain.code == 0 and "render=true" in plain.output and "No broken links" not in plain.output
    assert {(each["kind"], each["url"], each["found_on"][0]["url"]) for each in run.findings} == {
        ("broken", f"{url}guide/map.png", f"{url}#/guide/start"),
        ("broken", f"{url}guide/gone.md", f"{url}#/guide/gone"),
    }
    assert sorted(page for page in run.resources if "#" in page) == [f"{url}#/guide/gone", f"{url}#/guide/start"]
    assert run.sitemap == [url]


def test_a_route_of_a_folder_survives_a_redirect(render, tmp_path):
    (tmp_path / "site/app").mkdir(parents=True)
    (tmp_path / "site/index.html").write_text(links("/app#/two"))
    (tmp_path / "site/app/index.html").write_text(scripted('if (location.hash == "#/two") add("gone")'))
    assert render(folder=tmp_path / "site").found("broken") == ["http://localhost/app/gone"]
