"""Renews the tables of kinds in the docs: `python -m crawlkit.checks.reference docs/findings.md`."""

import re
import sys
from pathlib import Path

from crawlkit.checks.check import Check
from crawlkit.checks.kinds import GROUPS, KINDS

_HEADER = "| Kind | Severity | When | Why it matters, and what to do |\n|---|---|---|---|\n"
_BY_DEFAULT, _BY_A_SWITCH = "On by default", "With a switch of their own"


def with_table(page: str) -> str:
    rows: dict[str, str] = dict.fromkeys([_BY_DEFAULT, _BY_A_SWITCH, *map(_of_group, GROUPS)], "")
    for check in KINDS.values():
        rows[_heading(check)] += _row(check)
    tables = "".join(f"### {heading}\n\n{_HEADER}{text}\n" for heading, text in rows.items())
    return re.sub(r"(?s)(?<=instead\. -->\n\n).*(?=<!-- End of the tables)", lambda _: tables, page)


def _of_group(group: str) -> str:
    return f"The group `{group}`"


def _heading(check: Check) -> str:
    if check.group:
        return _of_group(check.group)
    return _BY_DEFAULT if check.by_default or check.option in (None, "check_anchors") else _BY_A_SWITCH


def _row(check: Check) -> str:
    when = " ".join((check.find.__doc__ or check.meaning).split()) + _limit(check) + _options(check)
    return f"| `{check.kind}` | {check.severity} | {when} | {check.reason}. {check.advice}. |\n"


def _limit(check: Check) -> str:
    limit = "-".join(map(str, check.limit)) if isinstance(check.limit, tuple) else f"{check.limit or 0:,}"
    return f" Limit: {limit}{' ' * check.unit.isalpha()}{check.unit}." if check.limit else ""


def _options(check: Check) -> str:
    if not check.option:
        switch = ""
    elif _heading(check) == _BY_DEFAULT:
        switch = f" `{check.option}=false` turns it off."
    else:
        switch = f" `{check.option}` {'also ' if check.group else ''}turns it on."
    return switch + (f" It needs `{check.requires}`." if check.requires else "")


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_bytes(with_table(path.read_bytes().decode()).encode())
