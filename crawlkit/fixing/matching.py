"""Pairing the links of a built page with the links in the sources.

Links of one page that are written alike and have the same text form a group. The sources are tried in turn, the
likeliest first, and the first turn that claims a group decides it: with a source if the numbers agree, and with none
if they do not.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from crawlkit.fixing.generator import Closeness, LinkInFile, LinkParts, SiteGenerator
from crawlkit.fixing.page_sources import is_index
from crawlkit.fixing.queries import PageLink
from crawlkit.fixing.source_files import SourceFile

_TEXT_COMPARED = 50
_POST = re.compile(r"(?m)^date *[:=]|<!-- *(?:more|truncate) *-->")


class LinkMatch(NamedTuple):
    """A group of a page's links, with the links in the sources that made it."""

    links: list[PageLink]
    """A group, in the order of the page."""
    candidates: list[LinkInFile]
    """The links in the sources that certainly went into it."""
    is_paired: bool
    """Whether each of `links` is known to come from the candidate at its index, or from the only one."""


def name_of(link: PageLink) -> str:
    """Return what stays of a page's link however a generator has rewritten it."""
    return LinkParts.of(f"{link.url}#{link.fragment}" if link.url else link.written).name


class LinkMatcher:
    """Finds the sources of links. `names` has the `name_of` each link, by its id."""

    def __init__(self, generator: SiteGenerator, names: Mapping[int, str]) -> None:
        self._generator = generator
        self._pages = generator.pages
        self._names = names
        self._in_file = cache(_by_name)
        self._named = cache(self._candidates_named)
        self._shared = cache(self._shared_named)
        self._in_content = cache(self._content_named)
        self._paired_at_home: set[LinkInFile] = set()
        self._on_mapped_pages: set[tuple[str | None, str, str]] = set()

    def matches(
        self, pages: Iterable[tuple[str, list[PageLink]]], wanted: Collection[int]
    ) -> Iterator[tuple[str, LinkMatch]]:
        """Yield the match of each group that has a `wanted` link. Each page comes with its links of the same names."""
        unclaimed = []
        for page, links in pages:
            by_name: dict[str, list[PageLink]] = {}
            for link in links:
                by_name.setdefault(self._names[link.id], []).append(link)
            for name in {self._names[link.id] for link in links if link.id in wanted}:
                groups = _groups(by_name[name])
                if page in self._pages.files_of:
                    self._on_mapped_pages.update(_identity(group[0]) for group in groups)
                for candidates, same_text in self._turns(page, name):
                    for match in self._claim(page, groups, candidates, same_text):
                        if any(link.id in wanted for link in match.links):
                            yield page, match
                if page not in self._pages.unbuilt:
                    unclaimed += [(page, group) for group in groups if group[0].id in wanted and _plain(group[0].text)]
        yield from self._borrowed(unclaimed)

    def _borrowed(self, unclaimed: list[tuple[str, list[PageLink]]]) -> Iterator[tuple[str, LinkMatch]]:
        """Match the groups that no turn has claimed with the files of other pages, which they may quote."""
        for page, group in unclaimed:
            name = self._names[group[0].id]
            borrowed = self._in_content(name).get(_plain(group[0].text), [])
            candidates = [candidate for candidate in borrowed if self._may_lend(candidate, page, group[0])]
            yield from ((page, match) for match in self._claim(page, [group], candidates, same_text=True))

    def _turns(self, page: str, name: str) -> list[tuple[list[LinkInFile], bool]]:
        """List the candidates of each turn, and whether they must have the link's text."""
        own_files = self._pages.files_of.get(page, [])
        own = [candidate for file in own_files for candidate in self._named_in(file, name)]
        if page in self._pages.unbuilt:
            return [(own, True), (own, False)]
        shared = [each for each in self._shared(name) if each not in own]
        included = [each for each in self._unmapped(name) if any(each.file.path.name in f.text for f in own_files)]
        return [(own, True), (shared + included, True), (own, False), (shared, False)]

    def _claim(
        self, page: str, groups: list[list[PageLink]], candidates: list[LinkInFile], same_text: bool
    ) -> Iterator[LinkMatch]:
        """Let each candidate claim the groups that it explains best, and yield their matches.

        The claimed groups are taken out of `groups`, and the claimants out of `candidates`.
        """
        if not groups:
            return
        claims: dict[int, list[LinkInFile]] = {}
        contested: set[int] = set()
        for candidate in list(candidates):
            scores = {
                number: self._generator.closeness(candidate, page, group[0])
                for number, group in enumerate(groups)
                if self._may_have_text(candidate, page, group[0].text, same_text)
            }
            best = max(scores.values(), default=Closeness.NONE)
            if best == Closeness.NONE:
                continue
            chosen = [number for number, score in scores.items() if score == best]
            if len(chosen) > 1:
                contested.update(chosen)
            for number in chosen:
                claims.setdefault(number, []).append(candidate)
            candidates.remove(candidate)
        for number in sorted(claims, reverse=True):
            group = groups.pop(number)
            yield (
                LinkMatch(group, [], is_paired=False)
                if number in contested
                else self._pair(page, group, claims[number])
            )

    def _may_have_text(self, candidate: LinkInFile, page: str, text: str, same_text: bool) -> bool:
        link = candidate.link
        if same_text:
            return link.text is not None and _plain(link.text) == _plain(text)
        # Emoji, macros and includes change the text of a link in prose. In a template it stays as it is.
        return link.text is None or link.repeats or (candidate.file.is_prose and not link.doubtful)

    def _pair(self, page: str, group: list[PageLink], candidates: list[LinkInFile]) -> LinkMatch:
        """Pair a group with the candidates that claim it, as far as their numbers agree."""
        firm = [candidate for candidate in candidates if not candidate.link.doubtful]
        if len(firm) == len(group):
            candidates = firm
        files = {candidate.file for candidate in candidates}
        is_own = files.issubset(self._pages.files_of.get(page, ()))
        if len(candidates) == len(group):
            if is_own:
                self._paired_at_home.update(candidates)
            return LinkMatch(group, candidates, is_paired=len(files) == 1)
        is_one_place = len({(file, link.start) for file, link in candidates}) == 1
        if is_one_place and (len(candidates) > len(group) or candidates[0].link.repeats or not is_own):
            return LinkMatch(group, candidates[:1], is_paired=True)
        are_all_used = is_own and len(files) == 1 and len(firm) < len(group)
        return LinkMatch(group, firm if are_all_used else [], is_paired=False)

    def _may_lend(self, candidate: LinkInFile, page: str, link: PageLink) -> bool:
        """Tell whether the page is a list with a post's summary, or is made from a file that its path does not tell."""
        if candidate.file in self._pages.page_of:
            is_list = all(map(is_index, self._pages.files_of.get(page, ())))
            return is_list and candidate in self._paired_at_home and _is_post(candidate.file)
        return page not in self._pages.files_of and _identity(link) not in self._on_mapped_pages

    def _candidates_named(self, name: str) -> dict[SourceFile, list[LinkInFile]]:
        files = (file for file in self._generator.files.mentioning(name) if file not in self._pages.built)
        return {file: candidates for file in files if (candidates := self._named_in(file, name))}

    def _named_in(self, file: SourceFile, name: str) -> list[LinkInFile]:
        candidates = (candidate for key in {name, ""} for candidate in self._in_file(file).get(key, ()))
        return sorted(candidates, key=lambda candidate: candidate.link.start)

    def _shared_named(self, name: str) -> list[LinkInFile]:
        """List the links that any page may show: those of templates, settings and tables of contents."""
        return [
            candidate
            for file, candidates in self._named(name).items()
            for candidate in candidates
            if file not in self._pages.content or candidate.link.is_menu_entry
        ]

    def _unmapped(self, name: str) -> Iterator[LinkInFile]:
        for file in self._pages.unmapped & self._named(name).keys():
            yield from self._named(name)[file]

    def _content_named(self, name: str) -> dict[str, list[LinkInFile]]:
        by_text: dict[str, list[LinkInFile]] = {}
        for file, candidates in self._named(name).items():
            if file not in self._pages.content:
                continue
            for candidate in candidates:
                by_text.setdefault(_plain(candidate.link.text or ""), []).append(candidate)
        return by_text


def _by_name(file: SourceFile) -> dict[str, list[LinkInFile]]:
    by_name: dict[str, list[LinkInFile]] = {}
    for link in file.links:
        by_name.setdefault(LinkParts.of(link.value).name, []).append(LinkInFile(file, link))
    return by_name


def _is_post(file: SourceFile) -> bool:
    return bool(_POST.search(file.text) or re.match(r"\d{4}-\d\d-\d\d", file.path.name))


def _groups(links: Iterable[PageLink]) -> list[list[PageLink]]:
    groups: dict[tuple[str, str], list[PageLink]] = {}
    for link in links:
        groups.setdefault((link.written, _plain(link.text)), []).append(link)
    return list(groups.values())


def _identity(link: PageLink) -> tuple[str | None, str, str]:
    return link.url, link.fragment, _plain(link.text)


def _plain(text: str) -> str:
    """Keep letters and digits alone, since generators change quotes, dashes and spaces."""
    return re.sub(r"[\W_]+", "", text.casefold())[:_TEXT_COMPARED]
