"""Loading a user's own check, and keeping its faults from ending a crawl or passing a gate."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from crawlkit import urls
from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.checks.kinds import GROUPS, KINDS
from crawlkit.hooks import is_async, why_not_callable
from crawlkit.text import without_surrogates

_DECLARED = (*Check().description(), "limit")


def load_check(given: Any) -> Check:
    """From an import path, a `Check`, a function or a class. Raises `ValueError` with the reason."""
    try:
        check = _as_check(_imported(given) if isinstance(given, str) else given)
    except Exception as error:
        raise ValueError(f"cannot load {getattr(given, '__name__', given)!r}: {error}") from None
    if not re.fullmatch("[a-z][a-z0-9_]{0,30}", check.kind):
        raise ValueError(f"{check.kind!r} cannot name a kind; use up to 31 small letters, digits and underscores")
    if check.kind in (*KINDS, *GROUPS, "all", "none"):
        raise ValueError(f"{check.kind!r} is a name of crawlkit's own; give your check another")
    return replace(check, find=lambda context: _guarded(check, context))


def _imported(path: str) -> Any:
    """A module in the current folder is found too, as `python -m` would find it."""
    sys.path.append(here := f"{Path.cwd()}{os.sep}")
    try:
        return resolve_name(path)
    finally:
        sys.path.remove(here)


def _as_check(member: Any) -> Check:
    member = member() if isinstance(member, type) else member
    find = getattr(member, "find", member)
    if problem := why_not_callable(find, 1) or (is_async(find) and "a check cannot be async"):
        raise ValueError(problem)
    declared = {name: getattr(member, name) for name in _DECLARED if hasattr(member, name)}
    name = getattr(member, "__name__", type(member).__name__)
    declared.setdefault("kind", re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", name).lower())
    declared.setdefault("meaning", (member.__doc__ or "").strip().partition("\n")[0].rstrip("."))
    return Check(**declared)(find)


def _guarded(check: Check, context: CheckContext) -> Iterator[Problem]:
    """One finding a URL. A failure becomes a finding of the check's kind, so that `fail_on` sees it."""
    found: dict[str, Problem] = {}
    try:
        for problem in check.find(context):
            if not (isinstance(problem, Problem) and isinstance(problem.url, str)):
                raise TypeError(f"it must yield Problem(url, message), not {problem!r}")
            url, message = without_surrogates(problem.url), without_surrogates(str(problem.message))
            if url in found:
                found[url].message += f"; {message}"
                continue
            found[url] = Problem(url, message, (normal := urls.identity(url)) is None or normal in context.scope)
            if check.place == "link" and (url_id := context.topology.id_of(url)):
                found[url].targets = context.ways_to(url_id)
    except Exception as error:
        message = without_surrogates(f"the check {check.kind} failed: {type(error).__name__}: {error}")
        context.notices.append(message)
        found[context.home] = Problem(context.home, message)
    yield from found.values()
