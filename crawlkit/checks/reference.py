"""Renews the table of kinds in the docs: `python -m crawlkit.checks.reference docs/findings.md`."""

import re
import sys
from pathlib import Path

from crawlkit.checks.kinds import KINDS

_HEADER = "| Kind | Severity | When | Why it matters | What to do | Needs |\n|---|---|---|---|---|---|\n"


def with_table(page: str) -> str:
    rows = (
        f"| `{kind}` | {check.severity} | {' '.join((check.find.__doc__ or check.meaning).split())} "
        f"| {check.reason} | {check.advice} | {f'`{check.option}`' if check.option else ''} |\n"
        for kind, check in KINDS.items()
    )
    return re.sub(r"(?m)^\| Kind \|.*\n(\|.*\n)+", lambda _: _HEADER + "".join(rows), page)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_bytes(with_table(path.read_bytes().decode()).encode())
