"""The rule by which one URL turns into another, such as a new folder or a slash at the end."""

import re
from typing import Literal, NamedTuple

from crawlkit import urls

_ENDING = re.compile(r"(?:/index\.\w{2,5}|/|\.\w{2,5})?$")


class Rewrite(NamedTuple):
    """The `part` of a URL that reads `old` in one and `new` in the other."""

    part: Literal["start", "ending", "case"]
    old: str
    new: str


def rewrite_between(before: str, after: str) -> Rewrite | None:
    """Give the rule, if both URLs end in the same name. Their queries are left aside."""
    old, old_ending = _split_ending(before)
    new, new_ending = _split_ending(after)
    if old == new:
        return Rewrite("ending", old_ending, new_ending) if old_ending != new_ending else None
    if old.lower() == new.lower():
        return Rewrite("case", "", "")
    old_parts = old.split("/")
    new_parts = new.split("/")
    origin_length = 3
    shared = 0
    while min(len(old_parts), len(new_parts)) > origin_length and old_parts[-1] == new_parts[-1]:
        del old_parts[-1], new_parts[-1]
        shared += 1
    if not shared and max(len(old_parts), len(new_parts)) > origin_length:
        return None
    return Rewrite("start", "/".join(old_parts) + "/", "/".join(new_parts) + "/")


def name_of(url: str) -> str:
    """Give the last segment of a URL's path, without a slash, an index file or an extension."""
    return _split_ending(url)[0].rpartition("/")[2]


def _split_ending(url: str) -> tuple[str, str]:
    path = urls.path(url)
    stem = _ENDING.sub("", path, count=1)
    return urls.origin(url) + stem, path.removeprefix(stem)
