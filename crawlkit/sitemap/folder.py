"""The files of a sitemap on disk: naming them, reading them back, telling ours from others, and replacing them.

The folder may be a web root full of other files, so each file that crawlkit writes starts with a mark. The
mark depends on the file's name, which makes a copy under another name the user's own.
"""

import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from crawlkit import urls
from crawlkit.exporters.files import temporary_path
from crawlkit.options import Options
from crawlkit.parsing.sitemaps import Entry, SitemapError, read_sitemap
from crawlkit.sitemap import markup
from crawlkit.store.database import Database, as_storage_error

OTHER_HOSTS = "sitemaps"
_SUFFIXES = (".xml", ".xml.gz")
_UNREADABLE = (OSError, EOFError, zlib.error)
_LONGEST_FOLDER_NAME = 255
_GZIP_LEVEL = 6


@dataclass(frozen=True)
class Layout:
    """Says where the files of a sitemap go, and what they are called."""

    folder: Path
    family: str  # tells sitemaps in one folder apart: a run removes only what its own family left
    single: str  # the name of the file, if one is enough
    stem: str  # of numbered files
    index: str
    always_index: bool
    always_numbered: bool
    gzip: bool

    @classmethod
    def chosen(cls, options: Options, out: Path) -> Self | None:
        """Return the layout that the option `sitemap` asks for, or None if it is off."""
        place = options.sitemap
        if not place:
            return None
        if place is True:
            return cls._in_folder(out, options, family="sitemap")
        if place.endswith(("/", os.sep)) or os.path.isdir(place):  # noqa: PTH112 (Path.is_dir can raise)
            # Outside `out`, files of another name may be another crawl's.
            return cls._in_folder(Path(place), options, family=options.sitemap_name)
        return cls._at(Path(place), options)

    @classmethod
    def _in_folder(cls, folder: Path, options: Options, family: str) -> Self:
        return cls(
            folder,
            family=family,
            single=f"{options.sitemap_name}.xml",
            stem=options.sitemap_name,
            index=f"{options.sitemap_index_name or 'sitemap'}.xml",
            always_index=bool(options.sitemap_index_name),
            always_numbered=options.sitemap_numbered,
            gzip=options.sitemap_gzip,
        )

    @classmethod
    def _at(cls, path: Path, options: Options) -> Self:
        """Put `path` in the place of sitemap.xml."""
        exact = cls.exactly(path, options)
        return replace(
            exact,
            index=f"{options.sitemap_index_name}.xml" if options.sitemap_index_name else exact.index,
            always_index=bool(options.sitemap_index_name),
            always_numbered=options.sitemap_numbered,
            gzip=exact.gzip or options.sitemap_gzip,
        )

    @classmethod
    def exactly(cls, path: Path, options: Options) -> Self:
        """Put a file at `path` whatever the options say: the sitemap, or else its index."""
        is_packed = path.suffix == ".gz"
        name = path.stem if is_packed else path.name
        family = Path(name).stem
        stem = options.sitemap_name if "sitemap_name" in options.given else family
        return cls(path.parent, family, name, stem, name, always_index=False, always_numbered=False, gzip=is_packed)

    @property
    def suffix(self) -> str:
        return ".gz" if self.gzip else ""

    def names(self, count: int) -> tuple[list[str], str | None]:
        """Name `count` files of URLs, and their index if they get one."""
        suffix = self.suffix
        index = self.index + suffix if count > 1 or self.always_index else None
        if count == 1 and not self.always_numbered and self.single + suffix != index:
            return [self.single + suffix], index
        # The index may itself be called sitemap1.xml.
        numbered = (f"{self.stem}{number}.xml{suffix}" for number in range(1, count + 2))
        return [name for name in numbered if name != index][:count], index

    def front_names(self) -> list[str]:
        """List the names by which a sitemap of any size may have been published here."""
        names = dict.fromkeys([self.index, self.single, f"{self.stem}1.xml"])
        return [name + suffix for name in names for suffix in ("", ".gz")]


class SitemapFile(NamedTuple):
    """A file to write: its name, its root element and what that holds."""

    name: str
    root: str
    body: Iterable[bytes]

    @classmethod
    def index_of(cls, name: str, folder_url: str, parts: list[str]) -> Self:
        locs = (markup.escaped(markup.loc_of(folder_url + quote(part))) for part in parts)
        return cls(name, "sitemapindex", (f"<sitemap><loc>{loc}</loc></sitemap>\n".encode() for loc in locs))


class SitemapFolder:
    """The sitemap files of one host."""

    def __init__(self, folder: Path, layout: Layout) -> None:
        self.folder = folder
        self.layout = layout

    def beside(self, site: str) -> "SitemapFolder":
        """Return the folder of another host."""
        name = re.sub(r"[^\w.-]|^\.", "_", site.replace("[", "").replace("]", ""))
        return SitemapFolder(self.folder / OTHER_HOSTS / name[:_LONGEST_FOLDER_NAME], self.layout)

    def other_folders(self) -> list[Path]:
        """List where an earlier run wrote for other hosts."""
        return [path for path in self.folder.glob(f"{OTHER_HOSTS}/*") if SitemapFolder(path, self.layout).ours]

    @cached_property
    def ours(self) -> list[Path]:
        """The files that bear crawlkit's mark."""
        fronts = self.layout.front_names()
        named = (path for path in self.folder.glob("*") if path.name.endswith(_SUFFIXES) or path.name in fronts)
        return sorted(filter(self._is_marked, named))

    def published(self, names: Iterable[str] = ()) -> list[Path]:
        """List the sitemap that is here now, whoever wrote it, and any file that has one of these names.

        Once ours is here, another program's file that it did not replace is left over, and no part of it.
        """
        layout = self.layout
        fronts = [layout.index + layout.suffix, layout.single + layout.suffix] if self.ours else layout.front_names()
        paths = (self.folder / name for name in dict.fromkeys([*fronts, *names]))
        return list(dict.fromkeys([*filter(os.path.isfile, paths), *self.ours]))

    def is_ours(self) -> bool:
        """Tell whether crawlkit wrote all of the sitemap that is here now."""
        return set(self.published()) == set(self.ours)

    def published_count(self) -> int:
        """Count the entries that are here now. Our own files need no parsing for that."""
        if self.is_ours():
            with suppress(*_UNREADABLE):
                return sum(_content(path).count(b"<url>") for path in self.ours)
        return sum(1 for _ in self.published_entries())

    def published_entries(self) -> Iterator[Entry]:
        """Yield what the sitemap that is here now lists, as far as it can be read."""
        paths = self.published()
        seen = set(paths)
        for path in paths:  # which grows as indexes are read
            with suppress(OSError, SitemapError):
                for entry in read_sitemap(path.read_bytes()):
                    if not entry.is_sitemap:
                        yield entry
                        continue
                    part = self._file_at(entry.loc)
                    if part and part not in seen:
                        seen.add(part)
                        paths.append(part)

    def _file_at(self, url: str) -> Path | None:
        """Find the file that an index names: the longest end of the URL's path that is a file below this folder."""
        names = unquote(url.partition("?")[0]).replace("\\", "/").split("/")
        ends = (names[start:] for start in range(len(names)))
        paths = (self.folder.joinpath(*end) for end in ends if ".." not in end and ":" not in "".join(end))
        return next(filter(os.path.isfile, paths), None)

    def replace(self, files: list[SitemapFile]) -> list[Path]:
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
        self._remove(stale, temporaries)
        if stale and not files and self.folder != self.layout.folder:
            with suppress(OSError):  # not empty
                self.folder.rmdir()
                self.folder.parent.rmdir()
        return stale

    @staticmethod
    def _remove(stale: list[Path], written: Iterable[Path]) -> None:
        # On macOS and Windows, a stale Sitemap.xml is the sitemap.xml that was just written.
        by_name = {path.name.lower(): path for path in written}
        for path in stale:
            twin = by_name.get(path.name.lower())
            if not (twin and twin.samefile(path)):
                path.unlink()

    def _write(self, file: SitemapFile, temporary: Path) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (
            temporary.open("wb") as raw,
            # With no name and no time in the gzip header, the same crawl gives the same bytes.
            gzip.GzipFile("", "wb", _GZIP_LEVEL, raw, mtime=0) if self.layout.gzip else nullcontext(raw) as stream,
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


def sitemap_files(options: Options, out: Path) -> Iterator[Path]:
    """Yield the files that a new sitemap may overwrite or remove, however many parts and hosts it will have."""
    layout = Layout.chosen(options, out)
    if layout is None:
        return
    suffix = layout.suffix
    part_name = re.compile(rf"{re.escape(layout.stem)}[1-9]\d*{re.escape(f'.xml{suffix}')}", re.IGNORECASE)
    for folder in (layout.folder, *layout.folder.glob(f"{OTHER_HOSTS}/*")):
        yield from (folder / (name + suffix) for name in (layout.single, layout.index))
        yield from (path for path in folder.glob("*") if part_name.fullmatch(path.name))
        yield from SitemapFolder(folder, layout).ours


def published_entries(layout: Layout, database: Database) -> Iterator[tuple[str, str | None]]:
    """Yield the URL and `lastmod` of each published entry, on every host, whichever program wrote it."""
    home = SitemapFolder(layout.folder, layout)
    for folder in (home.folder, *sorted(home.folder.glob(f"{OTHER_HOSTS}/*"))):
        for entry in SitemapFolder(folder, layout).published_entries():
            url = urls.identity(entry.loc)
            if url and (folder == home.folder or folder == home.beside(urls.site(url)).folder):
                yield _as_crawled(url, database), markup.checked_lastmod(entry.lastmod)


def _as_crawled(url: str, database: Database) -> str:
    """Spell a URL as this crawl knows it. A sitemap has to escape characters that a link need not, such as `|`."""
    unescaped = markup.url_of(url) if "%" in url else url
    query = "SELECT 1 FROM url WHERE url = ?"
    if unescaped != url and not database.value(query, url) and database.value(query, unescaped):
        return unescaped
    return url


def _content(path: Path, size: int = -1) -> bytes:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return file.read(size)
