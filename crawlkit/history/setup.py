"""What a crawl looked for, and with which options, to tell how far two crawls can be compared."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

from crawlkit import __version__, urls
from crawlkit.checks.check import Check
from crawlkit.checks.kinds import KINDS
from crawlkit.history.earlier import EarlierCrawl
from crawlkit.options.checks import facts_to_read
from crawlkit.options.declaration import Affects
from crawlkit.options.fields import DECLARED, affecting
from crawlkit.options.model import WITHHELD, Options
from crawlkit.store.database import Database

_COMPARED = affecting(Affects.FINDINGS)
_DEFAULTS = {name: DECLARED[name].default for name in _COMPARED} | {"url": ["/"], "check_soft_404": False}
_LONGEST_VALUE = 100
_KINDS_COMMENT = re.compile(r"(?im)^\s*#\s*looked for:(.*)")
_OPTIONS_COMMENT = re.compile(r"(?im)^\s*#\s*options:\s*(\{.*)")


class Setup(NamedTuple):
    """A crawl's checks and options, in a form that is the same on any machine and for any origin."""

    kinds: frozenset[str]  # less those that themselves compare a crawl with its baseline
    options: dict[str, Any]  # as JSON values, and only those that do not have their default

    @classmethod
    def of(cls, database: Database) -> Self:
        """Read the setup of a crawl that has been analysed."""
        stored = database.get("options")
        options = Options.from_stored(stored)
        values = {name: _portable(name, options) for name in _COMPARED}
        values["check_soft_404"] = options.compares_every_page  # under the name that baseline files have for it
        given = {name: value for name, value in values.items() if not _is_default(name, value)}
        given |= {name: "given" for name in stored.get(WITHHELD, ()) if name in DECLARED and DECLARED[name].secret}
        kinds = database.get("checked", ())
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
        """Yield the comment lines that keep it in a baseline file."""
        yield f"# Looked for: {' '.join(sorted(self.kinds))}"
        if self.options:
            yield f"# Options: {json.dumps(self.options, sort_keys=True)}"

    def value(self, name: str) -> Any:
        """Return an option's value, or its default."""
        return self.options.get(name, _DEFAULTS.get(name))

    def differing(self, other: "Setup") -> set[str]:
        """Name the options that have another value."""
        return {name for name in {*self.options, *other.options} if self.options.get(name) != other.options.get(name)}

    def judges_alike(self, check: Check, before: "Setup") -> bool:
        """Tell whether a check ran, with the limit and the options that an earlier crawl gave it."""
        same_limit = self.value("check_limits").get(check.kind) == before.value("check_limits").get(check.kind)
        return check.kind in self.kinds and same_limit and self.differing(before).isdisjoint(check.judged_by)

    def reaches_alike(self, before: "Setup") -> bool:
        """Tell whether the options let it reach the same pages as an earlier crawl."""
        return self.differing(before) <= {*affecting(Affects.VERDICTS), "check_soft_404"}

    def reads_less(self, before: "Setup") -> set[str]:
        """Name the options through which it may have missed links that an earlier crawl read."""
        names = self.differing(before).intersection(affecting(Affects.LINKS))
        tags = set(self.value("tags"))
        if "all" in tags:
            tags.add("links")
        if tags.issuperset(before.value("tags")):
            names.discard("tags")
        if self.value("render"):
            names.discard("render")
        return names

    def reading_as_usual(self) -> "Setup":
        """Return the setup without the options that narrow which links and files are read."""
        narrowing = {*affecting(Affects.LINKS), "files", "urls_file"}
        return self._replace(options={name: value for name, value in self.options.items() if name not in narrowing})

    def differences(self, before: "Setup", old: str, new: str) -> Iterator[str]:
        """Say how this crawl differs from an earlier one. `old` and `new` are what to call the two."""
        if names := sorted(self.differing(before)):
            changes = (f"{name} was {_shown(before.value(name))} and is {_shown(self.value(name))}" for name in names)
            yield f"{old} had other options: {'; '.join(changes)}"
        if added := ", ".join(sorted(self.kinds - before.kinds)):
            yield f"{old} did not check {added}, so such findings are neither new nor known, and count for fail_on"
        if dropped := ", ".join(sorted(before.kinds - self.kinds)):
            yield f"{new} did not check {dropped}, so no such finding is fixed"


def why_read_otherwise(earlier: EarlierCrawl, options: Options) -> str | None:
    """Say why an incremental crawl with these options cannot reuse an earlier crawl's pages, if it cannot.

    Scope, filters and limits are applied anew, so they may change freely.
    """
    if earlier.database.get("version") != __version__:
        return "the previous crawl was made by another version of crawlkit"
    before = earlier.database.get("options")
    now = options.stored()
    for name in affecting(Affects.STORED_PAGES):
        if before.get(name) != now.get(name):
            return f"{name} differs from the previous crawl's"
    if before.get(WITHHELD) != now.get(WITHHELD):
        return "the use of credentials differs from the previous crawl's"
    if (facts_to_read(options) ^ facts_to_read(Options.from_stored(before))) - {"removed"}:
        return "the checks need other facts than the previous crawl read"
    return None


def needs_baseline(kind: str) -> bool:
    """Tell whether a kind itself compares a crawl with its baseline."""
    return kind in KINDS and KINDS[kind].requires == "baseline"


def _portable(name: str, options: Options) -> Any:
    """Return an option's value without what depends on the machine or the origin."""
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
    """Tell whether a value from a file is a list of texts, a table or neither, as the option's default is."""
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
