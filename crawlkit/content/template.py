"""The template: the marks of the blocks that most pages of a site, or of a section of it, have."""

from collections import Counter, OrderedDict
from collections.abc import Iterable

_DEEPEST_SECTION = 6  # folders
_FEWEST_REPEATS = 3
_FEWEST_REPEATS_IN_A_SECTION = 4  # fewer pages of one folder may well be variants of one text
_PAGES_TO_SETTLE = 30
_MOST_PAGES_COUNTED = 1000
_MOST_OPEN_SECTIONS = 64
_SHARES_IN_DOUBT = (0.25, 0.9)  # of a section's pages


def folders_of(url: str) -> list[str]:
    """Return the site and the folders that a page is in, the widest first."""
    scheme, _, host, *names = url.partition("?")[0].partition("#")[0].split("/")
    folders = [f"{scheme}//{host}/"]
    for name in names[:-1][:_DEEPEST_SECTION]:
        folders.append(f"{folders[-1]}{name}/")
    return folders


def sections_of(url: str) -> list[str]:
    """Return a page's folders, and last the section of the pages right beside it.

    That is `/blog/*` for both `/blog/post` and `/blog/post/`. It has its own template where the pages further down
    are more, and have another.
    """
    folders = folders_of(url)
    parent = folders[-2] if folders[1:] and folders[-1] == url else folders[-1]
    return [*folders, f"{parent}*"]


class Repeats:
    """Counts the marks of one section's pages. Copies of a page count once, or its text would be a template."""

    def __init__(self, section: str) -> None:
        self._fewest = _FEWEST_REPEATS if folders_of(section) == [section] else _FEWEST_REPEATS_IN_A_SECTION
        self._pages: set[int] = set()
        self._counts: Counter[int] = Counter()

    def __len__(self) -> int:
        return len(self._pages)

    def add(self, marks: frozenset[int], only_known: bool = False) -> None:
        """Count a page. With `only_known`, the marks that no page has had so far are passed over."""
        if marks and hash(marks) not in self._pages:
            self._pages.add(hash(marks))
            self._counts.update(filter(self._counts.__contains__, marks) if only_known else marks)

    def is_in_doubt(self, marks: Iterable[int]) -> bool:
        """Tell whether one of the marks is so common, but no more, that further pages could change what it is."""
        low, high = (share * len(self) for share in _SHARES_IN_DOUBT)
        return any(low < self._counts.get(mark, 0) < high for mark in marks)

    def repeated(self, among: Iterable[int] | None = None) -> set[int]:
        """Return the marks that most of the pages have."""
        counts = self._counts
        least = max(self._fewest, len(self) // 2 + 1)
        return {mark for mark in (counts if among is None else among) if counts.get(mark, 0) >= least}


class RunningTemplate:
    """What the first pages of each section show of the template, while a crawl runs."""

    def __init__(self) -> None:
        self._sections: OrderedDict[str, Repeats] = OrderedDict()  # the one that was last met is last

    def add(self, url: str, marks: frozenset[int]) -> None:
        for section in sections_of(url):
            repeats = self._sections.setdefault(section, Repeats(section))
            self._sections.move_to_end(section)
            if len(repeats) < _MOST_PAGES_COUNTED:
                repeats.add(marks, only_known=len(repeats) >= _PAGES_TO_SETTLE)
        while len(self._sections) > _MOST_OPEN_SECTIONS:
            self._sections.popitem(last=False)

    def repeated(self, url: str, marks: frozenset[int]) -> set[int]:
        """Return those of a page's marks that its sections repeat."""
        known = filter(None, map(self._sections.get, sections_of(url)))
        return {mark for repeats in known for mark in repeats.repeated(marks)}

    def is_settled(self, url: str, marks: frozenset[int]) -> bool:
        """Tell whether the pages beside this one have made plain which of its marks are template."""
        repeats = self._sections.get(sections_of(url)[-1])
        return repeats is not None and len(repeats) >= _PAGES_TO_SETTLE and not repeats.is_in_doubt(marks)
