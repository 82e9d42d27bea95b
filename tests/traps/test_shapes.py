"""With default options, an endless site ends and a large one is crawled whole."""

import re

import pytest

from crawlkit.links.rules import UrlRules
from tests.traps import shapes
from tests.traps.shapes import ENDLESS, LARGE, article

QUICK = (shapes.months_and_days, shapes.pager_past_its_end, shapes.forum, shapes.catalogue, shapes.gallery)
QUICK += (shapes.manual_in_40_versions, shapes.articles_behind_two_levels_of_bare_lists)


def each(shapes):
    return [pytest.param(shape, id=shape.__name__, marks=[pytest.mark.slow] * (shape not in QUICK)) for shape in shapes]


@pytest.mark.parametrize("shape", each(ENDLESS))
def test_an_endless_corner_ends(serve, quick_crawl, shape):
    entrance, real, kind = ENDLESS[shape]
    others = [f"/about/{number}" for number in range(20)]
    site = serve({"/x/*": lambda hit: shape(hit.target), "/*": lambda hit: article(hit.target, [*others, entrance])})
    run = quick_crawl(site, max_pages=2000)
    assert (run.code, run.summary["finish_reason"]) == (0, "finished")
    wanted = {site / path for path in ("/", *others, *real)}
    assert wanted <= set(run.sitemap) and len(run.sitemap) <= len(wanted) + 30
    (finding,) = [finding for finding in run.findings if finding["kind"] != "redirect"]
    assert finding["kind"] == "trap" and finding["message"].startswith(kind) and "/x/" in finding["url"]
    rules = UrlRules(re.findall('the filter "(.*?)"', finding["message"]))
    assert all(map(rules.excludes, run.skipped))
    assert not [url for url in wanted if rules.excludes(url) and url != site / entrance]


@pytest.mark.parametrize("shape", each(LARGE))
def test_a_large_site_is_crawled_whole(serve, quick_crawl, shape):
    site = serve({"/*": lambda hit: shape(hit.target)})
    run = quick_crawl(site)
    listed = len(run.sitemap) if (run.out / "sitemap.xml").exists() else 0
    assert (len(site.requested), listed, run.findings) == (*LARGE[shape], [])
