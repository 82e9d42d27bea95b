"""Which source file makes which page, told from their paths."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.fixing.source_files import SourceFile, SourceFiles
from crawlkit.parsing.markdown import FRONT_MATTER

Route = tuple[str, ...]
_Pages = Mapping[Route, dict[Route, list[str]]]  # by their last segment
_Fit = tuple[int, Route, Route]  # how many segments a file shares with a page, its other ones, and the page

# What a generator may add to a page's path or take from it.
ENDING = re.compile(r"(?:(?:^|/)(?:_?index|README|readme))?(?:\.(?:html?|md|mdx|markdown|rst))?/?$")

_PAGE_SUFFIXES = (".html", ".htm", ".css")
_TEMPLATE_FOLDER = re.compile(r"_?(?:layouts?|includes|templates|overrides|partials|themes?|components)|.*[-_]theme")
_ADDRESS_FIELD = re.compile(r"""(?m)^(url|permalink|slug|id) *[:=] *["']?([^"'\s]+)""")
_ORDER_PREFIX = re.compile(r"^(?:\d{4}-\d\d-\d\d|\d+)[-_. ]+(?=\D)")
_LANGUAGE_SUFFIX = re.compile(r"(.+)\.([a-z]{2}(?:[-_][A-Za-z]{2,4})?)")


class Routes:
    def __init__(self, files: SourceFiles, pages: Iterable[tuple[str, Path | None]], base: str) -> None:
        """`pages` are URLs, each with the file that answered for it, if any. `base` is the site's own root."""
        self.files_of: dict[str, list[SourceFile]] = {}
        self.page_of: dict[SourceFile, str] = {}
        self.unbuilt: set[str] = set()  # pages that are their own source
        routes = {file: found for file in files.by_path.values() if (found := _routes_of(file, files))}
        names = {route[-1:] for found in routes.values() for route in found}
        by_name: defaultdict[Route, dict[Route, list[str]]] = defaultdict(dict)
        for url, served in pages:
            route = _route(unquote(urls.path(url)).removeprefix(unquote(urls.path(base)).removesuffix("/")))
            if served and (file := files.by_path.get(served)):
                self.files_of[url], self.page_of[file] = [file], url
                self.unbuilt.add(url)
            elif route[-1:] in names or not route:
                by_name[route[-1:]].setdefault(route, []).append(url)
        fits = {
            file: fit
            for file, found in routes.items()
            if file not in self.page_of and (fit := _best_fit(found, by_name) or _home_fit(file, found[0], by_name))
        }
        # The folder that holds the content, such as docs/, is the part that most paths have to spare.
        popularity = Counter(spare for _, spare, _ in fits.values())
        claims: defaultdict[Route, list[tuple[tuple[int, bool, int], SourceFile]]] = defaultdict(list)
        for file, (shared, spare, route) in fits.items():
            claims[route].append(((shared, file.is_prose, popularity[spare]), file))
        for route, rivals in claims.items():
            best = max(rank for rank, _ in rivals)
            owners = [file for rank, file in rivals if rank == best]
            addresses = by_name[route[-1:]][route]
            self.files_of |= dict.fromkeys(addresses, owners)
            for file in owners:
                self.page_of[file] = min(addresses, key=lambda url: (len(url), url))
        self.content = {file for file in routes if file.is_prose} | self.page_of.keys()
        self.unmapped = self.content - self.page_of.keys()  # drafts, and parts that pages include
        # HTML that has a page's path, but lost that page to a Markdown file, is left over from another build.
        self.built = {file for file in fits if file not in self.content and "{" not in file.text[:2000]}


def is_index(file: SourceFile) -> bool:
    return file.path.name.partition(".")[0].lower() in ("index", "_index", "readme")


def _route(path: str) -> Route:
    """A path's segments, less case and punctuation, which generators change."""
    return tuple(re.sub(r"[\W_]+", "", segment.casefold()) for segment in ENDING.sub("", path, 1).split("/") if segment)


def _routes_of(file: SourceFile, files: SourceFiles) -> list[Route]:
    """The paths that a file's page may have, each with all the folders above it."""
    root = next((folder for folder in file.path.parents[::-1] if folder in files.roots), file.path.parent)
    folders = file.path.parent.parts
    if not file.is_prose:
        in_sources = folders[len(root.parts) - 1 :]
        if file.path.suffix not in _PAGE_SUFFIXES or any(map(_TEMPLATE_FOLDER.fullmatch, in_sources)):
            return []
    front_matter = FRONT_MATTER.match(file.text)
    fields = dict(_ADDRESS_FIELD.findall(front_matter["fields"])) if front_matter else {}
    address, slug = fields.get("url") or fields.get("permalink"), fields.get("slug") or fields.get("id")
    stem = file.path.name if file.path.suffix == ".css" else file.path.stem
    paths = [[*folders, stem], [_ORDER_PREFIX.sub("", name) for name in (*folders, stem)]]
    if slug:
        paths += [[slug] if slug.startswith("/") else [*(folders[:-1] if is_index(file) else folders), slug]]
    if address:
        paths += [[address]]
    if translated := _LANGUAGE_SUFFIX.fullmatch(stem):  # setup.de.md may be /de/guide/setup/
        paths += [[*folders[:at], translated[2], *folders[at:], translated[1]] for at in range(len(folders) + 1)]
    return [_route("/".join(path)) for path in paths]


def _home_fit(file: SourceFile, route: Route, pages: _Pages) -> _Fit | None:
    return (0, route, ()) if is_index(file) and () in pages else None


def _best_fit(routes: list[Route], pages: _Pages) -> _Fit | None:
    """The page whose path ends most like the file's."""
    fits = []
    for route in routes:
        namesakes = pages.get(route[-1:], {})
        whole = next((route[at:] for at in range(len(route)) if route[at:] in namesakes), None)
        for page in namesakes if whole is None or len(namesakes) < 100 else [whole]:
            pairs = list(zip(route[::-1], page[::-1], strict=False))
            shared = next((at for at, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))
            fits.append((-shared, len(page), page, route[: len(route) - shared]))
    if not fits:
        return None
    shared, _, page, spare = min(fits)
    return -shared, spare, page
