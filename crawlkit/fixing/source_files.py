"""The files under `sources`."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from crawlkit.fixing.syntaxes import SourceLink, config, markdown, restructured_text, template
from crawlkit.inputs.project_files import files_under
from crawlkit.text import printable

MAX_BYTES = 2 * 1024 * 1024

_EXTENSIONS: dict[Callable[[str], list[SourceLink]], str] = {
    markdown.links_in: "md markdown mdown mkd qmd",
    markdown.links_in_mdx: "mdx",
    restructured_text.links_in: "rst rest",
    template.links_in: "html htm xhtml astro css ejs erb gohtml hbs j2 jinja jinja2 jsx liquid njk php scss svelte "
    "tmpl tsx twig vue",
    config.links_in_yaml: "yml yaml",
    config.links_in_code: "toml json js cjs mjs ts mts py",
}
SCANNERS = {f".{extension}": scanner for scanner, names in _EXTENSIONS.items() for extension in names.split()}
_PROSE_SCANNERS = (markdown.links_in, markdown.links_in_mdx, restructured_text.links_in)
PROSE = frozenset(each for each in SCANNERS if SCANNERS[each] in _PROSE_SCANNERS)

_WORD = re.compile(r"[^\W_]+")
_NOT_THE_SITES = re.compile(r"package(?:-lock)?\.json|pnpm-lock\.yaml|.*\.min\.(?:js|css)")


class SourceFile:
    """One file's text, and the links in it."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        self.digest = digest(data)
        self.text = decoded(data)
        self.is_prose = path.suffix.lower() in PROSE

    @cached_property
    def links(self) -> list[SourceLink]:
        return self.scan(self.text)

    def scan(self, text: str) -> list[SourceLink]:
        try:
            return SCANNERS[self.path.suffix.lower()](text)
        except ValueError:  # markup that would take too long to parse
            return []

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and column of a character, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        first = 1 if self.text.startswith("\ufeff") else 0
        return [first, *(end.end() for end in re.finditer(r"\r*\n|\r", self.text))]


class SourceFiles:
    """All the files of the sources. `left_out` are folders with no sources, unless a source names them."""

    def __init__(self, sources: Iterable[str], left_out: Iterable[Path]) -> None:
        self.roots = {Path(source).resolve() for source in sources}
        outputs = [folder for folder in left_out if not any(root.is_relative_to(folder) for root in self.roots)]
        paths = {path for path in files_under(self.roots) if not any(map(path.is_relative_to, outputs))}
        self.by_path: dict[Path, SourceFile] = {}
        self._by_place: dict[Path | str, set[Path]] = {}
        for path in sorted(paths, key=lambda path: (path.is_symlink(), path)):
            for place in (path.parent, path.name.casefold()):
                self._by_place.setdefault(place, set()).add(path)
            if file := _read(path):
                self.by_path[path] = file

    @cached_property
    def _by_word(self) -> dict[str, list[SourceFile]]:
        by_word: dict[str, list[SourceFile]] = {}
        for file in self.by_path.values():
            for word in set(_WORD.findall(unquote(file.text).casefold())):
                by_word.setdefault(word, []).append(file)
        return by_word

    def near(self, path: Path) -> set[Path]:
        """Return the files of any type that share a path's folder or its name."""
        return self._by_place.get(path.parent, set()) | self._by_place.get(path.name.casefold(), set())

    def mentioning(self, name: str) -> list[SourceFile]:
        """Return the files that may hold a name. Parsing takes long, and this spares the others."""
        lists = [self._by_word.get(word, []) for word in _WORD.findall(name.casefold())]
        return min(lists, key=len) if lists else list(self.by_path.values())


def beside(file: SourceFile, reference: str) -> Path:
    """Resolve a relative reference against a file."""
    return Path(posixpath.normpath(file.path.parent.as_posix() + "/" + unquote(reference)))


def decoded(data: bytes) -> str:
    """Decode any bytes, so that `encoded` gives the same ones again."""
    return data.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def _read(path: Path) -> SourceFile | None:
    if path.suffix.lower() not in SCANNERS or _NOT_THE_SITES.fullmatch(path.name) or printable(str(path)) != str(path):
        return None
    try:
        return SourceFile(path, path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    except OSError:
        return None
