"""One measured run of a crawler against a server."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from harness.measure import Command, Usage, measure
from harness.servers import Server, Traffic


@dataclass(frozen=True)
class Run:
    usage: Usage
    traffic: Traffic

    @property
    def finished(self) -> bool:
        return not (self.usage.stopped or self.usage.failure)

    def record(self) -> dict[str, Any]:
        return asdict(self.usage) | {
            "pages": len(self.traffic.pages()),
            "urls": len({path for _, path, _ in self.traffic.requests}),
            "requests": self.traffic.requests.total(),
            "server_cpu_seconds": self.traffic.server_cpu_seconds,
        }

    def __str__(self) -> str:
        usage = self.usage
        ending = "  STOPPED at the time limit" if usage.stopped else f"  {usage.failure}" if usage.failure else ""
        return (
            f"{usage.seconds:7.2f} s  CPU {usage.cpu_seconds:7.2f} s  {usage.memory_mb:5.0f} MB  "
            f"{self.traffic.requests.total():7,} requests  server CPU {self.traffic.server_cpu_seconds:.2f} s{ending}"
        )


def run_against(server: Server, command: Command, folder: Path, limit: float) -> Run:
    return Run(measure(command, folder, limit), server.take_traffic())


@contextmanager
def fresh_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="benchmark-run-") as name:
        yield Path(name)
