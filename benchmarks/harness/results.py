"""The results file, into which every run is merged as it ends, and the figures that count."""

import json
import os
import platform
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import median
from typing import Any

from harness import PROJECT, BenchmarkError

Record = dict[str, Any]


@dataclass(frozen=True)
class Figures:
    """The medians of a tool's runs on a site."""

    seconds: float
    cpu_seconds: float
    memory_mb: float
    pages: int
    urls: int
    runs: int
    stopped: bool  # then `seconds` is a lower bound

    @classmethod
    def of(cls, runs: list[Record]) -> "Figures | None":
        """None if a run failed."""
        if any(run["failure"] for run in runs):
            return None
        seconds, cpu, memory = (median(run[name] for run in runs) for name in ("seconds", "cpu_seconds", "memory_mb"))
        pages, urls = (min(run[name] for run in runs) for name in ("pages", "urls"))
        return cls(seconds, cpu, memory, pages, urls, len(runs), any(run["stopped"] for run in runs))


def load(path: Path) -> Record:
    try:
        stored = json.loads(path.read_bytes()) if path.exists() else {}
        return {"machine": _machine(), "sites": {}, "scale": {}, **stored}
    except (OSError, TypeError, ValueError) as error:
        raise BenchmarkError(f"{path} is not a results file: {error}") from None


@contextmanager
def updating(path: Path) -> Iterator[Record]:
    results = load(path) | {"machine": _machine()}
    yield results
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    draft.replace(path)


def stamp() -> Record:
    """When a figure was taken and on what code, since one file holds figures of several runs."""
    commit = None
    with suppress(OSError):
        words = ["git", "describe", "--always", "--dirty"]
        commit = subprocess.run(words, cwd=PROJECT, capture_output=True, text=True).stdout.strip() or None
    return {"date": date.today().isoformat(), "commit": commit}


def _machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines() if platform.system() == "Linux" else []
    model = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), None)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{os.cpu_count()} cores ({model or platform.machine()}), {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )
