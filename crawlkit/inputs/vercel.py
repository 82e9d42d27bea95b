"""`vercel.json`, read as Vercel reads it: `cleanUrls`, `trailingSlash` and `redirects`, then files, then `rewrites`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crawlkit import urls
from crawlkit.inputs.project_files import files_under
from crawlkit.inputs.redirects import (
    FOR_SOME_VISITORS,
    Condition,
    PathPattern,
    RedirectRule,
    RuleError,
    RulesFile,
    TargetLines,
    encoded,
    root_of,
    target_url,
)

_PERMANENT = 308
_TEMPORARY = 307
_NO_RULE = "Vercel refuses a rule of that form"
_UNREAD_PATTERN = "its pattern cannot be read"
_UNREAD_SETTINGS = ("routes", "bulkRedirectsPath")

# A source is a pattern of path-to-regexp 6.
_NAME = re.compile(r":(\w+)", re.ASCII)
_TEXT = re.compile(r"(?:\\.|[^\\:(){}*+?])*")
_BRACKETS = re.compile(r"\\.|[()]")
_ESCAPE = re.compile(r"\\(.)")
_MODIFIER = re.compile(r"[*+?]?")
_ONE_SEGMENT = "[^/]+?"

_PLACEHOLDER = re.compile(r"(:[A-Za-z_]\w*)(?:\([^/]*\))?(?:[*+]|\?$)?")
_NAMED_GROUP = re.compile(r"\(\?<(?=[A-Za-z])")  # as JavaScript begins one
_FUNCTION_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".py", ".go", ".rb", ".rs", ".php")


def read_json(text: str, base: str, folder: Path) -> RulesFile:
    """Read the `vercel.json` of a project's folder. `base` is the URL of its build. Raises `ValueError`."""
    settings = json.loads(text)
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    file = RulesFile("vercel.json", needs_no_slash=True, has_clean_urls=settings.get("cleanUrls") is True)
    if isinstance(published := settings.get("outputDirectory"), str):
        file.published = published.strip("/")
    file.functions = list(_functions(folder / "api"))
    file.rules = list(_spelling_rules(file.has_clean_urls, settings.get("trailingSlash"), base))
    lines = TargetLines(text)
    for section in ("redirects", "rewrites"):
        entries = settings.get(section) or []
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise ValueError(f"{section} is not a list of objects")
        for number, entry in enumerate(entries, 1):
            name = str(entry.get("source", f"number {number} of {section}"))
            try:
                rule = _rule(entry, section == "redirects", base, lines.take(entry.get("destination")))
            except RuleError as error:
                file.skip(name, error)
                continue
            file.rules.append(rule)
            if rule.for_some_visitors:
                file.skip(name, FOR_SOME_VISITORS)
    for name in filter(settings.get, _UNREAD_SETTINGS):
        file.skip(name, "only redirects and rewrites are read")
    return file


def _spelling_rules(has_clean_urls: bool, has_final_slash: object, base: str) -> Iterator[RedirectRule]:
    """Yield the redirects that `cleanUrls` and `trailingSlash` stand for."""
    targets = {}
    if has_clean_urls:
        folder = "(.+/)?" if has_final_slash else "(?:(.+)/)?"
        targets[folder + r"index(?:\.html)?/?"] = ":path"
        targets[r"(.+)\.html/?"] = ":path/" if has_final_slash else ":path"
    if has_final_slash is True:
        targets[r"(?!\.well-known/)((?:.*/)?[^/.]+)"] = ":path/"
        targets[r"(?!\.well-known/)(.+\.\w+)/"] = ":path"
    elif has_final_slash is False:
        targets["(.+)/"] = ":path"
    mount = urls.path(base)
    for expression, target in targets.items():
        path = PathPattern(mount, re.escape(mount) + expression, ("path",))
        yield RedirectRule(path, base + target, _PERMANENT, forced=True)


def _functions(folder: Path) -> Iterator[str]:
    """Yield a regular expression for the path of each function in `api`."""
    if not folder.is_dir():
        return
    for file in files_under([folder]):
        parts = file.relative_to(folder.resolve()).with_suffix("").parts
        if file.suffix in _FUNCTION_SUFFIXES and not any(part.startswith(("_", ".")) for part in parts):
            path = "/api" + "".join("/[^/]+" if part.startswith("[") else "/" + re.escape(part) for part in parts)
            if parts[-1] == "index":
                yield path.removesuffix("/index")
            yield f"{path}(?:{re.escape(file.suffix)})?"


def _rule(entry: dict[str, Any], is_redirect: bool, base: str, line: int | None) -> RedirectRule:
    """Make a rule of an entry. Raises `RuleError`."""
    source = entry.get("source")
    destination = entry.get("destination")
    status = entry.get("statusCode", _TEMPORARY if entry.get("permanent") is False else _PERMANENT)
    if not (isinstance(source, str) and isinstance(destination, str) and isinstance(status, int)):
        raise RuleError(_NO_RULE)
    if "#" in source or source.startswith(urls.HTTP_PREFIXES):
        raise RuleError("a source with a host or # never matches on Vercel")
    root = root_of(source, base)
    path = _path_pattern(source, root)
    target = _PLACEHOLDER.sub(r"\1", destination)
    for number, name in reversed(list(enumerate(path.names, 1))):
        target = target.replace(f"${number}", f":{name}")
    conditions = [*_conditions(entry.get("has"), False), *_conditions(entry.get("missing"), True)]
    return RedirectRule(
        path=path,
        target=target_url(target, root, base),
        status=status if is_redirect or "statusCode" in entry else 200,
        forced=is_redirect,
        conditions=list(filter(None, conditions)),
        written=(source, destination),
        line=line,
        for_some_visitors=None in conditions,
    )


def _conditions(entries: object, is_negated: bool) -> Iterator[Condition | None]:
    """Yield the conditions of `has` or `missing`, and None for one that a URL cannot tell. Raises `RuleError`."""
    if not isinstance(entries, list | None):
        raise RuleError(_NO_RULE)
    for entry in entries or ():
        match entry:
            case {"type": "header" | "cookie"}:
                yield None
            case {"type": "host", "value": str(value)}:
                yield Condition("host", _checked(value), "host", is_negated)
            case {"type": "query", "key": str(key), "value": str(value)}:
                yield Condition(f"?{key}", _checked(value), "", is_negated)
            case {"type": "query", "key": str(key)} if "value" not in entry:
                yield Condition(f"?{key}", "(?s).*", key, is_negated)
            case _:
                raise RuleError("its condition is not a text or a regular expression")


def _checked(expression: str) -> str:
    """Spell a regular expression of JavaScript for Python. Raises `RuleError`."""
    expression = _NAMED_GROUP.sub("(?P<", expression)
    try:
        re.compile(expression)
    except (re.error, OverflowError):
        raise RuleError(_UNREAD_PATTERN) from None
    return expression


def _path_pattern(source: str, root: str) -> PathPattern:
    """Compile a source, in which case and a final slash count. Raises `RuleError`."""
    scanner = _SourceScanner(source)
    text = root + scanner.text()
    if not scanner.rest:
        return PathPattern(text, re.escape(text), has_wildcards=False)
    start = text.rstrip("/.")
    expression = ""
    names: list[str] = []
    while scanner.rest:
        if scanner.skip("{"):
            prefix = scanner.text()
            name, pattern = scanner.parameter()
            suffix = scanner.text()
            is_whole = scanner.skip("}")
        else:
            prefix = text[-1] if text.endswith(("/", ".")) else ""
            text = text.removesuffix(prefix)
            name, pattern = scanner.parameter()
            suffix = ""
            is_whole = bool(pattern)
        if not is_whole:
            raise RuleError(_UNREAD_PATTERN)
        if pattern:
            names.append(name or f"_{len(names)}_")
        expression += re.escape(text) + _group(re.escape(prefix), pattern, re.escape(suffix), scanner.modifier())
        text = scanner.text()
    return PathPattern(start, _checked(expression + re.escape(text)), tuple(names))


def _group(prefix: str, pattern: str, suffix: str, modifier: str) -> str:
    """Write the regular expression of a parameter, with what stands before and after each of its values."""
    if not pattern:
        return f"(?:{prefix}{suffix}){modifier}"
    if modifier not in ("*", "+"):
        return f"(?:{prefix}({pattern}){suffix}){modifier}"
    if pattern == _ONE_SEGMENT and not (prefix or suffix):  # repeating it would take exponential time
        return f"([^/]{modifier})"
    values = f"(?:{pattern})(?:{suffix}{prefix}(?:{pattern}))*"
    return f"(?:{prefix}({values}){suffix}){'?' if modifier == '*' else ''}"


class _SourceScanner:
    """Takes the pieces of a source from its start."""

    def __init__(self, source: str) -> None:
        self.rest = source

    def skip(self, character: str) -> bool:
        is_next = self.rest.startswith(character)
        self.rest = self.rest.removeprefix(character)
        return is_next

    def text(self) -> str:
        return encoded(_ESCAPE.sub(r"\1", self._take(_TEXT)))

    def modifier(self) -> str:
        return self._take(_MODIFIER)

    def parameter(self) -> tuple[str, str]:
        """Take `:name`, `(pattern)` or both. The pattern is empty if there is neither."""
        name = self._take(_NAME).removeprefix(":")
        if not self.rest.startswith("("):
            return name, _ONE_SEGMENT if name else ""
        depth = 0
        for bracket in _BRACKETS.finditer(self.rest):
            depth += {"(": 1, ")": -1}.get(bracket[0], 0)
            if depth == 0:
                pattern = self.rest[1 : bracket.start()]
                self.rest = self.rest[bracket.end() :]
                return name, pattern
        raise RuleError(_UNREAD_PATTERN)

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.rest)
        taken = match[0] if match else ""
        self.rest = self.rest.removeprefix(taken)
        return taken
