"""A user's own checks."""

import re
import sys

from crawlkit.checks import Problem
from crawlkit.cli import main
from tests.support import runs
from tests.support.site import links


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
