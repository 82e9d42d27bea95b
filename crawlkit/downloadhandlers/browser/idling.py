"""Waiting until a page's scripts are idle.

The page is looked at again and again. It answers only when it has no task left to run, and what is counted is its
answers, so a slow machine makes the wait longer and not the reading earlier.
"""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import Any, TypedDict

from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from crawlkit.downloadhandlers.browser.traffic import Traffic

TICK = 0.1  # seconds between two looks
_QUIET_LOOKS = 4  # in a row, with nothing begun or changed
_PATIENCE = 3.0  # seconds for which a page that polls, animates or sleeps may still bring a new link
_PATIENCE_WITHOUT_LINKS = 10.0
_MOST_FOR_A_LOOK = 0.3  # seconds of patience that one look can use up, however long it took


class _State(TypedDict):
    """What activity.js reports."""

    working: bool  # it is loading, or goes on with its work as soon as it may
    expecting: bool  # it has asked for an animation frame, or a worker may answer
    timer: float  # the shortest delay among its timers, in seconds
    changes: int  # to the document, so far
    links: int  # different ones, so far


class Idling:
    """Tells when one page has done what it is going to do."""

    def __init__(self, page: Page, traffic: Traffic) -> None:
        self._page, self._traffic = page, traffic
        self._loads: set[str] = set()  # the ids of the requests that the page has made and not yet taken in
        self.has_waited_enough = False  # the wait goes on only because the page shows no link yet
        self.seconds_paused = 0.0  # between looks, in all

    async def watch(self, session: CDPSession) -> None:
        """Begin before the page is opened.

        A request reaches `traffic` some time after the page makes it, and its answer reaches the page some time after
        `traffic` gives it. The browser's own events cover those two gaps.
        """
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.loadingFinished", self._on_end)
        session.on("Network.loadingFailed", self._on_end)
        await session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})

    async def wait(self) -> None:
        """Return when the page is quiet, or when all it does is poll or animate. The caller sets the time limit."""
        quiet_looks, waited = 0, 0.0
        state, answers = await self._look(), self._traffic.answers
        while True:
            began, before, answers_before = monotonic(), state, answers
            await asyncio.sleep(TICK)
            self.seconds_paused += TICK
            state, answers = await self._look(), self._traffic.answers
            patience = _PATIENCE if state["links"] else _PATIENCE_WITHOUT_LINKS

            if self._traffic.is_loading or answers != answers_before or state["links"] != before["links"]:
                quiet_looks, waited = 0, 0.0
            elif state["working"]:
                quiet_looks = 0
            else:
                waited += min(monotonic() - began, _MOST_FOR_A_LOOK)
                is_stirring = state["changes"] != before["changes"] or self._loads or self._traffic.is_polling
                may_wake = state["expecting"] or state["timer"] < patience
                quiet_looks = 0 if is_stirring or may_wake else quiet_looks + 1
            self.has_waited_enough = waited >= _PATIENCE
            if quiet_looks >= _QUIET_LOOKS or waited >= patience:
                return

    async def _look(self) -> _State:
        for worker in self._page.workers:
            with suppress(PlaywrightError):  # it has ended
                await worker.evaluate("0")  # it answers when it has finished what it is doing
        state: _State = await self._page.evaluate("__crawlkitLook()")
        return state

    def _on_request(self, event: dict[str, Any]) -> None:
        # A worker's own script has no loader, and its end is reported to the worker.
        if event["loaderId"] and event.get("type") in ("Script", "Stylesheet", "XHR", "Fetch", "Image"):
            self._loads.add(event["requestId"])

    def _on_response(self, event: dict[str, Any]) -> None:
        if event["type"] == "Fetch":  # it has no end unless the page reads the body, which activity.js counts
            self._on_end(event)

    def _on_end(self, event: dict[str, Any]) -> None:
        self._loads.discard(event["requestId"])
