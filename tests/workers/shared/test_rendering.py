"""Workers render, under the lead's rules."""

import pytest

import crawlkit
from crawlkit.errors import OptionError
from tests.downloadhandlers.browser.conftest import chromium  # noqa: F401
from tests.downloadhandlers.browser.pages import ADD, notices, scripted
from tests.support import runs
from tests.support.site import Reply, links
from tests.workers.shared.team import count_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]
KEPT = pytest.mark.parametrize("redis", [{"persistent": True}], indirect=True)

ROBOTS = "User-agent: *\nDisallow: /private/"
APP = """
    fetch("/data" + location.pathname).then(answer => answer.text()).then(add);
    fetch("/private/data").catch(() => {});
    fetch("/write", {method: "POST"}).catch(() => {});
"""


def application(size):
    return {
        "/robots.txt": ROBOTS,
        "/": links(*(f"/p{number}" for number in range(size))),
        "/p*": f'<body><script>{ADD}</script><script src="/app.js"></script>',
        "/app.js": Reply(APP, type="text/javascript"),
        "/data/*": lambda hit: Reply(hit.target.replace("/data/p", "/found"), type="text/plain"),
        "/found*": "<title>Found</title>",
    }


def test_a_worker_renders_and_the_outputs_are_those_of_one_process(serve, team, quick_crawl):
    site = serve(application(4))
    plain = quick_crawl(site, render=True)
    asked_by_one = site.requested
    site.hits.clear()

    site.pages.update(team.once_joined(ROBOTS))
    [worker] = team.workers("a")
    shared = quick_crawl(site, out=team.out, render=True, **team.options)

    assert site / "found3" in shared.resources
    for name in ("graph.json", "findings.jsonl", "pages.jsonl", "sitemap.xml"):
        assert (shared.out / name).read_text() == (plain.out / name).read_text()
    assert set(site.requested) == set(asked_by_one)  # a probe is rendered too, and loads its page's data again
    assert [site.requested.count(f"/p{number}") for number in range(4)] == [1] * 4
    assert any("/private/data is not loaded" in notice for notice in notices(shared))
    assert count_of("rendered", worker) >= 2
    assert team.redis.client.keys() == []


def test_a_page_waits_for_the_pace_and_a_callback_gets_it_rendered(serve, team):
    script = 'Promise.all([..."abcdefghijkl"].map(name => fetch("/data/" + name))).then(() => add("/late"))'
    site = serve({"/": scripted(script), "/data/*": "", "/late": "Late"} | team.once_joined())
    [worker] = team.workers("a")
    seen = []
    options = {"render": True, "delay": 1, "timeout": 10} | team.options
    crawlkit.crawl(site.url, out=team.out, on_page=lambda page: seen.extend(page.document.css("a")), **options)
    assert len(seen) == 1 and "/late" in site.requested
    assert min(site.gaps) > 0.9
    assert count_of("rendered", worker) == 1


def test_a_worker_is_killed_while_it_renders(serve, team):
    site = serve(application(1) | team.once_joined(ROBOTS))
    [worker] = team.workers("a")
    site.pages["/data/*"] = lambda hit: worker.kill() or Reply("/found0", type="text/plain")
    run = runs.finish(team.lead(site, render=True), team.out)
    assert (run.code, site / "found0" in run.resources) == (0, True)
    assert site.requested.count("/data/p0") == 2


@KEPT
def test_a_script_that_sends_a_credential_is_run_by_the_lead(serve, team, quick_crawl):
    script = 'fetch("/data", {headers: {Authorization: "Bearer " + 6 * 7070707}}).then(() => add("/found"))'
    site = serve({"/": scripted(script), "/data": "", "/found": "Found"} | team.once_joined())
    team.workers("a")
    assert site / "found" in quick_crawl(site, render=True, **team.options).resources
    written = team.all_that_redis_saw()
    assert b"7070707" in written and b"42424242" not in written


def test_rendering_with_credentials_is_refused(serve, team, quick_crawl):
    site = serve({"/": ""})
    with pytest.raises(OptionError, match="both credentials and render cannot be shared"):
        quick_crawl(site, render=True, auth="me:secret", read_only=True, **team.options)
    assert site.hits == []


def test_a_worker_with_no_browser_says_so_and_only_fetches(serve, team, quick_crawl, tmp_path):
    site = serve(application(2) | team.once_joined(ROBOTS))
    [worker] = team.workers("a", env={"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)})
    assert site / "found1" in quick_crawl(site, render=True, **team.options).resources
    run = runs.finish(worker)
    assert run.code == 0
    assert "this worker renders no pages: render: no browser was found" in run.output


def test_a_worker_reports_what_the_scripts_did(serve, team, quick_crawl):
    pages = {
        "/old": scripted("location.replace('/')"),
        "/waiting": scripted("fetch('/never')"),
        "/app": scripted("fetch('/gone.md')"),
        "/never": Reply(wait=600),
    }
    site = serve(pages | {"/": links("/old", "/waiting", "/app#/gone")} | team.once_joined())
    [worker] = team.workers("a")
    run = quick_crawl(site, render=True, timeout=10, **team.options)
    assert {(each["kind"], each["url"]) for each in run.findings} == {
        ("redirect", site / "old"),
        ("unverified", site / "waiting"),
        ("broken", site / "app#/gone"),
    }
    assert count_of("rendered", worker) >= 1
