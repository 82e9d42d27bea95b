"""Calling a user's code by the signature that its hook declares. It may be sync or async, and it may fail."""

import inspect
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from crawlkit.errors import OptionError
from crawlkit.text import without_commands
from crawlkit.text.masking import masked

logger = logging.getLogger("crawlkit")


@dataclass(frozen=True)
class Hook:
    """The declared signature of a link transformer, handler or filter: `f(first, second)`, or just `f(first)`."""

    first: str
    second: str

    def members(self, given: Iterable[Any]) -> tuple[Callable[[Any, Any], Any], ...]:
        """A group's members, each made to take both arguments. Raises `OptionError` for one that does not fit."""
        return tuple(map(self._taking_both, flattened(given)))

    def _taking_both(self, function: Callable[..., Any]) -> Callable[[Any, Any], Any]:
        if problem := why_not_callable(function, 1, 2):
            raise OptionError(problem)
        if self._takes_both(function):
            return function

        def calling(first: Any, _: Any) -> Any:
            return function(first)

        async def awaiting(first: Any, _: Any) -> Any:
            return await function(first)

        wrapper = awaiting if is_async(function) else calling
        wrapper.__name__ = name_of(function)
        return wrapper

    def _takes_both(self, function: Callable[..., Any]) -> bool:
        """Whether it has a parameter for the second argument.

        One with a default must have the declared name. Any other is the function's own: `lambda link, seen=seen: ...`.
        """
        try:
            signature = inspect.signature(function)
            filled = signature.bind(self.first, self.second).arguments
        except (TypeError, ValueError):  # the second is for a built-in without a signature, such as `deque.append`
            return False
        parameter = signature.parameters[list(filled)[-1]]
        return parameter.default is parameter.empty or parameter.name == self.second


TRANSFORMER = Hook("links", "response")
HANDLER = Hook("link", "source")
FILTER = Hook("link", "source")


def name_of(member: object) -> str:
    """What a member is called in the log, and in the reason for a link that it rejects."""
    return str(getattr(member, "name", None) or getattr(member, "__name__", type(member).__name__))


def is_async(function: Callable[..., Any]) -> bool:
    """Whether a function, or an object that can be called, is a coroutine function."""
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
    noun = "argument" if counts == (1,) else "arguments"
    return f"{name_of(member)} must take {' or '.join(map(str, counts))} {noun}"


def flattened(members: Iterable[Any]) -> list[Any]:
    """The members of a group, which takes them one by one or in lists."""
    flat = []
    for given in members:
        flat += flattened(given) if isinstance(given, list | tuple) else [given]
    return flat


async def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a sync or an async function."""
    result = function(*arguments)
    return await result if hasattr(result, "__await__") else result


async def call_aside(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call without holding up the event loop: a sync function runs in a thread."""
    import asyncio

    result = function(*arguments) if is_async(function) else await asyncio.to_thread(function, *arguments)
    return await result if hasattr(result, "__await__") else result


@contextmanager
def logged(what: str, url: str) -> Iterator[None]:
    """Log a failure and go on. A panic in a Rust library is no `Exception`, and must not end a crawl either."""
    try:
        yield
    except BaseException as error:
        if _is_a_stop(error):
            raise
        details = logger.isEnabledFor(logging.DEBUG) and _debugging()
        cause = without_commands(masked(str(error)))
        logger.error("%s failed on %a: %s: %s", what, masked(url), type(error).__name__, cause, exc_info=details)


def _is_a_stop(error: BaseException) -> bool:
    """Whether an exception is a request to stop, and no failure."""
    import asyncio  # slow to load, and a crawl of files does without it

    return isinstance(error, asyncio.CancelledError | KeyboardInterrupt | SystemExit | GeneratorExit)


def _debugging() -> bool:
    """Whether debug messages are shown. Scrapy leaves its loggers open and sets the level on the handler."""
    return logging.DEBUG in (logger.level, logging.root.level, *(handler.level for handler in logging.root.handlers))


@contextmanager
def panics_as_errors() -> Iterator[None]:
    """Turn a Rust panic into an `Exception`. Scrapy reports those and goes on, but would hang after a panic."""
    try:
        yield
    except Exception:
        raise
    except BaseException as panic:
        if _is_a_stop(panic):
            raise
        raise RuntimeError(f"{type(panic).__name__}: {panic}") from panic
