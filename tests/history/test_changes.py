"""What a release takes away, and what `crawlkit diff` says of it."""

import json

import pytest

from crawlkit.cli import main
from tests.support.site import Reply, links, redirect

NOINDEX = '<meta name="robots" content="noindex">'
BEFORE = {
    "/guide": '<h2 id="install">a</h2><h2 id="set-up">b</h2><h2 id="faq">c</h2><h2 id="kept">d</h2><p id="index-7">',
    "/team": "<title>Our team</title>",
    "/blog/post": "post",
    "/deleted": "deleted",
    "/still-linked": "linked",
    "/moved": "moved",
    "/unlinked": "unlinked",
    "/down": "down",
    "/never-published": NOINDEX,
    "/hidden": '<title>Old</title><meta name="description" content="Said">',
    "/copy": "copy",
    "/closed": "closed",
    "/opened": NOINDEX,
}
AFTER = {
    "/guide": '<h2 id="setup">b</h2><h2 id="kept">d</h2>',
    "/people": '<title>Our team</title><h2 id="faq">c</h2>',
    "/news/post/": "post",
    "/hidden": "<title>New</title>" + NOINDEX,
    "/copy": '<link rel="canonical" href="/guide">',
    "/closed": "closed",
    "/opened": "opened",
}
UNLINKED = {
    "/robots.txt": "User-agent: *\nDisallow: /closed",
    "/moved": redirect("/guide"),
    "/unlinked": "unlinked",
    "/down": Reply(status=500),
    "/deleted": Reply(status=410),
}


@pytest.fixture
def release(serve, quick_crawl):
    """Crawls a site, changes it, and gives a function that crawls it again."""
    site = serve({"/": links(*BEFORE), **BEFORE})
    quick_crawl(site)
    site.pages = {"/": links(*AFTER, "/still-linked"), **AFTER, **UNLINKED}
    site.hits.clear()
    return site, lambda **options: quick_crawl(site, retries=0, **options)


def test_what_a_release_takes_away(release):
    site, crawl = release
    run = crawl(baseline="previous", fail_on="changes")
    found = {
        (each["kind"], each["url"].removeprefix(site.url)): (each["suggestion"] or "").removeprefix(site.url)
        for each in run.findings
    }
    assert run.code == 1
    assert found == {
        ("broken", "/still-linked"): "",
        ("removed_page", "/still-linked"): "",
        ("removed_page", "/deleted"): "",
        ("removed_page", "/team"): "/people",
        ("removed_page", "/blog/post"): "/news/post/",
        ("removed_anchor", "/guide#install"): "",
        ("removed_anchor", "/guide#set-up"): "/guide#setup",
        ("removed_anchor", "/guide#faq"): "/people#faq",
        ("lost_indexability", "/hidden"): "",
        ("lost_indexability", "/copy"): "",
        ("lost_indexability", "/closed"): "",
    }
    assert any("removed_page could not check 1 page" in notice for notice in run.summary["notices"])
    assert site / "unlinked" not in run.resources
    assert len(site.requested) == len(set(site.requested))


def test_former_pages_are_requested_only_where_the_crawl_may_go(release):
    site, crawl = release
    run = crawl(baseline="previous", checks="removed_page", filters="regexp exclude /blog/")
    assert "/blog/post" not in site.requested
    assert run.found("removed_page") == [site / "deleted", site / "still-linked", site / "team"]


def test_diff_shows_changed_facts_and_can_fail_on_them(release, capsys):
    site, crawl = release
    out = str(crawl(baseline="previous").out)
    assert "/deleted" not in site.requested
    capsys.readouterr()
    assert main(["diff", out, "--format", "json"]) == 0
    changes = json.loads(capsys.readouterr().out.replace(site.url, ""))["facts_changed"]
    assert [tuple(change.values()) for change in changes] == [
        ("/copy", "canonical", None, "/guide"),
        ("/copy", "indexability", "indexable", "canonical to /guide"),
        ("/hidden", "title", "Old", "New"),
        ("/hidden", "description", "Said", None),
        ("/hidden", "indexability", "indexable", "marked noindex"),
        ("/opened", "indexability", "marked noindex", "indexable"),
    ]
    assert main(["diff", out, "--fail-on", "lost_indexability"]) == 1
    assert f'  title  {site / "hidden"}: "Old" -> "New"\n' in capsys.readouterr().out
    assert main(["diff", out, "--fail-on", "removed_page"]) == 2
    assert "did not check removed_page" in capsys.readouterr().err


def test_the_first_run_says_that_it_compared_nothing(serve, quick_crawl):
    run = quick_crawl(serve({"/": "home"}), baseline="previous", fail_on="changes")
    assert run.code == 0
    assert any(notice.startswith("not checked") and "removed_page" in notice for notice in run.summary["notices"])


def test_quiet_does_not_hide_that_nothing_was_compared(cli, tmp_path):
    (tmp_path / "index.html").write_text("home")
    outcome = cli("crawl", "--folder", tmp_path, "--out", tmp_path / ".out", "--fail-on", "removed_page", "--quiet")
    assert outcome.code == 0
    assert "fail_on could not check removed_page" in outcome.err


def test_a_baseline_file_is_refused_for_changes(serve, quick_crawl, refusal, tmp_path):
    site = serve({"/": "home"})
    (known := tmp_path / "known.txt").write_text(f"broken {site / 'gone'}\n")
    assert "against a baseline file" in refusal(quick_crawl, site, baseline=known, fail_on="broken,changes")
    assert site.hits == []
    assert quick_crawl(site, baseline=known, fail_on="all", checks="changes").code == 0


def test_anchors_that_the_baseline_did_not_read_do_not_pass(serve, quick_crawl, cli, export):
    site = serve({"/": '<h2 id="install">a</h2>'})
    quick_crawl(site, check_anchors=False)
    site.pages["/"] = "<h2>a</h2>"
    run = quick_crawl(site, baseline="previous", fail_on="changes")
    assert "removed_anchor is not checked: it needs check_anchors in both crawls" in run.summary["notices"]
    junit = export(run, "junit")
    assert "no removed_page findings" in junit
    assert "no removed_anchor findings" not in junit
    for report in (junit, *(export(run, name) for name in ("markdown", "sarif"))):
        assert "fail_on could not check removed_anchor" in report
    outcome = cli("diff", run.out, "--fail-on", "removed_anchor")
    assert outcome.code == 2
    assert "it needs check_anchors in both crawls" in outcome.err


def test_an_incremental_audit_equals_a_full_one(quick_crawl, tmp_path):
    (public := tmp_path / "public").mkdir()
    (public / "big.png").write_bytes(b"x" * 500_001)
    for name in ("index.html", "copy.html"):
        (public / name).write_text("<link rel=alternate hreflang=zz href=/><img src=big.png><a href=copy.html></a>Text")
    quick_crawl(folder=public)
    full = quick_crawl(folder=public, checks="all", skip_checks="bad_html,soft_404", incremental=True)
    assert any("the checks need other facts" in notice for notice in full.summary["notices"])
    expected = full.findings, full.lines("pages.jsonl")
    assert {"large_image", "duplicate_content", "missing_alt", "bad_hreflang"} <= full.summary["finding_counts"].keys()
    again = quick_crawl(folder=public, checks="all", skip_checks="bad_html,soft_404", incremental=True)
    assert not any("incremental" in notice for notice in again.summary["notices"])
    assert (again.findings, again.lines("pages.jsonl")) == expected
