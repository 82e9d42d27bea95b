"""Going back from a faulty link to the moments at which it worked, and to what it led to then."""

import posixpath
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import cache
from itertools import islice
from typing import NamedTuple

from crawlkit.fixing.git.fates import Fates, Target, has_sections
from crawlkit.fixing.git.history import History
from crawlkit.fixing.git.sections import section_at

_MOST_VERSIONS = 200  # of one page, in which an anchor is looked for


class WrittenLink(NamedTuple):
    """A link as a file has it now."""

    path: str  # of that file
    text: str  # of that file
    start: int
    end: int
    fragment: str  # empty if it is not to be followed
    paths_from: Callable[[str], list[str]]  # the files or folders that it may name, if it stands in a given file


class _Stay(NamedTuple):
    """The moments for which a link stood in one file."""

    path: str
    newest: int
    oldest: int


class Origins:
    """Finds what links led to. In the sources of a site that `is_built`, a generator makes the anchors."""

    def __init__(self, history: History, fates: Fates, is_built: bool) -> None:
        self._history = history
        self._fates = fates
        self._is_built = is_built
        self._pages_changed = cache(self._changed_pages)

    def of(self, link: WrittenLink) -> list[Target]:
        """List what a link led to each time that it stopped working, the latest first.

        If it never worked, as when it was written on a branch that had missed a rename, an earlier target may do.
        """
        stays = list(self._stays(link))
        worked = [
            target
            for stay in stays
            for path in link.paths_from(stay.path)
            for target in self._targets(path, link.fragment, stay.newest, stay.oldest)
        ]
        if worked:
            return sorted(worked, key=lambda target: target.moment)
        first = stays[-1]
        ever = len(self._history.steps)
        files = (file for path in link.paths_from(first.path) for file in self._targets(path, "", first.newest, ever))
        file = min(files, key=lambda target: target.moment, default=None)
        if file is None:
            return []
        return [self._earlier_section(file, link.fragment) or file]

    def _targets(self, path: str, fragment: str, newest: int, oldest: int) -> Iterator[Target]:
        """Yield the last moment of each spell in which there was such a file, and such an anchor in it."""
        history = self._history
        inside = history.paths_under(path) if path else []
        steps = sorted({step for each in (path, *inside) for step in history.steps_before(each, newest)})
        moments = [newest, *(step + 1 for step in steps if step < oldest)]
        was_there = False
        for moment in islice(moments, _MOST_VERSIONS if fragment else None):
            target = self._target_at(path, inside, fragment, moment)
            if target and not was_there:
                yield target
            was_there = target is not None

    def _target_at(self, path: str, inside: list[str], fragment: str, moment: int) -> Target | None:
        history = self._history
        if not history.blob(path, moment):
            if not fragment:
                return Target(moment, path) if any(history.blob(each, moment) for each in inside) else None
            readmes = (each for each in inside if posixpath.splitext(each)[0].lower() == f"{path.lower()}/readme")
            path = next((each for each in readmes if history.blob(each, moment)), "")
            if not path:
                return None
        if not fragment or not has_sections(path):
            return Target(moment, path)
        sections = self._fates.sections(path, moment)
        section = section_at(fragment, sections, self._is_built)
        return Target(moment, path, sections.index(section)) if section else None

    def _earlier_section(self, file: Target, fragment: str) -> Target | None:
        """Look for an anchor in the earlier versions of a file, under its earlier names too."""
        moment, path, _ = file
        for _ in range(_MOST_VERSIONS):
            if not fragment or not self._history.blob(path, moment):
                break
            if target := self._target_at(path, [], fragment, moment):
                return target
            steps = self._history.steps_before(path, moment)
            if not steps:
                break
            path = self._name_before(path, steps[0])
            moment = steps[0] + 1
        return None

    def _stays(self, link: WrittenLink) -> Iterator[_Stay]:
        """Follow a link back to when it was written, through renames of its file and moves of the text around it."""
        history = self._history
        path = link.path
        spelling = link.text[link.start : link.end]
        contexts = _contexts(link.text, link.start, link.end)
        newest = moment = 0
        while steps := history.steps_before(path, moment):
            step = steps[0]
            former = self._name_before(path, step)
            text = history.text(history.blob(former, step + 1))
            source = self._source_of(contexts, spelling, former, text, step)
            if source != path:
                yield _Stay(path, newest, step)
                if source is None:
                    return
                newest = step + 1
                path = source
                text = history.text(history.blob(path, step + 1))
            if contexts[0] not in text:
                contexts = _contexts_in(text, spelling, contexts)
            moment = step + 1
        yield _Stay(path, newest, len(history.steps))

    def _source_of(self, contexts: list[str], spelling: str, former: str, text: str, step: int) -> str | None:
        """Tell which file had a link before a step. `former` is the one that has it afterwards, and `text` was its."""
        for context in contexts:
            if context in text:
                return former
            losers = [path for path, old, new in self._pages_changed(step) if old.count(context) > new.count(context)]
            if len(losers) == 1:
                return losers[0]
        return former if spelling in text else None

    def _changed_pages(self, step: int) -> list[tuple[str, str, str]]:
        """List the pages that a step changed or removed, each with its text before and after."""
        history = self._history
        pages = []
        for path, (old, new) in history.steps[step].changes.items():
            if old and has_sections(path):
                after = new or history.blob(history.renames(step).get(path, path), step)
                pages.append((path, history.text(old), history.text(after)))
        return pages

    def _name_before(self, path: str, step: int) -> str:
        if self._history.blob(path, step + 1):
            return path
        return self._history.former_names(step).get(path, path)


def _contexts(text: str, start: int, end: int) -> list[str]:
    """Return ever less of the text around a link: its line with the one before, its line, and from its label on."""
    line_start = text.rfind("\n", 0, start) + 1
    line_end = end + len(text[end:].partition("\n")[0].rstrip())
    previous_start = text.rfind("\n", 0, len(text[:line_start].rstrip())) + 1
    label_start = max(text.rfind("[", line_start, start), line_start)
    spans = [(previous_start, line_end), (line_start, line_end), (label_start, min(end + 1, line_end))]
    return [text[first:last].replace("\r\n", "\n") for first, last in spans]


def _contexts_in(text: str, spelling: str, contexts: list[str]) -> list[str]:
    """Find a link again in an earlier version of its file, on the line that is most like its own."""
    lines = [line for line in text.split("\n") if spelling in line]
    line = lines[0] if len(lines) == 1 else get_close_matches(contexts[1], lines, n=1, cutoff=0)[0]
    start = text.index(line) + line.index(spelling)
    return _contexts(text, start, start + len(spelling))
