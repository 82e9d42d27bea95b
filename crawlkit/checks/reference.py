"""Renews the table of kinds in the docs: `python -m crawlkit.checks.reference docs/findings.md`."""

import re
import sys
from pathlib import Path

from crawlkit.checks.check import Check
from crawlkit.checks.kinds import KINDS

_HEADER = "| Kind | Severity | When | Why it matters | What to do | Turned on by |\n|---|---|---|---|---|---|\n"


def with_table(page: str) -> str:
    rows = (
        f"| `{kind}` | {check.severity} | {' '.join((check.find.__doc__ or check.meaning).split())}{_limit(check)} "
        f"| {check.reason} | {check.advice} | {_turned_on_by(check)} |\n"
        for kind, check in KINDS.items()
    )
    return re.sub(r"(?m)^\| Kind \|.*\n(\|.*\n)+", lambda _: _HEADER + "".join(rows), page)


def _limit(check: Check) -> str:
    limit = "-".join(map(str, check.limit)) if isinstance(check.limit, tuple) else f"{check.limit or 0:,}"
    return f" Limit: {limit}{' ' * check.unit.isalpha()}{check.unit}." if check.limit else ""


def _turned_on_by(check: Check) -> str:
    names = " or ".join(f"`{name}`" for name in (check.option, check.group and f"checks={check.group}") if name)
    return names + (f", with `{check.requires}`" if check.requires else "")


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_bytes(with_table(path.read_bytes().decode()).encode())
