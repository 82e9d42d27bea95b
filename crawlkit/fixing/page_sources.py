"""Which source file makes which page, told from their paths."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.fixing.source_files import SourceFile, SourceFiles
from crawlkit.parsing.markdown import FRONT_MATTER

Route = tuple[str, ...]  # the segments of a path
_Pages = Mapping[Route, dict[Route, list[str]]]  # by their last segment

# What a generator may add to a page's path or take from it.
ENDING = re.compile(r"(?:(?:^|/)(?:_?index|README|readme))?(?:\.(?:html?|md|mdx|markdown|rst))?/?$")

_TEMPLATE_HEAD = 2000  # within so many characters, a template shows that it is one
_MANY_NAMESAKES = 100
_PAGE_SUFFIXES = (".html", ".htm", ".css")
_TEMPLATE_FOLDER = re.compile(r"_?(?:layouts?|includes|templates|overrides|partials|themes?|components)|.*[-_]theme")
_ADDRESS_FIELD = re.compile(r"""(?m)^(url|permalink|slug|id) *[:=] *["']?([^"'\s]+)""")
_ORDER_PREFIX = re.compile(r"^(?:\d{4}-\d\d-\d\d|\d+)[-_. ]+(?=\D)")
_LANGUAGE_SUFFIX = re.compile(r"(.+)\.([a-z]{2}(?:[-_][A-Za-z]{2,4})?)")


class _Fit(NamedTuple):
    """How well a file's path fits a page."""

    shared: int  # how many segments they share, at the end
    spare: Route  # the file's other segments
    page: Route


class PageSources:
    """Maps pages to their source files, and back.

    `pages` are URLs, each with the file that answered for it, if any. `base` is the site's own root.
    """

    def __init__(self, files: SourceFiles, pages: Iterable[tuple[str, Path | None]], base: str) -> None:
        self.files_of: dict[str, list[SourceFile]] = {}
        self.page_of: dict[SourceFile, str] = {}
        self.unbuilt: set[str] = set()  # pages that are their own source
        routes = {file: found for file in files.by_path.values() if (found := _routes_of(file, files))}
        names = {route[-1:] for found in routes.values() for route in found}
        root = unquote(urls.path(base)).removesuffix("/")
        by_name: defaultdict[Route, dict[Route, list[str]]] = defaultdict(dict)
        for url, served in pages:
            route = _route(unquote(urls.path(url)).removeprefix(root))
            if served in files.by_path:
                self._assign([files.by_path[served]], [url])
                self.unbuilt.add(url)
            elif route[-1:] in names or not route:
                by_name[route[-1:]].setdefault(route, []).append(url)
        fits = {}
        for file, found in routes.items():
            if file not in self.page_of and (fit := _best_fit(found, by_name) or _home_fit(file, found[0], by_name)):
                fits[file] = fit
        for route, owners in _best_files(fits).items():
            self._assign(owners, by_name[route[-1:]][route])
        self.content = {file for file in routes if file.is_prose} | self.page_of.keys()
        self.unmapped = self.content - self.page_of.keys()  # drafts, and parts that pages include
        # HTML that has a page's path, but lost that page to a Markdown file, is left over from another build.
        self.built = {file for file in fits if file not in self.content and "{" not in file.text[:_TEMPLATE_HEAD]}

    def _assign(self, files: list[SourceFile], addresses: list[str]) -> None:
        """Record that these files make the page at these addresses, of which the shortest is its own."""
        for address in addresses:
            self.files_of[address] = files
        for file in files:
            self.page_of[file] = min(addresses, key=lambda url: (len(url), url))


def is_index(file: SourceFile) -> bool:
    return file.path.name.partition(".")[0].lower() in ("index", "_index", "readme")


def _route(path: str) -> Route:
    """Split a path into segments, less case and punctuation, which generators change."""
    return tuple(re.sub(r"[\W_]+", "", segment.casefold()) for segment in ENDING.sub("", path, 1).split("/") if segment)


def _routes_of(file: SourceFile, files: SourceFiles) -> list[Route]:
    """List the paths that a file's page may have, each with all the folders above it."""
    root = next((folder for folder in file.path.parents[::-1] if folder in files.roots), file.path.parent)
    folders = file.path.parent.parts
    if not file.is_prose:
        in_sources = folders[len(root.parts) - 1 :]
        if file.path.suffix not in _PAGE_SUFFIXES or any(map(_TEMPLATE_FOLDER.fullmatch, in_sources)):
            return []
    front_matter = FRONT_MATTER.match(file.text)
    fields = dict(_ADDRESS_FIELD.findall(front_matter["fields"])) if front_matter else {}
    address = fields.get("url") or fields.get("permalink")
    slug = fields.get("slug") or fields.get("id")
    stem = file.path.name if file.path.suffix == ".css" else file.path.stem
    paths = [[*folders, stem], [_ORDER_PREFIX.sub("", name) for name in (*folders, stem)]]
    if slug and slug.startswith("/"):
        paths.append([slug])
    elif slug:
        above = folders[:-1] if is_index(file) else folders
        paths.append([*above, slug])
    if address:
        paths.append([address])
    if translated := _LANGUAGE_SUFFIX.fullmatch(stem):  # setup.de.md may be /de/guide/setup/
        paths += [[*folders[:at], translated[2], *folders[at:], translated[1]] for at in range(len(folders) + 1)]
    return [_route("/".join(path)) for path in paths]


def _home_fit(file: SourceFile, route: Route, pages: _Pages) -> _Fit | None:
    return _Fit(0, route, ()) if is_index(file) and () in pages else None


def _best_fit(routes: list[Route], pages: _Pages) -> _Fit | None:
    """Find the page whose path ends most like the file's. Of several, the shortest wins."""
    fits = []
    for route in routes:
        namesakes = pages.get(route[-1:], {})
        whole = next((route[at:] for at in range(len(route)) if route[at:] in namesakes), None)
        if whole is not None and len(namesakes) >= _MANY_NAMESAKES:  # too many to compare with every file
            fits.append(_fit(route, whole))
        else:
            fits += [_fit(route, page) for page in namesakes]
    return min(fits, key=lambda fit: (-fit.shared, len(fit.page), fit.page, fit.spare), default=None)


def _fit(route: Route, page: Route) -> _Fit:
    shared = 0
    for ours, theirs in zip(reversed(route), reversed(page), strict=False):
        if ours != theirs:
            break
        shared += 1
    return _Fit(shared, route[: len(route) - shared], page)


def _best_files(fits: Mapping[SourceFile, _Fit]) -> dict[Route, list[SourceFile]]:
    """Choose, for each page, the files that fit it best."""
    # The folder that holds the content, such as docs/, is the part that most paths have to spare.
    popularity = Counter(fit.spare for fit in fits.values())
    ranks = {file: (fit.shared, file.is_prose, popularity[fit.spare]) for file, fit in fits.items()}
    rivals = defaultdict(list)
    for file, fit in fits.items():
        rivals[fit.page].append(file)
    best_files = {}
    for page, files in rivals.items():
        best = max(ranks[file] for file in files)
        best_files[page] = [file for file in files if ranks[file] == best]
    return best_files
