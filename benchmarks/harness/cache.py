"""Peers and generated sites, which are made once and kept outside the repository."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import BenchmarkError
from harness.command import say
from harness.shop import write_shop

PEER_VERSIONS = {"crawlee": "1.11.0", "advertools": "0.18.0", "linkinator": "8.1.0", "lychee": "0.23.0"}
_LEAST_NODE = (22, 19)  # for linkinator


@dataclass(frozen=True)
class Cache:
    folder: Path
    shared_tools: Path

    def __post_init__(self) -> None:
        for name in ("make_site.py", "serve.sh"):
            if not (self.shared_tools / name).is_file():
                raise BenchmarkError(f"there is no {name} in {self.shared_tools}; name its folder with --shared-tools")

    def generated_site(self, pages: int) -> Path:
        """A folder with `root` and `truth.json`."""
        script = self.shared_tools / "make_site.py"
        return self._made(f"sites/generated-{pages}", lambda to: run(sys.executable, script, to, f"--pages={pages}"))

    def shop(self, pages: int) -> Path:
        return self._made(f"sites/shop-{pages}", lambda to: write_shop(to, pages))

    def python_peer(self, name: str, extras: str = "") -> Path:
        """The `bin` of a virtual environment that holds the peer."""

        def install(to: Path) -> None:
            run(sys.executable, "-m", "venv", to)
            run(to / "bin" / "python", "-m", "pip", "install", f"{name}{extras}=={PEER_VERSIONS[name]}")

        return self._made(f"peers/{name}-{PEER_VERSIONS[name]}", install) / "bin"

    def node_peer(self, name: str) -> Path:
        """The peer's script."""
        npm, version = shutil.which("npm") or self.node().with_name("npm"), PEER_VERSIONS[name]
        folder = self._made(
            f"peers/{name}-{version}", lambda to: run(npm, "install", "--prefix", to, f"{name}@{version}")
        )
        return folder / "node_modules" / ".bin" / name

    def node(self) -> Path:
        """The one on the PATH if it is new enough, else conda-forge's."""
        node, least = shutil.which("node"), ".".join(map(str, _LEAST_NODE))
        if node and tuple(map(int, re.findall(r"\d+", run(node, "--version")))) >= _LEAST_NODE:
            return Path(node)
        return self.conda_program("node", f"nodejs>={least}")

    def conda_program(self, name: str, package: str) -> Path:
        def install(to: Path) -> None:
            if not shutil.which("micromamba"):
                raise BenchmarkError(f"micromamba is needed, to install {package} from conda-forge")
            run("micromamba", "create", "--yes", "--prefix", to, "--channel", "conda-forge", package)

        return self._made(f"peers/{name}", install) / "bin" / name

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        folder = self.folder / name
        if not (folder / ".ready").exists():
            say(f"preparing {folder}")
            shutil.rmtree(folder, ignore_errors=True)
            folder.parent.mkdir(parents=True, exist_ok=True)
            make(folder)
            (folder / ".ready").touch()
        return folder


def run(*words: str | Path) -> str:
    """What a command prints."""
    try:
        done = subprocess.run(words, capture_output=True, text=True)
    except OSError as error:
        raise BenchmarkError(f"cannot run {words[0]}: {error.strerror}") from None
    if done.returncode:
        raise BenchmarkError(f"`{' '.join(map(str, words))}` failed:\n{done.stderr.strip()[-2000:]}")
    return done.stdout.strip()
