"""A page is followed through its redirects when two crawls are compared."""

import json

import pytest

from tests.support.applications.application import prose
from tests.support.site import Reply, links, redirect

NOINDEX = '<meta name="robots" content="noindex">'
NAMES = [
    "sound",
    "hidden",
    "copy",
    "closed",
    "home",
    "dead",
    "loop",
    "short",
    "refreshed",
    "away",
    "down",
    "lone-hidden",
    "lone-short",
]


def article(name, head="", words=120):
    return f"<title>{name}</title>{head}<main><h1 id=top-{name}>{name}</h1><p>{prose(name, words)}</main>"


def by_kind(run, site):
    found = {}
    for each in run.findings:
        message = each["message"].replace(site.url, "")
        found.setdefault(each["kind"], {})[each["url"].removeprefix(site.url)] = message
    return found


@pytest.fixture
def moved(serve, quick_crawl, tmp_path):
    """A site whose pages have all moved, with a fault in most moves. The new `lone` pages have no link."""
    old = {f"/{name}.html": article(name) for name in NAMES}
    site = serve({"/": links(*old), **old})
    quick_crawl(site, out=tmp_path / "old")
    site.pages = {f"/{name}.html": redirect(f"/{name}/") for name in NAMES} | {
        "/robots.txt": "User-agent: *\nDisallow: /closed/",
        "/": links("/sound/", "/hidden/", "/copy/", "/short/", "/refreshed/"),
        "/sound.html": redirect("/sound"),
        "/sound": redirect("/sound/"),
        "/sound/": article("sound").replace("<title>sound", "<title>Renamed"),
        "/hidden/": article("hidden", NOINDEX),
        "/copy/": article("copy", '<link rel="canonical" href="/sound/">'),
        "/closed/": article("closed"),
        "/home.html": redirect("/"),
        "/loop/": redirect("/loop.html"),
        "/short/": "<title>short</title><h1>Text to come</h1>",
        "/refreshed.html": NOINDEX + '<meta http-equiv="refresh" content="0; url=/refreshed/">',
        "/refreshed/": article("refreshed"),
        "/away.html": redirect("https://elsewhere.test/away"),
        "/down/": Reply(status=500),
        "/lone-hidden/": article("lone-hidden", NOINDEX),
        "/lone-short/": "Soon",
    }
    site.hits.clear()
    return site


@pytest.mark.parametrize("old_urls_are_linked", [False, True])
def test_the_faults_of_a_move_are_found_under_the_old_urls(moved, quick_crawl, tmp_path, old_urls_are_linked):
    if old_urls_are_linked:
        moved.pages["/"] += links(*(f"/{name}.html" for name in NAMES))
    run = quick_crawl(moved, baseline=tmp_path / "old", fail_on="changes", retries=0)
    found = by_kind(run, moved)
    assert run.code == 1
    assert found["removed_page"] == {
        "/dead.html": "it was published, and now redirects to /dead/, which answers with HTTP 404 Not Found",
        "/home.html": "it was published, and now redirects to the home page",
        "/loop.html": "it was published, and now redirects in a loop",
    }
    assert {url: message.rpartition(" is ")[2] for url, message in found["lost_indexability"].items()} == {
        "/closed.html": "forbidden by robots.txt",
        "/copy.html": "canonical to /sound/",
        "/hidden.html": "marked noindex",
        "/lone-hidden.html": "marked noindex",
    }
    assert list(found["lost_content"]) == ["/lone-short.html", "/short.html"]
    assert found["lost_content"]["/short.html"].endswith("and now redirects to /short/, which has 3")
    assert "/short.html#top-short" in found["removed_anchor"]
    assert "/closed/" not in moved.requested
    assert any(notice.startswith("removed_page could not check 1 page") for notice in run.summary["notices"])


def test_one_kind_alone_requests_the_old_urls(moved, quick_crawl, tmp_path):
    run = quick_crawl(moved, baseline=tmp_path / "old", fail_on="lost_indexability", retries=0)
    assert moved / "hidden.html" in run.found("lost_indexability")


def test_diff_pairs_old_and_new(moved, quick_crawl, cli, tmp_path):
    out = quick_crawl(moved, baseline=tmp_path / "old", checks="removed_page", retries=0).out
    diff = json.loads(cli("diff", tmp_path / "old", out, "--format", "json").out.replace(moved.url, ""))
    assert {"url": "/sound/", "old_url": "/sound.html"} in diff["pages_moved"]
    assert diff["pages_added"] == []
    assert [page["url"] for page in diff["pages_removed"]] == [
        f"/{name}.html" for name in ("closed", "dead", "down", "home", "loop")
    ]
    title = {"url": "/sound/", "old_url": "/sound.html", "fact": "title", "old": "sound", "new": "Renamed"}
    assert title in diff["facts_changed"]
    outcome = cli("diff", tmp_path / "old", out, "--fail-on", "lost_content")
    assert outcome.code == 1
    assert '  title  /sound.html -> /sound/: "sound" -> "Renamed"' in outcome.out.replace(moved.url, "")
    assert "Note: lost_content could not check" in outcome.out
    markdown = cli("diff", tmp_path / "old", out, "--format", "markdown").out
    assert f"- `{moved / 'sound.html'}` -> `{moved / 'sound/'}`" in markdown


def test_a_page_takes_its_known_findings_along(serve, quick_crawl, cli):
    page = '<link rel="canonical" href="{}"><a href="/gone">a</a>'
    site = serve({"/": "<title>Home</title>" + links("/old"), "/old": page.format("/old")})
    quick_crawl(site, checks="missing_title")
    site.pages = {"/": "<title>Home</title>" + links("/new"), "/old": redirect("/new"), "/new": page.format("/new")}
    run = quick_crawl(site, baseline="previous", fail_on="broken,missing_title,changes")
    assert (run.code, len(run.findings)) == (0, 2)
    assert cli("diff", run.out).out.endswith("\nPages moved: 1.\n")


def test_what_may_redirect_to_the_home_page(serve, quick_crawl):
    old = {"/index.html": article("home"), "/intro.html": article("intro"), "/post.html": article("post")}
    site = serve({"/": links(*old), **old})
    quick_crawl(site)
    site.pages = {
        "/": article("intro") + links("/?p=12"),
        "/?p=12": article("post"),
        "/index.html": redirect("/"),
        "/intro.html": redirect("/"),
        "/post.html": redirect("/?p=12"),
    }
    assert quick_crawl(site, baseline="previous", checks="removed_page").findings == []


def test_the_limit_of_lost_content(serve, quick_crawl, tmp_path):
    site = serve({"/": links("/a", "/brief"), "/a": "word " * 100, "/brief": "word " * 15})
    quick_crawl(site, out=tmp_path / "old")
    site.pages |= {"/a": "word " * 30, "/brief": "word"}
    options = {"baseline": tmp_path / "old", "checks": "lost_content"}
    assert by_kind(quick_crawl(site, **options), site) == {"lost_content": {"/a": "it had 100 words, and now has 30"}}
    assert quick_crawl(site, **options, check_limits="lost_content=80").findings == []


def test_a_redirect_to_the_not_found_page_is_no_move(serve, quick_crawl):
    site = serve({"/": links("/old"), "/old": article("old")})
    quick_crawl(site)
    site.pages = {"/": "Home", "/sorry": "<title>Page not found</title><h1>Not found</h1>", "/*": redirect("/sorry")}
    assert by_kind(quick_crawl(site, baseline="previous", checks="removed_page"), site) == {
        "removed_page": {"/old": "it was published, and now redirects to /sorry, as any unknown URL does"}
    }
