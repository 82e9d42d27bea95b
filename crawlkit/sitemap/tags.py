"""The `sitemap_tags` option: rules of the form `NAME VALUE (default|REGEX)`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from crawlkit.urls.rules import is_found_in, rule_pattern, rule_word

NAMES = ("lastmod", "changefreq", "priority")  # in the order that the schema demands
FREQUENCIES = ("always", "hourly", "daily", "weekly", "monthly", "yearly", "never")

_DECIMAL = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_ZONE = r"(?:Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))"
_DATE_OR_TIME = re.compile(rf"\d{{4}}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?{_ZONE}?)?", re.ASCII)


@dataclass(frozen=True)
class TagRule:
    """Gives a tag its value, for the URLs that match."""

    name: str
    value: str
    pattern: re.Pattern[str] | None = None  # None for the default

    @classmethod
    def parse(cls, line: str) -> "TagRule":
        """Read a rule. Raises `ValueError` with the reason."""
        words = line.strip().split(None, 2)
        if len(words) < 2:
            raise ValueError(f"{line.strip()!r} is not NAME VALUE (default|REGEX)")
        name = rule_word(words[0], NAMES)
        value = _valid_value(name, words[1])
        if len(words) == 2 or words[2].lower() == "default":
            return cls(name, value)
        return cls(name, value, rule_pattern(words[2]))

    def matches(self, url: str) -> bool:
        return self.pattern is None or is_found_in(self.pattern, url)


class SitemapTags:
    """Applies all the rules to a URL."""

    def __init__(self, lines: Iterable[str]) -> None:
        # Later rules overwrite earlier ones, so each name's default goes before its regexes.
        self._rules = sorted(
            map(TagRule.parse, lines), key=lambda rule: (NAMES.index(rule.name), rule.pattern is not None)
        )

    def for_url(self, url: str) -> dict[str, str]:
        """Map each tag's name to its value, in the schema's order. The last matching regex wins, else the default."""
        return {rule.name: rule.value for rule in self._rules if rule.matches(url)}


def _valid_value(name: str, value: str) -> str:
    if name == "changefreq":
        return rule_word(value, FREQUENCIES)
    if name == "priority":
        number = value.replace(",", ".")
        if not _DECIMAL.fullmatch(number) or float(number) > 1:
            raise ValueError(f"priority {value!r} is not a number from 0.0 to 1.0")
        return number
    if not _is_date_or_time(value):
        raise ValueError(f"lastmod {value!r} is not like 2024-05-31 or 2024-05-31T18:00:00+02:00")
    return value


def _is_date_or_time(value: str) -> bool:
    try:
        datetime.fromisoformat(value)
    except ValueError:
        return False
    return bool(_DATE_OR_TIME.fullmatch(value))
