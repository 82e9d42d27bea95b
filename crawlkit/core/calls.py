"""Calling a user's code, which may be sync or async and may fail."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

logger = logging.getLogger("crawlkit")

_NOT_FAILURES = (asyncio.CancelledError, KeyboardInterrupt, SystemExit, GeneratorExit)


def name_of(member: object) -> str:
    return str(getattr(member, "name", None) or getattr(member, "__name__", type(member).__name__))


def is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


async def call(function: Callable[..., Any], *arguments: Any) -> Any:
    result = function(*arguments)
    return await result if hasattr(result, "__await__") else result


async def call_aside(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call without holding up the event loop: a sync function runs in a thread."""
    result = function(*arguments) if is_async(function) else await asyncio.to_thread(function, *arguments)
    return await result if hasattr(result, "__await__") else result


@contextmanager
def logged(what: str, url: str) -> Iterator[None]:
    """Log a failure and go on. A panic in a Rust library is no `Exception`, and must not end a crawl either."""
    try:
        yield
    except _NOT_FAILURES:
        raise
    except BaseException as error:
        details = logger.isEnabledFor(logging.DEBUG) and _debugging()
        logger.error("%s failed on %a: %s: %s", what, url, type(error).__name__, error, exc_info=details)


def _debugging() -> bool:
    """Scrapy leaves its loggers open and sets the level on the handler."""
    return any(handler.level == logging.DEBUG for handler in logging.root.handlers)


@contextmanager
def panics_as_errors() -> Iterator[None]:
    """Scrapy reports a callback's `Exception` and goes on, but would wait for ever after a Rust panic."""
    try:
        yield
    except (Exception, *_NOT_FAILURES):
        raise
    except BaseException as panic:
        raise RuntimeError(f"{type(panic).__name__}: {panic}") from panic
