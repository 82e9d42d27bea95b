"""The `files` option: Markdown and HTML files, as a repository browser such as GitHub's shows them."""

import html
import os
import shlex
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from crawlkit.inputs.checkout import Checkout
from crawlkit.inputs.file_types import is_html, is_markdown
from crawlkit.inputs.generators import Generator, Generators
from crawlkit.inputs.host import SECONDS_FOR_A_BYTE, SECONDS_FOR_A_PAGE, Entry, FileHost, Served, size_of, sum_exceeds
from crawlkit.inputs.project_files import files_under
from crawlkit.inputs.repository_links import PageLinks
from crawlkit.parsing import exemptions, markdown
from crawlkit.parsing.document import Document
from crawlkit.parsing.facts import anchors
from crawlkit.parsing.markdown_extras import Dialect, without_templates
from crawlkit.parsing.trees import Tree, parse
from crawlkit.text import counted
from crawlkit.text.files import read_text

_MARKDOWN_COST = 12  # against HTML of the same size
_SITES_NAMED = 3
# Before the ids of headings in a generator's sources, so that the reader passes no link within the page on their word.
_ONLY_ON_GITHUB = "user-content-"


class RepositoryHost(FileHost):
    """Only the pages under `paths` have links. Any other page, and any folder, shows its anchors alone."""

    def __init__(self, root: Path, url: str, paths: Iterable[str]) -> None:
        super().__init__(root, url)
        self._paths = list(map(Path, paths))
        self.generators = Generators(self.root)
        self._checkout = Checkout.around(self.root)

    @cached_property
    def _checked(self) -> set[Path]:
        return set(filter(self._is_inside, pages_under(self._paths)))

    def lookup(self, url: str) -> Served:
        names = self._inside(url)
        entry = self._path_at(names) if names else None
        if not names or not entry or not (entry.is_dir() or entry.is_file()) or self._is_only_here(entry):
            return Served(404)
        page = self._readme(entry) if entry.is_dir() else entry
        if page and (not _is_page(page) or "plain=1" in url.partition("?")[2]):
            return Served(200)
        if page and entry in self._checked and url == self._url_for(entry):
            return Served(200, html=self._with_links(page))
        return Served(200, html=self._without_links(page) if page else "")

    def review(self, url: str, document: Document) -> dict[str, str]:
        file = self.file_for(url) if document.is_html else None
        if not file:
            return {}
        generator = self.generators.of(file)
        if generator and document.anchors:
            document.anchors = [name.removeprefix(_ONLY_ON_GITHUB) for name in document.anchors]
        return PageLinks(self, self._checkout, file, generator).review(document.links)

    def why_missing(self, url: str) -> str | None:
        names = self._inside(url) or []
        if any("\\" in name for name in names):
            return "a backslash does not separate folders in a link"
        try:
            entry = self._path_at(names) if names else None
        except OSError:
            return None
        return "Git ignores it, so it is only on this machine" if entry and self._is_only_here(entry) else None

    def notices_on_unchecked(self, counts: Iterable[tuple[str, int]]) -> list[str]:
        by_generator = Counter[Generator]()
        for url, count in counts:
            file = self.file_for(url)
            if file and (generator := self.generators.of(file)):
                by_generator[generator] += count
        totals: dict[Path, tuple[Generator, int]] = {}  # one notice for a site, which names its largest folder
        for generator, count in sorted(by_generator.items(), key=lambda item: (-item[1], item[0])):
            largest, total = totals.get(generator.home, (generator, 0))
            totals[generator.home] = largest, total + count
        sites = sorted(totals.values(), key=lambda site: -site[1])
        notices = [_advice(generator, total) for generator, total in sites[:_SITES_NAMED]]
        if rest := sites[_SITES_NAMED:]:
            links = counted(sum(total for _, total in rest), "link")
            notices.append(f"the same goes for {links} in the sources of {counted(len(rest), 'smaller site')}")
        return notices

    def file_for(self, url: str) -> Path | None:
        try:
            entry = self._path_at(self._inside(url) or [])
        except OSError:
            return None
        return entry if entry and entry.is_file() and url == self._url_for(entry) else None

    def html_pages(self, but: Container[str] = ()) -> Iterator[tuple[Path, str]]:
        pages = ((file, self._url_for(file)) for file in self._checked)
        return iter(sorted((page for page in pages if page[1] not in but), key=lambda page: page[1]))

    def other_urls(self) -> Iterator[str]:
        files = set(filter(self._is_inside, files_under([self.root])))
        folders = {folder for file in files for folder in file.parents if self.root in folder.parents}
        yield from map(self._url_for, files - self._checked)
        yield from (self._url_for(folder) + "/" for folder in folders)

    def takes_longer_than(self, seconds: float) -> bool:
        costs = (size_of(page) * (_MARKDOWN_COST if is_markdown(page.name) else 1) for page in self._checked)
        return sum_exceeds((SECONDS_FOR_A_PAGE + SECONDS_FOR_A_BYTE * cost for cost in costs), seconds)

    def needs_no_link(self, url: str) -> bool:
        return True

    def _path_at(self, names: list[str]) -> Path | None:
        return Path(entry) if (entry := self._entry(names)) else None

    def _is_inside(self, file: Path) -> bool:
        return file.is_relative_to(self.root) and Path(os.path.realpath(file)).is_relative_to(self.root)

    def _name_of(self, entry: Entry) -> str:
        return self._checkout.name_of(entry) if self._checkout else entry.name

    def _url_for(self, path: Path) -> str:
        recorded = self._checkout.as_recorded(path) if self._checkout else path
        return self.url_of("/".join(recorded.parts[len(self.root.parts) :]) or ".")

    def _readme(self, folder: Path) -> Path | None:
        """Return the README that a folder shows. One that is no Markdown has anchors that cannot be known."""
        names = sorted(entry.name for entry in folder.iterdir() if entry.stem.lower() == "readme")
        found = (self._child(folder, name) for name in sorted(names, key=is_markdown, reverse=True))
        return next((Path(file) for file in found if file and file.is_file()), None)

    def _is_only_here(self, entry: Path) -> bool:
        """Tell whether Git ignores a file. That is no fault if the user has asked to check an ignored folder."""
        if entry in self._checked or not (self._checkout and self._checkout.ignores(entry)):
            return False
        folders = {(path if path.is_dir() else path.parent).resolve() for path in self._paths}
        return not any(map(self._checkout.ignores, filter(self._is_inside, folders)))

    def _html_of(self, page: Path) -> str:
        text = read_text(page, is_html=is_html(page.name))
        if not is_markdown(page.name):
            return exemptions.with_links_exempted(exemptions.with_comments_numbered(without_templates(text)), text)
        generator = self.generators.of(page)
        if page.suffix.lower() == ".mdx" or (generator and generator.name == "Docusaurus"):
            return markdown.to_html(text, Dialect.MDX)
        return markdown.to_html(text, Dialect.GENERATOR if generator else Dialect.GITHUB)

    def _with_links(self, page: Path) -> str:
        text = self._html_of(page)
        prefix = _ONLY_ON_GITHUB if self.generators.of(page) else ""
        return text + _as_elements(prefix + name for name in _added_anchors(parse(text), page))

    def _without_links(self, page: Path) -> str:
        tree = parse(self._html_of(page))
        return _as_elements([*anchors(tree), *_added_anchors(tree, page)])


def pages_under(paths: Iterable[Path]) -> Iterator[Path]:
    return filter(_is_page, files_under(paths))


def _is_page(file: Path) -> bool:
    return is_markdown(file.name) or is_html(file.name)


def _added_anchors(tree: Tree, page: Path) -> list[str]:
    """Return the anchors that GitHub adds to a page."""
    if not is_markdown(page.name):
        return []
    names = markdown.heading_anchors([heading.text for heading in tree.select("h1, h2, h3, h4, h5, h6")])
    return [*names, "readme"] if page.stem.lower() == "readme" else names


def _as_elements(names: Iterable[str]) -> str:
    return "".join(f'<span id="{html.escape(name)}"></span>' for name in names)


def _advice(generator: Generator, count: int) -> str:
    """Say what was not checked in a generator's sources, and which commands check it."""
    home, content, output = (
        shlex.quote(Path(os.path.relpath(path)).as_posix())
        for path in (generator.home, generator.content, generator.output)
    )
    url = f"{shlex.quote(generator.url)} " if generator.url else ""
    build = generator.command if home == "." else f"(cd {home} && {generator.command})"
    return (
        f"{content} holds {generator.name} sources, where only the build shows if routes and anchors work, so "
        f"{counted(count, 'link')} could not be checked in full; to check the build, run: "
        f"{build} && crawlkit crawl {url}--folder {output} --sources {content} --profile ci"
    )
