"""Which of the files that a step removed are among those that it added.

Git stores no renames, and infers them from content. That is done here, and not by `git diff -M`, because Git does not
see a file that was moved without `git add`, and takes two pages for one if they share a long licence or template.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256

from crawlkit.fixing.git.likeness import Phrases, pair_alike, pair_equal, phrases_of, words_of
from crawlkit.fixing.git.program import Blob, Git
from crawlkit.fixing.source_files import MAX_BYTES, PROSE

_LINK_TARGET = re.compile(r"\]\([^()\s]*")  # which whoever moves a file may change with it
_Files = Mapping[str, Blob]


def find_renames(git: Git, removed: _Files, added: _Files, neighbours: Callable[[str], list[Blob]]) -> dict[str, str]:
    """Map old paths to new ones. `neighbours` gives some files that stayed near a path, to tell its boilerplate."""
    kinds = set(map(kind_of, removed)) & set(map(kind_of, added))
    removed = {path: blob for path, blob in removed.items() if kind_of(path) in kinds}
    added = {path: blob for path, blob in added.items() if kind_of(path) in kinds}
    renames = _with_same_content(git, removed, added)
    removed, added = _unpaired(removed, added, renames)
    if removed and added:
        renames |= _with_like_text(git, removed, added, neighbours)
        renames |= _with_same_name(*_unpaired(removed, added, renames), renames)
    return renames


def kind_of(path: str) -> str:
    """Return a file's extension, but one and the same for all prose."""
    extension = posixpath.splitext(path)[1].lower()
    return ".md" if extension in PROSE else extension


def fingerprint(git: Git, blob: Blob) -> bytes:
    """Identify a content, whichever line endings the checkout has given it."""
    return sha256(git.read(blob).replace(b"\r\n", b"\n")).digest()


def _unpaired(removed: _Files, added: _Files, renames: Mapping[str, str]) -> tuple[_Files, _Files]:
    taken = set(renames.values())
    return (
        {path: blob for path, blob in removed.items() if path not in renames},
        {path: blob for path, blob in added.items() if path not in taken},
    )


def _with_same_content(git: Git, removed: _Files, added: _Files) -> dict[str, str]:
    if all(isinstance(blob, str) for blob in added.values()):
        pairs = pair_equal(removed, added, _kinship)
    else:
        before = {path: fingerprint(git, blob) for path, blob in removed.items()}
        after = {path: fingerprint(git, blob) for path, blob in added.items()}
        pairs = pair_equal(before, after, _kinship)
    # All empty files are alike, so there the name must agree too.
    return {old: new for old, new in pairs.items() if _name(old) == _name(new) or git.read(removed[old]).strip()}


def _with_like_text(
    git: Git, removed: _Files, added: _Files, neighbours: Callable[[str], list[Blob]]
) -> dict[str, str]:
    one_of_each = {(posixpath.dirname(path), kind_of(path)): path for path in removed}
    stayed = {blob for path in one_of_each.values() for blob in neighbours(path)}
    boilerplate = frozenset().union(*(_phrases(git, blob) for blob in stayed))
    before = {path: _phrases(git, blob) - boilerplate for path, blob in removed.items()}
    after = {path: _phrases(git, blob) - boilerplate for path, blob in added.items()}
    return pair_alike(before, after, _kinship)


def _with_same_name(removed: Iterable[str], added: Iterable[str], renames: Mapping[str, str]) -> dict[str, str]:
    """Pair the files that were rewritten, but went along with their folder or only changed their extension or case."""
    folders = {
        (posixpath.dirname(old), posixpath.dirname(new)) for old, new in renames.items() if _name(old) == _name(new)
    }
    moved_to = dict(folders)
    for old, new in folders:
        if moved_to.get(old) != new:  # its files were scattered
            moved_to.pop(old, None)
    before = {path: _place(moved_to.get(posixpath.dirname(path), posixpath.dirname(path)), path) for path in removed}
    after = {path: _place(posixpath.dirname(path), path) for path in added}
    return pair_equal(before, after, _kinship)


def _place(folder: str, path: str) -> tuple[str, str, str]:
    return folder, posixpath.splitext(_name(path))[0].casefold(), kind_of(path)


def _phrases(git: Git, blob: Blob) -> Phrases:
    data = git.read(blob)
    if len(data) > MAX_BYTES or b"\0" in data:
        return frozenset()
    return phrases_of(words_of(_LINK_TARGET.sub(" ", data.decode(errors="replace"))))


def _kinship(old: str, new: str) -> int:
    """Count the segments that two paths share, the name double."""
    return len(set(old.split("/")) & set(new.split("/"))) + (_name(old) == _name(new))


def _name(path: str) -> str:
    return posixpath.basename(path)
