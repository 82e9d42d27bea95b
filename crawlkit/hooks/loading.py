"""Loading a user's handlers, extractors, transformers and filters."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawlkit.errors import OptionError
from crawlkit.hooks import name_of, why_not_callable

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from crawlkit.options import Options


def load_extensions(crawler: "Crawler", options: "Options", option: str) -> list[Any]:
    """The option's members. An import path is loaded, and a class is made, with `from_crawler` if it has one."""
    from scrapy.utils.misc import build_from_crawler

    members = []
    for given in getattr(options, option):
        try:
            member = _imported(given) if isinstance(given, str) else given
            member = build_from_crawler(member, crawler) if isinstance(member, type) else member
        except Exception as error:
            name = given if isinstance(given, str) else name_of(given)
            raise OptionError(f"{option}: cannot load {name!r}: {error}") from None
        if option == "link_extractors":
            problem = why_not_callable(getattr(member, "extract_links", member), 1)
        else:
            problem = why_not_callable(member, 1, 2)
        if problem:
            raise OptionError(f"{option}: {problem}")
        members.append(member)
    return members


def _imported(path: str) -> Any:
    """Import an object. A module in the current folder is found too, as `python -m` would find it."""
    from scrapy.utils.misc import load_object

    here = f"{Path.cwd()}{os.sep}"
    sys.path.append(here)
    try:
        return load_object(path.replace(":", "."))
    finally:
        sys.path.remove(here)
