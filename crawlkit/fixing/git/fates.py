"""Following a file, a folder or a section from some moment of the past to the present."""

import math
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

from crawlkit.fixing.git.history import History
from crawlkit.fixing.git.likeness import pair_equal
from crawlkit.fixing.git.program import Blob
from crawlkit.fixing.git.renames import fingerprint, kind_of
from crawlkit.fixing.git.sections import Section, pair_by_heading, pair_by_text, pair_in_page, sections_of, unpaired

_CACHED_PAGES = 1024


class Target(NamedTuple):
    """What a link leads to at some moment: a file or a folder, and perhaps a section of the file."""

    moment: int
    path: str
    section: int | None = None  # its place among the page's sections


class Deleted(NamedTuple):
    """The end of a target."""

    step: int
    what: str  # a path, or a section in words


class Fates:
    """Tells what has become of a target."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._parsed = lru_cache(_CACHED_PAGES)(self._parse)
        self._kept_in_page = cache(self._pair_in_page)
        self._moved_between_pages = cache(self._pair_between_pages)
        self.of = cache(self._follow)

    def sections(self, path: str, moment: int) -> list[Section]:
        blob = self._history.blob(path, moment)
        return self._parsed(path, blob) if blob and has_sections(path) else []

    def _follow(self, target: Target) -> Target | Deleted:
        """Return the target as it is now."""
        if not self._history.blob(target.path, target.moment):
            return self._follow_folder(target)
        while (step := self._history.next_step(target.path, target.moment)) is not None:
            after = self._file_after(target.path, step) if target.section is None else self._section_after(target, step)
            if not after:
                return Deleted(step, self._name_before(target, step))
            target = after
        return target._replace(moment=0)

    def _follow_folder(self, folder: Target) -> Target | Deleted:
        """Find the folder that most of a folder's remaining files are in now, under the names that they had in it."""
        history = self._history
        paths = history.paths_under(folder.path)
        if any(history.blob(path, 0) for path in paths):
            return folder._replace(moment=0)
        fates = {path: self.of(Target(folder.moment, path)) for path in paths if history.blob(path, folder.moment)}
        kept = {path: fate.path for path, fate in fates.items() if isinstance(fate, Target)}
        places = Counter(new.rsplit("/", old.count("/") - folder.path.count("/"))[0] for old, new in kept.items())
        for place, count in places.most_common(1):
            if 2 * count > len(kept) and not history.blob(place, 0):
                return Target(0, place)
        return Deleted(min(history.steps_before(path, 0)[0] for path in fates), f"{folder.path}/")

    def _file_after(self, path: str, step: int) -> Target | None:
        if self._history.blob(path, step):
            return Target(step, path)
        if new := self._history.renames(step).get(path):
            return Target(step, new)
        return self._added_late(path, step)

    def _added_late(self, path: str, step: int) -> Target | None:
        """Find a removed file among those of the next step, as when a commit has missed the new name of a file."""
        history = self._history
        old = history.blob(path, step + 1)
        if not step or not old or not history.git.read(old).strip():
            return None
        found = [
            other
            for other, change in history.steps[step - 1].changes.items()
            if change.new and not change.old and kind_of(other) == kind_of(path)
            if fingerprint(history.git, change.new) == fingerprint(history.git, old)
        ]
        is_new = len(found) == 1 and found[0] not in history.former_names(step - 1)
        return Target(step - 1, found[0]) if is_new else None

    def _section_after(self, target: Target, step: int) -> Target | None:
        """Look for a section's text in its page, then in the step's other pages, and last for its heading alone."""
        assert target.section is not None
        file = self._file_after(target.path, step)
        by_text, by_heading = self._kept_in_page(target.path, step)
        if file and target.section in by_text:
            return self._under_own_heading(target, file._replace(section=by_text[target.section]))
        if moved := self._moved_between_pages(step).get(target._replace(moment=step + 1)):
            return self._under_own_heading(target, moved)
        if file and target.section in by_heading:
            return file._replace(section=by_heading[target.section])
        return None

    def _under_own_heading(self, old: Target, new: Target) -> Target:
        """Stay with a section whose text has only been given a subheading."""
        assert old.section is not None
        assert new.section is not None
        heading = self.sections(old.path, old.moment)[old.section].heading.casefold()
        sections = self.sections(new.path, new.moment)
        level = math.inf
        for place in range(new.section, -1, -1):
            if sections[place].level < level:
                level = sections[place].level
                if sections[place].heading.casefold() == heading:
                    return new._replace(section=place)
        return new

    def _pair_in_page(self, path: str, step: int) -> tuple[dict[int, int], dict[int, int]]:
        """Map the places of a page's sections before a step to those after it: by their text, and by their heading."""
        file = self._file_after(path, step)
        before = self.sections(path, step + 1)
        after = self.sections(file.path, file.moment) if file else []
        by_text = pair_in_page(before, after)
        by_heading = pair_by_heading(*unpaired(before, after, by_text))
        old_place, new_place = ({section: at for at, section in enumerate(side)} for side in (before, after))
        return (
            {old_place[old]: new_place[new] for old, new in by_text.items()},
            {old_place[old]: new_place[new] for old, new in by_heading.items()},
        )

    def _pair_between_pages(self, step: int) -> dict[Target, Target]:
        """Pair the sections that a step took out of some pages with those that it put into others."""
        lost: dict[Section, Target] = {}
        stayed: list[Section] = []
        explained = set()
        paths = list(filter(has_sections, self._history.steps[step].changes))
        for path in paths:
            if not self._history.blob(path, step + 1):
                continue
            file = self._file_after(path, step)
            kept = self._kept_in_page(path, step)[0]
            for place, section in enumerate(self.sections(path, step + 1)):
                if file and place in kept:
                    explained.add(file._replace(section=kept[place]))
                    stayed.append(section)
                else:
                    lost[section] = Target(step + 1, path, place)
        gained = {}
        for path in paths:
            for place, section in enumerate(self.sections(path, step)):
                if Target(step, path, place) not in explained:
                    gained[section] = Target(step, path, place)
        old, new = ({each: (each.heading, each.content) for each in side if each.words} for side in (lost, gained))
        pairs = pair_equal(old, new, lambda old, new: 0)
        boilerplate = frozenset().union(*(section.phrases for section in stayed if not section.is_bare))
        pairs |= pair_by_text(*unpaired(list(lost), list(gained), pairs), boilerplate)
        return {lost[old]: gained[new] for old, new in pairs.items()}

    def _name_before(self, target: Target, step: int) -> str:
        if target.section is None or not self._file_after(target.path, step):
            return target.path
        return f'the section "{self.sections(target.path, step + 1)[target.section].heading}"'

    def _parse(self, path: str, blob: Blob) -> list[Section]:
        return sections_of(path, self._history.text(blob))


def has_sections(path: str) -> bool:
    return kind_of(path) in (".md", ".html")
