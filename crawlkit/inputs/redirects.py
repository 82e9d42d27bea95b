"""The redirects and rewrites of a static host, in one form for every file that they are written in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from heapq import merge
from typing import NamedTuple
from urllib.parse import parse_qsl, quote

from crawlkit import urls
from crawlkit.inputs.host_paths import is_hosts_own
from crawlkit.text import counted, listed
from crawlkit.urls.outcomes import REDIRECT_STATUSES

FOR_SOME_VISITORS = "it is only for some visitors"

_RULES_NAMED = 5
_UNKNOWN_PATH = "crawlkit/no-such-page"
_TARGET_SETTING = re.compile(r"""\b(?:to|destination)"?\s*[=:]\s*(["'])(.*?)\1""")
_PUNCTUATION = "/!$%&'()*+,;=:@[]|"  # what the normal form of a path leaves as it is


class RuleError(ValueError):
    """A rule cannot be applied. The message says why."""


class PathPattern(NamedTuple):
    """The paths that a rule is for."""

    start: str  # of all of them; the whole path if there is no wildcard
    expression: str  # regular
    names: tuple[str, ...] = ()  # of its groups
    has_wildcards: bool = True


class Condition(NamedTuple):
    """What a rule needs of a URL besides its path."""

    subject: str  # "origin", "host", or "?" and the name of a parameter
    expression: str  # regular, for the whole value. Its named groups are placeholders
    name: str = ""  # the placeholder for the whole value
    is_negated: bool = False


@dataclass
class RedirectRule:
    """A redirect, a rewrite (200), or an error status for some paths."""

    path: PathPattern
    target: str  # an absolute URL, with `:name` for a placeholder
    status: int
    forced: bool  # it applies even where a file exists
    conditions: list[Condition] = field(default_factory=list)
    written: tuple[str, str] | None = None  # its source and target, unless it follows from a setting
    line: int | None = None
    for_some_visitors: bool = False  # by country, role or cookie, so that only its target can be checked

    def __post_init__(self) -> None:
        if not (self.status == 200 or self.status in REDIRECT_STATUSES or 400 <= self.status < 600):
            raise RuleError("its status is not 200, a redirect or an error")

    def has_placeholders(self) -> bool:
        return len(self._target_parts) > 1

    def fixed_target(self) -> str:
        """Return the target, or the folder that it names before its first placeholder."""
        return urls.folder(self._target_parts[0]) if self.has_placeholders() else self.target

    def target_for(self, url: str) -> str | None:
        """Return where the rule sends a URL, if it matches."""
        values = self._values_in(url)
        if values is None:
            return None
        parts = self._target_parts.copy()
        parts[1::2] = [values.get(name, "") for name in parts[1::2]]
        target = "".join(parts)
        query = url.partition("?")[2]
        takes_the_query = any(condition.subject.startswith("?") for condition in self.conditions)
        if query and not takes_the_query and "?" not in target:
            bare, mark, fragment = target.partition("#")
            return f"{bare}?{query}{mark}{fragment}"
        return target

    def _values_in(self, url: str) -> dict[str, str] | None:
        """Return the value of each placeholder, if the rule matches."""
        match = self._pattern.fullmatch(urls.path(url))
        if not match or self.for_some_visitors:
            return None
        values = dict(zip(self.path.names, match.groups(""), strict=False))
        for condition in self.conditions:
            subject = _subject_of(url, condition.subject)
            found = None if subject is None else re.fullmatch(condition.expression, subject)
            if bool(found) == condition.is_negated:
                return None
            if found:
                captured = {condition.name: found[0], **found.groupdict("")}
                values |= {name: quote(value) for name, value in captured.items()}
        return values

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.path.expression)

    @cached_property
    def _target_parts(self) -> list[str]:
        """Texts and the names of placeholders, in turn."""
        names = set(self.path.names)
        for condition in self.conditions:
            names.update([condition.name, *re.compile(condition.expression).groupindex])
        names.discard("")
        if not names:
            return [self.target]
        origin = urls.origin(self.target)
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        first, *rest = re.split(f":({longest_first})", self.target.removeprefix(origin))
        return [origin + first, *rest]


@dataclass
class RulesFile:
    """What one file tells the host."""

    name: str
    rules: list[RedirectRule] = field(default_factory=list)
    unapplied: dict[str, list[str]] = field(default_factory=dict)  # a reason -> the rules that it holds for
    published: str | None = None  # the folder that the host is to serve, relative to the file
    functions: list[str] = field(default_factory=list)  # regular expressions for the paths that run code
    needs_no_slash: bool = False  # `/x` serves `x/index.html` without a redirect
    has_clean_urls: bool = False  # `/x/` serves `x.html`

    def skip(self, rule: str, reason: object) -> None:
        """Note that a rule is not applied."""
        self.unapplied.setdefault(str(reason), []).append(rule)

    def notices(self, base: str) -> Iterator[str]:
        """Say which rules are not applied, and which hide dead links."""
        for reason, rules in self.unapplied.items():
            names = listed(rules, most=_RULES_NAMED)
            yield f"{self.name} has {counted(len(rules), 'rule')} that crawlkit cannot apply, as {reason}: {names}"
        for rule in self.rules:
            is_rewrite = rule.status == 200 and rule.path.has_wildcards and not rule.has_placeholders()
            if is_rewrite and rule.target_for(base + _UNKNOWN_PATH):
                yield (
                    f"{self.name}{f' line {rule.line}' if rule.line else ''} answers every unknown URL with a 200, so "
                    "no link into the folder is broken; check_soft_404 reports the links that end there"
                )


class RedirectRules:
    """The rules of some files, in their order."""

    def __init__(self, files: list[RulesFile]) -> None:
        self.rules = [rule for file in files for rule in file.rules]
        self._with_wildcards: list[int] = []  # positions in `rules`
        self._by_path: dict[str, list[int]] = {}  # without its final slash
        for position, rule in enumerate(self.rules):
            if rule.path.has_wildcards:
                self._with_wildcards.append(position)
            else:
                self._by_path.setdefault(rule.path.start.removesuffix("/"), []).append(position)

    def match(self, url: str, only_forced: bool) -> tuple[RedirectRule, str] | None:
        """Return the first rule for a URL, and its target."""
        if not self.rules:
            return None
        path = urls.path(url)
        for position in merge(self._by_path.get(path.removesuffix("/"), ()), self._with_wildcards):
            rule = self.rules[position]
            if (only_forced and not rule.forced) or not path.startswith(rule.path.start):
                continue
            target = rule.target_for(url)
            if target and not (target == url and rule.status in REDIRECT_STATUSES):
                return rule, target
        return None

    def reach_into(self, folder_url: str) -> bool:
        """Tell whether some rule that the user wrote is for URLs in this folder."""
        path = urls.path(folder_url)
        written = (rule for rule in self.rules if rule.written)
        return any(rule.path.start.startswith(path) or rule.target_for(folder_url + _UNKNOWN_PATH) for rule in written)


def root_of(source: str, base: str) -> str:
    """Return what goes before the paths of a rule. `base` is the URL of the folder.

    Under a sub-path, a rule may spell that path out, as on GitLab Pages, or take the folder for the root.
    """
    mount = urls.path(base)
    return mount.removesuffix("/") if source.startswith("/") and not (source + "/").startswith(mount) else ""


def target_url(target: str, root: str, base: str) -> str:
    """Make a rule's target absolute. Raises `RuleError`."""
    if re.match("/(?!/)", target) and not target.startswith(urls.path(base)) and not is_hosts_own(target):
        target = root + target
    try:
        url, fragment = urls.resolve(target, base)
    except ValueError:
        raise RuleError("its target is not an http URL with a fixed host") from None
    return f"{url}#{fragment}" if fragment else url


def encoded(text: str) -> str:
    """Spell a piece of a path as it is in a URL."""
    return quote(text, _PUNCTUATION, errors="replace")


class TargetLines:
    """The lines of the targets in a TOML or JSON file, whose parsers tell no positions."""

    def __init__(self, text: str) -> None:
        self._lines: dict[str, list[int]] = {}
        for number, line in enumerate(text.split("\n"), 1):
            if not line.lstrip().startswith("#"):
                for setting in _TARGET_SETTING.finditer(line):
                    self._lines.setdefault(setting[2], []).append(number)

    def take(self, target: object) -> int | None:
        """Return the next line that has this target."""
        lines = self._lines.get(str(target))
        return lines.pop(0) if lines else None


def _subject_of(url: str, subject: str) -> str | None:
    if subject == "origin":
        return urls.origin(url)
    if subject == "host":
        return urls.hostname(url)
    return dict(parse_qsl(url.partition("?")[2], keep_blank_values=True)).get(subject.removeprefix("?"))
