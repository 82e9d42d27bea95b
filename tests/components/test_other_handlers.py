"""A subclass of `SiteSpider` on the download handlers of scrapy-playwright and scrapy-impersonate."""

import shutil

import pytest

from tests.support import missing, runs
from tests.support.site import links, redirect

SPIDER = """
from crawlkit.spiders import SiteSpider

class Mark:
    def process_request(self, request):
        if not request.url.endswith("/robots.txt"):
            request.meta.update({meta!r})

class Mine(SiteSpider):
    name = "mine"
    custom_settings = {{
        "DOWNLOAD_HANDLERS": dict.fromkeys(["http", "https"], {handler!r}),
        "DOWNLOADER_MIDDLEWARES": {{Mark: 200}},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {{"executable_path": {browser!r}, "args": {flags!r}}},
    }}
"""
ONLY_LOOPBACK = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]
HANDLERS = {
    "playwright": ("scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler", {"playwright": True}),
    "impersonate": ("scrapy_impersonate.ImpersonateDownloadHandler", {"impersonate": "chrome"}),
}


@pytest.mark.parametrize("name", HANDLERS)
def test_a_subclass_crawls_with_it(serve, tmp_path, name):
    browser = shutil.which("chromium") or missing("Chromium is not installed: apt install chromium")
    script = "<script>document.write('<a href=/scripted>x</a>')</script>"
    site = serve({"/": links("/old", "/gone") + script, "/old": redirect("/new/"), "/new/": links("a"), "/new/a": "A"})
    handler, meta = HANDLERS[name]
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    (tmp_path / "own_settings.py").write_text("from crawlkit.settings import *\nSPIDER_MODULES = ['mine']\n")
    (tmp_path / "mine.py").write_text(SPIDER.format(handler=handler, meta=meta, browser=browser, flags=ONLY_LOOPBACK))
    command = runs.scrapy_command({"url": site.url, "out": "out", "headers": "X-Key: 7"}, spider="mine")
    run = runs.run(command, tmp_path / "out", cwd=tmp_path)
    expected = {"/": 200, "/gone": 404, "/new/": 200, "/new/a": 200, "/old": 301}
    expected |= {"/scripted": 404} if name == "playwright" else {}
    assert {url.removeprefix(site.url): each["status_code"] for url, each in run.resources.items()} == expected
    asked = [hit.headers for hit in site.hits if hit.target in expected]
    assert {(headers["X-Key"], headers["User-Agent"][:9]) for headers in asked} == {("7", "crawlkit/")}
