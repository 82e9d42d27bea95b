"""Checks of content judge the pages that a search engine would list."""

import pytest

from tests.support.applications.application import prose
from tests.support.site import links

HIDDEN = '<meta name="robots" content="noindex">'
NAMES = ["heron", "otter", "willow", "weir"]


def page(name, *hrefs, head=""):
    return f"<title>{name}</title>{head}<main><p>{prose(name)}</p>{links(*hrefs)}</main>"


def test_sorts_histories_exports_and_tracked_copies_are_not_judged(serve, quick_crawl):
    views = ["/list?sort=name&asc=1", "/list?tag=a&order=date", "/w?id=a&do=revisions", "/w?id=a&rev=7"]
    views += ["/list?format=print", "/list?utm_source=mail"]
    judged = ["/list", "/list?page=2", "/w?id=a", "/manual?version=2"]  # the last is a view of no page
    site = serve({"/": page("home", *views, *judged)} | {path: page(path) for path in views + judged})
    run = quick_crawl(site, checks="content")
    for kind in ("missing_description", "missing_lang", "thin_content"):
        assert set(run.found(kind)) == {site / path for path in ["/", *judged]}


@pytest.mark.parametrize("start_head", ["", HIDDEN], ids=["an indexable start", "a start that is not written yet"])
def test_a_wiki_s_tools_do_not_make_it_noindex(serve, quick_crawl, start_head):
    tools = {name: [f"/w?id={name}&tool={tool}" for tool in "abcdefg"] for name in NAMES}
    pages = {f"/w?id={name}": page(name, *tools[name]) for name in NAMES}
    site = serve(
        {"/w": page("home", *pages, head=start_head), "/w?*": lambda hit: page(hit.target, head=HIDDEN)} | pages
    )
    assert not quick_crawl(site / "w", checks="site_noindex").found("site_noindex")


def test_nor_does_what_lies_behind_them(serve, quick_crawl):
    special = [f"/special/{word}" for word in prose(1, 25).split()]
    pages = {f"/{name}": page(name) for name in NAMES} | {"/special": page("special", *special, head=HIDDEN)}
    site = serve({"/": page("home", *pages), "/special/*": lambda hit: page(hit.target, head=HIDDEN)} | pages)
    assert not quick_crawl(site, checks="site_noindex").found("site_noindex")


@pytest.mark.parametrize(("start_head", "path"), [(HIDDEN, "/?view=article&id={}"), ("", "/?p={}")])
def test_a_site_whose_articles_have_queries_is_noindex_all_the_same(serve, quick_crawl, start_head, path):
    pages = {path.format(word): page(word, head=HIDDEN) for word in prose(2, 12).split()}
    site = serve({"/": page("home", *pages, head=start_head)} | pages)
    assert quick_crawl(site, checks="site_noindex").found("site_noindex")
