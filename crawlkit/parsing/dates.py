"""Dates in HTTP headers."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH_NUMBERS = {name: f"{number:02}" for number, name in enumerate(_MONTHS, 1)}
_USUAL_DATE = re.compile(
    rf"\w{{3}}, (\d\d) ({'|'.join(_MONTHS)}) ([12]\d{{3}}) ((?:[01]\d|2[0-3]):\d\d:\d\d) GMT", re.ASCII
)
_SAME_MOMENT = 2  # seconds


@lru_cache(maxsize=1024)
def http_date(header: str) -> datetime | None:
    """In UTC, or None if it is no HTTP date."""
    try:
        if usual := _USUAL_DATE.fullmatch(header):
            day, month, year, time = usual.groups()
            return datetime.fromisoformat(f"{year}-{_MONTH_NUMBERS[month]}-{day}T{time}+00:00")
        from email.utils import parsedate_to_datetime  # slow to load and to run, and seldom needed

        parsed = parsedate_to_datetime(header)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError, IndexError):
        return None


def modified_is_clock(headers: Mapping[bytes, Sequence[bytes]]) -> bool:
    """Whether Last-Modified is just when the answer was made, for us or for a cache on the way, or is later."""
    if not (headers.get(b"Last-Modified") and headers.get(b"Date")):
        return False
    modified, date = (http_date(headers[name][0].decode("latin-1")) for name in (b"Last-Modified", b"Date"))
    if not (modified and date):
        return False
    seconds, age = (date - modified).total_seconds(), (headers.get(b"Age") or [b""])[0][:12]
    return seconds <= _SAME_MOMENT or (age.isdigit() and abs(seconds - int(age)) <= _SAME_MOMENT)
