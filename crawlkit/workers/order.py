"""Keeping in order work that may finish out of order."""

import asyncio
from collections import deque
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


class Order:
    """Returns results in the order in which their work was begun."""

    def __init__(self) -> None:
        self._turns: deque[asyncio.Future[None]] = deque()
        self._finished: set[asyncio.Future[None]] = set()

    async def keep(self, work: Awaitable[T]) -> T:
        """Do the work, and return its result after those of all earlier work. An exception is raised at once."""
        turn = asyncio.Future[None]()
        self._turns.append(turn)
        try:
            result = await work
        finally:
            self._finished.add(turn)
            # Not now, or this task would go on ahead of those that are only woken.
            turn.get_loop().call_soon(self._wake_the_finished)
        await turn
        return result

    def _wake_the_finished(self) -> None:
        while self._turns and self._turns[0] in self._finished:
            turn = self._turns.popleft()
            self._finished.remove(turn)
            if not turn.cancelled():
                turn.set_result(None)
