"""Loads a user's own check, and keeps its faults from ending a crawl or passing a gate."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from crawlkit.checks.check import Check, Problem, summary_of
from crawlkit.checks.context import CheckContext
from crawlkit.checks.kinds import GROUPS, KINDS
from crawlkit.hooks import is_async, why_not_callable
from crawlkit.text import without_surrogates

# What a class may declare. Its other attributes are its own, even one called `fix` or `rank`.
_CLASS_ATTRIBUTES = (*Check().description(), "limit")


def load_check(given: Any) -> Check:
    """Make a `Check` of an import path, a `Check`, a function or a class. Raises `ValueError` with the reason."""
    try:
        check = _as_check(_imported(given) if isinstance(given, str) else given)
    except Exception as error:
        raise ValueError(f"cannot load {getattr(given, '__name__', given)!r}: {error}") from None
    if not re.fullmatch("[a-z][a-z0-9_]{0,30}", check.kind):
        raise ValueError(f"{check.kind!r} cannot name a kind; use up to 31 small letters, digits and underscores")
    if check.kind in (*KINDS, *GROUPS, "all", "none"):
        raise ValueError(f"{check.kind!r} is a name of crawlkit's own; give your check another")
    return replace(check, group=None, find=partial(_guarded, check.kind, check.find))


def _imported(path: str) -> Any:
    """Import by a path. A module in the current folder is found too, as `python -m` would find it."""
    here = f"{Path.cwd()}{os.sep}"
    sys.path.append(here)
    try:
        return resolve_name(path)
    finally:
        sys.path.remove(here)


def _as_check(member: Any) -> Check:
    if isinstance(member, type):
        member = member()
    find = getattr(member, "find", member)
    if objection := why_not_callable(find, 1):
        raise ValueError(objection)
    if is_async(find):
        raise ValueError("a check cannot be async")
    if isinstance(member, Check):
        return member
    declared = {name: getattr(member, name) for name in _CLASS_ATTRIBUTES if hasattr(member, name)}
    name = getattr(member, "__name__", type(member).__name__)
    declared.setdefault("kind", _snake_case(name))
    declared.setdefault("meaning", summary_of(member))
    return Check(**declared)(find)


def _snake_case(name: str) -> str:
    return re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def _guarded(kind: str, find: Callable[[CheckContext], Iterable[object]], context: CheckContext) -> Iterator[Problem]:
    """Run a user's check. A failure becomes a finding of its kind, so that `fail_on` sees it."""
    try:
        for problem in find(context):
            yield _validated(problem, context)
    except Exception as error:
        message = without_surrogates(f"the check {kind} failed: {type(error).__name__}: {error}")
        context.notices.append(message)
        yield Problem(context.home, message)


def _validated(problem: object, context: CheckContext) -> Problem:
    """Give a copy that can be stored, or raise an error that says what is wrong with it."""
    if not (isinstance(problem, Problem) and isinstance(problem.url, str)):
        raise TypeError(f"it must yield Problem(url, message), not {problem!r}")
    url_ids = range(1, context.topology.url_count + 1)
    link_ids = range(1, len(context.topology.link_target))
    if problem.page_id:
        _known_ids("page_id", [problem.page_id], url_ids)
    if problem.index_id and not context.database.value("SELECT 1 FROM side_file WHERE id = ?", problem.index_id):
        raise ValueError(f"index_id holds {problem.index_id!r}, which is no id in this crawl")
    return replace(
        problem,
        url=without_surrogates(problem.url),
        message=without_surrogates(str(problem.message)),
        suggestion=without_surrogates(str(problem.suggestion)) if problem.suggestion else None,
        targets=_known_ids("targets", problem.targets, url_ids),
        link_ids=_known_ids("link_ids", problem.link_ids, link_ids),
        internal=None if problem.internal is None else bool(problem.internal),
        only_on_https=bool(problem.only_on_https),
    )


def _known_ids(name: str, given: Iterable[object], known: range) -> list[int]:
    ids = []
    for each in dict.fromkeys(given):
        if not (isinstance(each, int) and each in known):
            raise ValueError(f"{name} holds {each!r}, which is no id in this crawl")
        ids.append(each)
    return ids
