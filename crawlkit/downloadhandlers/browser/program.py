"""Finds the Chromium program on this machine."""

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
    """Return the program that `browser` names, else a Chromium or Chrome on the path, else Playwright's own."""
    if not (find_spec("scrapy_playwright") and find_spec("playwright")):
        raise OptionError("render: scrapy-playwright is not installed; run `pip install scrapy-playwright`")
    for name in (options.browser, *_PROGRAMS):  # the option was checked when it was read
        program = shutil.which(name) if name else None
        if program:
            return program
    if program := shutil.which(_playwrights_own()):
        return program
    raise OptionError(
        "render: no browser was found; run `apt install chromium` or `playwright install chromium`, "
        "or give the path of one as `browser`"
    )


def _playwrights_own() -> str:
    """Return the path at which `playwright install` puts Chromium."""
    from playwright.async_api import async_playwright

    async def look_up() -> str:
        async with async_playwright() as playwright:
            return playwright.chromium.executable_path

    with ThreadPoolExecutor(1) as thread:  # this thread's event loop is running already
        return thread.submit(asyncio.run, look_up()).result()
