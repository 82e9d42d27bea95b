"""Finding Chromium. This module can be imported without the `render` extra."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

from crawlkit.errors import OptionError
from crawlkit.options import Options

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_browser(options: Options) -> str:
    """The `browser` option, else a Chromium or Chrome on the path, else the one that Playwright has installed."""
    if not (find_spec("scrapy_playwright") and find_spec("playwright")):
        raise OptionError("render: scrapy-playwright is not installed; run `pip install scrapy-playwright`")
    candidates = filter(None, (options.browser, *_PROGRAMS))  # the option was checked when it was read
    if program := next(filter(None, map(shutil.which, candidates)), None) or shutil.which(_playwrights_own()):
        return program
    raise OptionError(
        "render: no browser was found; run `apt install chromium` or `playwright install chromium`, "
        "or give the path of one as `browser`"
    )


def _playwrights_own() -> str:
    from playwright.async_api import async_playwright

    async def ask() -> str:
        async with async_playwright() as playwright:
            return playwright.chromium.executable_path

    with ThreadPoolExecutor(1) as thread:  # this thread's event loop is running already
        return thread.submit(asyncio.run, ask()).result()
