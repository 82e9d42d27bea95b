"""Profiles: the TOML files in settings_profiles, a user's own, or a `setting.conf`."""

import os
import re
from pathlib import Path
from typing import Any

from crawlkit.errors import OptionError
from crawlkit.options import setting_conf
from crawlkit.options.fields import ACCEPTED
from crawlkit.options.layers import Layer, hint
from crawlkit.options.values import nearest, path, shown
from crawlkit.text.files import read_text


def profile_names(value: str | tuple[str, ...]) -> list[str]:
    """The profiles that the option names. A comma separates two, unless it is part of a file's name."""
    members = [value] if isinstance(value, str) else value
    pieces = (piece for member in members for piece in ([member] if _is_file(member) else member.split(",")))
    return [path(piece) for piece in pieces if piece.strip()]


def load_profile(name: str) -> Layer:
    shipped = _shipped()
    if (word := name.lower()) in shipped:
        return _from_toml(shipped[word], f"profile {word}")
    if not _is_file(name):
        if (word := word.removesuffix(".toml")) in shipped:
            return _from_toml(shipped[word], f"profile {word}")
        guess = "" if re.search(r"[./\\]", name) else f"; did you mean {nearest(name, shipped)!r}?"
        raise OptionError(f"profile: {shown(name)} is neither a file nor one of {', '.join(shipped)}{guess}")
    try:
        text = read_text(name)
    except ValueError as error:
        raise OptionError(f"profile: {error}") from None
    suffix = Path(name).suffix.lower()
    if suffix in (".conf", ".ini") or (suffix != ".toml" and setting_conf.has_sections(text)):
        return setting_conf.parse(text, name)
    return _from_toml(text, name)


def is_missing(name: str) -> bool:
    """Whether the profile is named like a file, and there is no such file."""
    return bool(re.search(r"[./\\]", name)) and not _is_file(name)


def _is_file(name: str) -> bool:
    return os.access(name, os.F_OK) and not Path(name).is_dir()  # a pipe will do


def _shipped() -> dict[str, str]:
    from importlib import resources  # slow to import, and most crawls have no profile

    files = sorted(resources.files("settings_profiles").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".toml"): file.read_text("utf-8") for file in files if file.name.endswith(".toml")}


def _from_toml(text: str, source: str) -> Layer:
    import tomllib

    # Text copied from a web page has no-break spaces in its indents and around its equals signs.
    text = re.sub(r"(?m)^[^\S\n]*(?:[\w-]+[^\S\n]*=[^\S\n]*)?", lambda m: m[0].replace("\xa0", " "), text)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise OptionError(f"{source}: not valid TOML: {error}{_toml_hint(str(error))}") from None

    raw: dict[str, Any] = {}
    labels = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        place = f"{source}, line {line}" if (line := _line_of(key, text)) else source
        if name not in ACCEPTED and isinstance(value, dict) and value.keys() & ACCEPTED.keys():
            raise OptionError(f"{place}: a profile has no sections; remove the [{key}] line")
        if name not in ACCEPTED:
            raise OptionError(f"{place}: unknown option {shown(key)}; {hint(name)}")
        if name == "profile":
            raise OptionError(f"{place}: a profile cannot name another profile; give both to the crawl instead")
        if name in raw:
            raise OptionError(f"{place}: {name} is given twice")
        raw[name], labels[name] = value, f"{place}: {name}"
    _check_tables(raw, text, source)
    return Layer(raw, labels.__getitem__)


def _check_tables(raw: dict[str, Any], text: str, source: str) -> None:
    """In TOML, an option written below `[headers]` joins that table, and would be sent as a header."""
    for name in ("headers", "cookies", "extract"):
        below = re.split(rf"(?im)^\s*\[\s*{name}\s*\]", text)[1:]
        for key in raw[name] if below and isinstance(raw.get(name), dict) else ():
            if key in ACCEPTED and (name == "headers" or not isinstance(raw[name][key], str)):
                line = _line_of(key, text)
                raise OptionError(f"{source}, line {line}: {key} is an option; move it above [{name}]")


def _line_of(key: str, text: str) -> int | None:
    """tomllib gives no positions, so look for the line that starts with the key."""
    start = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[=.\]]""")
    return next((number for number, line in enumerate(text.split("\n"), 1) if start.match(line)), None)


def _toml_hint(message: str) -> str:
    if message.startswith(("Unescaped", "Invalid hex")):
        return "; put a regex or a Windows path in 'single quotes'"
    if message.startswith("Invalid value"):
        return "; text needs straight quotes, and true and false are in lower case"
    return ""
