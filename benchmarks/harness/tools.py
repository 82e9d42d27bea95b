"""How each crawler is run."""

import re
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from harness import BENCHMARKS, CONCURRENCY, PROJECT, BenchmarkError
from harness.cache import PEER_VERSIONS, Cache, run
from harness.command import need
from harness.measure import Command
from harness.servers import ORIGIN

TITLES = {
    "crawlkit": "crawlkit",
    "older": "An older crawlkit",
    "lychee": "lychee",
    "scrapy": "Plain CrawlSpider",
    "crawlee": "Crawlee for Python",
    "advertools": "advertools",
    "linkinator": "linkinator",
    "wget": "wget -r",
    "floor": "Bare fetch loop",
}
SCRIPTS = Path(sysconfig.get_path("scripts"))
URLS_FILE = "urls.txt"  # in a run's folder, for the floor
_PROGRAMS = BENCHMARKS / "programs"


@dataclass(frozen=True)
class Tool:
    name: str
    version: str
    command: Callable[[str, Path], Command]  # from the start URL, or the site's folder, and a fresh folder


def crawlkit(url: str, folder: Path, **options: object) -> Command:
    """A path in place of the URL is checked as a `folder`, with images, scripts and styles, as lychee does."""
    if not url.startswith("http"):
        flags = ["--folder", url, "--url", f"{ORIGIN}/", "--out", folder / "out"]
        return Command([sys.executable, "-m", "crawlkit", "crawl", *flags], cwd=PROJECT)
    options = {"url": url, "tags": "links", "concurrency": CONCURRENCY, "out": folder / "out", **options}
    arguments = [word for name, value in options.items() for word in ("-a", f"{name}={value}")]
    return Command([sys.executable, "-m", "scrapy", "crawl", "site", *arguments], cwd=PROJECT)


def plain_spider(url: str, folder: Path) -> Command:
    """On crawlkit's own Scrapy, but outside the project, whose settings would apply."""
    settings = (f"CONCURRENT_REQUESTS={CONCURRENCY}", f"CONCURRENT_REQUESTS_PER_DOMAIN={CONCURRENCY}")
    flags = ["-a", f"url={url}", "--loglevel=WARNING", *(f"--set={setting}" for setting in settings)]
    return Command([SCRIPTS / "scrapy", "runspider", _PROGRAMS / "plain_spider.py", *flags], cwd=folder)


def prepare_tool(name: str, cache: Cache, older: Path | None) -> Tool:
    """Installs the peer if the cache lacks it."""
    lanes = str(CONCURRENCY)
    match name:
        case "crawlkit":
            return Tool(name, _installed("scrapy-crawlkit"), crawlkit)
        case "older":  # `python -m` imports crawlkit from the current folder
            if not (older and (older / "scrapy.cfg").is_file() and (older / "crawlkit").is_dir()):
                raise BenchmarkError("--older must name a checkout of crawlkit")
            return Tool(name, older.name, lambda url, folder: replace(crawlkit(url, folder), cwd=older))
        case "lychee":
            lychee = cache.conda_program(name, f"{name}={PEER_VERSIONS[name]}")
            words = [lychee, "--offline", "--include-fragments", "--no-progress"]
            # 2: it found a broken link.
            label = run(lychee, "--version").split()[1]
            return Tool(name, label, lambda root, _: Command([*words, "--root-dir", root, root], good_codes=(0, 2)))
        case "scrapy":
            return Tool(name, f"Scrapy {_installed('scrapy')}", plain_spider)
        case "crawlee":
            words = [cache.python_peer(name, "[parsel]") / "python", _PROGRAMS / "crawlee_crawler.py"]
            return Tool(name, PEER_VERSIONS[name], lambda url, _: Command([*words, url, lanes]))
        case "advertools":
            scripts = cache.python_peer(name)  # it starts `scrapy` from the PATH
            words = [scripts / "python", _PROGRAMS / "advertools_crawler.py"]
            return Tool(
                name, PEER_VERSIONS[name], lambda url, _: Command([*words, url, lanes, "out/pages.jl"], path=scripts)
            )
        case "linkinator":
            words = [cache.node(), cache.node_peer(name)]
            flags = ["--recurse", f"--concurrency={lanes}", "--verbosity=error", f"--skip=^(?!{re.escape(ORIGIN)}/)"]
            label = f"{PEER_VERSIONS[name]} on Node.js {run(words[0], '--version').lstrip('v')}"
            # 1: it found a broken link.
            return Tool(name, label, lambda url, _: Command([*words, url, *flags], good_codes=(0, 1)))
        case "wget":
            wget = need("wget", "wget")
            flags = ["--no-config", "-r", "--level=inf", "--follow-tags=a,area,frame,iframe", "-q", "-P", "out"]
            # 8: a server answered with an error.
            label = run(wget, "--version").split()[2]
            return Tool(name, label, lambda url, _: Command([wget, *flags, url], good_codes=(0, 8)))
        case "floor":
            loop = Command([sys.executable, _PROGRAMS / "fetch_loop.py", URLS_FILE, lanes])
            return Tool(name, f"aiohttp {_installed('aiohttp')}", lambda *_: loop)
    raise ValueError(name)


def _installed(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        raise BenchmarkError(f"{distribution} is not installed; use the Python that crawlkit is installed in") from None
