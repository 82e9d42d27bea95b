"""A page's time limit, which does not run while the delay is crawlkit's or this machine's."""

import asyncio
from contextlib import suppress
from time import monotonic

from playwright.async_api import CDPSession

from crawlkit.downloadhandlers.browser.idling import TICK, Idling
from crawlkit.downloadhandlers.browser.traffic import Traffic

_SECONDS_BETWEEN_SAMPLES = 1.0
_MOST_STRETCH = 4  # a page that is stuck uses no processor either, so it gets only so many times its time again


class Clock:
    """Moves the deadline of `limit` on for as long as `run` runs."""

    def __init__(self, limit: asyncio.Timeout, traffic: Traffic, idling: Idling, session: CDPSession) -> None:
        self._limit, self._traffic, self._idling, self._session = limit, traffic, idling, session

    @property
    def seconds_left(self) -> float:
        return (self._limit.when() or 0) - asyncio.get_running_loop().time()

    async def run(self) -> None:
        await asyncio.gather(self._stop_while_held(), self._stop_while_starved())

    async def _stop_while_held(self) -> None:
        """A page with twenty scripts is not slow because `delay` spreads them over a minute."""
        while True:
            began = monotonic()
            await asyncio.sleep(TICK)
            if self._traffic.is_held:
                self._extend(monotonic() - began)

    async def _stop_while_starved(self) -> None:
        """Give back the time in which the page was waited for and got no processor."""
        spare = _MOST_STRETCH * self.seconds_left
        with suppress(Exception):  # the page or the driver has gone, which the visit finds out too
            used = await self._seconds_used()
            while spare > 0:
                began, used_before = monotonic(), used
                await asyncio.sleep(_SECONDS_BETWEEN_SAMPLES)
                used = await self._seconds_used()
                lost = max(0.0, monotonic() - began - max(0.0, used - used_before))
                self._extend(lost)
                spare -= lost

    async def _seconds_used(self) -> float:
        """The processor time of the page's process, and the time that it was left to itself."""
        metrics = (await self._session.send("Performance.getMetrics"))["metrics"]
        processor_time: float = sum(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")
        return processor_time + self._idling.seconds_paused

    def _extend(self, seconds: float) -> None:
        if not self._limit.expired():
            self._limit.reschedule((self._limit.when() or 0) + seconds)
