"""With default options, an endless site ends and a large one is crawled whole."""

import re

import pytest
from protego import Protego

from crawlkit.urls.rules import UrlRules
from tests.traps import shapes
from tests.traps.shapes import ENDLESS, LARGE, article
from tests.traps.trees import NAMINGS, random_tree

QUICK = (shapes.months_and_days, shapes.filters_in_the_path, shapes.forum, shapes.manual_in_40_versions)
SEEDS = [pytest.param(seed, marks=[pytest.mark.slow] * (seed > 1)) for seed in range(2 * len(NAMINGS))]


def each(shapes):
    return [pytest.param(shape, id=shape.__name__, marks=[pytest.mark.slow] * (shape not in QUICK)) for shape in shapes]


@pytest.mark.parametrize("shape", each(ENDLESS))
def test_an_endless_series_ends_and_its_advice_spares_the_sitemap(serve, quick_crawl, shape):
    entrance, real, kind = ENDLESS[shape]
    others = [f"/about/{number}" for number in range(20)]
    site = serve({"/x/*": lambda hit: shape(hit.target), "/*": lambda hit: article(hit.target, [*others, entrance])})
    run = quick_crawl(site, max_pages=1000)
    assert (run.code, run.summary["finish_reason"]) == (0, "finished")
    wanted = {site / path for path in ("/", *others, *real)}
    assert wanted <= set(run.sitemap) and len(run.sitemap) <= len(wanted) + 30
    (finding,) = [finding for finding in run.findings if finding["kind"] != "redirect"]
    assert finding["kind"] == "trap" and finding["message"].startswith(kind) and "/x/" in finding["url"]
    filters = re.findall('the filter "(.*?)"', finding["message"])
    rules = UrlRules(filters)
    robots = Protego.parse("\n".join(["User-agent: *", *re.findall('"(Disallow: .*?)"', finding["message"])]))
    assert not [url for url in run.sitemap if rules.excludes(url) or not robots.can_fetch(url, "any")]
    filtered = quick_crawl(site, max_pages=1000, filters=filters, fail_on="trap")
    assert (filtered.code, filtered.summary["finish_reason"]) == (0, "finished") and wanted <= set(filtered.sitemap)


@pytest.mark.parametrize("shape", each(LARGE))
def test_a_large_site_is_crawled_whole(serve, quick_crawl, shape):
    site = serve({"/*": lambda hit: shape(hit.target)})
    run = quick_crawl(site)
    listed = len(run.sitemap) if (run.out / "sitemap.xml").exists() else 0
    assert (len(site.requested), listed, run.findings) == (*LARGE[shape], [])


@pytest.mark.parametrize("seed", SEEDS)
def test_every_page_of_a_random_tree_is_requested_and_listed(serve, quick_crawl, seed):
    pages = random_tree(seed, 700)
    site = serve({"/*": lambda hit: pages[hit.target]})
    run = quick_crawl(site)
    assert (site.requested, run.findings) == (sorted(pages), [])
    assert set(run.sitemap) == {site / path for path in pages}
