"""Making text from a site safe to show."""

import re
from http import HTTPStatus

from crawlkit.text.masking import masked

# Control characters, which a terminal would obey, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# CI runners obey `##vso[`, `##[` and `##teamcity[` anywhere in a line, and `::name::` at its start.
_COMMAND_SIGN = re.compile(r"(?<=#)#(?=\w*\[)|^[^\S\n]*::(?=.*::)", re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


def printable(text: str) -> str:
    """One line that is safe to show: no secret in a URL, and nothing that a terminal or a CI runner obeys."""
    return without_commands(without_controls(masked(text)))


def without_controls(text: str) -> str:
    """Spell out every control character as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def without_commands(text: str) -> str:
    """Spell out one sign of each command to a CI runner as an escape."""
    if "##" not in text and "::" not in text:
        return text
    return _COMMAND_SIGN.sub(lambda match: f"{match[0][:-1]}\\x{ord(match[0][-1]):02x}", text)


def without_surrogates(text: str) -> str:
    """Half a surrogate pair becomes U+FFFD, as the URL and CSS standards have it."""
    return _SURROGATE.sub("\ufffd", text)


def status_text(status: int) -> str:
    """A status with its phrase: `HTTP 404 Not Found`."""
    return f"HTTP {status}{_PHRASES.get(status, '')}"


def counted(count: int, noun: str) -> str:
    """A number with its noun: `1 page`, `1,200 pages`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: list[str], separator: str = ", ", most: int = 3) -> str:
    """The first few, and how many more there are."""
    return separator.join(items[:most] + ([f"and {len(items) - most:,} more"] if items[most:] else []))
