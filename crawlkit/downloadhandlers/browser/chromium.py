"""Runs the browser's process, which starts when the first page needs it, and again if it dies.

scrapy-playwright's settings and browser provider launch it. Its download handler is not used: that needs a
Twisted reactor, and lets the browser fetch past the middlewares.
"""

import asyncio
import logging
import os
import re
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import Browser, BrowserContext
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import BrowserProvider, PlaywrightBrowserProvider

from crawlkit.downloadhandlers.browser.downloads import Load
from crawlkit.downloadhandlers.browser.program import find_browser
from crawlkit.downloadhandlers.browser.rendered_page import RenderedPage
from crawlkit.downloadhandlers.browser.tab import Tab
from crawlkit.errors import CrawlkitError
from crawlkit.options import Options
from crawlkit.urls.outcomes import Fault, FetchError

# What Playwright cannot intercept (WebSockets, preconnects, Chromium's own calls home) finds no address to
# connect to. The resolver rule covers IP addresses too.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
# Even headless, each window builds its address bar's pop-ups and a spare renderer: nearly half the cost of a page.
# Chromium obeys only the last such flag, so this repeats the ones of Playwright's that a crawl depends on.
_NO_EXTRAS = (
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "AimEnabled,LensOverlay,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,MediaRouter,PaintHolding",
)
_PAGES_FOR_A_CORE = 2
_TRIES = 2  # when the browser crashes, every open page is lost, not only the one that was to blame
_SECONDS_TO_NOTICE_A_STOP = 0.5
_CLOSING_SECONDS = 5.0

# When its driver dies, Playwright raises to the caller, and also leaves tracebacks for the event loop to log.
_DEAD_DRIVER = re.compile("while reading from the driver|Connection.send_message_to_server")
logging.getLogger("asyncio").addFilter(lambda record: not _DEAD_DRIVER.search(record.getMessage()))


class LaunchError(CrawlkitError):
    """The browser does not start, so no page can be rendered."""


class Chromium:
    """Renders pages in one browser. It needs no crawler, so the workers of a shared crawl have one too."""

    def __init__(self, options: Options, settings: Settings, notice: Callable[[str], None]) -> None:
        self._options = options
        self._settings = settings
        self._notice = notice
        self._program = find_browser(options)
        self._page_slots = asyncio.Semaphore(min(options.concurrency, _PAGES_FOR_A_CORE * (os.cpu_count() or 1)))
        self._provider: BrowserProvider | None = None
        self._launch: asyncio.Task[Browser] | None = None
        self._closing_contexts: set[asyncio.Task[None]] = set()

    async def render(self, response: Response, timeout: float, spent: float, load: Load) -> RenderedPage:
        """Run a page's scripts, and return what they make of it.

        `spent` is the part of `timeout` that fetching the page took, and `load` sends the page's own requests.
        Raises `LaunchError` if the browser does not start, and `FetchError` if the result is over `max_bytes`.
        """
        problem = ""
        for _ in range(_TRIES):
            tab = Tab(response, load, self._options.max_redirects, timeout, spent)
            try:
                async with self._context() as context:
                    await tab.visit(context)
            except Exception as error:  # Playwright reports a dead driver as a plain Exception
                # A signal to the process group kills the driver just before the crawl stops and cancels this.
                await asyncio.sleep(_SECONDS_TO_NOTICE_A_STOP)
                if isinstance(error, LaunchError):
                    raise
                problem = _first_line(error)
                continue
            result = tab.result()
            if 0 < self._options.max_bytes < len(result.body):
                raise FetchError(Fault.TOO_LARGE, "the rendered page is larger than max_bytes", response.status)
            return result
        return RenderedPage(fault=Fault.UNFINISHED, error=f"the browser failed on the page: {problem}")

    async def close(self) -> None:
        launch = self._launch
        self._launch = None
        if launch:
            await _try_closing(_close_browser(launch))
        await self._stop_driver()
        await asyncio.gather(*self._closing_contexts)

    @asynccontextmanager
    async def _context(self) -> AsyncIterator[BrowserContext]:
        """Give a page a context of its own, so that it neither sees another's storage nor waits for its scripts."""
        async with self._page_slots:
            try:
                context = await self._new_context()
            except LaunchError:
                raise
            except Exception:  # the browser has died, or its driver has
                context = await self._new_context()
            try:
                yield context
            finally:
                closing = asyncio.create_task(_try_closing(context.close()))
                self._closing_contexts.add(closing)
                closing.add_done_callback(self._closing_contexts.discard)

    async def _new_context(self) -> BrowserContext:
        """Open a context, and start the browser first if need be. After a failure, the next call starts a new one."""
        if self._launch is None:
            self._launch = asyncio.create_task(self._start())
        launch = self._launch
        browser = await asyncio.shield(launch)
        try:
            return await browser.new_context(
                user_agent=self._options.user_agent,
                viewport={"width": 1280, "height": 2400},  # tall, for what loads when it comes into view
                service_workers="block",
                accept_downloads=False,
            )
        except Exception:
            if self._launch is launch:  # else another page has started the next browser already
                self._launch = None
            raise

    async def _start(self) -> Browser:
        """Start the browser, in its sandbox if that works.

        It does not for root, nor where user namespaces are off, as in many containers.
        """
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        if not is_root:
            with suppress(LaunchError):
                return await self._start_with(sandbox=True)
        browser = await self._start_with(sandbox=False)
        self._notice("Chromium runs without its sandbox here; render only sites that you trust")
        return browser

    async def _start_with(self, sandbox: bool) -> Browser:
        await self._stop_driver()
        try:
            provider_class = load_object(self._settings.get("PLAYWRIGHT_BROWSER_PROVIDER") or PlaywrightBrowserProvider)
            provider = provider_class(self._config(sandbox))
            self._provider = provider
            await provider.start()
            browser: Browser = await provider.launch_browser()
        except Exception as error:
            raise LaunchError(f"render: {self._program} did not start: {_first_line(error)}") from error
        return browser

    def _config(self, sandbox: bool) -> Config:
        """Return the project's settings for scrapy-playwright, changed to start a local browser with no network."""
        config = Config.from_settings(self._settings)
        launch_options = {
            "executable_path": self._program,
            "chromium_sandbox": sandbox,
            # Signals are Scrapy's to handle: a browser that closed itself on one would look like a crash.
            "handle_sigint": False,
            "handle_sigterm": False,
            "handle_sighup": False,
            **config.launch_options,
            "args": [*config.launch_options.get("args", ()), *_NO_EXTRAS, *_NO_NETWORK],
        }
        # A remote browser would not have been started with these flags.
        return replace(
            config, browser_type_name="chromium", launch_options=launch_options, cdp_url=None, connect_url=None
        )

    async def _stop_driver(self) -> None:
        """Stop Playwright's driver, which takes any browser that is left with it."""
        provider = self._provider
        self._provider = None
        if provider:
            await _try_closing(provider.close())


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0] or type(error).__name__


async def _close_browser(launch: asyncio.Task[Browser]) -> None:
    browser = await launch
    await browser.close()


async def _try_closing(closing: Coroutine[Any, Any, None]) -> None:
    """Wait a short while for something to close, and ignore a failure. It may be dead or stuck already."""
    with suppress(Exception):
        await asyncio.wait_for(closing, _CLOSING_SECONDS)
