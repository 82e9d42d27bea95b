"""The `accept` option: rules of the form `URL_REGEX STATUS,…`."""

import re
from collections.abc import Iterable

from crawlkit.urls.rules import finds

_STATUSES = r"([1-9]\d\d)(?:-([1-9]\d\d))?|([1-9])xx"
_RULE = re.compile(rf"(?i)(.*?)(?:^|\s+)((?:{_STATUSES})(?:[,\s]+(?:{_STATUSES}))*),?")


class AcceptRules:
    def __init__(self, lines: Iterable[str]) -> None:
        """Raises `ValueError` with the reason."""
        self._rules = list(map(_parse, lines))

    def __bool__(self) -> bool:
        return bool(self._rules)

    def accepts(self, url: str, status: int | None) -> bool:
        return any(status in statuses and finds(pattern, url) for pattern, statuses in self._rules)


def _parse(line: str) -> tuple[re.Pattern[str], set[int]]:
    if not (rule := _RULE.fullmatch(line)):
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
