"""The files and folders that options name: whether they can be used, and what the option `files` implies."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from crawlkit.errors import OptionError
from crawlkit.options.checks import failing_changes
from crawlkit.options.fields import PREVIOUS
from crawlkit.options.model import Options
from crawlkit.options.profiles import load_profile
from crawlkit.options.values import shown

REPOSITORY_URL = "http://repository.localhost/"  # not localhost itself, which a README may well link to


def verify_files(options: Options, is_new: bool) -> None:
    """Raise `OptionError` for a file that is missing or damaged. Some are used only when the crawl ends."""
    _require("ca_file", options.ca_file, "file")
    if is_new:  # a resumed crawl has stored its start URLs
        _require("urls_file", options.urls_file, "file")
    _require("folder", options.folder, "folder")
    if not options.ca_file:
        _require("ca_dir", options.ca_dir, "folder")
    for path in options.sources:
        _require("sources", path)
    if options.render and options.browser and not shutil.which(options.browser):
        raise OptionError(f"browser: {shown(options.browser)} is not a program that can be run")

    for path in options.ignore_file:
        from crawlkit.gate.ignore import read_ignore_file

        with _trying("ignore_file", path):
            read_ignore_file(path)
    if options.baseline and options.baseline != PREVIOUS:
        from crawlkit.gate.baseline_file import is_baseline_file, read_baseline_file

        with _trying("baseline", options.baseline):
            is_text = is_baseline_file(Path(options.baseline))
            if is_text:
                read_baseline_file(Path(options.baseline))
        if is_text and (kinds := failing_changes(options)):
            raise OptionError(
                f"fail_on: {', '.join(kinds)} cannot be checked against a baseline file, which lists no pages; "
                "give an earlier crawl's folder, or previous"
            )
    if options.cookies_file:
        from crawlkit.auth.cookies_file import read_cookies_file

        with _trying("cookies_file", options.cookies_file):
            read_cookies_file(options.cookies_file)
    if options.external_cache:
        from crawlkit.gate.external_cache import ExternalCache

        with _blaming("external_cache", options.external_cache):
            ExternalCache.read(Path(options.external_cache))


@contextmanager
def _blaming(name: str, path: str) -> Iterator[None]:
    """Turn a failure to read the file into an `OptionError` that names its option."""
    try:
        yield
    except ValueError as error:
        raise OptionError(f"{name}: {error}") from None
    except OSError as error:
        raise OptionError(f"{name}: cannot read {shown(path)}: {error.strerror}") from None


def _require(name: str, path: str | None, kind: Literal["file", "folder", None] = None) -> None:
    if path is None:
        return
    with _blaming(name, path):
        if not Path(path).exists():
            raise ValueError(f"{shown(path)} does not exist")
        if kind and Path(path).is_dir() != (kind == "folder"):
            raise ValueError(f"{shown(path)} is not a {kind}")


@contextmanager
def _trying(name: str, path: str) -> Iterator[None]:
    """Surround the trial reading of a file that will be read again, which a pipe does not allow."""
    _require(name, path)
    with _blaming(name, path):
        if Path(path).is_fifo():
            raise ValueError(f"{shown(path)} is a pipe; save it as a file")
        yield


def implied_by_files(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the defaults that go with the option `files`: a gate on a crawl of the repository that holds them."""
    from crawlkit.inputs.repository import pages_under

    for name in ("url", "urls_file"):
        if given.get(name):
            raise OptionError(
                f"{name}: it cannot go with files to check; a built site is checked with `crawl --folder`"
            )
    if given.get("follow") is False:
        raise OptionError("follow: with it off, none of the files would be checked")
    paths = list(map(Path, given["files"]))
    for path in paths:
        if not os.access(path, os.R_OK):
            problem = "cannot be read" if os.path.lexists(path) else "does not exist"
            raise OptionError(f"{shown(str(path))} {problem}")
        if not any(pages_under([path])):
            what = "holds no" if path.is_dir() else "is not a"
            raise OptionError(f"{shown(str(path))} {what} Markdown or HTML file")
    places = [path.resolve() if path.is_dir() else path.parent.resolve() for path in paths]
    root = Path(given["folder"]).resolve() if given.get("folder") else _root_of(places)
    for path in paths:
        if not path.resolve().is_relative_to(root):
            raise OptionError(f"{shown(str(path))} leads outside {root}")
    gate = load_profile("ci").read()
    site = {"url": (REPOSITORY_URL,), "folder": str(root), "sources": given["files"]}
    return {**gate, **site, "robots": False, "sitemap": False, "private_hosts": True}


def _root_of(folders: list[Path]) -> Path:
    """Return where a link that starts with `/` begins: the top of the Git repository, or else the current folder."""
    if len({folder.drive.lower() for folder in folders}) > 1:
        raise OptionError("files: they are on several drives; check those of each drive apart")
    common = Path(os.path.commonpath(folders))
    here = Path.cwd().resolve()
    top = next((folder for folder in (common, *common.parents) if os.path.lexists(folder / ".git")), None)
    return top or (here if common.is_relative_to(here) else common)
