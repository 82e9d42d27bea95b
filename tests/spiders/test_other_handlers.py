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


def crawl_with(name, folder, **options):
    browser = shutil.which("chromium") or missing("Chromium is not installed: apt install chromium")
    handler, meta = HANDLERS[name]
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    (folder / "own_settings.py").write_text("from crawlkit.settings import *\nSPIDER_MODULES = ['mine']\n")
    (folder / "mine.py").write_text(SPIDER.format(handler=handler, meta=meta, browser=browser, flags=ONLY_LOOPBACK))
    return runs.run(runs.scrapy_command(options | {"out": "out"}, spider="mine"), folder / "out", cwd=folder)


@pytest.mark.parametrize("name", HANDLERS)
def test_a_subclass_crawls_with_it(serve, tmp_path, name):
    script = "<script>document.write('<a href=/scripted>x</a>')</script>"
    site = serve({"/": links("/old", "/gone") + script, "/old": redirect("/new/"), "/new/": links("a"), "/new/a": "A"})
    run = crawl_with(name, tmp_path, url=site.url, headers="X-Key: 7", read_only=True)
    expected = {"/": 200, "/gone": 404, "/new/": 200, "/new/a": 200, "/old": 301}
    expected |= {"/scripted": 404} if name == "playwright" else {}
    assert {url.removeprefix(site.url): each["status_code"] for url, each in run.resources.items()} == expected
    asked = [hit.headers for hit in site.hits if hit.target in expected]
    assert {(headers["X-Key"], headers["User-Agent"][:9]) for headers in asked} == {("7", "crawlkit/")}


@pytest.mark.slow
def test_the_browser_gives_credentials_to_no_other_host(serve, tmp_path):
    other = serve({"/*": "Other"})
    home = f'<iframe src="{other / "frame"}"></iframe><script src="/app.js"></script>' + links("/away", "/old")
    pages = {"/": home, "/away": redirect(other / "landing"), "/old": redirect("/new"), "/new": "New"}
    site = serve(pages | {"/app.js": "document.write('<a href=/scripted>x</a>')", "/scripted": "Scripted"})
    run = crawl_with(
        "playwright", tmp_path, url=site.url, headers="X-Key: 7", auth="me:word", cookies="id=8", read_only=True
    )
    assert {url.removeprefix(site.url): each["status_code"] for url, each in run.resources.items()} == {
        "/away": 301,
        "/old": 301,
        **dict.fromkeys(["/", "/app.js", "/new", "/scripted"], 200),
    }

    def seen(hit):
        return hit.headers["X-Key"], hit.headers["Authorization"], hit.headers["Cookie"]

    assert {hit.target: seen(hit) for hit in other.hits} == {"/frame": (None, None, None)}
    signed = {hit.target for hit in site.page_hits if seen(hit) == ("7", "Basic bWU6d29yZA==", "id=8")}
    assert signed == {"/", "/app.js", "/away", "/old", "/new", "/scripted"}
