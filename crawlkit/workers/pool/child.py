"""The main module of a process of the pool. Its input is a `PageReader` and then pages, which it answers in order."""

import logging
import os
import pickle
import sys
import time
from contextlib import suppress
from threading import Thread

from crawlkit.hooks import logged, logger
from crawlkit.parsing.packing import pack
from crawlkit.parsing.page_reader import Received
from crawlkit.workers.garbage import collect_seldom
from crawlkit.workers.pool.frames import framed, messages_in

_SECONDS_BETWEEN_LOOKS = 0.5


class _Failures(logging.Handler):
    """A page that gives any trouble gets an empty answer. The parent then reads it, and logs as it always does."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1


def main(parent: int, output: int) -> None:
    Thread(target=_exit_with, args=(parent,), daemon=True).start()
    logger.addHandler(failures := _Failures())
    collect_seldom()
    messages = map(pickle.loads, messages_in(sys.stdin.buffer))
    reader = next(messages, None)
    with open(output, "wb") as answers:
        for page in map(Received._make, messages):
            assert reader
            packed, failures.count = b"", 0
            with logged("reading the page", page.url):
                packed = pack(reader.read(page))
            answers.write(framed(b"" if failures.count else packed))
            answers.flush()


def _exit_with(parent: int) -> None:
    """The end of the input tells of the parent's death too, but only after the pages that are in the pipe."""
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(0)


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        main(*map(int, sys.argv[1:]))
