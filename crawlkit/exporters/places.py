"""Where to make a change: for a crawl of a `folder` that is a file, and otherwise a URL."""

from functools import lru_cache
from pathlib import Path

from crawlkit.downloadhandlers.folder.site import Folder
from crawlkit.errors import OptionError
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.results import Referrer


class Places:
    def __init__(self, source: StoredCrawl) -> None:
        self.root: Path | None = None
        self._folder: Folder | None = None
        self._here = Path.cwd().resolve()
        self.file_for = lru_cache(4096)(self._file_for)
        if source.options.folder:
            root = Path(source.options.folder)
            try:
                self._folder = Folder(root, source.base_url)
            except OptionError:
                source.notices.append(f"{root} is no longer there, so findings name URLs and not files")
            else:
                self.root = self._shortened(root.resolve())

    def name(self, url: str, line: int | None = None) -> str:
        if file := self.file_for(url):
            return f"{file.as_posix()}:{line}" if line else file.as_posix()
        return at_line(url, line)

    def _file_for(self, url: str) -> Path | None:
        """Relative to the current folder, if it is inside that."""
        file = self._folder.file_for(url) if self._folder else None
        return self._shortened(file) if file else None

    def _shortened(self, path: Path) -> Path:
        return path.relative_to(self._here) if path.is_relative_to(self._here) else path


def at_line(url: str, line: int | None) -> str:
    return f"{url} line {line}" if line else url


def link_words(referrer: Referrer) -> str:
    """How to recognise a link in its page."""
    return f'{referrer.tag} "{referrer.text}"' if referrer.text else referrer.tag
