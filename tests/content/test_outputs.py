"""content.jsonl, changes.jsonl, llms.txt, and the changed lines."""

import json
import sys
from hashlib import sha256

import pytest

from tests.content.conftest import prose
from tests.support.site import Reply, redirect


def rows(out, name):
    return [json.loads(line) for line in (out / name).read_text().splitlines()]


@pytest.fixture
def changes(shop, quick_crawl):
    """Crawls, and gives each change by its path."""

    def crawl(**options):
        run = quick_crawl(shop.url, content=True, retries=0, **options)
        return {row["url"].rpartition("/")[2]: row["change"] for row in rows(run.out, "changes.jsonl")}

    quick_crawl(shop.url, content=True)
    return crawl


def test_content_has_the_pages_of_the_sitemap_and_llms_lists_them(shop, quick_crawl, cli):
    shop.texts["a"] = "<h1>Beans</h1><p><a href='b?token=hunter22'>More</a>"
    shop.texts["b"] = "<meta name=robots content=noindex>Hidden"
    shop.texts["c"] += "<meta name=description content='A [b](c)'>"
    out = quick_crawl(shop.url, content=True, sitemap=False).out
    pages = rows(out, "content.jsonl")
    text = f"# Beans\n\n[More]({shop.url}/b?token=***)"
    assert [page["url"] for page in pages] == [f"{shop.url}/{name}" for name in ["", *"acdef"]]
    assert list(pages[1].values()) == [f"{shop.url}/a", "Page a", text, sha256(text.encode()).hexdigest()]
    assert not (out / "changes.jsonl").exists()
    assert cli("report", out, "--format", "llms").code == 0
    assert f"- [Page c]({shop.url}/c): A \\[b\\](c)\n" in (out / "llms.txt").read_text()
    assert f"# Beans\n\nSource: <{shop.url}/a>\n\n[More]" in (out / "llms-full.txt").read_text()

    quick_crawl(shop.url)
    assert not (out / "content.jsonl").exists()
    assert "crawl again with --content" in cli("report", out, "--format", "llms").err


def test_every_way_of_crawling_writes_the_same_content(shop, quick_crawl, cli, tmp_path):
    folder = tmp_path / "site"
    folder.mkdir()
    for name in shop.texts:
        (folder / f"{name or 'index'}.html").write_text(shop.html(name))
    command = ["crawl", "--folder", folder, "--content", "--quiet", "--out"]
    cli(*command, tmp_path / "loop")
    cli(*command, tmp_path / "again")
    cli(*command, tmp_path / "again", "--incremental")
    with pytest.raises(SystemExit):
        quick_crawl(folder=folder, content=True, out=tmp_path / "resumed", on_page=sys.exit)
    cli(*command, tmp_path / "resumed", "--resume")
    quick_crawl(folder=folder, content=True)
    written = {(tmp_path / name / "content.jsonl").read_bytes() for name in ("loop", "again", "resumed", "out")}
    assert len(written) == 1
    assert rows(tmp_path / "out", "content.jsonl")[1]["markdown"] == prose("a")


def test_an_input_is_not_overwritten(shop, quick_crawl, refusal, tmp_path):
    (tmp_path / "changes.jsonl").write_text(f"{shop.url}/gone\n")
    message = refusal(quick_crawl, shop.url, content=True, ignore_file=tmp_path / "changes.jsonl", out=tmp_path)
    assert "changes.jsonl" in message
    assert (tmp_path / "changes.jsonl").read_text() == f"{shop.url}/gone\n"


def test_changes_are_those_of_the_text(shop, changes, cli, tmp_path):
    shop.footer = "Built on Friday"
    shop.menu = [*"abdefg", "e2"]
    shop.texts |= {"b": redirect("/b2"), "b2": shop.texts["b"], "e2": shop.texts.pop("e"), "g": "<p>Fresh"}
    shop.texts["a"] += "<p>One more <b>line</b>"
    shop.texts["f"] += "<meta name=robots content=noindex>"
    del shop.texts["c"]
    assert changes() == {"a": "changed", "b2": "moved", "c": "removed", "e2": "moved", "f": "removed", "g": "new"}
    out = tmp_path / "out"
    assert rows(out, "changes.jsonl")[1] == {"url": f"{shop.url}/b2", "change": "moved", "old_url": f"{shop.url}/b"}
    assert f"Text changed\n  {shop.url}/a\n      + One more **line**\n\n" in cli("diff", out).out
    assert json.loads(cli("diff", out, "--format", "json").out)["text_changed"][0]["lines"] == ["+One more **line**"]
    assert "`+One more **line**`" in cli("diff", out, "--format", "markdown").out
    assert changes(incremental=True) == {}


def test_a_page_that_could_not_be_checked_is_remembered(shop, changes):
    texts = dict(shop.texts)
    shop.texts |= dict.fromkeys("abc", Reply("", 500))
    shop.menu.remove("d")
    assert changes() == {}
    assert changes(max_pages=1) == {}
    shop.texts = texts | {"b": "<p>Edited"}
    del shop.texts["c"], shop.texts["d"]
    assert changes() == {"b": "changed", "c": "removed", "d": "removed"}


def test_a_site_that_is_down_has_removed_nothing(shop, changes):
    shop.texts.clear()
    assert changes() == {}
