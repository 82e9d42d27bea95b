"""Finds the Chromium program on this machine."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from crawlkit.errors import OptionError
from crawlkit.options import Options
from crawlkit.workers.loops import new_subprocess_loop

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
# Windows puts no browser on the path. Edge, which is a Chromium, comes with it.
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")


def find_browser(options: Options) -> str:
    """Return the program that `browser` names, else a Chromium or Chrome that is installed, else Playwright's own."""
    if not (find_spec("scrapy_playwright") and find_spec("playwright")):
        raise OptionError("render: scrapy-playwright is not installed; run `pip install scrapy-playwright`")
    for name in (options.browser, *_PROGRAMS, *_windows_programs()):  # the option was checked when it was read
        program = shutil.which(name) if name else None
        # Windows also looks in the current folder, which may be a stranger's repository.
        if program and (name == options.browser or Path(program).is_absolute()):
            return program
    if program := shutil.which(_playwrights_own()):
        return program
    raise OptionError(
        "render: no browser was found; run `apt install chromium` or `playwright install chromium`, "
        "or give the path of one as `browser`"
    )


def _windows_programs() -> Iterator[str]:
    folders = [os.environ[name] for name in _WINDOWS_FOLDERS if name in os.environ]
    return (str(Path(folder, program)) for program in _WINDOWS_PROGRAMS for folder in folders)


def _playwrights_own() -> str:
    """Return the path at which `playwright install` puts Chromium."""
    from playwright.async_api import async_playwright

    async def look_up() -> str:
        async with async_playwright() as playwright:
            return playwright.chromium.executable_path

    def run() -> str:
        with asyncio.Runner(loop_factory=new_subprocess_loop) as runner:
            return runner.run(look_up())

    with ThreadPoolExecutor(1) as thread:  # this thread's event loop is running already
        return thread.submit(run).result()
