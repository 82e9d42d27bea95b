"""JUnit, SARIF, annotations and Markdown, read by parsers of their own."""

import re
import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from parsel import Selector

from crawlkit.exporters import github
from crawlkit.exporters import sarif as sarif_export
from tests.support.site import Reply, links

# What the schema of Jenkins's xUnit plugin (junit-10.xsd) allows: required attributes, other ones, and children.
JENKINS = {
    "testsuites": ("", "name time tests failures errors", "testsuite"),
    "testsuite": ("name tests failures errors", "skipped time timestamp", "testcase"),
    "testcase": ("name", "classname time", "skipped error failure system-out"),
    **dict.fromkeys(["skipped", "error", "failure"], ("", "type message", "")),
    "system-out": ("", "", ""),
}


@pytest.fixture
def junit(export):
    """`junit(run)` maps each test to its result. The totals that the file claims must be its true ones."""

    def load(run):
        text = export(run, "junit").encode()
        for element in ElementTree.fromstring(text).iter():
            required, optional, children = (set(names.split()) for names in JENKINS[element.tag])
            assert required <= set(element.attrib) <= required | optional
            assert {child.tag for child in element} <= children
        xml = JUnitXml.fromstring(text)

        def totals():
            return [(part.tests, part.failures, part.errors) for part in (xml, *xml)], [suite.skipped for suite in xml]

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


def path_of(url):
    return url.removeprefix("http://").replace(":", "_")


def annotations(text):
    """The level, properties and message of each line, as the runner reads them."""
    for line in text.splitlines():
        level, properties, message = re.fullmatch("::(error|warning|notice) (.*?)::(.*)", line).groups()
        pairs = (pair.split("=", 1) for pair in properties.split(","))
        yield level, {name: unquote(value) for name, value in pairs}, unquote(message)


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
        ("soft_404", "no soft_404 findings"): "passed",
        ("trap", "no trap findings"): "passed",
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
    assert next(spots(log)) == ("broken", "error", path_of(faulty / "a"), 4)

    assert [(level, message) for level, _, message in annotations(export(run, "github"))] == [
        ("error", f'{faulty / "fresh"}: HTTP 404 Not Found (a "/fresh"), on {faulty / "a"} line 4'),
        (
            "warning",
            f"""{faulty / "a#fresh"}: no id or name 'fresh' in the page (a "#fresh"), on {faulty / "a"} line 5""",
        ),
    ]

    page = rendered(export(run, "markdown"))
    assert page.xpath("string(//p)").get().startswith("1 new finding to fix, 1 to look at, 4 known")
    assert page.xpath("//h3").xpath("string()").getall() == ["To fix: broken (1)", "To look at: missing_anchor (1)"]
    assert page.xpath("//tbody/tr[1]/td").xpath("string()").getall()[:4] == ["broken", "1", "0", "1"]


def test_only_the_new_link_to_a_known_dead_url_is_an_error(serve, quick_crawl, sarif):
    site = serve({"/": links("/gone", "/z"), "/z": "no links yet"})
    quick_crawl(site)
    site.pages["/z"] = links("/gone")
    run = quick_crawl(site, fail_on="broken", baseline="previous")
    assert list(spots(sarif(run))) == [
        ("broken", "error", path_of(site / "z"), 1),
        ("broken", "note", path_of(site / "index.html"), 1),
    ]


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
    assert export(run, "github").startswith("::error title=crawlkit::The crawl did not finish")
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
    assert next(spots(sarif(run)))[2] == "localhost/index.html"
    shutil.rmtree(tmp_path / "public")
    assert next(spots(sarif(run)))[2] == "localhost/index.html"


def test_a_live_site_has_only_relative_locations_and_each_names_its_page(serve, quick_crawl, sarif):
    pages = ["/", "/a/", "/a//b?next=http://x.test/../..", "/..%2F..%2Fc", "/d:e"]
    site = serve({"/*": links("/gone"), "/gone": Reply(status=404), "/": links(*pages[1:], "/gone")})
    results = sarif(quick_crawl(site))["results"]
    paths = [unquote(uri) for _, _, uri, _ in spots({"results": results})]
    assert len(set(paths)) == len(pages)
    assert not [path for path in paths if ":" in path or {"", ".", ".."} & set(path.split("/"))]
    named = [re.search(r", in (\S+) line \d+$", result["message"]["text"])[1] for result in results]
    assert sorted(named) == sorted(site.url + page for page in pages)


def test_fingerprints_differ_and_survive_an_edit_above(serve, quick_crawl, sarif):
    site = serve({"/": links("/gone", "/gone", "/other")})

    def fingerprints():
        return [
            result["partialFingerprints"]["primaryLocationLineHash"] for result in sarif(quick_crawl(site))["results"]
        ]

    before = fingerprints()
    site.pages["/"] = "\n\n" + site.pages["/"]
    assert fingerprints() == before
    assert len(set(before)) == 3


def test_sarif_over_its_limit_keeps_every_finding_and_says_so(serve, quick_crawl, sarif, monkeypatch):
    monkeypatch.setattr(sarif_export, "MOST_RESULTS", 10)
    log = sarif(quick_crawl(serve({"/": links(*["/a-menu"] * 30, "/z", "/z")})))
    assert [line for *_, line in spots(log)] == [*range(1, 9), 31, 32]
    assert log["results"][7]["message"]["text"].endswith("; and in 22 more places")
    assert "--format csv" in log["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_sarif_with_more_findings_than_results_names_them_all(serve, quick_crawl, sarif, monkeypatch):
    monkeypatch.setattr(sarif_export, "MOST_RESULTS", 10)
    run = quick_crawl(serve({"/": links("/gone", *(f"#n{n}" for n in range(99)), "/", "/b")}), fail_on="broken")
    results = sarif(run)["results"]
    lines = [(r["ruleId"], line.split(": ")[0]) for r in results for line in r["message"]["text"].splitlines()]
    assert len(results) <= 10
    assert lines == [(finding["kind"], finding["url"]) for finding in run.findings]
    assert [result["level"] for result in results[:3]] == ["error", "error", "warning"]
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in results}) == len(results)


def test_annotations_are_printed_with_each_finding_before_any_repeat(quick_crawl, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(github, "MOST_ANNOTATIONS", 3)
    (tmp_path / "a,b:100%").mkdir()
    page = links("/a-menu", "/a-menu", "/a-menu") + '\n<a href="/z%0A">::error::%0A\x1b</a>'
    (tmp_path / "a,b:100%" / "index.html").write_text(page)
    *errors, rest = annotations(cli("report", quick_crawl(folder="a,b:100%").out, "--format", "github").out)
    assert [(level, where) for level, where, _ in errors] == [
        ("error", {"file": "a,b:100%/index.html", "line": line, "title": "broken"}) for line in "142"
    ]
    assert errors[1][2] == 'http://localhost/z%0A: HTTP 404 Not Found (a "::error::%0A\\x1b"), in a,b:100%/index.html:4'
    assert rest[2].startswith("Only the first 3 errors")


def test_markdown_fits_a_comment_and_says_what_it_leaves_out(serve, quick_crawl, export):
    dead = [f'<a href="/{n}{"x" * 300}">{"界" * 200}</a>\n' * 5 for n in range(120)]
    site = serve({"/": "".join(dead) + links("/shut"), "/shut": Reply(status=403)})
    markdown = export(quick_crawl(site), "markdown")
    assert len(markdown.encode()) <= 60_000
    *shown, rest = rendered(markdown).xpath("//body/ul[1]/li").xpath("string()").getall()
    assert shown
    assert rest == f"and {120 - len(shown)} more; crawlkit report --format csv has all"
    assert "To fix: `unverified` (1)" in markdown
