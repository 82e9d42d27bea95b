"""Which files are the sources of a site generator, as its configuration shows."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_SCRIPTS = ("js", "ts", "mjs", "mts", "cjs", "cts")
_HUGO_FORMATS = ("toml", "yaml", "yml", "json")
_SITE_FOLDERS = ("website", "site", "www", "docs", "doc")  # a configuration there may name a folder beside it
_FORGE_FOLDERS = (".github", ".gitlab")


class Generator(NamedTuple):
    """A site generator, and one of the folders that it reads."""

    name: str
    home: Path  # where it is run
    content: Path
    command: str  # builds the site, from `home`
    output: Path
    url: str = ""  # at which the build is published, if the configuration says
    theme: Path | None = None  # a folder whose files are published among those of `content`


class Generators:
    """Finds the generators of a repository. Only the folders above a file are looked at."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._configured: dict[Path, list[Generator]] = {}
        self._of_folder: dict[Path, Generator | None] = {}

    def of(self, file: Path) -> Generator | None:
        """Return the generator whose content folder holds a file, the innermost if there are several."""
        folder = file.parent
        if folder not in self._of_folder:
            above = [each for each in file.parents if each.is_relative_to(self._root)]
            homes = [*above, *(each / name for each in above for name in _SITE_FOLDERS)]
            around = [each for home in homes for each in self._in(home) if each.content in above]
            is_for_the_forge = any(each.name in _FORGE_FOLDERS for each in above)
            innermost = max(around, key=lambda each: len(each.content.parts), default=None)
            self._of_folder[folder] = None if is_for_the_forge else innermost
        return self._of_folder[folder]

    def _in(self, folder: Path) -> list[Generator]:
        if folder not in self._configured:
            try:
                names = {entry.name for entry in os.scandir(folder)}
            except OSError:
                names = set()
            finders = (_mkdocs, _sphinx, _docusaurus, _vitepress, _astro, _hugo, _jekyll, _mdbook)
            self._configured[folder] = [each for find in finders for each in find(folder, names)]
        return self._configured[folder]


def _mkdocs(home: Path, names: set[str]) -> Iterator[Generator]:
    if config := _text(home, names, "mkdocs.yml", "mkdocs.yaml"):
        content = _folder(home, config, "docs_dir", "docs")
        output = _folder(home, config, "site_dir", "site")
        theme = _folder(home, config, "custom_dir", str(content))
        yield Generator("MkDocs", home, content, "mkdocs build", output, _url(config, "site_url"), theme)


def _sphinx(home: Path, names: set[str]) -> Iterator[Generator]:
    config = _text(home, names, "conf.py")
    has_pages = not names.isdisjoint(("index.rst", "index.md")) or home.name in ("doc", "docs", "source")
    if config and (has_pages or re.search("sphinx|html_theme|master_doc|root_doc", config)):
        yield Generator("Sphinx", home, home, "sphinx-build . _build/html", home / "_build/html")


def _docusaurus(home: Path, names: set[str]) -> Iterator[Generator]:
    if config := _text(home, names, *(f"docusaurus.config.{ending}" for ending in _SCRIPTS)):
        for folder in ("docs", "blog", "src", "versioned_docs", "i18n", "static", *_values(config, "path")):
            yield Generator(
                "Docusaurus",
                home,
                _joined(home, folder),
                "npx docusaurus build",
                home / "build",
                _url(config, "baseUrl"),
            )


def _vitepress(home: Path, names: set[str]) -> Iterator[Generator]:
    if ".vitepress" in names:
        files = [f".vitepress/{name}.{ending}" for name in ("config", "config/index") for ending in _SCRIPTS]
        config = _text(home, {file for file in files if (home / file).is_file()}, *files)
        output = _folder(home, config, "outDir", ".vitepress/dist")
        yield Generator(
            "VitePress", home, _folder(home, config, "srcDir", "."), "npx vitepress build", output, _url(config, "base")
        )


def _astro(home: Path, names: set[str]) -> Iterator[Generator]:
    if config := _text(home, names, *(f"astro.config.{ending}" for ending in _SCRIPTS)):
        for content in (_folder(home, config, "srcDir", "src"), home / "public"):
            yield Generator(
                "Astro", home, content, "npx astro build", _folder(home, config, "outDir", "dist"), _url(config, "base")
            )


def _hugo(home: Path, names: set[str]) -> Iterator[Generator]:
    config = _text(home, names, *(f"hugo.{ending}" for ending in _HUGO_FORMATS))
    if not config and "content" in names:  # its former name is one that many programs use
        former = _text(home, names, *(f"config.{ending}" for ending in _HUGO_FORMATS))
        if re.search("(?i)baseurl", former) or names & {"archetypes", "layouts"} or (home / "config/_default").is_dir():
            config = former or "\n"
    if config:
        for folder in ("content", "layouts", "themes", "archetypes", "static", *_values(config, "contentDir")):
            yield Generator(
                "Hugo",
                home,
                _joined(home, folder),
                "hugo",
                _folder(home, config, "publishDir", "public"),
                _url(config, "baseURL"),
            )


def _jekyll(home: Path, names: set[str]) -> Iterator[Generator]:
    if config := _text(home, names, "_config.yml", "_config.yaml", "_config.toml"):
        content = _folder(home, config, "^source", ".")
        yield Generator(
            "Jekyll",
            home,
            content,
            "jekyll build",
            _folder(home, config, "^destination", "_site"),
            _url(config, "baseurl"),
        )


def _mdbook(home: Path, names: set[str]) -> Iterator[Generator]:
    if config := _text(home, names, "book.toml"):
        content = _folder(home, config, "src", "src")
        yield Generator("mdBook", home, content, "mdbook build", _folder(home, config, "build-dir", "book"))


def _text(home: Path, names: set[str], *choices: str) -> str:
    """Return the text of the first of these files that a folder has. It is empty only if there is none."""
    for name in choices:
        if name in names:
            try:
                return (home / name).read_text("utf-8-sig", "replace") + "\n"
            except OSError:
                return "\n"
    return ""


def _values(config: str, key: str) -> list[str]:
    """Return the plain paths that a key is set to, in YAML, TOML, JSON or JavaScript, none of which is run."""
    setting = rf"""(?mi)^(?:[^#/\n]*?[\s{{,"'])??{key}["']?[ \t]*[:=][ \t]*"""
    values = re.findall(setting + r"""(?:["'`]([^"'`$\n]+)["'`]|([\w.:/-]+)[ \t]*(?:#.*)?$)""", config)
    return [quoted or bare for quoted, bare in values]


def _url(config: str, key: str) -> str:
    """Return the site's URL from a setting at the top level, which may hold its path alone."""
    value = next(iter(_values(config, rf"^[ \t]{{0,2}}{key}")), "").rstrip("/")
    if value.startswith("/"):
        return f"http://localhost{value}/"
    return f"{value}/" if value.startswith(("http://", "https://")) else ""


def _folder(home: Path, config: str, key: str, default: str) -> Path:
    return _joined(home, next(iter(_values(config, key)), default))


def _joined(home: Path, path: str) -> Path:
    return Path(os.path.normpath(home / path))
