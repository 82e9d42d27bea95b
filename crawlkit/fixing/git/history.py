"""A repository's past, as steps that lead back from the working tree.

Step 0 is what is not yet committed, step 1 is HEAD, and so on along the first parents. A moment is numbered like the
step that led to it: moment 0 is now, and moment `n + 1` is just before step `n`.
"""

import os
import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import islice
from pathlib import Path

from crawlkit.fixing.git.program import Blob, Commit, FileChange, Git
from crawlkit.fixing.git.renames import find_renames, kind_of
from crawlkit.fixing.source_files import decoded
from crawlkit.inputs.checkout import Checkout

MOST_COMMITS = 10_000
_MOST_NEIGHBOURS = 12
_SHORT_ID = 7


class History:
    """The files of a repository at each moment, and the renames of each step. May raise `GitError`."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self.renames = cache(self._renames)
        self.former_names = cache(self._former_names)
        self._committed = git.committed_files()
        self._staged, self._left_out = git.staged_files()
        commits = git.commits(git.head, most=MOST_COMMITS) if git.head else []
        self.is_cut_short = bool(commits and commits[-1].parents)
        self.steps = [Commit("", [], self._uncommitted()), *commits]
        self._steps_of: dict[str, list[int]] = defaultdict(list)
        for number, step in enumerate(self.steps):
            for path in step.changes:
                self._steps_of[path].append(number)
        self.paths = sorted(self._steps_of.keys() | self._committed.keys())  # of all moments

    def blob(self, path: str, moment: int) -> Blob | None:
        """Return the content that a file had, if there was such a file."""
        numbers = self._steps_of.get(path, [])
        if later := bisect_left(numbers, moment):
            return self.steps[numbers[later - 1]].changes[path].old
        return self.steps[numbers[0]].changes[path].new if numbers else self._committed.get(path)

    def text(self, blob: Blob | None) -> str:
        return decoded(self.git.read(blob)).replace("\r\n", "\n") if blob else ""

    def steps_before(self, path: str, moment: int) -> list[int]:
        """List the steps that changed a file before a moment, the newest first."""
        numbers = self._steps_of.get(path, [])
        return numbers[bisect_left(numbers, moment) :]

    def next_step(self, path: str, moment: int) -> int | None:
        """Return the first step that changed a file after a moment."""
        numbers = self._steps_of.get(path, [])
        later = bisect_left(numbers, moment)
        return numbers[later - 1] if later else None

    def paths_under(self, folder: str) -> list[str]:
        """List the files that a folder has held at any moment."""
        if not folder:
            return self.paths
        return self.paths[bisect_left(self.paths, f"{folder}/") : bisect_left(self.paths, f"{folder}0")]  # 0 follows /

    def when(self, step: int) -> str:
        """Name a step, for a message."""
        return f"in commit {self.steps[step].id[:_SHORT_ID]}" if step else "in the working tree"

    def _uncommitted(self) -> dict[str, FileChange]:
        """Compare the working tree with HEAD. Only a file that can hold links is read, to see whether it was edited."""
        top = self.git.top
        listing = cache(partial(_names_in, Checkout(top)))
        known = (*self._committed, *self._staged, *self.git.untracked_files())
        # Only its folder's listing shows that a name has changed its case.
        present = {path for path in known if posixpath.basename(path) in listing(top / posixpath.dirname(path))}
        changes = {path: FileChange(None, top / path) for path in present - self._committed.keys()}
        for path, blob in self._committed.items():
            if path in self._left_out:
                continue
            if path not in present:
                changes[path] = FileChange(blob, None)
            elif kind_of(path) in (".md", ".html") and not self.git.is_content_of(blob, top / path):
                changes[path] = FileChange(blob, top / path)
        return changes

    def _renames(self, number: int) -> dict[str, str]:
        """Map the old paths of a step to the new ones."""
        step = self.steps[number]
        removed, added = _removed_and_added(step.changes)
        if not (removed and added):
            return {}
        # What happened on the way shows a file that was first moved and then rewritten.
        if number == 0:
            staged = {path: blob for path, blob in self._staged.items() if path not in self._committed}
            renames = self._find(removed, staged, number)
        elif len(step.parents) > 1:
            renames = self._on_merged_branch(step, number)
        else:
            renames = {}
        renames = {old: new for old, new in renames.items() if old in removed and new in added}
        for old, new in renames.items():
            del removed[old], added[new]
        return renames | self._find(removed, added, number)

    def _on_merged_branch(self, merge: Commit, number: int) -> dict[str, str]:
        first_names: dict[str, str] = {}
        for commit in reversed(self.git.commits(merge.parents[1], f"^{merge.parents[0]}", most=MOST_COMMITS)):
            for old, new in self._find(*_removed_and_added(commit.changes), number).items():
                first_names[new] = first_names.pop(old, old)
        return {old: new for new, old in first_names.items()}

    def _find(self, removed: Mapping[str, Blob], added: Mapping[str, Blob], number: int) -> dict[str, str]:
        def neighbours(path: str) -> list[Blob]:
            stayed = (other for other in self._nearest_first(path) if other not in removed)
            blobs = (self.blob(other, number + 1) for other in stayed if kind_of(other) == kind_of(path))
            return list(islice(filter(None, blobs), _MOST_NEIGHBOURS))

        return find_renames(self.git, removed, added, neighbours)

    def _nearest_first(self, path: str) -> Iterator[str]:
        folder = posixpath.dirname(path)
        yield from (other for other in self.paths_under(folder) if posixpath.dirname(other) == folder)
        yield from self.paths_under(posixpath.dirname(folder))

    def _former_names(self, number: int) -> dict[str, str]:
        """Map the new paths of a step to the old ones."""
        return {new: old for old, new in self.renames(number).items()}


def _removed_and_added(changes: Mapping[str, FileChange]) -> tuple[dict[str, Blob], dict[str, Blob]]:
    removed = {path: old for path, (old, new) in changes.items() if old and not new}
    added = {path: new for path, (old, new) in changes.items() if new and not old}
    return removed, added


def _names_in(checkout: Checkout, folder: Path) -> set[str]:
    try:
        return set(map(checkout.name_of, os.scandir(folder)))
    except OSError:
        return set()
