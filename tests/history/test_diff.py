import json

import pytest

from tests.support.site import Reply, links


@pytest.fixture
def changed(serve, quick_crawl):
    """A site, crawled into one folder before and after a change."""
    site = serve({"/": links("/same", "/dies", "/mended", "/dropped", "/gone")})
    site.pages |= {"/same": "same", "/dies": "well", "/dropped": "here"}
    quick_crawl(site)
    site.pages |= {
        "/": links("/same", "/dies", "/mended", "/added", "/gone"),
        "/added": links("/gone"),
        "/dies": Reply(status=410),
        "/mended": "back",
    }
    return site, quick_crawl(site).out


def test_text(changed, cli):
    site, out = changed
    outcome = cli("diff", out)
    assert outcome.code == 0
    assert outcome.out.replace(site.url, "").splitlines() == [
        "New findings",
        "  broken  /dies: HTTP 410 Gone",
        '      on / line 2 (a "/dies")',
        "  broken  /gone: HTTP 404 Not Found",
        '      on /added line 1 (a "/gone")',
        *("", "Fixed findings", "  broken  /mended: HTTP 404 Not Found"),
        *("", "Pages changed", "  200 -> 410  /dies", "  404 -> 200  /mended"),
        *("", "Pages added", "  200  /added"),
        *("", "Pages removed", "  200  /dropped"),
        "",
        "New findings: 2. Fixed findings: 1. Pages changed: 2. Pages added: 1. Pages removed: 1.",
    ]
    assert cli("diff", out / "previous.db", out) == outcome


def test_json(changed, cli):
    site, out = changed
    diff = json.loads(cli("diff", out, "--format", "json").out)
    assert (diff["old"], diff["new"], diff["notices"]) == (site / "", site / "", [])
    assert diff["new_findings"][1] == {
        "kind": "broken",
        "url": site / "gone",
        "message": "HTTP 404 Not Found",
        "found_on": [
            {"url": site / "added", "text": "/gone", "tag": "a", "line": 1, "written": "/gone", "source": None}
        ],
        "found_on_count": 1,
        "suggestion": None,
        "internal": True,
        "in_grace": False,
    }
    assert [finding["url"] for finding in diff["fixed_findings"]] == [site / "mended"]
    assert diff["pages_added"] == [{"url": site / "added", "old_status": None, "new_status": 200}]
    assert diff["pages_removed"] == [{"url": site / "dropped", "old_status": 200, "new_status": None}]
    assert diff["pages_changed"][0] == {"url": site / "dies", "old_status": 200, "new_status": 410}


def test_markdown(changed, cli):
    site, out = changed
    markdown = cli("diff", out, "--format", "markdown").out
    assert f"### Fixed findings (1)\n\n- **broken** `{site / 'mended'}`" in markdown
    assert f"### Pages changed (2)\n\n- `{site / 'dies'}`: 200 -> 410" in markdown


def test_fail_on_counts_new_findings_alone(changed, cli):
    _, out = changed
    codes = [cli("diff", out, "--fail-on", kinds).code for kinds in ("trap,broken", "all:internal", "trap")]
    assert codes == [1, 1, 0]
    assert cli("diff", out, out, "--fail-on", "all") == (0, "No differences.\n", "")


def test_two_origins_are_compared_by_path(serve, quick_crawl, cli, tmp_path):
    production = serve({"/": links("/gone", "/old"), "/old": "old"})
    staging = serve({"/": links("/gone", "/new"), "/new": "new"})
    old, new = quick_crawl(production, out=tmp_path / "old"), quick_crawl(staging)
    diff = json.loads(cli("diff", old.out, new.out, "--format", "json").out)
    assert diff["new_findings"] == diff["fixed_findings"] == diff["pages_changed"] == []
    assert [page["url"] for page in diff["pages_removed"] + diff["pages_added"]] == [
        production / "old",
        staging / "new",
    ]
    assert "compared by path" in diff["notices"][0]


def test_an_incomplete_crawl_is_pointed_out(faulty, quick_crawl, cli):
    quick_crawl(faulty)
    assert "what it missed shows as removed" in cli("diff", quick_crawl(faulty, max_pages=1).out).out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["out"], "holds only one crawl"),
        (["out/crawl.db"], "is one crawl"),
        (["missing"], "there is no crawl here"),
        (["out", "missing"], "there is no crawl here"),
        (["out", "out", "--fail-on", "borken"], "did you mean 'broken'?"),
        (["out", "out", "--format", "xml"], "--format"),
    ],
)
def test_bad_usage(serve, quick_crawl, cli, monkeypatch, words, cause):
    monkeypatch.chdir(quick_crawl(serve({"/": "home"})).out.parent)
    outcome = cli("diff", *words)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err
