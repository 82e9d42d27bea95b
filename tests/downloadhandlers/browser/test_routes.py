"""Sites that scripts build: routes after `#`, and the notice for a crawl without `render`."""

import pytest

from tests.downloadhandlers.browser.pages import notices, scripted
from tests.support.site import Reply, links, redirect

APP = """
    const route = location.hash.replace(/^#!?\\/?/, "") || "home";
    fetch("/nowhere/menu.txt").then(() => fetch("/menu.txt")).then(() => fetch(`/${route}.txt`))
        .then(async (answer) => document.body.insertAdjacentHTML("beforeend", await answer.text()));
"""


def test_each_route_is_a_page(serve, render):
    guide = '<h2 id="setup"></h2><img src="dead.png" onload="fetch(`/votes.json`)">'
    guide += links("#/", "#/guide?id=setup", "#setup", "#nothing")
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
    run = render(site, auth="ann:pw", read_only=True)
    assert {url for url in run.resources if "#" in url} == {site / "#/guide", site / "#!missing"}
    assert {(each["kind"], each["url"], each["found_on"][0]["url"]) for each in run.findings} == {
        ("broken", site / "dead.png", site / "#/guide"),
        ("broken", site / "#!missing", site / ""),
        ("broken", site / "votes.json", site / "#/guide"),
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
    assert any("--render" in notice for notice in notices(run)) == is_noticed
    assert ("No broken links" in capsys.readouterr().out) != is_noticed


def test_a_page_that_its_scripts_leave_is_a_redirect(serve, render):
    leaving = {
        "/routed": "history.replaceState(0, '', '/new')",
        "/left": "location.replace('/new')",
        "/app": "if (!location.hash) location.hash = '#/home'; if (location.hash == '#/old') location.hash = '#/home'",
        "/state": "history.replaceState(0, '', '/state/?page=1#top')",
        "/circle": "history.replaceState(0, '', '/back')",
    }
    pages = {path: scripted(script, links("/")) for path, script in leaving.items()}
    pages["/later"] = '<meta http-equiv="refresh" content="1; url=/new">' + scripted("setTimeout(() => 0, 1500)", "Bye")
    site = serve(pages | {"/": links(*pages, "/app#/old"), "/new": "New", "/back": redirect("/circle")})

    run = render(site)

    assert {each["url"]: each["message"] for each in run.findings} == {
        site / "routed": f"redirect by a script to {site / 'new'}",
        site / "left": f"redirect by a script to {site / 'new'}",
        site / "app#/old": f"redirect by a script to {site / 'app#/home'}",
    }
    assert run.sitemap == [site / path for path in ("", "app", "later", "new", "state")]


def test_a_route_of_a_folder_survives_a_redirect(render, tmp_path):
    (tmp_path / "site/app").mkdir(parents=True)
    (tmp_path / "site/index.html").write_text(links("/app#/two"))
    (tmp_path / "site/app/index.html").write_text(scripted('if (location.hash == "#/two") add("gone")'))
    assert render(folder=tmp_path / "site").found("broken") == ["http://localhost/app/gone"]


def test_a_route_that_shows_the_not_found_page_is_a_soft_404(serve, render):
    script = """const heading = {"": "Home", "#/help": "404 - Not found"}[location.hash] ?? "Page not found";
        document.body.insertAdjacentHTML("afterbegin", `<h1>${heading}</h1>`)"""
    site = serve({"/": scripted(script, links("#/help", "#/gone"))})
    assert render(site).found("soft_404") == [site / "#/gone"]
