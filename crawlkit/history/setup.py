"""What a crawl looked for, and with which options, to tell how far two crawls can be compared."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

from crawlkit import urls
from crawlkit.checks.kinds import KINDS
from crawlkit.options.checks import chosen_checks
from crawlkit.options.fields import CHECKS, DECLARED
from crawlkit.options.model import WITHHELD, Options
from crawlkit.store.database import Database

# The options that shape a crawl's findings are those that `resume` cannot change, with these exceptions.
_ALSO_COMPARED = (
    "accept",
    "check_limits",
    "check_soft_404",
    "ignore",
    "ignore_file",
    "read_only",
    "verify_tls",
    "visit",
)
_NOT_COMPARED = ("extract", "resolve")
_COMPARED = [
    name
    for name, option in DECLARED.items()
    if name in _ALSO_COMPARED or (option.on_resume == "fixed" and option.group != CHECKS and name not in _NOT_COMPARED)
]
_DEFAULTS = {name: Options.model_fields[name].default for name in _COMPARED} | {"url": ["/"]}
_LONGEST_VALUE = 100
_KINDS_COMMENT = re.compile(r"(?im)^\s*#\s*looked for:(.*)")
_OPTIONS_COMMENT = re.compile(r"(?im)^\s*#\s*options:\s*(\{.*)")


class Setup(NamedTuple):
    """A crawl's checks and options, in a form that is the same on any machine and for any origin."""

    kinds: frozenset[str]  # less those that themselves compare a crawl with its baseline
    options: dict[str, Any]  # as JSON values, and only those that do not have their default

    @classmethod
    def of(cls, database: Database) -> Self:
        stored = database.get("options")
        options = Options.from_stored(stored)
        values = {name: _portable(name, options) for name in _COMPARED}
        given = {name: value for name, value in values.items() if not _is_default(name, value)}
        given |= {name: "given" for name in stored.get(WITHHELD, ()) if name in DECLARED and DECLARED[name].secret}
        kinds = database.get("checked") or _kinds_of_format_1(options, stored)
        return cls(frozenset(kind for kind in kinds if not needs_baseline(kind)), given)

    @classmethod
    def from_comments(cls, text: str) -> Self | None:
        """Read what `comments` wrote into a baseline file. Raises `ValueError` if that is damaged."""
        if not (lists := _KINDS_COMMENT.findall(text)):
            return None
        found = _OPTIONS_COMMENT.search(text)
        try:
            options = json.loads(found[1]) if found else {}
        except ValueError:
            options = None
        if options is None or not all(_has_its_shape(name, value) for name, value in options.items()):
            raise ValueError("its Options line is damaged; delete that line, or write the file anew")
        return cls(frozenset(re.findall(r"[\w-]+", " ".join(lists).lower())), options)

    def comments(self) -> Iterator[str]:
        yield f"# Looked for: {' '.join(sorted(self.kinds))}"
        if self.options:
            yield f"# Options: {json.dumps(self.options, sort_keys=True)}"

    def value(self, name: str) -> Any:
        return self.options.get(name, _DEFAULTS.get(name))

    def differing(self, other: "Setup") -> set[str]:
        """The names of the options that have another value."""
        return {name for name in {*self.options, *other.options} if self.options.get(name) != other.options.get(name)}

    def differences(self, before: "Setup", old: str, new: str) -> Iterator[str]:
        """Say how this crawl differs from an earlier one. `old` and `new` are what to call the two."""
        if names := sorted(self.differing(before)):
            changes = (f"{name} was {_shown(before.value(name))} and is {_shown(self.value(name))}" for name in names)
            yield f"{old} had other options: {'; '.join(changes)}"
        if added := ", ".join(sorted(self.kinds - before.kinds)):
            yield f"{old} did not check {added}, so such findings are neither new nor known, and count for fail_on"
        if dropped := ", ".join(sorted(before.kinds - self.kinds)):
            yield f"{new} did not check {dropped}, so no such finding is fixed"


def needs_baseline(kind: str) -> bool:
    return kind in KINDS and KINDS[kind].requires == "baseline"


def _kinds_of_format_1(options: Options, stored: dict[str, Any]) -> Collection[str]:
    """Such a crawl has no list of its checks. It ran the basic ones, and those that its switches turned on."""
    checks = chosen_checks(options, with_custom=False).values()
    return [check.kind for check in checks if (stored.get(check.option) if check.option else not check.group)]


def _portable(name: str, options: Options) -> Any:
    value = getattr(options, name)
    if name == "folder":
        return "given" if value else None
    if name == "urls_file":
        return value and Path(value).name
    if name == "ignore_file":
        value = [Path(path).name for path in value]
    elif name == "files":
        value = [_inside(Path(path), Path(options.folder or "")) for path in value]
    elif name in ("url", "sitemap_sources"):
        value = [urls.path(each) if "://" in each else each for each in value]
    return sorted(set(value)) if isinstance(value, tuple | list) else value


def _inside(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name


def _is_default(name: str, value: Any) -> bool:
    default = _DEFAULTS[name]
    return bool(value == (list(default) if isinstance(default, tuple) else default))


def _has_its_shape(name: str, value: Any) -> bool:
    default = _DEFAULTS.get(name)
    if isinstance(default, tuple | list):
        return isinstance(value, list) and all(isinstance(member, str) for member in value)
    return isinstance(value, dict) == isinstance(default, dict)


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key}={each}" for key, each in value.items()]
    if isinstance(value, tuple | list):
        value = ",".join(map(str, value))
    if value is None or value == "":
        return "not set"
    text = value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
