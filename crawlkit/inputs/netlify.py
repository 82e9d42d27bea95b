"""`_redirects` and `netlify.toml`, read as Netlify reads them. Cloudflare and GitLab Pages know a part of the first."""

import re
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from crawlkit import urls
from crawlkit.inputs.redirects import (
    FOR_SOME_VISITORS,
    Condition,
    PathPattern,
    RedirectRule,
    RuleError,
    RulesFile,
    TargetLines,
    root_of,
    target_url,
)

_ADDRESS = ("/", *urls.HTTP_PREFIXES)
_NUMBER = re.compile(r"[0-9]{1,9}")
_DEFAULT_STATUS = 301
_NO_RULE = "Netlify skips what is not `FROM TO [STATUS]`"
_FORMER_NAMES = {"origin": "from", "destination": "to", "params": "query", "parameters": "query"}


def read_redirects(text: str, base: str) -> RulesFile:
    """Read a `_redirects` file. `base` is the URL of the folder."""
    file = RulesFile("_redirects")
    for number, line in enumerate(text.split("\n"), 1):
        if words := list(takewhile(lambda word: not word.startswith("#"), line.split())):
            _add(file, _fields_of(words), base, number, f"line {number}")
    return file


def read_toml(text: str, base: str) -> RulesFile:
    """Read a `netlify.toml` file. Raises `ValueError`."""
    import tomllib

    settings = tomllib.loads(text)
    tables = settings.get("redirects", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError("each rule must begin with [[redirects]]")
    file = RulesFile("netlify.toml")
    match settings:
        case {"build": {"publish": str(published), **build}}:
            file.published = str(PurePosixPath(str(build.get("base", "")).strip("/"), published.strip("/")))
    lines = TargetLines(text)
    for number, table in enumerate(tables, 1):
        fields = {_FORMER_NAMES.get(name, name): value for name, value in table.items()}
        _add(file, fields, base, lines.take(fields.get("to")), str(fields.get("from", f"number {number}")))
    return file


def _fields_of(words: list[str]) -> dict[str, Any]:
    """Turn `FROM [NAME=VALUE ...] [TO] [STATUS[!]] [CONDITION=VALUE ...]` into what netlify.toml would say."""
    source, *rest = words
    fields: dict[str, Any] = {"from": source}
    if rest and not _NUMBER.match(rest[0]):
        parameters = list(takewhile(lambda word: not word.startswith(_ADDRESS), rest))
        fields["query"] = _pairs(parameters)
        rest = rest[len(parameters) :]
        if rest:
            fields["to"] = rest.pop(0)
    if rest:
        conditions = _pairs(rest[1:])
        fields["conditions"] = {name: value for name, value in conditions.items() if name not in ("Sign", "signed")}
        fields["status"] = rest[0]
        fields["force"] = rest[0].endswith("!")
    return fields


def _pairs(words: list[str]) -> dict[str, str]:
    return {word.split("=")[0]: word.split("=")[1] for word in words if "=" in word}


def _add(file: RulesFile, fields: dict[str, Any], base: str, line: int | None, name: str) -> None:
    try:
        rule = _rule(fields, base, line)
    except RuleError as error:
        file.skip(name, error)
        return
    if rule.for_some_visitors and _only_lets_through(rule):
        return  # the files behind it are served, as to those visitors
    file.rules.append(rule)
    if rule.for_some_visitors:
        file.skip(name, FOR_SOME_VISITORS)


def _only_lets_through(rule: RedirectRule) -> bool:
    assert rule.written
    source, target = rule.written
    return rule.status == 200 and target == source.replace("*", ":splat")


def _rule(fields: dict[str, Any], base: str, line: int | None) -> RedirectRule:
    """Make a rule of its fields. Raises `RuleError`."""
    source = fields.get("from")
    target = fields.get("to")
    query = fields.get("query", {})
    status = _NUMBER.match(str(fields.get("status", _DEFAULT_STATUS)))
    if not (isinstance(source, str) and isinstance(query, dict) and status):
        raise RuleError(_NO_RULE)
    if target is None and source.endswith("/*") and 200 <= int(status[0]) < 300:
        target = source.removesuffix("*") + ":splat"
    if not isinstance(target, str):
        raise RuleError(_NO_RULE)

    address = source if source.startswith(_ADDRESS) else "/" + source
    root = root_of(address, base)
    source_url = _source_url(address, root, base)
    conditions = [_parameter(name, str(value)) for name, value in query.items()]
    if not address.startswith("/"):
        conditions.append(Condition("origin", re.escape(urls.origin(source_url))))
    return RedirectRule(
        path=_path_pattern(urls.path(source_url)),
        target=target_url(target, root, base),
        status=int(status[0]),
        forced=fields.get("force") is True,
        conditions=conditions,
        written=(source, target),
        line=line,
        for_some_visitors=bool(fields.get("conditions")),
    )


def _source_url(address: str, root: str, base: str) -> str:
    if "?" in address or "#" in address:
        raise RuleError("a source with ? or # never matches on Netlify (for a query, write `/a id=3 /b`)")
    if address.startswith("/.netlify"):
        raise RuleError("Netlify keeps /.netlify for itself")
    url = urls.identity(urls.origin(base) + root + address if address.startswith("/") else address)
    if url is None:
        raise RuleError(_NO_RULE)
    return url


def _parameter(name: str, value: str) -> Condition:
    if value.startswith(":"):
        return Condition(f"?{name}", "(?s).*", value[1:])
    return Condition(f"?{name}", re.escape(value))


def _path_pattern(path: str) -> PathPattern:
    """Compile a path, whose final slash makes no difference. Raises `RuleError`."""
    path = path.removesuffix("/")
    segments = path.split("/")[1:]
    expression = ""
    names = []
    for number, segment in enumerate(segments, 1):
        is_last = number == len(segments)
        if segment.startswith(":"):
            expression += "/([^/]+)"
            names.append(segment[1:])
        elif segment == "*":
            expression += "(?:/(.*))?" if is_last else "(?:/(.*?))??"
            names.append("splat")
        elif is_last and segment.endswith("*") and segment.count("*") == 1:
            expression += "/" + re.escape(segment[:-1]) + "/?(.*)"
            names.append("splat")
        elif "*" in segment:
            raise RuleError("on Netlify a * matches only whole segments or the end of a path")
        else:
            expression += "/" + re.escape(segment)
    start = re.split(r"/:|/?\*", path)[0]
    return PathPattern(start, expression + "/?", tuple(names), has_wildcards=bool(names))
