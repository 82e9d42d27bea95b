"""Finding the files that hold a built site's redirects and rewrites."""

import os
from pathlib import Path

from crawlkit.errors import OptionError
from crawlkit.inputs.redirects import RulesFile
from crawlkit.text.files import read_text

_PROJECT_FILES = ("netlify.toml", "vercel.json")


def rules_files(root: Path, redirects: Path | None, base: str) -> tuple[list[RulesFile], list[str]]:
    """Read the files for a folder that is published at `base`, and return them with their notices.

    `redirects` is its `_redirects`, which comes first. The others are in the folder, or else in the current one.
    """
    files = [_read_redirects(redirects, base)] if redirects else []
    notices = []
    for name in _PROJECT_FILES:
        path = next(filter(os.path.isfile, (root / name, Path(name))), None)
        if path is None:
            continue
        try:
            file = _read_project_file(path, base)
        except (ValueError, RecursionError) as error:
            notices.append(f"the rules of {name} are not applied, as it cannot be read: {error}")
            continue
        if path.parent == root or not _is_for_another_folder(file, root):
            files.append(file)
        elif file.rules:
            notices.append(f"the rules of {name} are not applied, as it publishes another folder, {file.published}")
    return files, notices + [notice for file in files for notice in file.notices(base)]


def _read_redirects(path: Path, base: str) -> RulesFile:
    from crawlkit.inputs.netlify import read_redirects

    try:
        return read_redirects(read_text(path), base)
    except ValueError as error:
        raise OptionError(f"folder: {error}") from None


def _read_project_file(path: Path, base: str) -> RulesFile:
    if path.suffix == ".toml":
        from crawlkit.inputs.netlify import read_toml

        return read_toml(read_text(path), base)
    from crawlkit.inputs.vercel import read_json

    return read_json(read_text(path), base, path.parent)


def _is_for_another_folder(file: RulesFile, root: Path) -> bool:
    """Tell whether the file publishes a folder that exists beside this one. If not, the site was built elsewhere."""
    if file.published is None or not os.path.isdir(file.published):  # noqa: PTH112 (it takes any text)
        return False
    return not root.is_relative_to(Path(file.published).resolve())
