"""Renews the generated tables of docs/findings.md: `python -m crawlkit.checks.reference docs/findings.md`."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.checks.kinds import GROUPS, KINDS

_KINDS_HEADER = "| Kind | Severity | When | Why it matters, and what to do |\n|---|---|---|---|\n"
_API = {"Argument of `Check`": Check, "Argument of `Problem`": Problem, "Member of `context`": CheckContext}
_BY_DEFAULT = "On by default"
_BY_NAME = "On when `checks` names them"


def with_table(page: str) -> str:
    """Give the page with its tables written anew."""
    tables = iter([_tables_of_kinds(), _tables_of_the_api()])
    return re.sub(r"(?s)(?<=instead\. -->\n\n).*?(<!-- End of the tables)", lambda end: next(tables) + end[1], page)


def _tables_of_kinds() -> str:
    rows: dict[str, str] = dict.fromkeys([_BY_DEFAULT, _BY_NAME, *map(_of_group, GROUPS)], "")
    for check in KINDS.values():
        rows[_heading(check)] += _row(check)
    return "".join(f"### {heading}\n\n{_KINDS_HEADER}{text}\n" for heading, text in rows.items())


def _of_group(group: str) -> str:
    return f"The group `{group}`"


def _heading(check: Check) -> str:
    if check.group:
        return _of_group(check.group)
    return _BY_NAME if check.opt_in else _BY_DEFAULT


def _row(check: Check) -> str:
    when = " ".join((check.find.__doc__ or check.meaning).split()) + _limit(check)
    if check.requires:
        when += f" It needs `{check.requires}`."
    return f"| `{check.kind}` | {check.severity} | {when} | {check.reason}. {check.advice}. |\n"


def _limit(check: Check) -> str:
    limit = "-".join(map(str, check.limit)) if isinstance(check.limit, tuple) else f"{check.limit or 0:,}"
    return f" Limit: {limit}{' ' * check.unit.isalpha()}{check.unit}." if check.limit else ""


def _tables_of_the_api() -> str:
    tables = ""
    for heading, documented in _API.items():
        (definition,) = ast.parse(inspect.getsource(documented)).body
        assert isinstance(definition, ast.ClassDef)
        members = list(_attributes(definition))
        if documented is CheckContext:
            members += _methods(definition)
        rows = "".join(f"| `{name}` | {text.splitlines()[0].rstrip('.')} |\n" for name, text in members)
        tables += f"| {heading} | Meaning |\n|---|---|\n{rows}\n"
    return tables


def _attributes(definition: ast.ClassDef) -> Iterator[tuple[str, str]]:
    """Yield the name and docstring of each attribute that has one."""
    for statements in pairwise(definition.body):
        match statements:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                yield name, text


def _methods(definition: ast.ClassDef) -> Iterator[tuple[str, str]]:
    """Yield the signature and docstring of each plain, public method."""
    for method in definition.body:
        if not isinstance(method, ast.FunctionDef) or method.decorator_list or method.name.startswith("_"):
            continue
        names = [argument.arg for argument in method.args.args[1:]]
        if method.args.vararg:
            names.append(f"*{method.args.vararg.arg}")
        if text := ast.get_docstring(method):
            yield f"{method.name}({', '.join(names)})", text


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_bytes(with_table(path.read_bytes().decode()).encode())
