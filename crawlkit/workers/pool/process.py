"""One process of the pool, as its parent's event loop sees it."""

import asyncio
import fcntl
import os
import pickle
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress

from crawlkit.parsing.page_reader import PageReader, Received
from crawlkit.workers.pool.frames import framed, take_messages
from crawlkit.workers.processes import start_module

PIPE_BYTES = 1 << 20  # the most that Linux allows any user
_BLOCK = 1 << 17

Answer = asyncio.Future[bytes]  # a packed `Document`. Empty: the page has not been read


class Process:
    def __init__(self, reader: PageReader, on_change: Callable[[], None]) -> None:
        """`on_change` is called when it has answered, or has died. Raises `OSError` if it cannot be started."""
        self._loop, self._on_change = asyncio.get_running_loop(), on_change
        self.pages: deque[tuple[Answer, int]] = deque()  # that it has yet to answer, and their sizes
        self.size = 0  # of those together
        self.is_alive = True
        with ExitStack() as own_ends, ExitStack() as its_ends:
            its_input, self._output = _pipe(its_ends, own_ends)
            self._input, its_output = _pipe(own_ends, its_ends)
            arguments = str(os.getpid()), str(its_output)
            self._child = start_module(
                "crawlkit.workers.pool.child", *arguments, stdin=its_input, pass_fds=[its_output]
            )
            self._ends = own_ends.pop_all()
        self._unsent, self._unread = bytearray(), bytearray()
        os.set_blocking(self._output, False)
        self._loop.add_reader(self._input, self._receive)
        self._send(reader)

    def give(self, page: Received, answer: Answer) -> None:
        self.pages.append((answer, len(page.body)))
        self.size += len(page.body)
        self._send(tuple(page))

    def close(self) -> None:
        """It holds nothing that could be lost, so it is not asked."""
        if self.is_alive:
            self.is_alive = False
            self._child.kill()
            self._child.wait()
            with self._ends:
                while self.pages and not self._loop.is_closed():
                    self._answer(b"")
                self._loop.remove_reader(self._input)
                self._loop.remove_writer(self._output)

    def _send(self, message: object) -> None:
        """Pages that arrive together are written together."""
        if not self._unsent:
            self._loop.call_soon(self._flush)
        self._unsent += framed(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def _flush(self) -> None:
        if not self.is_alive:
            return
        try:
            del self._unsent[: os.write(self._output, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:  # it has died, as `_receive` will find
            self._unsent.clear()
        if self._unsent:
            self._loop.add_writer(self._output, self._flush)
        else:
            self._loop.remove_writer(self._output)

    def _receive(self) -> None:
        if data := os.read(self._input, _BLOCK):
            self._unread += data
            for message in take_messages(self._unread):
                self._answer(message)
        else:
            self.close()
        self._on_change()

    def _answer(self, packed: bytes) -> None:
        answer, size = self.pages.popleft()
        self.size -= size
        if not answer.done():
            answer.set_result(packed)


def _pipe(with_reading_end: ExitStack, with_writing_end: ExitStack) -> tuple[int, int]:
    """A wide one keeps the process busy while its parent reads a page too."""
    reading, writing = os.pipe()
    with_reading_end.callback(os.close, reading)
    with_writing_end.callback(os.close, writing)
    with suppress(AttributeError, OSError):
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    return reading, writing
