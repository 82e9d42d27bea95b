"""A user's rules about URLs: the `filters` and `accept` options."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote, unquote_plus

from crawlkit import urls
from crawlkit.text.spelling import nearest

TYPES = ("regexp", "get", "ext")
ACTIONS = ("exclude", "include", "skip")

_STATUSES = r"([1-9]\d\d)(?:-([1-9]\d\d))?|([1-9])xx"
_ACCEPT_RULE = re.compile(rf"(?i)(.*?)(?:^|\s+)((?:{_STATUSES})(?:[,\s]+(?:{_STATUSES}))*),?")


@dataclass(frozen=True)
class UrlRule:
    """One rule of `filters`: `(regexp|get|ext) (exclude|include|skip) VALUE`."""

    type: str
    action: str
    value: str
    pattern: re.Pattern[str] | None = None

    @classmethod
    def parse(cls, line: str) -> "UrlRule":
        """Read a rule. Raises `ValueError` with the reason."""
        words = line.strip().split(None, 2)
        if len(words) < 3:
            raise ValueError(f"{line.strip()!r} is not (regexp|get|ext) (exclude|include|skip) VALUE")
        kind = rule_word(words[0], TYPES)
        action = rule_word(words[1], ACTIONS)
        value = words[2]
        if kind == "ext":
            return cls(kind, action, "." + value.lstrip("*.").lower())
        if kind == "get":
            return cls(kind, action, value)
        return cls(kind, action, value, rule_pattern(value))

    def applies_to(self, url: str) -> bool:
        """Whether the URL has the part that the rule looks at."""
        if self.type == "get":
            return bool(url.partition("?")[2])
        return self.type == "regexp" or "." in _file_name(url)

    def matches(self, url: str) -> bool:
        if self.pattern:
            return is_found_in(self.pattern, url)
        if self.type == "ext":
            return _file_name(url).lower().endswith(self.value)
        return any(self.value in (name, unquote_plus(name)) for name in _parameter_names(url))


class UrlRules:
    """All the rules of `filters`."""

    def __init__(self, lines: Iterable[str]) -> None:
        rules = [UrlRule.parse(line) for line in lines]
        self._excludes = [rule for rule in rules if rule.action == "exclude"]
        self._skips = [rule for rule in rules if rule.action == "skip"]
        includes = ([r for r in rules if (r.type, r.action) == (kind, "include")] for kind in TYPES)
        self._includes = [group for group in includes if group]

    def excludes(self, url: str) -> bool:
        """Whether an `exclude` rule matches, or the `include` rules of one type apply and none of them matches."""
        if any(rule.matches(url) for rule in self._excludes):
            return True
        return any(
            group[0].applies_to(url) and not any(rule.matches(url) for rule in group) for group in self._includes
        )

    def skips(self, url: str) -> bool:
        """Whether a `skip` rule matches."""
        return any(rule.matches(url) for rule in self._skips)


class AcceptRules:
    """The rules of `accept`, each `URL_REGEX STATUS,…`: the responses that are no fault."""

    def __init__(self, lines: Iterable[str]) -> None:
        """Read the rules. Raises `ValueError` with the reason."""
        self._rules = list(map(_accept_rule, lines))

    def __bool__(self) -> bool:
        return bool(self._rules)

    def accepts(self, url: str, status: int | None) -> bool:
        return any(status in statuses and is_found_in(pattern, url) for pattern, statuses in self._rules)


def _accept_rule(line: str) -> tuple[re.Pattern[str], set[int]]:
    if not (rule := _ACCEPT_RULE.fullmatch(line)):
        raise ValueError(f"{line!r} is not URL_REGEX STATUS,…, such as 'linkedin\\.com 429,999' or '. 500-504'")
    if not rule[1]:
        raise ValueError(f"{line!r} has no URL regex; for every URL, write '. {line}'")
    statuses: set[int] = set()
    for first, last, hundreds in re.findall(_STATUSES, rule[2].lower()):
        span = range(int(first or hundreds + "00"), int(last or first or hundreds + "99") + 1)
        if not span:
            raise ValueError(f"{first}-{last} holds no status; did you mean {last}-{first}?")
        statuses.update(span)
    try:
        return re.compile(rule[1]), statuses
    except re.error as error:
        raise ValueError(f"bad regex {rule[1]!r}: {error}") from None


def is_found_in(pattern: re.Pattern[str], url: str) -> bool:
    """Search a URL with and without its escapes. People write a rule with the letters that they see."""
    return bool(pattern.search(url) or ("%" in url and pattern.search(unquote(url))))


def rule_pattern(regex: str) -> re.Pattern[str]:
    """Compile a rule's regex, which ignores case. Raises `ValueError` with the reason."""
    try:
        return re.compile(regex, re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"bad regex {regex!r}: {error}") from None


def rule_word(word: str, choices: tuple[str, ...]) -> str:
    """Return a word of a rule in lower case. Raises `ValueError` if it is none of the choices."""
    if word.lower() in choices:
        return word.lower()
    raise ValueError(f"{word!r} is not one of {', '.join(choices)}; did you mean {nearest(word, choices)!r}?")


def _file_name(url: str) -> str:
    return unquote(urls.path(url).rpartition("/")[2].partition(";")[0])


def _parameter_names(url: str) -> list[str]:
    return [pair.partition("=")[0] for pair in url.partition("?")[2].split("&")]
