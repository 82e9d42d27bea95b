"""Asking Git where a link should lead now."""

import posixpath
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from crawlkit.fixing.git.fates import Deleted, Fates, Target
from crawlkit.fixing.git.history import MOST_COMMITS, History
from crawlkit.fixing.git.origins import Origins, WrittenLink
from crawlkit.fixing.git.program import Git
from crawlkit.fixing.git.sections import Section


class Move(NamedTuple):
    """What has become of the thing that a link led to."""

    story: str  # for a message
    path: Path | None = None  # of the file or folder that has it now. None: it was deleted
    fragment: str | None = None  # None: the link's own stays
    is_certain: bool = True


class GitEvidence:
    """Explains the faulty links of one repository. Any method may raise `GitError`."""

    def __init__(self, git: Git, is_built: bool) -> None:
        self.history = History(git)
        self._git = git
        self._is_built = is_built
        self._fates = Fates(self.history)
        self._origins = Origins(self.history, self._fates, is_built)

    @property
    def limit(self) -> str | None:
        """Say which part of the history could not be read, if any."""
        if self._git.is_shallow:
            return "this clone is shallow, so older renames cannot be followed; `git fetch --unshallow` gets them"
        if self._git.lacks_objects:
            return "this clone lacks the older versions of some files, so not every rename can be followed"
        if self.history.is_cut_short:
            return f"only the last {MOST_COMMITS:,} commits were searched for renames"
        return None

    def move_of(self, link: WrittenLink) -> Move | None:
        """Return what became of a link's target. None if Git knows of no time when it had one that it now lacks."""
        origins = self._origins.of(link)
        if not origins or origins[0].moment == 0:
            return None
        fate = self._fates.of(origins[0])
        if isinstance(fate, Target) and fate.section is None and fate.path in link.paths_from(link.path):
            return None  # it still names that file, so the fault is another
        moves = [self._move(link, origin) for origin in origins]
        latest = moves[0]
        # A name that was used again has meant two things, and only the author knows which of them the link is for.
        for other in reversed(moves):
            if other.path and (other.path, other.fragment) != (latest.path, latest.fragment):
                return other._replace(story=f"at first {other.story}; later {latest.story}", is_certain=False)
        return latest

    def former_target(self, link: WrittenLink) -> str | None:
        """Return the file that a working link led to before it was moved to another folder, if that is another one."""
        fates = [self._fates.of(origin) for origin in self._origins.of(link)]
        paths = [fate.path for fate in fates if isinstance(fate, Target)]
        is_working = bool(paths) and paths[0] in link.paths_from(link.path)
        return paths[-1] if is_working and paths[-1] != paths[0] else None

    def has_changed_folder(self, path: str) -> bool:
        """Tell whether a file came to its present name from another folder."""
        for step in self.history.steps_before(path, 0):
            if not self.history.blob(path, step + 1):
                return posixpath.dirname(self.history.former_names(step).get(path, path)) != posixpath.dirname(path)
        return False

    def _move(self, link: WrittenLink, origin: Target) -> Move:
        fate = self._fates.of(origin)
        if isinstance(fate, Deleted):
            return Move(f"{fate.what} was deleted {self.history.when(fate.step)}")
        path = self._git.top / fate.path
        if origin.section is None or fate.section is None:
            return Move(_file_story(origin, fate), path)
        old = self._fates.sections(origin.path, origin.moment)[origin.section]
        new = self._fates.sections(fate.path, 0)[fate.section]
        name = unquote(link.fragment)
        if name in new.names or (name not in old.names and self._anchor_of(old) == self._anchor_of(new)):
            file = self._fates.of(origin._replace(section=None))
            is_with_its_file = isinstance(file, Target) and file.path == fate.path
            return Move(_file_story(origin, fate) if is_with_its_file else f'"{old.heading}" is in {fate.path}', path)
        anchor = self._anchor_of(new)
        # An id in the middle of a section named a place that the section's own anchor may be far from.
        named_the_heading = name not in old.inner_names
        story = f'"{old.heading}" is now {fate.path}#{anchor}'
        return Move(story, path, quote(anchor, ":"), is_certain=bool(anchor) and named_the_heading)

    def _anchor_of(self, section: Section) -> str:
        return section.given_id if self._is_built and section.given_id else section.anchor


def _file_story(origin: Target, now: Target) -> str:
    if now.path == origin.path:
        return f"before it was moved here, the link led to {now.path}"
    return f"{origin.path} is now {now.path}"
