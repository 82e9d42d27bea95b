"""What `on_page`, `pages()` and feeds get with `changed_only` and `bodies`, and `page.markdown`."""

import asyncio
import json

import pytest

import crawlkit
from tests.content.conftest import prose
from tests.support.site import Reply


@pytest.fixture
def given(shop, quick_crawl):
    """Crawls with `changed_only`, and gives the pages that `on_page` got, by path."""

    def crawl(then=lambda page: None, **options):
        pages = {}

        def on_page(page):
            then(page)
            assert pages.setdefault(page.url.rpartition("/")[2], page) is page

        shop.downloaded.clear()
        quick_crawl(shop.url, changed_only=True, on_page=on_page, retries=0, **options)
        return pages

    return crawl


def test_only_changes_are_given_and_downloaded(shop, given, tmp_path):
    shop.menu += ["gone", "index.html"]
    shop.texts["index.html"] = Reply(shop.html(""))
    pages = given(extract={"first": "p"})
    assert {name: page.markdown for name, page in pages.items()} == {name: prose(name) for name in ["", *"abcdef"]}
    page = pages["a"]
    assert (page.status, page.title, page.depth, page.fields) == (200, "Page a", 1, {"first": prose("a")})
    assert (page.body.decode(), len(page.links), "etag" in page.headers) == (shop.html("a"), 8, True)
    assert b"hunter22" not in (tmp_path / "out" / "crawl.db").read_bytes()

    shop.texts["e"] = "<p>Rewritten"
    assert {name: page.markdown for name, page in given(extract={"first": "p"}).items()} == {"e": "Rewritten"}
    assert shop.downloaded == ["e"]
    assert not given(extract={"first": "p"})


def test_a_new_template_is_no_change_for_a_feed_either(shop, given, tmp_path):
    given()
    shop.footer = "Built on Friday</div><div>Now with a banner"
    shop.texts["a"] = "<p>Rewritten"
    feed = tmp_path / "feed.jsonl"
    pages = given(settings={"FEEDS": {str(feed): {"format": "jsonlines"}}})
    assert {name: page.markdown for name, page in pages.items()} == {"a": "Rewritten"}
    assert [json.loads(line)["url"] for line in feed.read_text().splitlines()] == [f"{shop.url}/a"]


@pytest.mark.parametrize("footer", ["Built on Monday", "Built on Friday"], ids=["at once", "held"])
@pytest.mark.parametrize("resume", [False, True])
def test_a_change_is_given_again_after_an_interrupt(shop, given, footer, resume):
    def interrupt(page):
        raise KeyboardInterrupt

    given()
    shop.footer = footer
    shop.texts |= {"b": "<p>B", "e": "<p>E"}
    with pytest.raises(KeyboardInterrupt):
        given(interrupt)
    assert given(resume=resume).keys() == {"b", "e"}


def test_a_change_that_on_page_failed_on_is_given_by_a_later_crawl(shop, given):
    assert "b" not in given(lambda page: 1 / (not page.url.endswith("/b")))
    text, shop.texts["b"] = shop.texts["b"], Reply("", 500)
    assert not given()
    shop.texts["b"] = text
    assert given().keys() == {"b"}
    assert not given()


def test_a_loop_that_is_left_has_not_taken_its_last_change(shop, given, tmp_path):
    async def leave():
        pages = crawlkit.pages(shop.url, changed_only=True, out=tmp_path / "out")
        await anext(pages)
        await asyncio.sleep(0.2)  # long enough for a crawl that does not wait to finish
        await pages.aclose()

    given()
    shop.texts["b"] = "<p>B"
    asyncio.run(leave())
    assert given().keys() == {"b"}


def test_files_of_the_types_in_bodies_are_given_when_their_bytes_change(shop, given):
    shop.menu += ["a.pdf", "b.pdf", "c.txt"]
    shop.texts |= {name: Reply(f"Bytes of {name}") for name in shop.menu[-3:]}
    pages = given(bodies="application/*")
    assert (pages["a.pdf"].body, pages["a.pdf"].markdown, "c.txt" in pages) == (b"Bytes of a.pdf", "", False)
    shop.texts["b.pdf"] = Reply("Other bytes")
    assert given(bodies="application/*").keys() == {"b.pdf"}
    assert not given(bodies="application/*")


@pytest.mark.parametrize("content", [False, True])
def test_markdown_is_cleaned_by_what_is_known_so_far(shop, quick_crawl, content):
    shop.menu += ["a.pdf", "c.txt"]
    shop.texts |= {name: Reply("Bytes") for name in shop.menu[-2:]}
    found = {}

    def on_page(page):
        found[page.url.rpartition("/")[2]] = page.markdown or page.body

    quick_crawl(shop.url, on_page=on_page, content=content, bodies="application/pdf", concurrency=1)
    assert "Menu a" in found[""]
    assert (found["f"], found["a.pdf"], found["c.txt"]) == (prose("f"), b"Bytes", b"")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"bodies": "pdf"}, "not a media type"), ({"changed_only": True, "content": False}, "content cannot be off")],
)
def test_mistakes_are_refused(refusal, options, message):
    assert message in refusal(crawlkit.crawl, "http://127.0.0.1:9/", **options)
