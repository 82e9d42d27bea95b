"""Starting one of crawlkit's modules in a new interpreter. Nothing is forked, and `__main__` is not imported again."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any


def start_module(name: str, *arguments: str, **how: Any) -> subprocess.Popen[bytes]:
    """`how` is for `Popen`. Raises `OSError` if the process cannot be started."""
    # On scrapyd, crawlkit is in an egg that only this process has on its path.
    path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name, *arguments],
        env=os.environ | {"PYTHONPATH": path},
        process_group=0,  # Ctrl-C is for the parent. A session of its own would escape the parent's `nice` on Linux
        **how,
    )


def can_start_modules() -> bool:
    """In a frozen program, or in a server that embeds Python, `sys.executable` is that program."""
    return not getattr(sys, "frozen", False) and Path(sys.executable or "").name.lower().startswith("python")
