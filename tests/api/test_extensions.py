import asyncio
import threading
from collections import deque
from pathlib import Path

import pytest
from scrapy.linkextractors import LinkExtractor

import crawlkit
from crawlkit import Link
from crawlkit.linkextractors import ExtractorGroup
from crawlkit.linkfilters import FilterGroup, RelativityFilter, RobotsFilter, RulesFilter, UniquenessFilter
from crawlkit.linkhandlers import FilteredHandler, HandlerGroup
from crawlkit.linktransformers import DropParams, Resolve, TransformerGroup, Trim
from tests.support import runs
from tests.support.site import links

SOURCE = "http://shop.test/"
LINKS_ON_SITE = 6


def passing(link_filter, *urls):
    return [url for url in urls if asyncio.run(FilterGroup(link_filter)(Link(url), SOURCE))]


def fail(*_):
    raise ValueError("oops")


def test_a_link_is_made_from_and_shown_as_its_url():
    assert str(Link("http://x/")) == "http://x/"


def test_handlers_see_repeats_and_rejected_links(site):
    seen = []
    crawlkit.crawl(site.url, on_link=lambda link, source: seen.append((source, link.url)))
    on_home = [*(site / path for path in ("a", "b", "a", "gone")), "http://other.test/"]
    assert seen == [*((site / "", url) for url in on_home), (site / "a", site / "")]


def test_a_handler_may_be_any_callable(site, caplog):
    seen = [[], deque(), [], [], [], []]

    async def note(link, into=seen[2]):
        await asyncio.sleep(0)
        into.append(link)

    handlers = [seen[0].append, seen[1].append, note, lambda link: note(link, seen[3]), fail]
    handlers += [lambda link, source=None: source and seen[4].append(link)]
    crawlkit.crawl(site.url, on_link=handlers, link_handlers=[seen[5].append])
    assert list(map(len, seen)) == [LINKS_ON_SITE] * 6
    assert caplog.text.count("link handler fail failed") == len(caplog.records) == LINKS_ON_SITE


def test_a_handler_cannot_change_the_crawl(site):
    assert len(crawlkit.crawl(site.url, on_link=lambda link: setattr(link, "url", "x")).unique_urls) == 4


def test_a_filtered_handler(site):
    outside, once = [], []
    handlers = [
        FilteredHandler(outside.append, RelativityFilter(invert=True)),
        FilteredHandler(HandlerGroup(once.append, pool=2), [RelativityFilter(), UniquenessFilter()]),
    ]
    crawlkit.crawl(site.url, on_link=handlers)
    assert [link.url for link in outside] == ["http://other.test/"]
    assert sorted(link.url for link in once) == [site / path for path in ("", "a", "b", "gone")]


def test_a_groups_members_run_concurrently(site):
    everyone = threading.Barrier(9, timeout=20)
    members = [lambda link: everyone.wait() for _ in range(8)]
    crawlkit.crawl(site.url, max_depth=0, on_link=[*members[1:], HandlerGroup(members[0]), lambda _: everyone.wait()])
    assert not everyone.broken and site.requested == ["/"]


@pytest.mark.parametrize("kind", ["sync", "async"])
def test_a_pool_is_bounded_and_waited_for(site, kind):
    running, sizes = [], []

    async def slow(link):
        running.append(link)
        await asyncio.sleep(0.15)
        sizes.append(len(running))
        running.pop()

    group = HandlerGroup(slow if kind == "async" else lambda link: asyncio.run(slow(link)), pool=3)
    for crawls in (1, 2):
        crawlkit.crawl(site.url, on_link=group)
        assert (len(sizes), max(sizes)) == (crawls * LINKS_ON_SITE, 3)


def test_extractors_run_concurrently_and_merge(serve, caplog):
    site = serve({"/": '<a href="a"></a><i data-to="b"></i><b data-to="c"></b>', "/*": ""})
    both = threading.Barrier(2, timeout=20)

    def of_tag(tag):
        return lambda response: both.wait() < 0 or response.css(f"{tag}::attr(data-to)").getall()

    async def more(response):
        yield Link("d")

    group = ExtractorGroup(
        [of_tag("i"), LinkExtractor(tags="b", attrs="data-to")], of_tag("u"), fail, more, name="mine"
    )
    crawlkit.crawl(site.url, link_extractors=group)
    assert site.requested == ["/", "/a", "/b", "/c", "/d"]
    assert "link extractor fail of mine failed" in caplog.text


def test_transformers_run_in_order_on_resolved_links(serve, caplog):
    site = serve({"/": links(" a?sid=1 ", "b"), "/*": ""})

    def add_one(found):
        for link in found:
            link.url += "1"

    async def add_two(found, response):
        return [link.url + "2" for link in found if link.url != response.url + "b1"]

    crawlkit.crawl(site.url, link_transformers=[DropParams("s*"), TransformerGroup(add_one, fail), add_two])
    assert site.requested == ["/", "/a12"]
    assert "link transformer fail failed" in caplog.text


def test_trim_and_resolve_on_their_own():
    from scrapy.http import Response

    found = [Link(" ../a\n#x "), Link("mailto:a@b"), Link("http://[")]
    first, second = asyncio.run(TransformerGroup(Trim(), Resolve())(found, Response(SOURCE + "b/c")))
    assert (first.url, first.fragment) == (SOURCE + "a", "x")
    assert (second.url, second.malformed) == ("http://[", True)


def test_a_filter_decides_and_gives_its_name_as_the_reason(site):
    async def not_a(link):
        return link.text != "a"

    result = crawlkit.crawl(site.url, link_filters=[not_a, lambda link, source: "gone" not in link.url])
    assert site.requested == ["/", "/b"]
    assert result.skipped_counts == {"<lambda>": 1, "external": 1, "not_a": 1}


def test_an_empty_group_passes_nothing_but_an_empty_option_filters_nothing(site):
    assert len(crawlkit.crawl(site.url, link_filters=FilterGroup()).unique_urls) == 1
    assert len(crawlkit.crawl(site.url, link_filters=[]).unique_urls) == 4


def test_filter_groups_nest_and_stop_at_the_first_rejection():
    asked = []
    group = FilterGroup(FilterGroup([lambda link: link.url != "a"]), lambda link: not asked.append(link.url))
    assert passing(group, "a", "b") == asked == ["b"]
    assert passing(FilterGroup(group, FilterGroup()), "b") == passing(fail, "b") == []


def test_the_built_in_filters():
    urls = ["/a", "https://shop.test/a", "http://www.shop.test/", "http://shop.test:81/"]
    assert passing(RelativityFilter(), *urls) == urls[:2]
    assert passing(RelativityFilter(invert=True), *urls, "http://[") == urls[2:]
    assert passing(RelativityFilter("shop.test", subdomains=True), *urls) == urls[:3]
    assert passing(UniquenessFilter(), "/a", "/%61#x", "/a/", "/a?b") == ["/a", "/a/", "/a?b"]
    assert passing(UniquenessFilter(clean_path=True), "/a/b", "/a//b/", "/a/b?c") == ["/a/b", "/a/b?c"]
    assert passing(RobotsFilter("User-agent: mybot\nDisallow: /a", "mybot"), "/a", "/b") == ["/b"]
    assert passing(RulesFilter("ext exclude pdf\nget exclude sid"), "/a.PDF", "/b?sid=1", "/c") == ["/c"]


def test_all_four_by_import_path_from_the_command(serve):
    site = serve({"/": links("a", "b"), "/*": ""})
    Path("mine.py").write_text(
        "def show(link): print('saw', link.url)\n"
        "def extra(response): return ['c']\n"
        "def upper(links): return [link.url[:-1] + link.url[-1].upper() for link in links]\n"
        "class NoB:\n    def __call__(self, link): return not link.url.endswith('B')\n"
    )
    flags = (
        "--link-handlers mine.show --link-extractors mine:extra --link-transformers mine.upper --link-filters mine.NoB"
    )
    run = runs.run([*runs.CRAWLKIT, "crawl", site.url, *flags.split()], cwd=Path.cwd())
    assert site.requested == ["/", "/A", "/C"]
    assert f"saw {site / 'B'}\n" in run.output
