"""The sites on which crawlers are compared."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from harness import BenchmarkError
from harness.cache import Cache
from harness.servers import ORIGIN, Server, serve, serve_slowly

_SERVED = ("generated", "python", "postgresql")
NAMES = (*_SERVED, "latency", *(f"{name}_folder" for name in (*_SERVED, "cmake")))
GENERATED_PAGES, LATENCY_PAGES, LATENCY = 10_000, 4_000, 0.05
_MANUALS = {
    "python": ("Python 3.11 docs", "python3.11", "python3.11-doc"),
    "postgresql": ("PostgreSQL 15 docs", "postgresql-doc-15", "postgresql-doc-15"),
    "cmake": ("CMake docs", "cmake-data", "cmake-doc"),
}


@dataclass(frozen=True)
class Site:
    key: str  # in the results; a trial's is not the full site's
    title: str
    root: Path
    truth: Path | None = None
    latency: float = 0
    is_folder: bool = False  # it is checked as files, and nothing is requested

    @property
    def start(self) -> str:
        return str(self.root) if self.is_folder else f"{ORIGIN}/"

    def served(self, cache: Cache) -> AbstractContextManager[Server]:
        return serve_slowly(self.root, self.latency) if self.latency else serve(self.root, cache.shared_tools)


def prepare_site(name: str, cache: Cache, pages: int | None) -> Site:
    if name.endswith("_folder"):
        site = prepare_site(served := name.removesuffix("_folder"), cache, pages)
        return replace(site, key=site.key.replace(served, name), title=f"{site.title}, as a folder", is_folder=True)
    if name in _MANUALS:
        title, folder, package = _MANUALS[name]
        root = Path("/usr/share/doc", folder, "html")
        if not root.is_dir():
            raise BenchmarkError(f"there is no {root} (Debian's package: {package})")
        return Site(name, title, root)
    latency = LATENCY if name == "latency" else 0
    size = pages or (LATENCY_PAGES if latency else GENERATED_PAGES)
    title = f"{size:,} pages with {latency * 1000:.0f} ms of latency" if latency else f"{size:,} generated pages"
    made = cache.generated_site(size)
    return Site(f"{name}-{pages}" if pages else name, title, made / "root", made / "truth.json", latency)
