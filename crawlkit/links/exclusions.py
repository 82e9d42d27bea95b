"""The robots.txt lines, and the filter, that keep a crawler out of some URLs and spare the others."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice

from crawlkit.links import urls

_MOST_LINES, _MOST_CANDIDATES, _DEEPEST_FOLDER, _MOST_WILDCARDS = 4, 60, 6, 4
_HARMLESS = 20  # a line that hits so many other URLs is worth half as much


@dataclass(frozen=True)
class Exclusion:
    site: str
    paths: tuple[str, ...]  # as robots.txt has them: prefixes, in which * stands for anything

    @cached_property
    def regex(self) -> re.Pattern[str]:
        paths = "|".join(map(_as_regex, self.paths))
        return re.compile(f"//{_escaped(self.site)}" + (f"(?:{paths})" if self.paths[1:] else paths))

    @property
    def filter(self) -> str:
        return f"regexp exclude {self.regex.pattern}"

    @property
    def robots_lines(self) -> list[str]:
        return [f"Disallow: {path}" for path in self.paths]

    def matches(self, url: str) -> bool:
        return bool(self.regex.match(url, url.index("//")))


def exclusion_for(unwanted: Sequence[str], wanted: Sequence[str], others: Sequence[str]) -> Exclusion:
    """Each is a sample of one site's URLs. No line hits `wanted`, if that can be helped, and each hits few `others`."""
    left, kept, spared = ([_target(url) for url in sample] for sample in (unwanted, wanted, others))
    paths: list[str] = []
    while left and len(paths) < _MOST_LINES:
        counts = Counter(path for target in left for path in set(_candidates(target)))
        ranked = sorted(counts, key=lambda path: (-counts[path], len(path), path))
        harmless = list(islice((path for path in ranked if not any(map(_matcher(path), kept))), _MOST_CANDIDATES))
        if paths and not harmless:
            break
        best = max(harmless or ranked[:_MOST_CANDIDATES], key=lambda path: _worth(path, left, spared))
        paths = [*filterfalse(_matcher(best), paths), best]
        left = list(filterfalse(_matcher(best), left))
    return Exclusion(urls.site(unwanted[0]), tuple(sorted(paths)))


def _candidates(target: str) -> Iterator[str]:
    path, mark, query = target.partition("?")
    folders = [path[: slash.end()] for slash in re.finditer("/", path)]
    yield from folders[1:_DEEPEST_FOLDER]
    for level, folder in enumerate(folders[:_DEEPEST_FOLDER]):
        yield from (folder + "*/" * below for below in range(1, min(len(folders) - level, _MOST_WILDCARDS + 1)))
    yield path + mark
    if mark:  # its exports too, or every query in its section
        yield from (f"{stem}*?" for stem in (path.partition(".")[0], "/" + path.split("/")[1]) if stem != "/")
    yield from (path[: joint.end()] for joint in islice(re.finditer("[:;_-]", path), 2))  # a family of names
    if stem := re.match(r"/\D+(?=\d)|/\d\d", path):  # or a century, at the root of the site
        yield stem[0]
    for name in re.findall(r"(?:^|&)([^&=]+=)", query):
        yield from (f"{path}?*{name}", f"/*?*{name}")


def _worth(path: str, unwanted: list[str], others: list[str]) -> tuple[float, int, int]:
    match = _matcher(path)
    covered, hit = (sum(1 for _ in filter(match, targets)) for targets in (unwanted, others))
    return covered / (1 + hit / _HARMLESS), -path.count("*"), -len(path)


def _matcher(path: str) -> Callable[[str], object]:
    return re.compile(_as_regex(path)).match


def _as_regex(path: str) -> str:
    """`*/` takes the first slash, which matches the same URLs and spares the search."""
    return ".*".join("[^/]*/".join(map(_escaped, piece.split("*/"))) for piece in re.split(r"\*(?!/)", path))


def _escaped(text: str) -> str:
    return re.sub(r"[][.^$+?(){}|\\]", r"\\\g<0>", text)


def _target(url: str) -> str:
    """A `*` of the URL's own would be a wildcard in a line."""
    return url[url.index("/", 8) :].replace("*", "%2A")
