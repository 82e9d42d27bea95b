"""Waits until a page's scripts are idle, and keeps the page's time limit fair.

The page is sampled again and again. It gives a sample only when it has no task left to run, and the samples are what
is counted. So a slow machine makes the wait longer, and does not make the reading earlier.
"""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import Any, TypedDict

from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from crawlkit.downloadhandlers.browser.interceptor import Interceptor

_TICK = 0.1  # seconds between two samples
_QUIET_SAMPLES = 4  # in a row, with nothing begun or changed
_PATIENCE = 3.0  # seconds for which a page that polls, animates or sleeps may still bring a new link
_PATIENCE_WITHOUT_LINKS = 10.0
_MOST_SECONDS_FOR_A_SAMPLE = 0.3  # of patience that one sample can use up, however long it took
_WATCHED_TYPES = ("Script", "Stylesheet", "XHR", "Fetch", "Image")

_SECONDS_BETWEEN_CPU_READINGS = 1.0
_MOST_STRETCH = 4  # a page that is stuck uses no processor either, so it gets only so many times its time again


class _Activity(TypedDict):
    """What activity.js reports of a page."""

    working: bool  # it is loading, or goes on with its work as soon as it may
    expecting: bool  # it waits for an animation frame, or for a message from a worker
    timer: float  # the shortest delay among its timers, in seconds
    changes: int  # to the document, so far
    links: int  # different ones, so far


class IdleDetector:
    """Tells when one page has done what it is going to do."""

    def __init__(self, page: Page, interceptor: Interceptor) -> None:
        self._page = page
        self._interceptor = interceptor
        self._open_requests: set[str] = set()  # the ids of those that the page has made and not yet taken in
        self.has_waited_enough = False  # the wait goes on only because the page shows no link yet
        self.seconds_paused = 0.0  # between samples, in all

    async def attach(self, session: CDPSession) -> None:
        """Listen to the browser's network events. Call this before the page is opened.

        A request reaches the interceptor some time after the page makes it, and its response reaches the page some
        time after the interceptor gives it. The events cover those two gaps.
        """
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.loadingFinished", self._on_end)
        session.on("Network.loadingFailed", self._on_end)
        await session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})

    async def wait(self) -> None:
        """Return when the page is quiet, or when all it does is poll or animate. The caller sets the time limit."""
        quiet_samples = 0
        waited = 0.0  # since the page last loaded something or showed a new link
        before = await self._sample()
        finished_before = self._interceptor.finished_requests
        while True:
            began = monotonic()
            await asyncio.sleep(_TICK)
            self.seconds_paused += _TICK
            now = await self._sample()
            finished = self._interceptor.finished_requests
            patience = _PATIENCE if now["links"] else _PATIENCE_WITHOUT_LINKS

            if self._interceptor.is_loading or finished != finished_before or now["links"] != before["links"]:
                quiet_samples = 0
                waited = 0.0
            elif now["working"]:
                quiet_samples = 0
            else:
                waited += min(monotonic() - began, _MOST_SECONDS_FOR_A_SAMPLE)
                quiet_samples = quiet_samples + 1 if self._is_quiet(before, now, patience) else 0

            self.has_waited_enough = waited >= _PATIENCE
            if quiet_samples >= _QUIET_SAMPLES or waited >= patience:
                return
            before = now
            finished_before = finished

    def _is_quiet(self, before: _Activity, now: _Activity, patience: float) -> bool:
        """Whether the page has done nothing since the last sample, and nothing is due to wake it."""
        is_active = now["changes"] != before["changes"] or self._open_requests or self._interceptor.is_polling
        may_wake = now["expecting"] or now["timer"] < patience
        return not is_active and not may_wake

    async def _sample(self) -> _Activity:
        for worker in self._page.workers:
            with suppress(PlaywrightError):  # it has ended
                await worker.evaluate("0")  # this returns when the worker has finished what it is doing
        activity: _Activity = await self._page.evaluate("__crawlkitSample()")
        return activity

    def _on_request(self, event: dict[str, Any]) -> None:
        # A worker's own script has no loader, and its end is reported to the worker.
        if event["loaderId"] and event.get("type") in _WATCHED_TYPES:
            self._open_requests.add(event["requestId"])

    def _on_response(self, event: dict[str, Any]) -> None:
        if event["type"] == "Fetch":  # it has no end unless the page reads the body, which activity.js counts
            self._on_end(event)

    def _on_end(self, event: dict[str, Any]) -> None:
        self._open_requests.discard(event["requestId"])


class PageDeadline:
    """Extends a page's time limit by the delays that are crawlkit's or this machine's, and not the page's."""

    def __init__(
        self, limit: asyncio.Timeout, interceptor: Interceptor, idle: IdleDetector, session: CDPSession
    ) -> None:
        self._limit = limit
        self._interceptor = interceptor
        self._idle = idle
        self._session = session

    @property
    def seconds_left(self) -> float:
        return (self._limit.when() or 0) - asyncio.get_running_loop().time()

    async def keep_extending(self) -> None:
        """Run until cancelled."""
        await asyncio.gather(self._extend_while_held(), self._extend_while_starved())

    async def _extend_while_held(self) -> None:
        """Give back the time in which the page's requests wait for their turn.

        A page with twenty scripts is not slow because `delay` spreads them over a minute.
        """
        while True:
            began = monotonic()
            await asyncio.sleep(_TICK)
            if self._interceptor.is_held:
                self._extend(monotonic() - began)

    async def _extend_while_starved(self) -> None:
        """Give back the time in which the page was waited for and got no processor."""
        spare = _MOST_STRETCH * self.seconds_left
        with suppress(Exception):  # the page or the driver has gone, which the visit finds out too
            used = await self._seconds_used()
            while spare > 0:
                began = monotonic()
                used_before = used
                await asyncio.sleep(_SECONDS_BETWEEN_CPU_READINGS)
                used = await self._seconds_used()
                lost = max(0.0, monotonic() - began - max(0.0, used - used_before))
                self._extend(lost)
                spare -= lost

    async def _seconds_used(self) -> float:
        """Return the processor time of the page's process, plus the time that it was left to itself."""
        metrics = (await self._session.send("Performance.getMetrics"))["metrics"]
        processor_time: float = sum(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")
        return processor_time + self._idle.seconds_paused

    def _extend(self, seconds: float) -> None:
        if not self._limit.expired():
            self._limit.reschedule((self._limit.when() or 0) + seconds)
