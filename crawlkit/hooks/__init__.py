"""Calling a user's code, which may be sync or async and may fail."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from crawlkit.errors import OptionError
from crawlkit.text import without_commands
from crawlkit.text.masking import masked

logger = logging.getLogger("crawlkit")

_NOT_FAILURES = (asyncio.CancelledError, KeyboardInterrupt, SystemExit, GeneratorExit)


def name_of(member: object) -> str:
    return str(getattr(member, "name", None) or getattr(member, "__name__", type(member).__name__))


def is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def why_not_callable(member: Any, *counts: int) -> str | None:
    """What keeps it from being called with any of these numbers of arguments."""
    if not callable(member):
        return f"{member!r} cannot be called"
    try:
        signature = inspect.signature(member)
    except ValueError:
        return None
    for count in counts:
        with suppress(TypeError):
            signature.bind(*[None] * count)
            return None
    return f"{name_of(member)} must take {' or '.join(map(str, counts))} argument{'s' * (counts != (1,))}"


def flattened(members: Iterable[Any]) -> list[Any]:
    """A group takes its members one by one or in lists."""
    return [one for given in members for one in (flattened(given) if isinstance(given, list | tuple) else [given])]


def members_of(given: Iterable[Any]) -> tuple[Callable[[Any, Any], Any], ...]:
    """A group's members, each made to take two arguments even if it has use only for the first."""
    return tuple(map(_taking_two, flattened(given)))


def _taking_two(function: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    if problem := why_not_callable(function, 1, 2):
        raise OptionError(problem)
    if _wants_a_second(function):
        return function

    async def awaiting(first: Any, _: Any) -> Any:
        return await function(first)

    wrapper = awaiting if is_async(function) else lambda first, _: function(first)
    wrapper.__name__ = name_of(function)
    return wrapper


def _wants_a_second(function: Callable[..., Any]) -> bool:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # a built-in such as `deque.append`
        return False
    positional = [one for one in parameters if one.kind <= one.VAR_POSITIONAL]
    if len(positional) < 2:
        return any(one.kind is one.VAR_POSITIONAL for one in positional)
    # Any other default is the function's own business, as in `lambda link, seen=seen: ...`.
    second = positional[1]
    return second.default is second.empty or second.default is None or second.name in ("source", "response")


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
        cause = without_commands(masked(str(error)))
        logger.error("%s failed on %a: %s: %s", what, masked(url), type(error).__name__, cause, exc_info=details)


def _debugging() -> bool:
    """Scrapy leaves its loggers open and sets the level on the handler."""
    return logging.DEBUG in (logger.level, logging.root.level, *(handler.level for handler in logging.root.handlers))


@contextmanager
def panics_as_errors() -> Iterator[None]:
    """Scrapy reports a callback's `Exception` and goes on, but would wait for ever after a Rust panic."""
    try:
        yield
    except (Exception, *_NOT_FAILURES):
        raise
    except BaseException as panic:
        raise RuntimeError(f"{type(panic).__name__}: {panic}") from panic
