"""`render`, with the browser on an event loop of its own."""

import os
import sys
import threading
from importlib.util import find_spec

import pytest

from crawlkit.downloadhandlers.browser.program import find_browser
from crawlkit.errors import OptionError
from crawlkit.options import resolve
from crawlkit.workers import loops
from tests.support import missing
from tests.support.site import Reply
from tests.windows import system

pytestmark = pytest.mark.slow

APP = """
fetch("/refused", {method: "POST"}).catch(() => {});
fetch("/links.txt").then((response) => response.text()).then((href) => {
    document.body.append(Object.assign(document.createElement("a"), {href}));
});
"""


@pytest.fixture
def browser(monkeypatch):
    """The options with which a crawl finds a browser, in a thread of its own."""
    if not find_spec("scrapy_playwright"):
        missing("scrapy-playwright is not installed: pip install '.[render]'")
    if system.IS_WINE:
        return {"browser": sys.executable, "settings": {"PLAYWRIGHT_BROWSER_PROVIDER": provider_of_a_linux_browser()}}
    if not system.IS_WINDOWS:
        monkeypatch.setattr(loops, "can_run_subprocesses", lambda: False)
    try:
        find_browser(resolve({"url": "http://a.test/"}))
    except OptionError as error:
        missing(str(error))
    return {}


def provider_of_a_linux_browser():
    """Wine has no Chromium, so Playwright's driver connects to the one that `.ci/windows` starts."""
    from scrapy_playwright.provider import PlaywrightBrowserProvider

    class Connecting(PlaywrightBrowserProvider):
        async def launch_browser(self):
            return await self.browser_type.connect_over_cdp(os.environ["CRAWLKIT_TEST_BROWSER"])

    return Connecting


def test_a_page_is_rendered_and_its_requests_go_through_the_crawl(serve, quick_crawl, browser):
    shell = '<body><script src="/app.js"></script>'
    site = serve({"/": shell, "/next": shell, "/app.js": APP, "/links.txt": "/next"})

    run = quick_crawl(site, render=True, delay=0.05, **browser)

    assert run.code == 0
    assert run.sitemap == [site / "", site / "next"]
    assert site.requested == ["/", "/app.js", "/links.txt", "/links.txt", "/next"]
    assert any("POST" in notice for notice in run.summary["notices"])
    assert "crawlkit-browser" not in [thread.name for thread in threading.enumerate()]


def test_a_page_that_waits_for_ever_is_given_up(serve, quick_crawl, browser):
    site = serve({"/": '<script>fetch("/never")</script>', "/never": Reply(wait=200)})

    run = quick_crawl(site, render=True, timeout=3, retries=0, **browser)

    assert "/never" in site.requested
    assert run.summary["finish_reason"] == "finished"
