"""Wall time, CPU time, memory and disk of a command and the processes it starts."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.command import need

_SAMPLE_SECONDS = 0.2
_DISK_EVERY = 5  # samples; walking the thousands of files that wget saves takes a share of a core
# What would send a crawler through a proxy, change its options or make it compile its source on every start.
_DROPPED = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "CRAWLKIT_", "CRAWLEE_", "SCRAPY_", "PYTHONDONTWRITEBYTECODE")


@dataclass(frozen=True)
class Command:
    words: list[str | Path]
    cwd: Path | None = None  # the run's own folder, if None
    path: Path | None = None  # goes first on the PATH
    good_codes: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    memory_mb: float
    peak_disk_mb: float
    final_disk_mb: float
    stopped: bool  # by the time limit
    failure: str | None


def measure(command: Command, folder: Path, limit: float) -> Usage:
    """Run the command. What it prints goes to `folder/output.txt`, and `folder/out` counts as its disk."""
    output, peak = folder / "output.txt", folder / "peak.txt"
    # A child's ru_maxrss starts at its parent's, so the parent has to be something as small as GNU time.
    words = [need("time", "time"), "--quiet", "--format=%M", f"--output={peak}", *command.words]
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith(_DROPPED)}
    if command.path:
        environment["PATH"] = f"{command.path}{os.pathsep}{environment['PATH']}"

    memory = disk = samples = 0
    cpu, stopped = 0.0, False
    with output.open("wb") as file:
        start = time.perf_counter()
        process = subprocess.Popen(
            words,
            cwd=command.cwd or folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    ended = os.pidfd_open(process.pid)
    try:
        while not stopped and not select.select([ended], [], [], _SAMPLE_SECONDS)[0]:
            family = list(_descendants(process.pid))
            memory = max(memory, sum(map(_resident_bytes, family)))
            samples += 1
            if samples % _DISK_EVERY == 0:
                disk = max(disk, _folder_bytes(folder / "out") + _unlinked_bytes(family))
            if stopped := time.perf_counter() - start >= limit:
                cpu = sum(map(cpu_seconds, family))
        seconds = time.perf_counter() - start
    finally:
        os.close(ended)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)

    failure = None
    if not stopped:
        cpu = used.ru_utime + used.ru_stime
        memory = max(memory, int(peak.read_text() or 0) * 1024)
        if process.returncode not in command.good_codes:
            last_line = output.read_text(errors="replace").strip().rpartition("\n")[2]
            failure = f"exit code {process.returncode}: {last_line[:300]}"
    final = _folder_bytes(folder / "out")
    memory_mb, peak_mb, final_mb = (round(size / 1e6, 1) for size in (memory, max(disk, final), final))
    return Usage(round(seconds, 3), round(cpu, 3), memory_mb, peak_mb, final_mb, stopped, failure)


def cpu_seconds(pid: int) -> float:
    """Of a running process and the children it has waited for."""
    fields = _proc(f"{pid}/stat").rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def _proc(name: str) -> str:
    try:
        return Path("/proc", name).read_text()
    except OSError:  # the process has just ended
        return ""


def _descendants(pid: int) -> Iterator[int]:
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, _proc(f"{pid}/task/{thread.name}/children").split()):
                yield child
                yield from _descendants(child)


def _resident_bytes(pid: int) -> int:
    return sum(map(int, _proc(f"{pid}/statm").split()[1:2])) * os.sysconf("SC_PAGE_SIZE")


def _folder_bytes(folder: Path) -> int:
    total = 0
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                total += _folder_bytes(Path(entry)) if entry.is_dir() else entry.stat().st_size
    return total


def _unlinked_bytes(family: list[int]) -> int:
    """SQLite sorts in files that it unlinks at once, which no folder shows."""
    sizes = {}
    for pid in family:
        with suppress(OSError):
            for descriptor in list(Path(f"/proc/{pid}/fd").iterdir()):
                with suppress(OSError):
                    if (facts := descriptor.stat()).st_nlink == 0:
                        sizes[facts.st_dev, facts.st_ino] = facts.st_size
    return sum(sizes.values())
