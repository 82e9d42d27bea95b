"""Between a crawl and Git: which source files a dead link may have named, and what has become of them."""

import posixpath
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from urllib.parse import quote, unquote

from crawlkit import urls
from crawlkit.fixing.generator import LinkInFile, LinkParts, SiteGenerator, stem
from crawlkit.fixing.git.evidence import GitEvidence, Move
from crawlkit.fixing.git.origins import WrittenLink
from crawlkit.fixing.git.program import Git, GitError, top_of
from crawlkit.fixing.page_sources import is_index
from crawlkit.fixing.queries import PageLink
from crawlkit.fixing.source_files import PROSE
from crawlkit.inputs.project_files import from_here

_PAGE_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".html")
_INDEX_NAMES = ("index", "_index", "README")
_COPIED_FOLDERS = ("public", "static")  # generators copy what is in these to the top of the site


class GitMoves:
    """Asks the repository that holds a link. Git is first run when `of` is called, and ends with `cleanups`."""

    def __init__(self, generator: SiteGenerator, root: Path | None, cleanups: ExitStack) -> None:
        """`root` is the folder that `crawlkit check` serves, and None for a site that is built from the sources."""
        self.limits: set[str] = set()  # why Git could not explain some link
        self.is_outside_git = False
        self._generator = generator
        self.root = root
        self._cleanups = cleanups
        self._top_of = cache(top_of)
        self._involved: dict[Path, tuple[Path, GitEvidence]] = {}  # the files at either end of a link that was followed
        self._evidence: dict[Path, GitEvidence | None] = {}

    def of(self, candidate: LinkInFile, page: str, link: PageLink, fragment: str) -> Move | None:
        """Tell what became of a link's target, or of the section that `fragment` names in it."""
        file, spelling = candidate
        top = self._top_of(file.path)
        if top is None:
            self.is_outside_git = True
            return None
        paths_from = partial(self._paths_from, top, candidate, page, link)
        path = file.path.relative_to(top).as_posix()
        try:
            if not (evidence := self._evidence_in(top)):
                return None
            move = evidence.move_of(WrittenLink(path, file.text, spelling.start, spelling.end, fragment, paths_from))
        except GitError as error:
            self.limits.add(f"{error}, so links are not followed through renames")
            return None
        if evidence.limit and not (move and move.path):
            self.limits.add(evidence.limit)
        if move and move.path and self.root:
            self._involved.update(dict.fromkeys((file.path, move.path), (top, evidence)))
        return move

    def strays(self) -> Iterator[str]:
        """Yield a notice for each link in a moved file that works, but only because it now reaches another file.

        It is no finding and gets no edit, since whoever moved the file may mean it so.
        """
        for path, (top, evidence) in sorted(self._involved.items()):
            file = self._generator.files.by_path.get(path)
            name = path.relative_to(top).as_posix()
            with suppress(GitError):  # which has been reported for a link that does not work
                if not file or not evidence.has_changed_folder(name):
                    continue
                for link in file.links:
                    written = LinkParts.of(link.value).path
                    if not urls.is_path_relative(written):
                        continue
                    beside = partial(_beside, written)
                    if former := evidence.former_target(WrittenLink(name, file.text, link.start, link.end, "", beside)):
                        place = f"{from_here(path).as_posix()}:{file.position(link.start)[0]}"
                        yield f"{place}: {written} works, but before its file was moved it led to {former}"

    def urls_for(self, file: Path) -> list[str]:
        """List the URLs at which a generator may have published a file that it only copies."""
        paths = (file.relative_to(folder).as_posix() for folder in self._published if file.is_relative_to(folder))
        return [self._generator.base + quote(path, errors="surrogateescape") for path in paths]

    def _evidence_in(self, top: Path) -> GitEvidence | None:
        if top not in self._evidence:
            self._evidence[top] = None  # which stays if Git fails
            git = Git(top)
            self._cleanups.callback(git.close)
            self._evidence[top] = GitEvidence(git, is_built=self.root is None)
        return self._evidence[top]

    def _paths_from(self, top: Path, candidate: LinkInFile, page: str, link: PageLink, place: str) -> list[str]:
        """List what a link may name if it stands in the file at `place`. All paths are from the repository's top."""
        written = LinkParts.of(candidate.link.value).path
        is_own = candidate.file in self._generator.pages.files_of.get(page, ())
        if is_own and not written:
            return [place]
        if is_own and urls.is_path_relative(written) and not candidate.link.from_root:
            is_from_the_page = not self.root and self._is_read_from_the_page(candidate, page, link)
            folder = posixpath.splitext(place)[0] if is_from_the_page else posixpath.dirname(place)
            paths = [posixpath.join(folder, unquote(written))]
        elif link.url and link.url.startswith(self._generator.base):
            inside = unquote(LinkParts.of(link.url.removeprefix(self._generator.base)).path)
            folders = self._published
            paths = [(folder.relative_to(top) / inside).as_posix() for folder in folders if folder.is_relative_to(top)]
        else:
            return []
        paths = [posixpath.normpath(path) for path in paths]
        return paths if self.root else [source for path in paths for source in _sources_for(path)]

    def _is_read_from_the_page(self, candidate: LinkInFile, page: str, link: PageLink) -> bool:
        """Tell whether a link starts from its page's URL, where that is a folder which the sources do not have."""
        if not page.endswith("/") or is_index(candidate.file) or link.written != candidate.link.value:
            return False
        return candidate.link.is_html or not posixpath.splitext(LinkParts.of(link.written).path)[1]

    @cached_property
    def _published(self) -> list[Path]:
        """The folders of the sources whose files have the same paths below the site's root."""
        if self.root:
            return [self.root]
        folders = set(self._generator.files.roots)
        for file, url in self._generator.pages.page_of.items():
            route = stem(unquote(url.removeprefix(self._generator.base)))
            path = stem(file.path.as_posix())
            if not route or path.endswith(f"/{route}"):
                folders.add(Path(path.removesuffix(route)))
        copied = {above / name for folder in folders for above in (folder, folder.parent) for name in _COPIED_FOLDERS}
        return sorted(folders | copied, reverse=True)


def _beside(written: str, place: str) -> list[str]:
    return [posixpath.normpath(posixpath.join(posixpath.dirname(place), unquote(written)))]


def _sources_for(path: str) -> list[str]:
    """List the files from which a generator may make what a link names by this path."""
    if posixpath.splitext(path)[1] in PROSE:
        return [path]
    page = stem(path) if path != "." else ""
    names = [page, *(posixpath.join(page, name) for name in _INDEX_NAMES)]
    sources = [name + ending for name in names for ending in _PAGE_ENDINGS]
    return [path, *sources] if page == path and posixpath.splitext(path)[1] else sources
