"""Readers for the general kinds of value: booleans, numbers, paths, lists and tables.

Each takes text or a Python value and returns the plain form that `Options` holds, or raises
`ValueError` with a reason that reads well after the option's name.
"""

import json
import math
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from crawlkit.text.spelling import nearest

T = TypeVar("T")

BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}

_UNITS = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_DAYS_IN = {
    **dict.fromkeys(("s", "second", "seconds"), 1 / 86400),
    **dict.fromkeys(("m", "minute", "minutes"), 1 / 1440),
    **dict.fromkeys(("h", "hour", "hours"), 1 / 24),
    **dict.fromkeys(("", "d", "day", "days"), 1),
    **dict.fromkeys(("w", "week", "weeks"), 7),
}
_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*([a-z]*)")
_LARGEST = 10**15  # exact as a float, and fits SQLite and JSON readers
_LONGEST_SHOWN = 160
_MOST_CHOICES_SHOWN = 10
_MEANT_AS_JSON_LIST = re.compile(r"""\[\s*["'].*["']\s*,?\s*\]""", re.DOTALL)
_USERINFO = re.compile(r"(?<=://)\S*@|[^\s/:'\"]+:(?!//)\S*@")
# What is left of `user:password@` once a space in the password has split the URL.
_CUT_USERINFO = re.compile(r"(?<=://)([^\s/:\[]*:)(?!\d*[/?#'\"])[^\s/'\"]+")


def shown(value: object) -> str:
    """Quote a value for a message: on one line, short, and without a URL's `user:password@`."""
    quoted = _CUT_USERINFO.sub(r"\1***", _USERINFO.sub("***@", repr(value)))
    return quoted if len(quoted) <= _LONGEST_SHOWN else quoted[: _LONGEST_SHOWN - 1] + "…"


def one_of(value: object, choices: Collection[str]) -> str:
    word = str(value).strip().lower()
    if word in choices:
        return word
    expected = f"one of {', '.join(choices)}" if len(choices) <= _MOST_CHOICES_SHOWN else "known"
    raise ValueError(f"{shown(value)} is not {expected}; did you mean {nearest(word, choices)!r}?")


def boolean(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in BOOLEANS:
        raise ValueError(f"{shown(value)} is not true or false; did you mean {nearest(word, BOOLEANS)!r}?")
    return BOOLEANS[word]


def boolean_or_auto(value: object) -> bool | None:
    return None if value is None else BOOLEANS.get(one_of(value, ["auto", *BOOLEANS]))


def number(least: float = 0, *, cap: float = math.inf, exclusive: bool = False) -> Callable[[object], float]:
    """Make a reader of numbers, which lowers a value over `cap` to it. With `exclusive`, `least` itself is refused."""

    def read(value: object) -> float:
        amount = _finite(value)
        if amount is None or amount < least or (exclusive and amount == least):
            expected = f"above {least}" if exclusive else f"of {least} or more"
            raise ValueError(f"{shown(value)} is not a number {expected}, such as 0.5 or 10")
        return float(min(amount, cap))

    return read


def integer(least: int = 0, *, cap: int = _LARGEST) -> Callable[[object], int]:
    """Make a reader of whole numbers, which lowers a value over `cap` to it."""

    def read(value: object) -> int:
        amount = _finite(value)
        if amount is None or amount < least or not amount.is_integer():
            hint = "" if amount is None else f"; did you mean {max(least, round(amount))}?"
            raise ValueError(f"{shown(value)} is not a whole number of {least} or more{hint}")
        return min(int(amount), cap)

    return read


def size(value: object) -> int:
    match = _SIZE.fullmatch(str(value).strip().lower())
    if match and (match[2] or "b") not in _UNITS:
        raise ValueError(f"{shown(value)} has no known unit; use B, KB, MB, GB, KiB, MiB or GiB")
    amount = float(match[1]) * _UNITS[match[2] or "b"] if match else 0
    if amount < 1:
        raise ValueError(f"{shown(value)} is not a size of a byte or more, such as 500000 or 10MB")
    return round(min(amount, _LARGEST))


def age(value: object) -> float:
    """Read a time as a number of days. A bare number is days too."""
    if isinstance(value, timedelta):
        value = value / timedelta(days=1)
    amount, unit = re.split(r"\s*(?=[a-z]*$)", str(value).strip().lower(), maxsplit=1)
    days = _finite(amount)
    if days is None or days < 0 or unit not in _DAYS_IN:
        raise ValueError(f"{shown(value)} is not a time such as 7d, 12h or 30m")
    return days * _DAYS_IN[unit]


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"{shown(value)} is not text")
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", str(value).strip()):
        raise ValueError(f"{shown(value)} holds a line break or another control character")
    return str(value).strip()


def optional(read: Callable[[object], T]) -> Callable[[object], T | None]:
    """Make a reader take empty text for None, which is how an argument takes back what a profile set."""
    return lambda value: None if value is None or not str(value).strip() else read(value)


def path(value: object) -> str:
    name = text(os.fspath(value) if isinstance(value, os.PathLike) else value)
    if any("\ud800" <= character <= "\udfff" for character in name):
        raise ValueError(f"{name!a} is not valid UTF-8")
    try:
        os.fsencode(name)
        return str(Path(name).expanduser()) if name.startswith("~") else name
    except UnicodeEncodeError:
        raise ValueError(f"{shown(name)} cannot be a file name in this locale; set PYTHONUTF8=1") from None
    except RuntimeError:  # no such user, so the tilde is part of the name
        return name


def regex(value: object) -> str:
    pattern = text(value.pattern if isinstance(value, re.Pattern) else value)
    if isinstance(value, re.Pattern) and value.flags & re.IGNORECASE:
        pattern = "(?i)" + pattern
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"bad regex {shown(pattern)}: {error}") from None
    return pattern


def members(value: object) -> list[Any]:
    """Return the members of a Python or JSON list. Anything else is a list of one."""
    if isinstance(value, str):
        return _json_list(value.strip())
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, list | tuple) else [value]


def split(value: object, separator: str) -> list[str]:
    """Return the pieces of a list of text, each member split at the `separator` regex."""
    pieces: list[str] = []
    for member in members(value):
        if not isinstance(member, str):
            raise ValueError(f"expected text or a list of text, not {type(member).__name__}")
        pieces += filter(None, map(text, re.split(separator, member)))
    return pieces


def words(value: object) -> tuple[str, ...]:
    """Read a list of plain words, without repeats. `none` is the empty list."""
    found = () if value is False else tuple(dict.fromkeys(split(value, r"[,\s]+")))
    return () if [word.lower() for word in found] == ["none"] else found


def lines(value: object) -> list[str]:
    """Read a list of rules, one on each line. Commas belong to the rules."""
    return split(value, r"[\r\n]+")


def table(value: object, pairs_in: Callable[[str], Iterable[tuple[str, str]]]) -> dict[str, str]:
    """Read a mapping, a JSON object, text that `pairs_in` reads, or a list of those.

    No message quotes the value, which may be a secret.
    """
    entries: dict[str, str] = {}
    for member in members(value):
        if isinstance(member, str):
            member = json_table(member) if member.lstrip().startswith("{") else dict(pairs_in(member))
        if not isinstance(member, Mapping):
            raise ValueError(f"expected a table of names and values, not {type(member).__name__}")
        for name, entry in member.items():
            if isinstance(entry, bool) or not isinstance(entry, str | int | float):
                raise ValueError(f"the value of {shown(name)} is not text")
            entries[str(name).strip()] = str(entry).strip()
    return entries


def _finite(value: object) -> float | None:
    try:
        amount = float(str(value))
    except ValueError:
        return None
    return amount if math.isfinite(amount) else None


def _json_list(source: str) -> list[Any]:
    """Read a JSON list of strings or tables. Anything else, such as `[a-z]+`, `[12]` or `[::1]`, is one member."""
    if not source.startswith("["):
        return [source]
    try:
        parsed = json.loads(source)
    except ValueError as error:
        if _MEANT_AS_JSON_LIST.fullmatch(source):
            raise ValueError(f"bad JSON ({error}); use double quotes, and double each backslash") from None
        return [source]
    return list(parsed) if all(isinstance(member, str | dict) for member in parsed) else [source]


def json_table(source: str) -> object:
    try:
        return json.loads(source)
    except ValueError as error:
        raise ValueError(f'bad JSON ({error}); write {{"name": "value"}}') from None
