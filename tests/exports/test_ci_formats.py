"""JUnit, SARIF and Markdown, read by parsers of their own."""

import shutil

import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from parsel import Selector

from crawlkit.exporters import sarif as sarif_export
from tests.support.site import Reply, links


@pytest.fixture
def junit(export):
    """`junit(run)` maps each test to its result. The totals that the file claims must be its true ones."""

    def load(run):
        xml = JUnitXml.fromstring(export(run, "junit").encode())

        def totals():
            return [(part.tests, part.failures, part.errors, part.skipped) for part in (xml, *xml)]

        claimed = totals()
        xml.update_statistics()
        assert claimed == totals()
        return {(suite.name, case.name): next(iter(case.result), None) for suite in xml for case in suite}

    return load


def outcomes(tests):
    return {name: type(result).__name__ if result is not None else "passed" for name, result in tests.items()}


def spots(run):
    for result in run["results"]:
        location = result["locations"][0]["physicalLocation"]
        line = location.get("region", {}).get("startLine")
        yield result["ruleId"], result["level"], location["artifactLocation"]["uri"], line


def rendered(markdown):
    return Selector(MarkdownIt("commonmark").enable("table").render(markdown))


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "public" / "a b").mkdir(parents=True)
    files = {
        "index.html": links("a%20b/", "gone.html"),
        "a b/index.html": '<p>\n\n<a href="../#nowhere">Up</a>\n</span>',
        "draft.html": "<p>draft",
    }
    for name, body in files.items():
        (tmp_path / "public" / name).write_text(body)
    return "public"


def test_without_fail_on_dead_links_still_fail(faulty, quick_crawl, junit):
    tests = junit(quick_crawl(faulty))
    assert outcomes(tests) == {
        ("crawl", "the crawl finishes"): "passed",
        ("broken", faulty / "gone"): "Failure",
        ("bad_url", "no bad_url findings"): "passed",
        ("missing_anchor", faulty / "a#nowhere"): "Failure",
        ("wrong_redirect", "no wrong_redirect findings"): "passed",
        ("unverified", faulty / "shut"): "Failure",
        ("redirect", faulty / "old"): "Skipped",
    }
    failure = tests["broken", faulty / "gone"]
    assert failure.message == "HTTP 404 Not Found"
    assert f'found on {faulty / "a"} line 3 (a "Offer")' in failure.text


def test_every_format_follows_fail_on_and_the_baseline(faulty, quick_crawl, junit, sarif, export):
    quick_crawl(faulty)
    faulty.pages["/a"] += "\n" + links("/fresh", "#fresh")
    run = quick_crawl(faulty, fail_on="broken", baseline="previous")

    tests = junit(run)
    assert [name for name, outcome in outcomes(tests).items() if outcome == "Failure"] == [("broken", faulty / "fresh")]
    assert tests["broken", faulty / "gone"].message.startswith("in the baseline")
    assert tests["missing_anchor", faulty / "a#fresh"].message.startswith("not in fail_on")

    log = sarif(run)
    assert [(result["level"], result["baselineState"]) for result in log["results"]] == [
        *[("error", "new"), ("warning", "new")],
        *[("note", "unchanged")] * 5,
    ]
    assert next(spots(log)) == ("broken", "error", faulty / "a", 4)

    page = rendered(export(run, "markdown"))
    assert page.xpath("string(//p)").get().startswith("1 new finding to fix, 1 to look at, 4 known")
    assert page.xpath("//h3").xpath("string()").getall() == ["To fix: broken (1)", "To look at: missing_anchor (1)"]
    assert page.xpath("//tbody/tr[1]/td").xpath("string()").getall()[:4] == ["broken", "1", "0", "1"]


def test_only_the_new_link_to_a_known_dead_url_is_an_error(serve, quick_crawl, sarif):
    site = serve({"/": links("/gone", "/z"), "/z": "no links yet"})
    quick_crawl(site)
    site.pages["/z"] = links("/gone")
    run = quick_crawl(site, fail_on="broken", baseline="previous")
    assert list(spots(sarif(run))) == [("broken", "error", site / "z", 1), ("broken", "note", site / "", 1)]


def test_a_sound_site_passes(serve, quick_crawl, junit, sarif, export):
    run = quick_crawl(serve({"/": "home"}), fail_on="broken")
    assert list(outcomes(junit(run)).values()) == ["passed", "passed"]
    assert sarif(run)["results"] == []
    assert "No findings to fix. 1 URL requested." in export(run, "markdown")


def test_a_crawl_that_did_not_happen_does_not_pass(serve, crawl, junit, sarif, export):
    run = crawl(serve({"/robots.txt": "User-agent: *\nDisallow: /"}))
    assert run.code == 3
    assert outcomes(junit(run)) == {("crawl", "the crawl finishes"): "Error"}
    assert sarif(run)["invocations"][0]["executionSuccessful"] is False
    markdown = export(run, "markdown")
    assert "did not finish" in markdown
    assert "robots.txt" in markdown


def test_a_folder_gives_files_and_lines(build, quick_crawl, junit, sarif, export):
    run = quick_crawl("https://example.com/project/", folder=build, check_html=True)
    log = sarif(run)
    assert list(spots(log)) == [
        ("broken", "error", "public/index.html", 2),
        ("missing_anchor", "error", "public/a%20b/index.html", 3),
        ("orphan", "warning", "public/draft.html", 1),
        ("bad_html", "warning", "public/a%20b/index.html", 4),
    ]
    assert all(log["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] == r["ruleId"] for r in log["results"])
    assert "public/index.html:2" in junit(run)["broken", "https://example.com/project/gone.html"].text
    assert "`public/a b/index.html:3`" in export(run, "markdown")


def test_a_folder_that_is_elsewhere_or_gone(build, quick_crawl, sarif, tmp_path, monkeypatch):
    run = quick_crawl(folder=build)
    monkeypatch.chdir(run.out)
    assert next(spots(sarif(run)))[2] == (tmp_path / "public" / "index.html").as_uri()
    shutil.rmtree(tmp_path / "public")
    assert next(spots(sarif(run)))[2] == "http://localhost/"


def test_fingerprints_differ_and_survive_an_edit_above(serve, quick_crawl, sarif):
    site = serve({"/": links("/gone", "/gone", "/other")})

    def fingerprints():
        return [result["partialFingerprints"]["crawlkit/v1"] for result in sarif(quick_crawl(site))["results"]]

    before = fingerprints()
    site.pages["/"] = "\n\n" + site.pages["/"]
    assert fingerprints() == before
    assert len(set(before)) == 3


def test_sarif_over_its_limit_keeps_every_finding_and_says_so(serve, quick_crawl, sarif, monkeypatch):
    monkeypatch.setattr(sarif_export, "MOST_RESULTS", 10)
    log = sarif(quick_crawl(serve({"/": links(*["/a-menu"] * 30, "/z", "/z")})))
    assert [line for *_, line in spots(log)] == [*range(1, 9), 31, 32]
    assert "--format csv" in log["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_markdown_fits_a_comment_and_says_what_it_leaves_out(serve, quick_crawl, export):
    dead = [f'<a href="/{n}{"x" * 300}">{"界" * 200}</a>\n' * 5 for n in range(120)]
    site = serve({"/": "".join(dead) + links("/shut"), "/shut": Reply(status=403)})
    markdown = export(quick_crawl(site), "markdown")
    assert len(markdown.encode()) <= 60_000
    *shown, rest = rendered(markdown).xpath("//body/ul[1]/li").xpath("string()").getall()
    assert shown
    assert rest == f"and {120 - len(shown)} more; crawlkit report --format csv has all"
    assert "To fix: `unverified` (1)" in markdown
