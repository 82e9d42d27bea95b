"""One page in the browser: open it, wait until it settles, and take its markup."""

import asyncio
from contextlib import closing
from functools import cache
from importlib.resources import files
from time import monotonic

from playwright.async_api import BrowserContext, Page

from crawlkit.downloadhandlers.browser.traffic import Traffic

_TICK = 0.1
_QUIET = 0.5  # no request, change or short timer for this long: the page has settled
_PATIENCE = 3.0  # a page that polls or animates is read when it has shown no new link for this long
_MOST_FOR_READING = 2.0  # of the time limit, kept for taking the markup of a page that is still busy


class Tab:
    def __init__(self, traffic: Traffic, seconds: float) -> None:
        self._traffic, self._seconds = traffic, seconds
        self.cut_short = False  # the page had loaded, but was still busy when its time ran out

    async def read(self, context: BrowserContext, url: str) -> str | None:
        """None: the browser made no document of it. Raises `TimeoutError` if it does not load or never yields."""
        with closing(self._traffic):
            await context.add_init_script(_probe())
            await context.route("**/*", self._traffic.route)
            page = await context.new_page()
            async with asyncio.timeout(self._seconds) as limit:
                clock = asyncio.create_task(self._stop_the_clock_while_held(limit))
                try:
                    await page.goto(url, wait_until="commit", timeout=0)
                    await self._settle(page, limit)
                    markup = await page.evaluate("__crawlkit.markup()")
                finally:
                    clock.cancel()
        return markup if isinstance(markup, str) else None

    async def _settle(self, page: Page, limit: asyncio.Timeout) -> None:
        changes = links = None
        changed_at = grew_at = monotonic()
        while True:
            state = await page.evaluate("__crawlkit.state()")
            now = monotonic()
            if not state["loaded"] or state["timers"] or state["changes"] != changes:
                changes, changed_at = state["changes"], now
            if not state["loaded"] or state["links"] != links:
                links, grew_at = state["links"], now
            if min(now - changed_at, self._traffic.quiet_for(polls_count=True)) >= _QUIET:
                return
            if min(now - grew_at, self._traffic.quiet_for(polls_count=False)) >= _PATIENCE:
                return
            if state["loaded"] and _left(limit) < min(_MOST_FOR_READING, self._seconds / 4):
                self.cut_short = True
                return
            await asyncio.sleep(_TICK)

    async def _stop_the_clock_while_held(self, limit: asyncio.Timeout) -> None:
        """A page with twenty scripts is not slow because `delay` spreads them over a minute."""
        while True:
            before = monotonic()
            await asyncio.sleep(_TICK)
            if self._traffic.is_held and not limit.expired():
                limit.reschedule((limit.when() or 0) + monotonic() - before)


def _left(limit: asyncio.Timeout) -> float:
    return (limit.when() or 0) - asyncio.get_running_loop().time()


@cache
def _probe() -> str:
    return files("crawlkit.downloadhandlers.browser").joinpath("probe.js").read_text("utf-8")
