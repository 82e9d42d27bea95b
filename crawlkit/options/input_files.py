"""The user's files that a crawl reads, and that it therefore never overwrites or removes."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from crawlkit.errors import OptionError
from crawlkit.gate.baseline_file import is_baseline_file
from crawlkit.options.fields import DECLARED
from crawlkit.options.model import PREVIOUS, Options
from crawlkit.options.profiles import profile_names

_WRITTEN = ("out", "sitemap", "log_dir", "external_cache")  # every other option that takes a path reads it


class InputFiles:
    """Files are told by device and inode, which sees through links, relative paths and letter case."""

    def __init__(self, options: Options, but: Collection[str] = ()) -> None:
        """`but` names the options whose files are left out."""
        self._options: dict[tuple[int, int], str] = {}
        for name, path in _named_paths(options):
            if name not in but and (identity := _identity(path)):
                self._options[identity] = name

    def __bool__(self) -> bool:
        return bool(self._options)

    def __contains__(self, path: object) -> bool:
        return isinstance(path, Path) and _identity(path) in self._options

    def protect_from(self, outputs: Iterable[Path], option: str) -> None:
        """Raise `OptionError` if one of the outputs, whose place `option` chooses, is one of the files."""
        for path in outputs:
            identity = _identity(path)
            if identity in self._options:
                raise OptionError(
                    f"{self._options[identity]}: the crawl reads {path}, and an output would replace it; "
                    f"move that file, or give another {option}"
                )


def _named_paths(options: Options) -> Iterator[tuple[str, Path]]:
    yield from (("profile", Path(name)) for name in profile_names(options.profile or ()))
    for name, option in DECLARED.items():
        value = getattr(options, name)
        if not value or not option.value_type.is_path or name in _WRITTEN:
            continue
        # A crawl as the baseline may be the one in `out`, which the new crawl is meant to follow.
        if name != "baseline" or (value != PREVIOUS and is_baseline_file(Path(value))):
            yield from ((name, Path(path)) for path in ([value] if isinstance(value, str) else value))


def _identity(path: Path) -> tuple[int, int] | None:
    """None for what is no regular file."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise)
        return None
    status = path.stat()
    return status.st_dev, status.st_ino
