"""What the option `files` implies: a crawl of the repository that holds them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crawlkit.errors import OptionError
from crawlkit.options.profiles import load_profile
from crawlkit.options.values import shown

REPOSITORY_URL = "http://repository.localhost/"  # not localhost itself, which a README may well link to


def implied_by_files(given: Mapping[str, Any]) -> dict[str, Any]:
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
            raise OptionError(f"{shown(str(path))} {'cannot be read' if os.path.lexists(path) else 'does not exist'}")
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
    """Where a link that starts with `/` begins: the top of the Git repository, or else the current folder."""
    common, here = Path(os.path.commonpath(folders)), Path.cwd().resolve()
    top = next((folder for folder in (common, *common.parents) if os.path.lexists(folder / ".git")), None)
    return top or (here if common.is_relative_to(here) else common)
