"""Event loops, of which Windows has two kinds, and a crawl may need both.

Only a selector loop can watch libcurl's sockets there, and only a proactor loop can run Playwright's driver. Whichever
of the two does not suit the crawl's loop gets a `LoopThread`.
"""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


def new_socket_loop() -> asyncio.AbstractEventLoop:
    """Make the fastest loop that can watch sockets."""
    try:
        import uvloop
    except ImportError:
        return asyncio.SelectorEventLoop()
    return uvloop.new_event_loop()


def new_subprocess_loop() -> asyncio.AbstractEventLoop:
    """Make a loop that can run subprocesses."""
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


def can_watch_sockets() -> bool:
    """Whether the running loop can watch sockets that are not its own."""
    return sys.platform != "win32" or isinstance(asyncio.get_running_loop(), asyncio.SelectorEventLoop)


def can_run_subprocesses() -> bool:
    """Whether the running loop can."""
    return sys.platform != "win32" or not isinstance(asyncio.get_running_loop(), asyncio.SelectorEventLoop)


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on another thread's loop, and wait for it on this one. Cancelling reaches it too."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


def on_this_loop(function: Callable[..., object]) -> Callable[..., None]:
    """Wrap a function so that a call from any thread is passed to the loop that runs now."""
    loop = asyncio.get_running_loop()

    def pass_on(*arguments: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(function, *arguments)

    return pass_on


class LoopThread:
    """An event loop in a thread of its own."""

    def __init__(self, name: str, new_loop: Callable[[], asyncio.AbstractEventLoop]) -> None:
        self._new_loop = new_loop
        self._stopped = asyncio.Event()
        self._loop: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()
        self.loop = self._loop.result()

    def close(self) -> None:
        """Run the calls that wait, cancel the tasks that are left, and wait for the thread to end."""
        self.loop.call_soon_threadsafe(self._stopped.set)
        self._thread.join()

    def _serve(self) -> None:
        try:
            loop = self._new_loop()  # a proactor loop that the main thread makes would take over its signals
        except OSError as error:
            self._loop.set_exception(error)
            return
        self._loop.set_result(loop)
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(self._stopped.wait())
