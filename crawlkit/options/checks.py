"""Which checks are on, and with what limits, by the options `checks`, `skip_checks`, `check_limits` and `fail_on`."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from crawlkit.errors import OptionError
from crawlkit.options import values
from crawlkit.options.values import shown

if TYPE_CHECKING:
    from crawlkit.checks.check import Check
    from crawlkit.options.model import Options

# Other spellings: `check_html=true` adds its kinds to `checks`, and `check_html=false` to `skip_checks`.
SWITCHES = {
    "check_anchors": ("missing_anchor",),
    "check_html": ("bad_html",),
    "check_soft_404": ("soft_404",),
    "check_seo": ("missing_title", "duplicate_title", "bad_canonical", "sitemap_not_indexable"),
}

_LEAST_PERCENTAGE = 50
_NUMBER = r"(\d{1,12}(?:\.\d+)?)"


# Reading the options


def read_checks(value: object) -> tuple[Any, ...]:
    """Read groups, kinds, `all` and import paths, and from Python any objects."""
    found: list[Any] = []
    for member in values.members(() if value is False else value):
        if isinstance(member, str):
            for word in values.words(member):
                found.append(word if _is_custom(word) else values.one_of(word, _names(_built_in())))
        else:
            found.append(member)
    return tuple(found)


def read_names(value: object) -> tuple[str, ...]:
    """Read kinds and groups. They may be a user's own kinds, so `verify` judges them once those are loaded."""
    return tuple(dict.fromkeys(word.lower() for word in values.words(value)))


def read_fail_on(value: object) -> tuple[str, ...]:
    names = read_names(value)
    for name in names:
        if ":" in name:
            values.one_of(name.partition(":")[2], ["internal"])
    return names


def read_limits(value: object) -> dict[str, str]:
    members = [_with_ranges_as_text(member) for member in values.members(value)]
    return {kind.lower(): limit for kind, limit in values.table(members, _limit_pairs).items()}


def without_switches(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values with each of the `SWITCHES` turned into kinds in `checks` or `skip_checks`."""
    found = {name: value for name, value in given.items() if name not in SWITCHES}
    for switch, kinds in SWITCHES.items():
        if switch in given:
            name = "checks" if given[switch] else "skip_checks"
            for kind in kinds:
                if not is_named(_built_in()[kind], [*found.get(name, ()), *found.get("skip_checks", ())]):
                    found[name] = (*found.get(name, ()), kind)
    return found


def without_stored_switches(stored: Mapping[str, Any], given: Collection[str]) -> dict[str, Any]:
    """Do as `without_switches`, for the options that crawlkit 1.0 and 1.1 stored.

    Those hold every switch. One that was not given could be set by `logs`, and `fail_on` did not turn its kinds on.
    """
    found = dict(stored)
    failing = _failing(stored.get("fail_on", ()))
    for switch, kinds in SWITCHES.items():
        if switch not in stored or switch in given:
            continue
        is_set = found.pop(switch)
        for kind in kinds:
            check = _built_in()[kind]
            if is_named(check, stored.get("checks", ())):
                continue
            if _is_optional(check) and (is_set or check.kind in failing):
                name = "checks" if is_set else "skip_checks"
                found[name] = (*found.get(name, ()), check.kind)
    return without_switches(found)


# What they choose


def is_named(check: "Check", names: Collection[object]) -> bool:
    return check.kind in names or check.group in names or "all" in names


def is_on(kind: str, options: "Options") -> bool:
    return not _why_off(_built_in()[kind], options)


def compares_every_page(options: "Options") -> bool:
    return is_named(_built_in()["soft_404"], options.checks) and is_on("soft_404", options)


def chosen_checks(options: "Options", with_custom: bool = True) -> dict[str, "Check"]:
    """Return the checks that are on, each with the limit that the user gave. `with_custom` imports the user's code."""
    candidates = _built_in() | (_custom(options) if with_custom else {})
    chosen = {kind: check for kind, check in candidates.items() if not _why_off(check, options)}
    for kind, limit in options.check_limits.items():
        if kind in chosen:
            chosen[kind] = replace(chosen[kind], limit=_limit(chosen[kind], limit))
    return chosen


def failing_changes(options: "Options") -> list[str]:
    """Return the kinds that need an earlier crawl, and that `fail_on` names by kind or by group."""
    named = set(_failing(options.fail_on)) - {"all"}
    changes = (check for check in _built_in().values() if check.requires == "baseline")
    return [check.kind for check in changes if is_named(check, named) and not is_named(check, options.skip_checks)]


def facts_to_read(options: "Options") -> frozenset[str]:
    """Return what the crawl must read of each page for the checks that are on."""
    facts = _facts_of(chosen_checks(options, with_custom=False).values()) | options.custom_facts
    return facts | {"sketch"} if compares_every_page(options) else facts


def custom_facts(options: "Options") -> frozenset[str]:
    """Return what must be read for the user's own checks, which this imports."""
    return _facts_of(check for check in _custom(options).values() if not _why_off(check, options))


# Refusing mistakes


def known_name(option: str, name: str, kinds: Iterable[str]) -> None:
    """Raise `OptionError` unless the name is one of the kinds, a group or `all`."""
    try:
        values.one_of(name, _names(kinds))
    except ValueError as error:
        raise OptionError(f"{option}: {error}") from None


def verify(options: "Options") -> list[str]:
    """Raise `OptionError` for a wrong name or limit, and return a notice for each check that is named and stays off."""
    if not (options.checks or options.skip_checks or options.fail_on or options.check_limits):
        return []
    custom = _custom(options)
    known = _built_in() | custom
    for name in options.skip_checks:
        known_name("skip_checks", name, known)
    for name in _failing(options.fail_on):
        known_name("fail_on", name, known)
    for kind, limit in options.check_limits.items():
        if kind in known and known[kind].limit is None:
            raise OptionError(f"check_limits: {kind} has no limit")
        try:
            values.one_of(kind, [name for name, check in known.items() if check.limit is not None])
            _limit(known[kind], limit)
        except ValueError as error:
            raise OptionError(f"check_limits: {error}") from None

    notices = []
    for kind, check in known.items():
        is_wanted = _is_wanted(check, options) or (kind in custom and not is_named(check, options.skip_checks))
        why_off = _why_off(check, options)
        if is_wanted and why_off:
            notices.append(f"{kind} is not checked: {why_off}")
    return notices


def selects_the_same(options: "Options", other: "Options") -> bool:
    """Tell whether `checks` and `skip_checks` mean the same in both, however they are spelt."""

    def meaning(each: "Options") -> object:
        each = replace(options, checks=each.checks, skip_checks=each.skip_checks)
        import_paths = {member for member in each.checks if isinstance(member, str) and _is_custom(member)}
        skipped_custom = set(each.skip_checks) - set(_names(_built_in()))
        return set(chosen_checks(each, with_custom=False)), compares_every_page(each), import_paths, skipped_custom

    return meaning(options) == meaning(other)


def verify_resumed(options: "Options", before: "Options") -> None:
    """Raise `OptionError` if `fail_on` has gained a check that cannot be made up for on the stored pages."""
    earlier = chosen_checks(before, with_custom=False)
    at_hand = facts_to_read(before) | {"removed"}  # removed pages are requested when the crawl ends
    gained = set(_failing(options.fail_on)) - set(_failing(before.fail_on))
    for kind, check in _built_in().items():
        lacks_facts = kind not in earlier and is_on(kind, options) and not _facts_of([check]) <= at_hand
        if lacks_facts or (kind in gained and is_named(check, before.skip_checks)):
            raise OptionError(f"fail_on: {kind} needs a new crawl, since this one was started without it")


def _built_in() -> dict[str, "Check"]:
    from crawlkit.checks.kinds import KINDS

    return KINDS


def _names(kinds: Iterable[str]) -> list[str]:
    from crawlkit.checks.kinds import GROUPS

    return [*GROUPS, *kinds, "all"]


def _custom(options: "Options") -> dict[str, "Check"]:
    found: dict[str, Check] = {}
    for member in filter(_is_custom, options.checks):
        from crawlkit.checks.custom import load_check

        try:
            check = load_check(member)
        except ValueError as error:
            raise OptionError(f"checks: {error}") from None
        if check.kind in found:
            raise OptionError(f"checks: two of them are called {check.kind!r}")
        found[check.kind] = check
    return found


def _is_custom(member: object) -> bool:
    """Tell whether a member of `checks` is a Python object or an import path."""
    return not isinstance(member, str) or "." in member or ":" in member


def _is_optional(check: "Check") -> bool:
    """Tell whether a check is off until it is asked for. A user's own was asked for by being given."""
    return check.kind in _built_in() and bool(check.group or check.opt_in)


def _why_off(check: "Check", options: "Options") -> str | None:
    if is_named(check, options.skip_checks):
        return "skip_checks names it"
    if check.requires and not getattr(options, check.requires):
        return f"it needs {check.requires}"
    # `fail_on=all` means the checks that are on, and any other name in `fail_on` turns its checks on.
    asked_for = [*options.checks, *(name for name in _failing(options.fail_on) if name != "all")]
    if _is_optional(check) and not is_named(check, asked_for):
        return "checks does not name it"
    return None


def _is_wanted(check: "Check", options: "Options") -> bool:
    """Tell whether the user would miss the check. A group is seldom named for the sake of each of its kinds."""
    named = [*options.checks, *_failing(options.fail_on)]
    if check.kind in named or check.kind in options.check_limits:
        return True
    return check.group in named and check.requires == "baseline" and not is_named(check, options.skip_checks)


def _failing(fail_on: Iterable[str]) -> list[str]:
    return [name.removesuffix(":internal") for name in fail_on]


def _facts_of(checks: Iterable["Check"]) -> frozenset[str]:
    return frozenset(check.reads for check in checks if check.reads)


def _limit(check: "Check", text: str) -> float | tuple[float, float]:
    """Read a number, with or without its unit. Where the limit is a range, a number alone is its upper end."""
    if check.unit == "bytes":
        return values.size(text)
    unit = re.escape(check.unit.removesuffix("s"))
    parts = re.fullmatch(rf"(?:{_NUMBER}\s*[-–]\s*)?{_NUMBER}\s*(?:{unit}s?)?", text, re.IGNORECASE)
    if isinstance(check.limit, tuple):
        if parts:
            most = float(parts[2])
            least = float(parts[1] or min(check.limit[0], most))
            if least <= most:
                return least, most
        raise ValueError(f"{shown(text)} is not a limit for {check.kind}, such as 70 or 15-70")
    if not parts or parts[1]:
        raise ValueError(f"{shown(text)} is not a limit for {check.kind}, such as {check.limit} {check.unit}".strip())
    if check.unit == "%" and not _LEAST_PERCENTAGE <= float(parts[2]) <= 100:
        raise ValueError(f"{check.kind} takes a percentage from {_LEAST_PERCENTAGE} to 100, not {shown(text)}")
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
