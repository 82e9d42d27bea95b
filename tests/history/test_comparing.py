"""Two crawls whose options or checks differ, in `crawlkit diff` and with `baseline`."""

import json
from pathlib import Path

import pytest

from crawlkit.store.opening import open_database
from tests.support.site import Reply, links


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def compare(quick_crawl, cli):
    """`compare(site, **options)` crawls again, and gives what is fixed since `old` in three ways of asking."""

    def fixed(site, **options):
        cli("report", "old", "--format", "baseline", "--output", "known.txt")
        found = []
        for baseline in ("known.txt", "old"):
            with open_database(quick_crawl(site, baseline=baseline, retries=0, **options).out) as database:
                found.append(database.execute("SELECT kind, url FROM fixed_finding ORDER BY 1, 2").fetchall())
        diff = json.loads(cli("diff", "old", "out", "--format", "json").out)
        found.append([(finding["kind"], finding["url"]) for finding in diff["fixed_findings"]])
        return [[f"{kind} {url.removeprefix(site.url)}" for kind, url in each] for each in found]

    return fixed


def test_what_is_only_out_of_sight_is_not_fixed(serve, quick_crawl, compare):
    other = serve({"/page": "<p id=here>" + "Words enough to be a page. " * 30})
    site = serve(
        {
            "/": links("/mended", "/shut", "/#ignored", other / "page#gone", "/deep/", "/old")
            + '<img src="/lost.png"><a href="/#exempt">x</a>',
            "/shut": Reply(status=403),
            "/old": Reply(status=301, headers={"Location": "/"}),
            "/deep/": links("/deep/dead"),
        }
    )
    old = quick_crawl(site, out="old", check_external_anchors=True, checks="thin_content")
    assert len(old.findings) == 10
    site.pages["/mended"] = "back"
    site.pages["/"] = site.pages["/"].replace('href="/#exempt"', 'data-crawlkit-ignore href="/#exempt"')
    narrow = {"filters": "regexp exclude /deep/", "accept": ". 403,301", "ignore": "ignored", "check_external": True}
    narrow |= {"checks": "thin_content", "check_limits": "thin_content=0"}
    assert compare(site, **narrow) == [["broken /mended"]] * 3
    assert compare(site, tags="links", max_depth=1) == [["broken /mended"]] * 3


def test_a_link_that_was_taken_out_is_fixed_unless_a_failure_hides_its_page(serve, quick_crawl, compare):
    site = serve({"/": links("/a", "/dropped"), "/a": links("/b"), "/b": links("/dead")})
    quick_crawl(site, out="old")
    site.pages["/"] = links("/a")
    assert compare(site) == [["broken /dropped"]] * 3
    site.pages["/a"] = Reply(status=500)
    assert compare(site) == [[], ["broken /dropped"], ["broken /dropped"]]  # a text file does not know the pages


def test_nothing_is_fixed_on_a_page_that_now_needs_its_scripts(serve, quick_crawl, compare):
    site = serve({"/": links("/app", "/a"), "/a": "A page", "/app": links("/dead")})
    quick_crawl(site, out="old")
    site.pages["/app"] = "<div id=app></div><script>build()</script>"
    assert compare(site) == [[]] * 3


def test_checking_one_file_fixes_nothing_in_another(cli):
    Path("a.md").write_text("[x](gone.md)")
    Path("b.md").write_text("Fine")
    cli("check", "a.md", "b.md", "--out", "old")
    cli("check", "b.md", "--out", "new")
    assert "Fixed" not in (text := cli("diff", "old", "new").out)
    assert "files was a.md,b.md and is b.md" in text


def test_a_kind_that_the_baseline_did_not_check_is_not_new_and_does_not_pass(serve, crawl, quick_crawl, cli, export):
    site = serve({"/": "<title>Home</title>" + links("/untitled"), "/untitled": "Text"})
    quick_crawl(site, out="old", tags="links", check_html=True)
    run = crawl(site, baseline=Path("old").resolve(), check_seo=True, fail_on="missing_title")
    assert [(finding["kind"], finding["is_new"]) for finding in run.findings] == [("missing_title", False)]
    assert run.code == 1
    assert "missing_title: 1, not compared with the baseline" in run.output
    assert "names missing_title, which the baseline did not check" in run.output
    assert "known from the baseline" not in run.output

    said = [
        "tags was links and is all",
        "did not check bad_canonical, duplicate_title, missing_t",
        "not check bad_html",
    ]
    texts = {name: export(run, name) for name in ("markdown", "junit", "sarif", "github", "html")}
    diffs = {name: cli("diff", "old", run.out, "--format", name).out for name in ("text", "json", "markdown")}
    for text in (run.output, *texts.values(), *diffs.values()):
        assert [each for each in said if each not in text] == []
    assert "**1 finding to fix**, 1 not compared with the baseline" in texts["markdown"]
    assert "**Tasks**" in texts["markdown"]
    assert "(0 new)" not in texts["markdown"]
    assert '<failure type="missing_title"' in texts["junit"]
    assert "::error title=missing_title" in texts["github"]
    [result] = json.loads(texts["sarif"])["runs"][0]["results"]
    assert (result["level"], "baselineState" in result) == ("error", False)
    assert "<failure" in cli("report", run.out, "--format", "junit", "--only-new", "--output", "-").out

    diff = json.loads(diffs["json"])
    assert (diff["new_findings"], [each["url"] for each in diff["uncompared_findings"]]) == ([], [site / "untitled"])
    assert [cli("diff", "old", run.out, "--fail-on", kind).code for kind in ("missing_title", "broken")] == [1, 0]
    assert cli("diff", run.out, "old", "--fail-on", "missing_title").code == 2
    assert quick_crawl(site, baseline=run.out, out="next", check_seo=True, fail_on="missing_title").code == 0


def test_a_text_baseline_says_what_was_checked(serve, quick_crawl, export):
    def soft_404s(text):
        Path("known.txt").write_text(text)
        run = quick_crawl(site, baseline="known.txt", check_soft_404=True, fail_on="soft_404")
        return run.code, [finding["is_new"] for finding in run.findings]

    site = serve({"/": "<title>Home</title>" + links("/gone"), "/*": "<title>Not found</title>No such page here"})
    unchecked = export(quick_crawl(site, check_soft_404=False), "baseline")
    assert soft_404s(unchecked) == (1, [False])
    assert soft_404s(unchecked.replace("for: ", "for: soft_404 ")) == (1, [True])
    assert soft_404s(f"# Site: {site.url}\n") == (1, [False])  # as release 1.1 wrote it
    assert soft_404s(f"soft_404 {site / 'gone'}\n") == (0, [False])


@pytest.mark.parametrize("options", ['{"tags": ', '{"tags": 3}', '{"check_limits": []}', '{"accept": {}}'])
def test_a_damaged_options_line_is_refused(cli, options):
    Path("known.txt").write_text(f"# Looked for: broken\n# Options: {options}\n")
    outcome = cli("crawl", "--folder", ".", "--baseline", "known.txt")
    assert outcome.code == 2
    assert "known.txt: its Options line is damaged" in outcome.err


def test_diff_does_not_pass_a_crawl_that_did_not_finish(serve, quick_crawl, cli):
    site = serve({"/": "Home"})
    out = quick_crawl(site).out
    with open_database(quick_crawl(site, out="stopped").out) as database:
        database.set(state="interrupted")
    assert [cli("diff", out, "stopped", *flags).code for flags in ([], ["--fail-on", "broken"])] == [0, 3]
