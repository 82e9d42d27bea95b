"""Fetching a page and reading it, which the lead and the other workers do alike."""

import asyncio
from contextlib import suppress
from time import perf_counter

from scrapy.http import Response

from crawlkit.downloadhandlers.browser.rendering import needs_browser
from crawlkit.downloadhandlers.fetcher import Fetcher
from crawlkit.hooks import logged
from crawlkit.parsing.challenges import bot_challenge
from crawlkit.parsing.reader import Reader, plain_headers, text_of
from crawlkit.parsing.session_signs import sign_of_page
from crawlkit.urls.outcomes import FetchError
from crawlkit.workers.shared.messages import Job, Result, response_of

_SLOW_PAGE = 0.0025  # seconds
_IDLE_TURN = 0.0001
_IDLE_TURNS = 3
_MOST_TURNS = 50


class Pages:
    def __init__(self, fetcher: Fetcher, reader: Reader, renders: bool, reads_signs: bool) -> None:
        self._fetcher, self._reader, self._renders, self._reads_signs = fetcher, reader, renders, reads_signs
        self._reading, self._is_slow = asyncio.Lock(), False
        self.unread = 0

    async def fetch_and_read(self, job: Job) -> Result:
        """A page that is to be rendered is not read yet."""
        try:
            answer = job.answer or await self._fetcher.fetch(job.ask)
        except FetchError as error:
            return Result(error)
        result = Result(answer=None if job.answer else answer)
        if job.page and 200 <= answer.status < 300:
            response = response_of(job.ask.url, answer)
            if not (self._renders and needs_browser(response)):
                await self.read(response, job.page, result)
        return result

    async def read(self, response: Response, url: str, result: Result) -> None:
        """If the page cannot be read, the result gets no document. The spider then tries, and records the failure."""
        if bot_challenge(response.status, plain_headers(response), response.body):
            return
        self.unread += 1
        try:
            async with self._reading:
                # Reading holds up the loop, so whatever other processes wait for goes first.
                await _until_idle(_IDLE_TURNS * (3 if self._is_slow else 1))
                began = perf_counter()
                with logged("reading the page", url):
                    result.document = await self._reader.read(response, url)
                if self._reads_signs and response.status == 200 and (text := text_of(response)):
                    with suppress(ValueError):  # it defeats the parser
                        result.sign = sign_of_page(text)
                self._is_slow = perf_counter() - began > _SLOW_PAGE
        finally:
            self.unread -= 1


async def _until_idle(turns: int) -> None:
    """Let the event loop run until so many of its turns in a row find nothing to do."""
    idle_turns = 0
    for _ in range(_MOST_TURNS):
        began = perf_counter()
        await asyncio.sleep(0)
        idle_turns = idle_turns + 1 if perf_counter() - began < _IDLE_TURN else 0
        if idle_turns == turns:
            return
