"""Where the files of a sitemap go, and what they are called."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from crawlkit.options import Options


@dataclass(frozen=True)
class Layout:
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
        """The layout that the option `sitemap` asks for, or None if it is off."""
        place = options.sitemap
        if isinstance(place, bool) or not place:
            return cls.in_folder(out, options) if place else None
        if place.endswith(("/", os.sep)) or os.path.isdir(place):  # noqa: PTH112 (Path.is_dir can raise)
            return cls.in_shared_folder(Path(place), options)
        return cls.at(Path(place), options)

    @classmethod
    def in_folder(cls, folder: Path, options: Options) -> Self:
        return cls(
            folder,
            family="sitemap",
            single=f"{options.sitemap_name}.xml",
            stem=options.sitemap_name,
            index=f"{options.sitemap_index_name or 'sitemap'}.xml",
            always_index=bool(options.sitemap_index_name),
            always_numbered=options.sitemap_numbered,
            gzip=options.sitemap_gzip,
        )

    @classmethod
    def in_shared_folder(cls, folder: Path, options: Options) -> Self:
        """Outside `out`, files of another name may be another crawl's."""
        return replace(cls.in_folder(folder, options), family=options.sitemap_name)

    @classmethod
    def at(cls, path: Path, options: Options) -> Self:
        """With `path` in the place of sitemap.xml."""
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
        """With a file at `path` whatever the options say: the sitemap, or else its index."""
        gzip = path.suffix == ".gz"
        name = path.stem if gzip else path.name
        family = Path(name).stem
        stem = options.sitemap_name if "sitemap_name" in options.model_fields_set else family
        return cls(path.parent, family, name, stem, name, always_index=False, always_numbered=False, gzip=gzip)

    def names(self, count: int) -> tuple[list[str], str | None]:
        """The names of `count` files of URLs, and that of their index if they get one."""
        suffix = ".gz" if self.gzip else ""
        index = self.index + suffix if count > 1 or self.always_index else None
        if count == 1 and not self.always_numbered and self.single + suffix != index:
            return [self.single + suffix], index
        # The index may itself be called sitemap1.xml.
        numbered = (f"{self.stem}{number}.xml{suffix}" for number in range(1, count + 2))
        return [name for name in numbered if name != index][:count], index

    def front_names(self) -> list[str]:
        """The names by which a sitemap of any size may have been published here."""
        names = dict.fromkeys([self.index, self.single, f"{self.stem}1.xml"])
        return [name + suffix for name in names for suffix in ("", ".gz")]
