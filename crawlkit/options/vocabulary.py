"""Readers for the options that have a small language of their own.

The feature that uses a language parses it. Here it is parsed only to refuse a mistake before the crawl starts.
"""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from crawlkit.options import values
from crawlkit.options.credentials import TOKEN
from crawlkit.options.values import shown

LOGS = ("error_reply", "redirect", "bad_html", "bad_url", "ignored_url", "skipped_url", "info", "other")
LOG_FORMATS = ("console", "csv", "xml")

_PAGE_FIELDS = ("url", "status", "depth", "content_type")
_IMPORT_PATH = re.compile(r"(?!\d)\w+(?:\.(?!\d)\w+)*[.:](?!\d)\w+(?:\.(?!\d)\w+)*")
_PRODUCT = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


def profiles(value: object) -> str | tuple[str, ...] | None:
    """Read one name as it is, and several as a tuple."""
    names = paths(value)
    return names if len(names) > 1 else next(iter(names), None)


def is_profile_word(name: str) -> bool:
    """Tell whether a profile is named like one that crawlkit ships, and not like a file."""
    return not re.search(r"[./\\]", name)


def is_program_name(name: str) -> bool:
    """Tell whether a program has no folder in its name, and so is looked up on the path."""
    return Path(name).name == name


def columns(value: object) -> tuple[str, ...]:
    """Read one or two headings or numbers. A heading in a list may hold a comma."""
    if isinstance(value, str) and re.fullmatch(r"\s*\[[\d,\s]*\]\s*", value):
        value = re.findall(r"\d+", value)
    members = values.members(value)
    is_list = isinstance(value, list | tuple) or members != [str(value).strip()]
    names = tuple(map(values.text, members) if is_list else values.split(value, ","))
    if len(names) > 2:
        raise ValueError(f"{shown(value)} is more than two columns: that of the URLs, and that of their targets")
    return names


def paths(value: object) -> tuple[str, ...]:
    """Read one path from each line or member."""
    members = [values.path(item) if isinstance(item, PathLike) else item for item in values.members(value)]
    return tuple(map(values.path, values.lines(members)))


def filters(value: object) -> tuple[str, ...]:
    from crawlkit.urls.rules import UrlRule

    rules = tuple(values.lines(value))
    for rule in rules:
        UrlRule.parse(rule)
    return rules


def accept(value: object) -> tuple[str, ...]:
    from crawlkit.urls.rules import AcceptRules

    rules = tuple(values.lines(value))
    AcceptRules(rules)
    return rules


def visit(value: object) -> tuple[str, ...]:
    from crawlkit.auth.visit import VisitPattern

    return tuple(VisitPattern(line).text for line in values.lines(value))


def sitemap_tags(value: object) -> tuple[str, ...]:
    from crawlkit.sitemap.tags import TagRule

    rules = tuple(values.lines(value))
    for rule in rules:
        TagRule.parse(rule)
    return rules


def regexes(value: object) -> tuple[str, ...]:
    members = [values.regex(item) if isinstance(item, re.Pattern) else item for item in values.members(value)]
    return tuple(map(values.regex, values.lines(members)))


def tags(value: object) -> tuple[str, ...]:
    from crawlkit.parsing.tags import TagSet

    names = tuple(word.lower() for word in values.words(value))
    TagSet.parse(names)
    return names


def tag_pair(value: object) -> str:
    from crawlkit.parsing.tags import parse_pair

    return ":".join(parse_pair(values.text(value)))


def header_names(value: object) -> tuple[str, ...]:
    names = values.words(value)
    for name in names:
        if not TOKEN.fullmatch(name):
            raise ValueError(f"{shown(name)} is not a header name, such as Content-Location")
    return names


def logs(value: object) -> tuple[str, ...]:
    names = [values.one_of(word, [*LOGS, "all"]) for word in values.words(value)]
    return LOGS if "all" in names else tuple(dict.fromkeys(names))


def media_types(value: object) -> tuple[str, ...]:
    types = [word.lower() for word in values.words(value)]
    for each in types:
        if not re.fullmatch(r"[\w.+*-]+/[\w.+*-]+", each):
            raise ValueError(f"{values.shown(each)} is not a media type, such as application/pdf or image/*")
    return tuple(dict.fromkeys(types))


def log_formats(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values.one_of(word, LOG_FORMATS) for word in values.words(value)))


def extract(value: object) -> dict[str, str]:
    fields = values.table(value, _named_selectors)
    if not fields:
        return fields
    from crawlkit.parsing.scraper import Field  # it loads parsel and lxml, which is slow

    for name, spec in fields.items():
        if not name or name in _PAGE_FIELDS:
            raise ValueError(f"{name!r} cannot name a field; every page has {', '.join(_PAGE_FIELDS)}")
        try:
            Field.parse(spec)
        except ValueError as error:
            raise ValueError(f"{shown(name)}: {error}") from None
    return fields


def extensions(value: object) -> tuple[Any, ...]:
    """Read import paths, and from Python any objects."""
    found: list[Any] = []
    for member in values.members(value):
        if isinstance(member, str):
            found.extend(map(_import_path, values.words(member)))
        else:
            found.append(member)
    return tuple(found)


def user_agent(value: object) -> str:
    if not (agent := values.text(value)):
        raise ValueError("it cannot be empty; write it like mybot/1.0")
    return agent


def product_token(agent: str) -> str | None:
    """Return the name that robots.txt knows an agent by: `mybot` in `Mozilla/5.0 (compatible; mybot/1.0)`."""
    match = _PRODUCT.search(agent.partition("compatible;")[2]) or _PRODUCT.search(agent)
    return match[0] if match else None


def robots_agent(value: object) -> str:
    name = values.text(value)
    if not _PRODUCT.fullmatch(name):
        hint = product_token(name) or "crawlkit"
        raise ValueError(f"{shown(name)} is not a product token; did you mean {hint!r}?")
    return name


def word(value: object) -> str:
    name = values.text(value)
    if re.search(r"\s", name):
        raise ValueError(f"{shown(name)} is not one word")
    return name


def file_stem(value: object) -> str:
    stem = re.sub(r"(?i)\.xml(\.gz)?$", "", values.text(value))
    if not stem.strip(".") or re.search(r'[/\\:*?"<>|]', stem):
        raise ValueError(f"{shown(value)} is not a file name without a folder, such as sitemap")
    return stem


def switch_or_path(value: object) -> bool | str:
    word = str(value).strip().lower()
    if not word:
        return False
    return values.BOOLEANS[word] if word in values.BOOLEANS else values.path(value)


def separator(value: object) -> str:
    character = "\t" if str(value).lower() in ("tab", r"\t") else str(value)
    if len(character) != 1 or character in '"\r\n\0':
        raise ValueError(f"{shown(value)} is not one character, such as ';', or the word tab")
    return character


def _import_path(name: str) -> str:
    if not _IMPORT_PATH.fullmatch(name):
        raise ValueError(f"{shown(name)} is not an import path, such as myproject.links.on_link")
    return name


def _named_selectors(text: str) -> Iterator[tuple[str, str]]:
    for line in values.lines([text]):
        name, sign, selector = line.partition("=")
        if not sign or not re.fullmatch(r"[\w -]+", name):
            raise ValueError(f'{shown(line)} is not NAME=SELECTOR, or JSON such as {{"title": "h1"}}')
        yield name, selector
