"""Files on disk as a site: what a static host, or a repository browser, would answer for a URL."""

from pathlib import Path
from typing import Protocol

from crawlkit.errors import OptionError
from crawlkit.inputs.host import Host
from crawlkit.inputs.static import StaticHost


class HostOptions(Protocol):
    folder: str | None
    files: tuple[str, ...]


def host_for(root: Path, url: str, files: tuple[str, ...] = ()) -> Host:
    """`url` is the first start URL. Raises `OptionError`."""
    if not files:
        return StaticHost(root, url)
    from crawlkit.inputs.repository import RepositoryHost

    return RepositoryHost(root, url, files)


def stored_host(options: HostOptions, url: str) -> Host | None:
    """The host of a crawl that has ended, if it had a folder and that is still there."""
    try:
        return host_for(Path(options.folder), url, options.files) if options.folder and url else None
    except (OptionError, OSError):
        return None
