"""The `files` option: Markdown and HTML files, as a repository browser such as GitHub's shows them."""

import html
import os
import re
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from crawlkit.inputs.file_types import is_html, is_markdown
from crawlkit.inputs.host import SECONDS_FOR_A_BYTE, SECONDS_FOR_A_PAGE, FileHost, Served, size_of, sum_exceeds
from crawlkit.inputs.project_files import files_under
from crawlkit.parsing import markdown
from crawlkit.parsing.trees import parse
from crawlkit.text.files import read_text

_MARKDOWN_COST = 40  # against HTML of the same size
_PARENT_LINK = re.compile(r"""(?i)(?<=\s)(href|src)\s*=\s*(["']?)(?:\./)?((?:\.\./)++)([^"'\s<>]*+)\2""")
# `../../issues` leaves `/blob/main/` for another part of the repository's own site.
_FORGE_SECTION = re.compile(
    r"(?:-/)?(?:actions|archive|blob|branches|commits?|compare|contributors|discussions|fork|graphs|issues|labels"
    r"|merge_requests|milestones?|network|pipelines|projects|pulls?|pulse|raw|releases|security|stargazers|tags|tree"
    r"|wikis?|workflows)(?:[/?#]|$)"
)


class RepositoryHost(FileHost):
    """Only the pages under `paths` have links. Any other page, and any folder, shows its anchors alone."""

    def __init__(self, root: Path, url: str, paths: Iterable[str]) -> None:
        super().__init__(root, url)
        self._paths = list(map(Path, paths))

    @cached_property
    def _checked(self) -> set[Path]:
        return set(filter(self._is_inside, pages_under(self._paths)))

    def lookup(self, url: str) -> Served:
        names = self._inside(url)
        entry = self._path_at(names) if names else None
        if not names or not entry or not (entry.is_dir() or entry.is_file()):
            return Served(404)
        page = self._readme(entry) if entry.is_dir() else entry
        if page and (not _is_page(page) or "plain=1" in url.partition("?")[2]):
            return Served(200)
        if page and entry in self._checked and url == self._url_for(entry):
            return Served(200, html=self._with_links(page))
        return Served(200, html=_anchors(_html_of(page) if page else "", page, only_new=False))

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

    def _url_for(self, path: Path) -> str:
        return self.url_of(path.relative_to(self.root).as_posix())

    def _readme(self, folder: Path) -> Path | None:
        names = sorted(entry.name for entry in folder.iterdir() if entry.stem.lower() == "readme")
        found = (self._child(folder, name) for name in names if is_markdown(name))
        return next((Path(file) for file in found if file and file.is_file()), None)

    def _with_links(self, page: Path) -> str:
        depth = len(page.relative_to(self.root).parts) - 1

        def kept_outside(link: re.Match[str]) -> str:
            """Rewrite a link that leaves the repository.

            A URL cannot climb above its root, so such a link would find a file that it does not name.
            """
            excess = link[3].count("/") - depth
            if excess <= 0:
                return link[0]
            if excess > 2 or (excess == 2 and (not link[4] or _FORGE_SECTION.match(link[4]))):
                return ""
            return f'{link[1]}="/{quote("../" * excess, safe="")}{link[4]}"'

        text = _html_of(page)
        return _PARENT_LINK.sub(kept_outside, text) + _anchors(text, page, only_new=True)


def pages_under(paths: Iterable[Path]) -> Iterator[Path]:
    return filter(_is_page, files_under(paths))


def _is_page(file: Path) -> bool:
    return is_markdown(file.name) or is_html(file.name)


def _html_of(page: Path) -> str:
    text = read_text(page)
    return markdown.to_html(text) if is_markdown(page.name) else text


def _anchors(text: str, page: Path | None, only_new: bool) -> str:
    """Return an empty element for each place that a fragment can name."""
    tree = parse(text)
    names = []
    if not only_new:
        names += [each.attr("id") or "" for each in tree.select("[id]")]
        names += [each.attr("name") or "" for each in tree.select("a[name]")]
    if page and is_markdown(page.name):
        names += markdown.heading_ids(heading.text for heading in tree.select("h1, h2, h3, h4, h5, h6"))
        if page.stem.lower() == "readme":
            names.append("readme")
    return "".join(f'<span id="{html.escape(name)}"></span>' for name in names)
