"""The user's files that a crawl reads, and that it therefore never overwrites or removes."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from crawlkit.errors import OptionError
from crawlkit.options.fields import DECLARED, PREVIOUS
from crawlkit.options.model import Options


class InputFiles:
    """The files that the options name. They are told by device and inode, which sees through links and letter case."""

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
    for name, option in DECLARED.items():
        value = getattr(options, name)
        if not value or option.value_type.path != "read":
            continue
        # A crawl as the baseline may be the one in `out`, which the new crawl is meant to follow.
        if name == "baseline" and not _has_baseline_file(value):
            continue
        paths = value if isinstance(value, tuple) else [value]
        for path in paths:
            yield name, Path(path)


def _has_baseline_file(baseline: str) -> bool:
    from crawlkit.gate.baseline_file import is_baseline_file

    return baseline != PREVIOUS and is_baseline_file(Path(baseline))


def _identity(path: Path) -> tuple[int, int] | None:
    """Return a regular file's device and inode, and None for anything else."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise)
        return None
    status = path.stat()
    return status.st_dev, status.st_ino
