"""Where to make a change: in the source file if that is known, else in the file in `folder`, else at a URL."""

from functools import lru_cache
from pathlib import Path

from crawlkit.exporters.source import StoredCrawl
from crawlkit.inputs.hosts import stored_host
from crawlkit.inputs.project_files import from_here
from crawlkit.store.results import Referrer


class Places:
    def __init__(self, source: StoredCrawl) -> None:
        self.root: Path | None = None
        self._host = stored_host(source.options, source.base_url)
        self.file_for = lru_cache(4096)(self._file_for)
        if self._host:
            self.root = from_here(self._host.root)
        elif source.options.folder:
            source.notices.append(f"{source.options.folder} is no longer there, so findings name URLs and not files")

    def of_link(self, link: Referrer) -> str:
        return str(link.source or self.name(link.url, link.line))

    def name(self, url: str, line: int | None = None) -> str:
        if file := self.file_for(url):
            return f"{file.as_posix()}:{line}" if line else file.as_posix()
        return at_line(url, line)

    def _file_for(self, url: str) -> Path | None:
        file = self._host.file_for(url) if self._host else None
        return from_here(file) if file else None


def at_line(url: str, line: int | None) -> str:
    return f"{url} line {line}" if line else url


def link_place(link: Referrer) -> str:
    """For where the folder is not at hand."""
    return str(link.source or at_line(link.url, link.line))


def link_words(referrer: Referrer) -> str:
    """How to recognise a link in its page."""
    return f'{referrer.tag} "{referrer.text}"' if referrer.text else referrer.tag
