"""Profiles: the TOML files in settings_profiles, a user's own, or a `setting.conf`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawlkit.errors import OptionError
from crawlkit.options import setting_conf
from crawlkit.options.fields import ACCEPTED
from crawlkit.options.layers import Layer, hint
from crawlkit.options.values import path, shown
from crawlkit.options.vocabulary import is_profile_word
from crawlkit.text.files import read_text
from crawlkit.text.spelling import nearest

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable


def profile_names(value: str | tuple[str, ...]) -> list[str]:
    """Return the profiles that the option names. A comma separates two, unless it is part of a file's name."""
    members = [value] if isinstance(value, str) else value
    names = []
    for member in members:
        names += [member] if _is_file(member) else member.split(",")
    return [path(name) for name in names if name.strip()]


def load_profile(name: str) -> Layer:
    """Load a shipped profile or a file. A shipped one's name wins over a file of that name. Raises `OptionError`."""
    shipped = _shipped()
    word = name.lower() if _is_file(name) else name.lower().removesuffix(".toml")
    if word in shipped:
        return _from_toml(shipped[word].read_text("utf-8"), f"profile {word}")
    if not _is_file(name):
        guess = f"; did you mean {nearest(name, shipped)!r}?" if is_profile_word(name) else ""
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
    """Tell whether the profile is named like a file, and there is no such file."""
    return not is_profile_word(name) and not _is_file(name)


def _is_file(name: str) -> bool:
    return os.access(name, os.F_OK) and not Path(name).is_dir()  # a pipe will do


def _shipped() -> dict[str, "Traversable"]:
    from importlib import resources  # slow to import, and most crawls have no profile

    files = sorted(resources.files("settings_profiles").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".toml"): file for file in files if file.name.endswith(".toml")}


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
        line = _line_of(key, text)
        place = f"{source}, line {line}" if line else source
        if name not in ACCEPTED and isinstance(value, dict) and value.keys() & ACCEPTED.keys():
            raise OptionError(f"{place}: a profile has no sections; remove the [{key}] line")
        if name not in ACCEPTED:
            raise OptionError(f"{place}: unknown option {shown(key)}; {hint(name)}")
        if name == "profile":
            raise OptionError(f"{place}: a profile cannot name another profile; give both to the crawl instead")
        if name in raw:
            raise OptionError(f"{place}: {name} is given twice")
        raw[name] = value
        labels[name] = f"{place}: {name}"
    _refuse_options_in_tables(raw, text, source)
    return Layer(raw, labels.__getitem__)


def _refuse_options_in_tables(raw: dict[str, Any], text: str, source: str) -> None:
    """Refuse an option that is written below `[headers]`, say. TOML puts it in that table, so it would be sent."""
    for name, table in raw.items():
        if not (isinstance(table, dict) and re.search(rf"(?im)^\s*\[\s*{name}\s*\]", text)):
            continue
        for key, value in table.items():
            # A cookie or a field may well be called `url`, but then it has text for a value.
            if key in ACCEPTED and (name == "headers" or not isinstance(value, str)):
                raise OptionError(f"{source}, line {_line_of(key, text)}: {key} is an option; move it above [{name}]")


def _line_of(key: str, text: str) -> int | None:
    """Find the line that starts with the key, since tomllib gives no positions."""
    start = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[=.\]]""")
    return next((number for number, line in enumerate(text.split("\n"), 1) if start.match(line)), None)


def _toml_hint(message: str) -> str:
    if message.startswith(("Unescaped", "Invalid hex")):
        return "; put a regex or a Windows path in 'single quotes'"
    if message.startswith("Invalid value"):
        return "; text needs straight quotes, and true and false are in lower case"
    return ""
