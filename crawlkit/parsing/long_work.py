"""Work on a large page, done beside the event loop and given up soon after its task is cancelled."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from threading import Event, Thread
from typing import TypeVar

_T = TypeVar("_T")
_given_up: ContextVar[Event | None] = ContextVar("given_up", default=None)


async def in_a_thread(work: Callable[[], _T]) -> _T:
    """Run the work in a thread which, unlike that of `asyncio.to_thread`, does not keep the process from ending."""
    import asyncio  # a process that only reads pages does without these two
    from concurrent.futures import Future

    result = Future[_T]()
    given_up = Event()

    def run() -> None:
        _given_up.set(given_up)
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    result.set_running_or_notify_cancel()
    Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wrap_future(result)
    finally:
        given_up.set()


def steps(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` items. Within `in_a_thread`, it raises once nobody waits for the result."""
    given_up = _given_up.get()
    for start in range(0, count, size):
        if given_up and given_up.is_set():
            raise InterruptedError("nobody waits for the result")
        yield slice(start, start + size)
