"""The filter, and the lines of robots.txt, that keep a crawler out of a trap and block no page that is wanted."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, islice
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.urls.rules import UrlRule

_MAX_LINES = 4
_MAX_EXCEPTIONS = 20
_MAX_WILDCARDS = 4  # in a row
_DEEPEST_FOLDER = 6
_MAX_CANDIDATES = 60  # that are weighed for each line
_MAX_TRIES = 5
_HARMLESS = 20  # a line that hits so many other URLs is worth half as much


@dataclass(frozen=True)
class Exclusion:
    """Some paths of one site, as a filter and as lines of robots.txt."""

    site: str
    paths: tuple[str, ...]  # as robots.txt has them: prefixes, in which * stands for anything
    exceptions: tuple[str, ...] = ()  # URLs that the filter lets through

    @property
    def filter(self) -> str:
        paths = "|".join(map(_as_regex, self.paths))
        targets = {url[len(urls.origin(url)) :] for url in self.exceptions}
        targets |= set(map(unquote, targets))  # a filter is also tried on the decoded URL
        unless = f"(?!(?:{'|'.join(map(_escaped, sorted(targets)))})$)" if targets else ""
        if len(self.paths) > 1:
            paths = f"(?:{paths})"
        return f"regexp exclude //{_escaped(self.site)}{unless}{paths}"

    @property
    def robots_lines(self) -> list[str]:
        """The lines for robots.txt. There are none if there are exceptions, since those would be blocked."""
        return [] if self.exceptions else [f"Disallow: {path}" for path in self.paths]

    def matches(self, url: str) -> bool:
        return self._rule.matches(url)

    @cached_property
    def _rule(self) -> UrlRule:
        return UrlRule.parse(self.filter)


def exclusion_for(
    skipped: Sequence[str], tried: Sequence[str], wanted: Callable[[], Iterable[str]], others: Sequence[str]
) -> Exclusion | None:
    """Find what matches the skipped URLs and most of the tried ones, none of `wanted`, and few of `others`.

    `wanted` gives every URL that must not be blocked. The rest are samples from one site.
    """
    site = urls.site(skipped[0])
    unwanted = [*skipped, *tried]

    def is_enough(exclusion: Exclusion) -> bool:
        return all(map(exclusion.matches, skipped)) and 2 * sum(map(exclusion.matches, tried)) >= len(tried)

    def wrongly_blocked(exclusion: Exclusion) -> list[str]:
        return list(islice(filter(exclusion.matches, wanted()), _MAX_EXCEPTIONS + 1))

    kept: list[str] = []
    with_exceptions: list[Exclusion] = []
    for _ in range(_MAX_TRIES):
        growing = (Exclusion(site, paths) for paths in _more_and_more_paths(unwanted, kept, others))
        exclusion = next(filter(is_enough, growing), None)
        if exclusion is None:
            break
        blocked = wrongly_blocked(exclusion)
        if not blocked:
            return exclusion
        kept += blocked  # the next try avoids these
        if len(blocked) <= _MAX_EXCEPTIONS:
            with_exceptions.append(replace(exclusion, exceptions=tuple(blocked)))
    usable = (each for each in with_exceptions if is_enough(each) and not wrongly_blocked(each))
    return min(usable, key=lambda each: len(each.filter), default=None)


def regex_for(url: str) -> str:
    """Return a regex for `ignore` that finds the URL, whatever its query holds."""
    bare, mark, _ = url.partition("?")
    return _escaped(bare[bare.index("//") :] + mark) + ("" if mark else "$")


def _more_and_more_paths(
    unwanted: Sequence[str], wanted: Sequence[str], others: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    """Add one path at a time, each time the one that covers most of what is left."""
    left = [_target(url) for url in unwanted]
    kept = [_target(url) for url in wanted]
    other_targets = [_target(url) for url in others]
    paths: list[str] = []
    while left and len(paths) < _MAX_LINES:
        counts = Counter(path for target in left for path in set(_candidates(target)))
        ranked = sorted(counts, key=lambda path: (-counts[path], len(path), path))
        harmless = list(islice((path for path in ranked if not any(map(_matcher(path), kept))), _MAX_CANDIDATES))
        if not harmless:
            break
        best = max(harmless, key=lambda path: _worth(path, left, other_targets))
        paths = [*filterfalse(_matcher(best), paths), best]
        left = list(filterfalse(_matcher(best), left))
        yield tuple(sorted(paths))


def _candidates(target: str) -> Iterator[str]:
    """Yield the paths, as robots.txt has them, that match a URL's path and query."""
    path, mark, query = target.partition("?")
    folders = [path[: slash.end()] for slash in re.finditer("/", path)]
    yield from folders[1:_DEEPEST_FOLDER]
    for level, folder in enumerate(folders[:_DEEPEST_FOLDER]):
        yield from (folder + "*/" * below for below in range(1, min(len(folders) - level, _MAX_WILDCARDS + 1)))
    yield path + mark
    if mark:  # its exports too, or every query in its section
        yield from (f"{stem}*?" for stem in (path.partition(".")[0], "/" + path.split("/")[1]) if stem != "/")
    yield from (path[: joint.end()] for joint in islice(re.finditer("[:;_-]", path), 2))  # a family of names
    for joint in ",+;&":  # several choices at once
        if joint in target:
            yield (f"{path}?" if joint in query else folders[-1]) + "*" + joint
    if stem := re.match(r"/\D+(?=\d)|/\d\d", path):  # or a century, at the root of the site
        yield stem[0]
    for name in re.findall(r"(?:^|&)([^&=]+=)", query):
        yield from (f"{path}?*{name}", f"/*?*{name}")


def _worth(path: str, unwanted: list[str], others: list[str]) -> tuple[float, int, int]:
    """Rank a path by how much of the trap it covers, then by few wildcards, and then by its length."""
    match = _matcher(path)
    covered = sum(1 for target in unwanted if match(target))
    hit = sum(1 for target in others if match(target))
    return covered / (1 + hit / _HARMLESS), -path.count("*"), len(path)


def _matcher(path: str) -> Callable[[str], object]:
    return re.compile(_as_regex(path)).match


def _as_regex(path: str) -> str:
    """Turn a path of robots.txt into a regex. `*/` takes the first slash, which spares the search."""
    pieces = re.split(r"\*(?!/)", path)
    return ".*".join("[^/]*/".join(map(_escaped, piece.split("*/"))) for piece in pieces)


def _escaped(text: str) -> str:
    return re.sub(r"[][.^$+?(){}|\\]", r"\\\g<0>", text)


def _target(url: str) -> str:
    """Return a URL's path and query. A `*` of its own is escaped, as it would be a wildcard in a line."""
    return url[len(urls.origin(url)) :].replace("*", "%2A")
