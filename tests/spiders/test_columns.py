"""A link's column is read only for a user's code, which must find it wherever it meets a link."""

import pytest

import crawlkit

PAGE = '<a href="/a">A</a> <a class="x" href="/a">A</a>\n  <a rel="nofollow" href="/a">A</a><a href="/a">A</a>'
PLACES = [(1, 4), (1, 33), (2, 21), (2, 39)]


def places(links):
    return [(link.line, link.column) for link in links if link.url.endswith("/a")]


@pytest.fixture
def site(serve):
    return serve({"/": PAGE, "/a": PAGE})


@pytest.mark.parametrize("workers", [1, 2])
def test_a_pipeline_finds_the_columns_on_every_page(site, tmp_path, workers):
    seen = []

    class Pipeline:
        def process_item(self, item):
            seen.append(places(item.links))
            return item

    crawlkit.crawl(site.url, out=tmp_path, workers=workers, settings={"ITEM_PIPELINES": {Pipeline: 100}})
    assert seen == [PLACES, PLACES]


def test_on_page_finds_them(site, tmp_path):
    seen = []
    crawlkit.crawl(site.url, out=tmp_path, on_page=lambda page: seen.append(places(page.links)))
    assert seen == [PLACES, PLACES]


def test_a_link_handler_finds_them(site, tmp_path):
    seen = []
    crawlkit.crawl(site.url, out=tmp_path, link_handlers=[seen.append])
    assert sorted(places(seen)) == sorted(PLACES * 2)


def test_a_link_filter_finds_them(site, tmp_path):
    seen = []
    crawlkit.crawl(site.url, out=tmp_path, link_filters=[seen.append])  # it passes none, so it is shown all
    assert places(seen) == PLACES
