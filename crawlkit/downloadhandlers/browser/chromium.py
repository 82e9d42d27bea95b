"""The browser's process: started when the first page needs it, again if it dies, and closed with the crawl.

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
from scrapy.settings import Settings
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import BrowserProvider, PlaywrightBrowserProvider

from crawlkit.downloadhandlers.browser.program import find_browser
from crawlkit.errors import CrawlkitError
from crawlkit.options import Options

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
_CLOSING_SECONDS = 5.0


# When its driver dies, Playwright raises to the caller, and also leaves tracebacks for the event loop to log.
_DEAD_DRIVER = re.compile("while reading from the driver|Connection.send_message_to_server")
logging.getLogger("asyncio").addFilter(lambda record: not _DEAD_DRIVER.search(record.getMessage()))


class LaunchError(CrawlkitError):
    """The browser does not start, so no page can be rendered."""


class Chromium:
    def __init__(self, options: Options, settings: Settings, notice: Callable[[str], None]) -> None:
        self._options, self._settings, self._notice = options, settings, notice
        self._program = find_browser(options)
        self._places = asyncio.Semaphore(min(options.concurrency, 2 * (os.cpu_count() or 1)))
        self._provider: BrowserProvider | None = None
        self._launch: asyncio.Task[Browser] | None = None
        self._chores: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def context(self) -> AsyncIterator[BrowserContext]:
        """One for each page, so that no page sees another's storage or waits for its scripts."""
        async with self._places:
            try:
                context = await self._new_context()
            except LaunchError:
                raise
            except Exception:  # the browser has died, or its driver has
                context = await self._new_context()
            try:
                yield context
            finally:
                chore = asyncio.create_task(_tidy(context.close()))
                self._chores.add(chore)
                chore.add_done_callback(self._chores.discard)

    async def close(self) -> None:
        launch, self._launch = self._launch, None
        if launch:
            await _tidy(_close_launched(launch))
        await self._stop_driver()
        await asyncio.gather(*self._chores)

    async def _new_context(self) -> BrowserContext:
        launch = self._launch = self._launch or asyncio.create_task(self._start())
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
        # Chromium's sandbox does not work for root, nor where user namespaces are off, as in many containers.
        if not (hasattr(os, "geteuid") and os.geteuid() == 0):
            with suppress(LaunchError):
                return await self._start_with(sandbox=True)
        browser = await self._start_with(sandbox=False)
        self._notice("Chromium runs without its sandbox here; render only sites that you trust")
        return browser

    async def _start_with(self, sandbox: bool) -> Browser:
        await self._stop_driver()
        try:
            config = Config.from_settings(self._settings)
            # Signals are Scrapy's to handle: a browser that closed itself on one would look like a crash.
            own = dict.fromkeys(("handle_sigint", "handle_sigterm", "handle_sighup"), False)
            launch = {"executable_path": self._program, "chromium_sandbox": sandbox, **own, **config.launch_options}
            launch["args"] = [*launch.get("args", ()), *_NO_EXTRAS, *_NO_NETWORK]
            provider = load_object(self._settings.get("PLAYWRIGHT_BROWSER_PROVIDER") or PlaywrightBrowserProvider)
            # A remote browser would not have been started with these flags.
            local = replace(config, browser_type_name="chromium", launch_options=launch, cdp_url=None, connect_url=None)
            self._provider = started = provider(local)
            await started.start()
            browser: Browser = await started.launch_browser()
        except Exception as error:
            raise LaunchError(f"render: {self._program} did not start: {first_line(error)}") from error
        return browser

    async def _stop_driver(self) -> None:
        """Playwright's driver takes any browser that is left with it."""
        provider, self._provider = self._provider, None
        if provider:
            await _tidy(provider.close())


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0] or type(error).__name__


async def _close_launched(launch: asyncio.Task[Browser]) -> None:
    await (await launch).close()


async def _tidy(closing: Coroutine[Any, Any, None]) -> None:
    """What is being closed may be dead or stuck already."""
    with suppress(Exception):
        await asyncio.wait_for(closing, _CLOSING_SECONDS)
