import pytest

from tests.support import runs
from tests.support.browser import Tab, chromium
from tests.support.site import Reply, Site, links, redirect

ITEMS = [f"/shop/item-{number:03}" for number in range(120)]


def titled(title, *hrefs):
    return f"<title>{title}</title>\n{links(*hrefs)}"


PAGES = {
    "/": titled("Home", "/docs/", "/shop/", "/old", "/slow", "/gone"),
    "/docs/": titled("Manual", "/", "/docs/guide/", "/gone"),
    "/docs/guide/": titled("Guide", "/docs/guide/install", "/docs/#nowhere")
    + '\n<a href="/docs/guide/Install">Set it up</a>\n<img src="/docs/guide/lost.png">',
    "/docs/guide/install": titled("Getting started", "/docs/"),
    "/shop/": titled("Shop", *ITEMS),
    "/shop/item-*": titled("An item", "/shop/"),
    "/old": redirect("/new"),
    "/new": titled("News"),
    "/slow": Reply(titled("Slow"), wait=1),
}


# Not for the session: other tests need this thread free of Playwright's event loop.
@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """One crawl of `PAGES`, with `url` added: the site's address."""
    site, out = Site(PAGES), tmp_path_factory.mktemp("sample")
    try:
        run = runs.run(runs.scrapy_command({"url": site.url, "out": out}), out)
    finally:
        site.close()
    assert run.code == 0, run.output
    run.url = site.url
    return run


@pytest.fixture(scope="module")
def tab(browser):
    return Tab(browser)


@pytest.fixture
def open_report(tab):
    """`open_report(folder, fragment)` gives a page, and fails the test if it errs or makes a request."""
    yield lambda folder, fragment="", **options: tab.open(folder / "report.html", fragment, **options)
    assert tab.take_noise() == []
