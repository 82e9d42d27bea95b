"""The sitemap files of one host on disk: finding them, telling ours from others, and replacing them.

The folder may be a web root full of other files, so each file that crawlkit writes starts with a mark. The
mark depends on the file's name, which makes a copy under another name the user's own.
"""

import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from crawlkit.exporters.files import temporary_path
from crawlkit.parsing.sitemaps import Entry, SitemapError, read_sitemap
from crawlkit.sitemap import markup
from crawlkit.sitemap.layout import Layout
from crawlkit.store.database import as_storage_error

OTHER_HOSTS = "sitemaps"
_SUFFIXES = (".xml", ".xml.gz")
_UNREADABLE = (OSError, EOFError, zlib.error)


class File(NamedTuple):
    name: str
    root: str
    body: Iterable[bytes]

    @classmethod
    def index_of(cls, name: str, folder_url: str, parts: list[str]) -> Self:
        locs = (markup.escaped(markup.loc_of(folder_url + quote(part))) for part in parts)
        return cls(name, "sitemapindex", (f"<sitemap><loc>{loc}</loc></sitemap>\n".encode() for loc in locs))


class SitemapFolder:
    def __init__(self, folder: Path, layout: Layout) -> None:
        self.folder = folder
        self.layout = layout

    def beside(self, site: str) -> "SitemapFolder":
        """The folder of another host."""
        name = re.sub(r"[^\w.-]|^\.", "_", site.replace("[", "").replace("]", ""))
        return SitemapFolder(self.folder / OTHER_HOSTS / name[:255], self.layout)

    def other_folders(self) -> list[Path]:
        """Where an earlier run wrote for other hosts."""
        return [path for path in self.folder.glob(f"{OTHER_HOSTS}/*") if SitemapFolder(path, self.layout).ours]

    @cached_property
    def ours(self) -> list[Path]:
        fronts = self.layout.front_names()
        named = (path for path in self.folder.glob("*") if path.name.endswith(_SUFFIXES) or path.name in fronts)
        return sorted(filter(self._is_marked, named))

    def published(self, names: Iterable[str] = ()) -> list[Path]:
        """The sitemap that is here now, whoever wrote it, and any file that has one of these names.

        Once ours is here, another program's file that it did not replace is left over, and no part of it.
        """
        suffix = ".gz" if self.layout.gzip else ""
        fronts = [self.layout.index + suffix, self.layout.single + suffix] if self.ours else self.layout.front_names()
        paths = (self.folder / name for name in dict.fromkeys([*fronts, *names]))
        return list(dict.fromkeys([*filter(os.path.isfile, paths), *self.ours]))

    def is_ours(self) -> bool:
        """Whether crawlkit wrote all of the sitemap that is here now."""
        return set(self.published()) == set(self.ours)

    def published_count(self) -> int:
        """Our own files are counted without being parsed."""
        if self.is_ours():
            with suppress(*_UNREADABLE):
                return sum(_content(path).count(b"<url>") for path in self.ours)
        return sum(1 for _ in self.published_entries())

    def published_entries(self) -> Iterator[Entry]:
        """What the sitemap that is here now lists, as far as it can be read."""
        paths = self.published()
        seen = set(paths)
        for path in paths:  # which grows as indexes are read
            with suppress(OSError, SitemapError):
                for entry in read_sitemap(path.read_bytes()):
                    if not entry.is_sitemap:
                        yield entry
                    elif (part := self._file_at(entry.loc)) and part not in seen:
                        seen.add(part)
                        paths.append(part)

    def _file_at(self, url: str) -> Path | None:
        """The file that an index names: the longest end of the URL's path that is a file below this folder."""
        names = unquote(url.partition("?")[0]).replace("\\", "/").split("/")
        ends = (names[start:] for start in range(len(names)))
        paths = (self.folder.joinpath(*end) for end in ends if ".." not in end and ":" not in "".join(end))
        return next(filter(os.path.isfile, paths), None)

    def replace(self, files: list[File]) -> list[Path]:
        """Put these files, in their order, in the place of ours. Returns those that were removed."""
        temporaries = {self.folder / file.name: temporary_path(self.folder / file.name) for file in files}
        stale = [path for path in self.ours if path not in temporaries]
        try:
            for file, (path, temporary) in zip(files, temporaries.items(), strict=True):
                with as_storage_error(path):
                    self._write(file, temporary)
            for path, temporary in temporaries.items():
                with as_storage_error(path):
                    temporary.replace(path)
        finally:
            for temporary in temporaries.values():
                with suppress(OSError):
                    temporary.unlink()
        # On macOS and Windows, a stale Sitemap.xml is the sitemap.xml that was just written.
        written = {path.name.lower(): path for path in temporaries}
        for path in stale:
            twin = written.get(path.name.lower())
            if not (twin and twin.samefile(path)):
                path.unlink()
        if stale and not files and self.folder != self.layout.folder:
            with suppress(OSError):  # not empty
                self.folder.rmdir()
                self.folder.parent.rmdir()
        return stale

    def _write(self, file: File, temporary: Path) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (
            temporary.open("wb") as raw,
            # With no name and no time in the gzip header, the same crawl gives the same bytes.
            gzip.GzipFile("", "wb", 6, raw, mtime=0) if self.layout.gzip else nullcontext(raw) as stream,
        ):
            stream.write(self._prologue(file.name) + markup.opening(file.root))
            stream.writelines(file.body)
            stream.write(markup.closing(file.root))

    def _prologue(self, name: str) -> bytes:
        checksum = zlib.crc32(f"{self.layout.family}/{name}".encode(errors="surrogateescape"))
        return markup.prologue(f"{checksum:0{markup.MARK_LENGTH}x}")

    def _is_marked(self, path: Path) -> bool:
        prologue = self._prologue(path.name)
        if not path.is_file():
            return False
        try:
            return _content(path, len(prologue)) == prologue
        except _UNREADABLE:
            return False


def _content(path: Path, size: int = -1) -> bytes:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return file.read(size)
