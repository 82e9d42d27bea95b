"""The four kinds of input. The rest of crawlkit asks an `Input` what holds for it, and not which kind it is."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from crawlkit import urls
from crawlkit.errors import OptionError
from crawlkit.inputs.host import FileHost

if TYPE_CHECKING:
    from crawlkit.options import Options


class Starts(NamedTuple):
    """The URLs that a crawl begins with."""

    targets: dict[str, str | None]  # URL -> where it should redirect to
    spellings: dict[str, str]  # URL -> how it is written, if that is not the normal form


class Input:
    """A live site, crawled from the URLs that the user has typed. The other kinds say how they differ."""

    # A server makes the answers. It has headers and robots.txt, can be away or endless, and can be changed by a GET.
    is_live = True
    # The pages are what visitors get, with their scripts and menus, and not the sources of that.
    is_built = True

    def __init__(self, options: "Options") -> None:
        self._options = options

    def starts(self) -> Starts:
        """Return the start URLs. Raises `OptionError`."""
        return Starts(dict.fromkeys(self._options.url), {})

    def host(self, first_start: str) -> FileHost | None:
        """Return what answers from files in a server's place, if anything does. Raises `OptionError`."""
        return None

    def host_if_there(self, first_start: str) -> FileHost | None:
        """Return the host of a crawl that has ended, unless its files have gone since."""
        try:
            return self.host(first_start) if first_start else None
        except (OptionError, OSError):
            return None

    def explain_failure(self, failure: str) -> str:
        """Add the likely cause to the message that no start URL has answered."""
        return failure


class UrlList(Input):
    """The URLs of `urls_file`, each with the place that it should redirect to, if the file gives one."""

    def starts(self) -> Starts:
        from crawlkit.inputs.urls_file import read_urls_file

        options = self._options
        starts = super().starts()
        assert options.urls_file
        # A crawl that is resumed has stored them, and needs the file only to find its default folder.
        if options.resume and (options.out or starts.targets) and not Path(options.urls_file).exists():
            return starts
        first = next(iter(starts.targets), None)
        for written, target in read_urls_file(options.urls_file, first, options.urls_columns):
            url, _, spelling = urls.resolve_with_spelling(written) if "%" in written else (written, "", "")
            starts.targets[url] = target or starts.targets.get(url)
            if spelling:
                starts.spellings.setdefault(url, spelling)
        if not starts.targets:
            raise OptionError(f"urls_file: {options.urls_file} holds no URL")
        return starts


class BuiltFolder(Input):
    """A built site on disk, answered as a static host would. A list can give it more start URLs."""

    is_live = False

    @cached_property
    def root(self) -> Path:
        assert self._options.folder
        return Path(self._options.folder)

    def starts(self) -> Starts:
        return UrlList(self._options).starts() if self._options.urls_file else super().starts()

    def host(self, first_start: str) -> FileHost:
        from crawlkit.inputs.static import StaticHost

        return StaticHost(self.root, first_start)

    def explain_failure(self, failure: str) -> str:
        return f"{failure}; does {self._options.folder} have an index.html?"


class Repository(BuiltFolder):
    """The Markdown and HTML files of `files`, answered as a repository browser would."""

    is_built = False

    def host(self, first_start: str) -> FileHost:
        from crawlkit.inputs.repository import RepositoryHost

        return RepositoryHost(self.root, first_start, self._options.files)


def input_of(options: "Options") -> Input:
    if options.files:
        return Repository(options)
    if options.folder:
        return BuiltFolder(options)
    return UrlList(options) if options.urls_file else Input(options)
