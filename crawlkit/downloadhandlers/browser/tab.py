"""One page in the browser: open it, wait until it is idle, scroll to its end, and take its markup."""

import asyncio
from contextlib import closing, suppress
from functools import cache
from importlib.resources import files
from time import monotonic

from playwright.async_api import BrowserContext, Page

from crawlkit.downloadhandlers.browser.idling import TICK, Idling
from crawlkit.downloadhandlers.browser.traffic import Traffic

_MOST_SCROLLS = 10  # to an end that moves on each time
_SECONDS_FOR_A_LAST_READING = 3.0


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
            idling = await Idling.watch(page, self._traffic)
            with suppress(TimeoutError):
                async with asyncio.timeout(self._seconds) as limit:
                    return await self._visit(page, url, idling, limit)
            self.was_at_work = not idling.has_waited_enough
            with suppress(TimeoutError):  # a script never yields
                return await asyncio.wait_for(_markup(page), _SECONDS_FOR_A_LAST_READING)
            self.was_at_work = True
            return None

    async def _visit(self, page: Page, url: str, idling: Idling, limit: asyncio.Timeout) -> str | None:
        clock = asyncio.create_task(self._stop_the_clock_while_held(limit))
        try:
            await page.goto(url, wait_until="commit", timeout=0)
            await idling.wait()
            # This comes first, since some pages write the place that is scrolled to into their address.
            self.moved_to = await page.evaluate("__crawlkit.movedTo()")
            await self._scroll(page, idling, limit)
            return await _markup(page)
        finally:
            clock.cancel()

    async def _scroll(self, page: Page, idling: Idling, limit: asyncio.Timeout) -> None:
        """Scroll to the end, and again while that makes the page longer. An endless one gets half of the time."""
        for _ in range(_MOST_SCROLLS):
            idling.has_waited_enough = False
            if not await page.evaluate("__crawlkit.scroll()"):
                return
            await idling.wait()
            if _left(limit) < self._seconds / 2:
                break
        self.was_still_growing = await page.evaluate("__crawlkit.hasGrown()")

    async def _stop_the_clock_while_held(self, limit: asyncio.Timeout) -> None:
        """A page with twenty scripts is not slow because `delay` spreads them over a minute."""
        while True:
            before = monotonic()
            await asyncio.sleep(TICK)
            if self._traffic.is_held and not limit.expired():
                limit.reschedule((limit.when() or 0) + monotonic() - before)


async def _markup(page: Page) -> str | None:
    markup = await page.evaluate("window.__crawlkit?.markup()")
    return markup if isinstance(markup, str) else None


def _left(limit: asyncio.Timeout) -> float:
    return (limit.when() or 0) - asyncio.get_running_loop().time()


@cache
def _scripts() -> str:
    folder = files("crawlkit.downloadhandlers.browser")
    return "\n".join(folder.joinpath(name).read_text("utf-8") for name in ("probe.js", "activity.js"))
