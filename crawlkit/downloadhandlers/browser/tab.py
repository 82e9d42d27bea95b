"""One page in the browser: open it, wait until it is idle, scroll to its end, and take its markup."""

import asyncio
from contextlib import closing, suppress
from functools import cache
from importlib.resources import files

from playwright.async_api import BrowserContext, Page

from crawlkit.downloadhandlers.browser.clock import Clock
from crawlkit.downloadhandlers.browser.idling import Idling
from crawlkit.downloadhandlers.browser.traffic import Traffic

_MOST_SCROLLS = 10  # to an end that moves on each time
_SECONDS_FOR_A_LAST_READING = 5.0


class Tab:
    """After `read`, its attributes say how the page behaved."""

    def __init__(self, traffic: Traffic, seconds: float) -> None:
        self._traffic, self._seconds = traffic, seconds
        self.was_at_work = False  # when its time ran out
        self.was_still_growing = False  # when the scrolling reached its limit
        self.moved_to: str | None = None  # the address that its scripts sent the visitor to

    async def read(self, context: BrowserContext, url: str) -> str | None:
        """Return the page's markup, or None if the browser made no whole document of it."""
        with closing(self._traffic):
            await context.add_init_script(_scripts())
            await context.route("**/*", self._traffic.route)
            page = await context.new_page()
            idling, session = Idling(page, self._traffic), await context.new_cdp_session(page)
            await asyncio.gather(idling.watch(session), session.send("Performance.enable"))
            with suppress(TimeoutError):
                async with asyncio.timeout(self._seconds) as limit:
                    return await self._visit(page, url, idling, Clock(limit, self._traffic, idling, session))
            self.was_at_work = not idling.has_waited_enough
            with suppress(TimeoutError):  # a script never yields
                return await asyncio.wait_for(_markup(page), _SECONDS_FOR_A_LAST_READING)
            self.was_at_work = True
            return None

    async def _visit(self, page: Page, url: str, idling: Idling, clock: Clock) -> str | None:
        ticking = asyncio.create_task(clock.run())
        try:
            await page.goto(url, wait_until="commit", timeout=0)
            await idling.wait()
            # This comes first, since some pages write the place that is scrolled to into their address.
            self.moved_to = await page.evaluate("__crawlkit.movedTo()")
            await self._scroll(page, idling, clock)
            return await _markup(page)
        finally:
            ticking.cancel()

    async def _scroll(self, page: Page, idling: Idling, clock: Clock) -> None:
        """Scroll to the end, and again while that makes the page longer. An endless one gets half of the time."""
        for _ in range(_MOST_SCROLLS):
            idling.has_waited_enough = False
            if not await page.evaluate("__crawlkit.scroll()"):
                return
            await idling.wait()
            if clock.seconds_left < self._seconds / 2:
                break
        self.was_still_growing = await page.evaluate("__crawlkit.hasGrown()")


async def _markup(page: Page) -> str | None:
    markup = await page.evaluate("window.__crawlkit?.markup()")
    return markup if isinstance(markup, str) else None


@cache
def _scripts() -> str:
    folder = files("crawlkit.downloadhandlers.browser")
    return "\n".join(folder.joinpath(name).read_text("utf-8") for name in ("probe.js", "activity.js"))
