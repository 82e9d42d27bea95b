"""Which checks are on and with what limits: `checks`, `skip_checks`, `check_limits`, and what `fail_on` turns on."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Protocol

from crawlkit.checks.check import Check
from crawlkit.checks.kinds import GROUPS, KINDS
from crawlkit.errors import OptionError
from crawlkit.options import values
from crawlkit.options.values import shown

_LEAST_SHARE = 50  # per cent


class Choice(Protocol):
    checks: tuple[Any, ...]
    skip_checks: tuple[str, ...]
    check_limits: dict[str, str]
    fail_on: tuple[str, ...]

    @property
    def model_fields_set(self) -> set[str]: ...


def read_checks(value: object) -> tuple[Any, ...]:
    """Groups, kinds, `all` and import paths, and from Python any objects."""
    found: list[Any] = []
    for member in values.members(() if value is False else value):
        found += map(_name_or_path, values.words(member)) if isinstance(member, str) else [member]
    return tuple(found)


def read_names(value: object) -> tuple[str, ...]:
    """They may be a user's own kinds, so `known_name` judges them once those are loaded."""
    return tuple(dict.fromkeys(word.lower() for word in values.words(value)))


def read_fail_on(value: object) -> tuple[str, ...]:
    names = read_names(value)
    for _, colon, narrowing in (name.partition(":") for name in names):
        if colon:
            values.one_of(narrowing, ["internal"])
    return names


def read_limits(value: object) -> dict[str, str]:
    members = [_with_ranges_as_text(member) for member in values.members(value)]
    return {kind.lower(): limit for kind, limit in values.table(members, _limit_pairs).items()}


def known_name(option: str, name: str, kinds: Iterable[str]) -> None:
    try:
        values.one_of(name, [*kinds, *GROUPS, "all"])
    except ValueError as error:
        raise OptionError(f"{option}: {error}") from None


def is_named(check: Check, names: Collection[object]) -> bool:
    return check.kind in names or check.group in names or "all" in names


def switches_implied(checks: Collection[object], skipped: Collection[str]) -> dict[str, bool]:
    """A switch such as `check_html` is on if every kind that it stands for is chosen."""
    switches: dict[str, bool] = {}
    for check in KINDS.values():
        if check.option:
            chosen = is_named(check, checks) and not is_named(check, skipped)
            switches[check.option] = chosen and switches.get(check.option, True)
    return {switch: True for switch, is_on in switches.items() if is_on}


def chosen_checks(options: Choice, with_custom: bool = True) -> dict[str, Check]:
    """The checks that are on, each with the limit that the user gave. `with_custom` imports the user's code."""
    chosen = [check for check in KINDS.values() if not _why_off(check, options)]
    chosen += [check for check in _custom(options) if not is_named(check, options.skip_checks)] if with_custom else []
    limits = options.check_limits
    return {
        check.kind: replace(check, limit=_limit(check, limits[check.kind])) if check.kind in limits else check
        for check in chosen
    }


def verify_resumed(options: Choice, before: Choice, is_format_1: bool) -> None:
    """`fail_on` may turn a check on midway only if the pages that are already stored hold what it needs."""
    earlier, read = chosen_checks(before, with_custom=False), facts_to_read(before)
    for kind, check in chosen_checks(options, with_custom=False).items():
        if kind not in earlier and (is_format_1 or check.reads not in (None, "removed", *read)):
            raise OptionError(f"fail_on: {kind} needs a new crawl, since this one was started without it")


def facts_to_read(options: Choice) -> frozenset[str]:
    """What the checks that are on need the crawl to gather."""
    return frozenset(check.reads for check in KINDS.values() if check.reads and not _why_off(check, options))


def verify(options: Choice) -> Iterator[str]:
    """Raises `OptionError` for a name or limit that is wrong, and yields a notice for each that has no effect."""
    known = KINDS | {check.kind: check for check in _custom(options)}
    for option, names in (("skip_checks", options.skip_checks), ("fail_on", options.fail_on)):
        for name in names:
            known_name(option, name.removesuffix(":internal") if option == "fail_on" else name, known)
    for kind, limit in options.check_limits.items():
        try:
            values.one_of(kind, [name for name, check in known.items() if check.limit is not None])
            _limit(known[kind], limit)
        except ValueError as error:
            raise OptionError(f"check_limits: {error}") from None
    for check in KINDS.values():
        asked = [*options.checks, *(_failing(options) if not check.option else ())]
        by_group = check.group in asked and check.requires == "baseline" and not is_named(check, options.skip_checks)
        is_wanted = check.kind in asked or check.kind in options.check_limits or by_group
        if is_wanted and (why := _why_off(check, options)):
            yield f"{check.kind} is not checked: {why}"


def _why_off(check: Check, options: Choice) -> str | None:
    if is_named(check, options.skip_checks):
        return "skip_checks names it"
    if check.requires and not getattr(options, check.requires):
        return f"it needs {check.requires}"
    if not (check.group or check.option) or (check.option and getattr(options, check.option)):
        return None
    if check.option in options.model_fields_set:
        return f"{check.option} is false"
    if check.by_default:
        return None
    # A kind with a switch is older than `checks`. A `fail_on` that names it has never turned it on.
    turned_on = _failing(options) - {"all", check.option and check.kind}
    return None if is_named(check, [*options.checks, *turned_on]) else "checks does not name it"


def _failing(options: Choice) -> set[str]:
    return {name.removesuffix(":internal") for name in options.fail_on}


def _custom(options: Choice) -> list[Check]:
    given = [member for member in options.checks if not isinstance(member, str) or _is_path(member)]
    if not given:
        return []
    from crawlkit.checks.custom import load_check

    try:
        checks = list(map(load_check, given))
    except ValueError as error:
        raise OptionError(f"checks: {error}") from None
    kinds = [check.kind for check in checks]
    if twice := [kind for kind in kinds if kinds.count(kind) > 1]:
        raise OptionError(f"checks: two of them are called {twice[0]!r}")
    return checks


def _is_path(word: str) -> bool:
    return "." in word or ":" in word


def _name_or_path(word: str) -> str:
    return word if _is_path(word) else values.one_of(word, [*GROUPS, *KINDS, "all"])


def _limit(check: Check, text: str) -> float | tuple[float, float]:
    """A number, with or without its unit. Where the limit is a range, a number alone is its upper end."""
    if check.unit == "bytes":
        return values.size(text)
    number = r"(\d{1,12}(?:\.\d+)?)"
    unit = re.escape(check.unit.removesuffix("s"))
    parts = re.fullmatch(rf"(?:{number}\s*[-–]\s*)?{number}\s*(?:{unit}s?)?", text, re.IGNORECASE)
    if isinstance(check.limit, tuple):
        if parts and (least := float(parts[1] or min(check.limit[0], float(parts[2])))) <= float(parts[2]):
            return least, float(parts[2])
        raise ValueError(f"{shown(text)} is not a limit for {check.kind}, such as 70 or 15-70")
    if not parts or parts[1]:
        raise ValueError(f"{shown(text)} is not a limit for {check.kind}, such as {check.limit} {check.unit}".strip())
    if check.unit == "%" and not _LEAST_SHARE <= float(parts[2]) <= 100:
        raise ValueError(f"{check.kind} takes a percentage from {_LEAST_SHARE} to 100, not {shown(text)}")
    return float(parts[2])


def _with_ranges_as_text(member: object) -> object:
    if not isinstance(member, Mapping):
        return member
    return {
        kind: "-".join(map(str, limit)) if isinstance(limit, list | tuple) else limit for kind, limit in member.items()
    }


def _limit_pairs(text: str) -> Iterator[tuple[str, str]]:
    for pair in values.split(text, r"[,\r\n]+"):
        kind, sign, limit = pair.partition("=")
        if not sign:
            raise ValueError(f"{shown(pair)} is not KIND=LIMIT, such as thin_content=100")
        yield kind, limit
