"""The `filters` option: rules of the form `(regexp|get|ext) (exclude|include|skip) VALUE`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from urllib.parse import unquote, unquote_plus

from crawlkit import urls

TYPES = ("regexp", "get", "ext")
ACTIONS = ("exclude", "include", "skip")


@dataclass(frozen=True)
class UrlRule:
    type: str
    action: str
    value: str
    pattern: re.Pattern[str] | None = None

    @classmethod
    def parse(cls, line: str) -> "UrlRule":
        """Raises `ValueError` with the reason."""
        words = line.strip().split(None, 2)
        if len(words) < 3:
            raise ValueError(f"{line.strip()!r} is not (regexp|get|ext) (exclude|include|skip) VALUE")
        kind, action, value = _one_of(words[0], TYPES), _one_of(words[1], ACTIONS), words[2]
        if kind != "regexp":
            return cls(kind, action, "." + value.lstrip("*.").lower() if kind == "ext" else value)
        try:
            return cls(kind, action, value, re.compile(value, re.IGNORECASE))
        except re.error as error:
            raise ValueError(f"bad regex {value!r}: {error}") from None

    def applies_to(self, url: str) -> bool:
        """Whether the URL has the part that the rule looks at."""
        if self.type == "get":
            return bool(url.partition("?")[2])
        return self.type == "regexp" or "." in _file_name(url)

    def matches(self, url: str) -> bool:
        if self.pattern:
            return finds(self.pattern, url)
        if self.type == "ext":
            return _file_name(url).lower().endswith(self.value)
        return any(self.value in (name, unquote_plus(name)) for name in _parameter_names(url))


class UrlRules:
    def __init__(self, lines: Iterable[str]) -> None:
        rules = [UrlRule.parse(line) for line in lines]
        self._excludes = [rule for rule in rules if rule.action == "exclude"]
        self._skips = [rule for rule in rules if rule.action == "skip"]
        includes = ([r for r in rules if (r.type, r.action) == (kind, "include")] for kind in TYPES)
        self._includes = [group for group in includes if group]

    def excludes(self, url: str) -> bool:
        return any(rule.matches(url) for rule in self._excludes) or any(
            group[0].applies_to(url) and not any(rule.matches(url) for rule in group) for group in self._includes
        )

    def skips(self, url: str) -> bool:
        return any(rule.matches(url) for rule in self._skips)


def finds(pattern: re.Pattern[str], url: str) -> bool:
    """People write a rule with the letters they see, not with their escapes."""
    return bool(pattern.search(url) or ("%" in url and pattern.search(unquote(url))))


def _one_of(word: str, choices: tuple[str, ...]) -> str:
    if word.lower() in choices:
        return word.lower()
    nearest = get_close_matches(word.lower(), choices, n=1, cutoff=0)[0]
    raise ValueError(f"{word!r} is not one of {', '.join(choices)}; did you mean {nearest!r}?")


def _file_name(url: str) -> str:
    return unquote(urls.path(url).rpartition("/")[2].partition(";")[0])


def _parameter_names(url: str) -> list[str]:
    return [pair.partition("=")[0] for pair in url.partition("?")[2].split("&")]
