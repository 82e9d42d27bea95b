"""Reads `cookies_file`: a Netscape cookies.txt or a Playwright storage state. No message quotes a value."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from crawlkit.text.files import read_text

_FORMATS = "a Netscape cookies.txt or a Playwright storage state"
_FIELDS = 7
_BOOLEANS = {"true": True, "false": False}
_UNSENDABLE = re.compile(r"[;\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True, repr=False)
class SavedCookie:
    """A cookie as a browser has saved it."""

    name: str
    value: str
    domain: str
    subdomains: bool
    path: str
    secure: bool
    expires: float  # in seconds since the epoch; 0 or less if it lasts as long as the browser


def read_cookies_file(path: str) -> list[SavedCookie]:
    """Read the cookies in a file of either format. Raises `ValueError` with the reason."""
    text = read_text(path, _FORMATS)
    cookies = _from_json(text, path) if text.lstrip().startswith(("{", "[")) else _from_lines(text, path)
    if not cookies:
        raise ValueError(f"{path} holds no cookie")
    for number, cookie in enumerate(cookies, 1):
        if _UNSENDABLE.search(cookie.name + cookie.value + cookie.domain + cookie.path):
            raise ValueError(f"cookie {number} of {path} holds a semicolon or a control character")
        if not math.isfinite(cookie.expires):
            raise ValueError(f"the expiry of cookie {number} of {path} is not a number of seconds")
    return cookies


def _from_lines(text: str, path: str) -> list[SavedCookie]:
    cookies = []
    for number, line in enumerate(text.split("\n"), 1):
        line = re.sub("^#httponly_", "", line.strip(), flags=re.IGNORECASE)
        if not line or line.startswith("#"):
            continue
        try:
            cookies.append(_from_line(line))
        except (ValueError, KeyError):
            columns = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, separated by tabs"
            raise ValueError(f"line {number} of {path} is no cookie; expected {columns}") from None
    return cookies


def _from_line(line: str) -> SavedCookie:
    """Read one line. Editors turn the tabs into spaces, and drop the last one if the value is empty."""
    fields = [field.strip() for field in (line.split("\t") if "\t" in line else line.split(maxsplit=_FIELDS - 1))]
    if len(fields) == _FIELDS - 1:
        fields.append("")
    domain, subdomains, path, secure, expires, name, value = fields
    domain = domain.lower().removeprefix(".")
    has_subdomains = _BOOLEANS[subdomains.lower()]
    return SavedCookie(name, value, domain, has_subdomains, path, _BOOLEANS[secure.lower()], float(expires or 0))


def _from_json(text: str, path: str) -> list[SavedCookie]:
    """Read a storage state, or its list of cookies alone, as `context.cookies()` and browser extensions give it."""
    try:
        state = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} of {path} is not valid JSON: {error.msg}") from None
    entries = state.get("cookies") if isinstance(state, dict) else state
    if not isinstance(entries, list):
        raise ValueError(f'{path} has no list of "cookies"; expected {_FORMATS}')
    return [_from_entry(entry, f"cookie {number} of {path}") for number, entry in enumerate(entries, 1)]


def _from_entry(entry: Any, place: str) -> SavedCookie:
    if not (isinstance(entry, dict) and all(isinstance(entry.get(key), str) for key in ("name", "value", "domain"))):
        raise ValueError(f'{place} needs a "name", a "value" and a "domain", each of them text')
    path = entry.get("path") or "/"
    secure = entry.get("secure") or False
    expires = entry.get("expires", entry.get("expirationDate")) or 0
    if not (isinstance(path, str) and isinstance(secure, bool) and isinstance(expires, int | float)):
        raise ValueError(f'in {place}, "path" must be text, "secure" true or false, and "expires" a number')
    domain = entry["domain"].strip().lower()
    return SavedCookie(
        entry["name"], entry["value"], domain.removeprefix("."), domain.startswith("."), path, secure, expires
    )
