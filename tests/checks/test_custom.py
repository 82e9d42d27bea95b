"""A user's own checks."""

import re
import sys
from dataclasses import replace

import pytest

from crawlkit.checks import Check, Problem
from crawlkit.checks.kinds import KINDS
from crawlkit.cli import main
from tests.support import runs
from tests.support.site import links, redirect


def test_the_example_in_the_docs_reaches_every_output(serve, quick_crawl, tmp_path, monkeypatch):
    example = re.search(r"(?s)```python\n(# shop_checks.py.*?)```", (runs.ROOT / "docs/findings.md").read_text())[1]
    (module := tmp_path / "shop_checks.py").write_text(example)
    monkeypatch.chdir(tmp_path)
    site = serve({"/": links("/products/a", "/products/b"), "/products/a": '<p class="price">$4', "/products/b": "b"})
    run = quick_crawl(site, extract="price=float:.price", checks="shop_checks.missing_price", fail_on="missing_price")
    assert (run.code, run.found("missing_price")) == (1, [site / "products/b"])

    module.unlink()
    del sys.modules["shop_checks"]
    assert main(["report", str(run.out), "--format", "csv,junit,sarif,markdown,html"]) == 0
    for name, text in {
        "findings.csv": "missing_price",
        "junit.xml": '<failure type="missing_price"',
        "findings.sarif": "Give the product a price",
        "report.md": "A product page shows no price",
        "report.html": "Nobody can buy it",
    }.items():
        assert text in (run.out / name).read_text(), name


class LinksToDrafts:
    place = "link"
    limit = 1

    def find(self, context):
        query = "SELECT url FROM pages WHERE url LIKE '%draft%' AND linking_pages >= ?"
        return [Problem(url, "a draft") for (url,) in context.query(query, context.limits["links_to_drafts"])]


def faulty(context):
    yield from context.query("SELECT * FROM no_such_view")


def test_a_class_a_limit_and_a_check_that_fails(serve, quick_crawl):
    site = serve({"/": links("/draft-1", "/draft-2"), "/draft-1": links("/draft-2"), "/draft-2": ""})
    run = quick_crawl(site, checks=[LinksToDrafts, faulty], check_limits={"links_to_drafts": 2}, fail_on="faulty")
    failure, draft = run.findings
    assert (run.code, failure["url"]) == (1, site / "")
    assert "no_such_view" in failure["message"]
    assert (draft["kind"], draft["url"], draft["found_on_count"]) == ("links_to_drafts", site / "draft-2", 2)


@pytest.mark.parametrize("kind", ["broken", "bad_url", "missing_anchor", "redirect", "missing_alt", "missing_title"])
def test_a_built_in_check_finds_the_same_as_a_users(serve, quick_crawl, kind):
    home = links("/abuot", "/about#Team", "/old", "htps://a.test/", "http://[") + '<img src="/about">'
    site = serve({"/": home, "/about": '<h2 id="team">', "/old": redirect("/about")})
    run = quick_crawl(site, checks=[kind, replace(KINDS[kind], kind="mine")])
    theirs = [finding | {"kind": "mine"} for finding in run.findings if finding["kind"] == kind]
    assert theirs
    assert [finding for finding in run.findings if finding["kind"] == "mine"] == theirs


def test_problems_at_one_url_are_joined(serve, quick_crawl):
    @Check(lists_links=True)
    def picky(context):
        yield Problem(site / "a", "too plain")
        yield Problem("https://other.test/", "elsewhere")
        yield Problem(site / "a", "too short")

    site = serve({"/": links("/a"), "/a": ""})
    found = [(f["message"], f["internal"], f["found_on_count"]) for f in quick_crawl(site, checks=[picky]).findings]
    assert found == [("too plain; too short", True, 1), ("elsewhere", False, 0)]


@pytest.mark.parametrize(
    "wrong", [{"targets": [999]}, {"targets": ["/a"]}, {"link_ids": [-1]}, {"page_id": 999}, {"index_id": 999}]
)
def test_an_id_that_the_crawl_lacks_is_the_checks_failure(serve, quick_crawl, wrong):
    def careless(context):
        yield Problem(context.home, "a fault", **wrong)

    run = quick_crawl(serve({"/": ""}), checks=[careless], fail_on="careless")
    (finding,) = run.findings
    assert run.code == 1
    assert f"ValueError: {next(iter(wrong))} holds" in finding["message"]


def test_a_class_keeps_its_other_attributes_to_itself(serve, quick_crawl):
    class Tidy:
        requires = ("a ladder",)

        def fix(self):
            return "untidy"

        def find(self, context):
            yield Problem(context.home, self.fix())

    assert [finding["message"] for finding in quick_crawl(serve({"/": ""}), checks=[Tidy]).findings] == ["untidy"]


def test_a_users_check_declares_what_it_reads_and_requires(serve, quick_crawl):
    @Check(reads="markup")
    def headless(context):
        return [Problem(url, "no heading") for url in context.pages_without("h1")]

    @Check(requires="baseline")
    def comparing(context):
        yield Problem(context.home, "it ran")

    site = serve({"/": "<h1>Home</h1>" + links("/a"), "/a": "text"})
    run = quick_crawl(site, checks=[headless, comparing])
    assert [(finding["kind"], finding["url"]) for finding in run.findings] == [("headless", site / "a")]
