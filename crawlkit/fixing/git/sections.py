"""The sections of a page, and which of them after a change is which of those before it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from turbohtml import Element, Text

from crawlkit.fixing.git.likeness import Phrases, pair_alike, pair_equal, phrases_of, words_of
from crawlkit.inputs.file_types import is_html
from crawlkit.parsing import markdown
from crawlkit.parsing.trees import parse

_MARK = "\ue000"
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_GIVEN_ID = re.compile(r"\s*\{:? *#([^\s{}]+)[^{}]*\}\s*$")
_UNDERLINED = re.compile(r"(?m)^(?:([^\w\s])\1+\n)? *(?P<title>\S.*)\n(?P<line>([^\w\s])\4{2,})[ \t]*$")


@dataclass(eq=False)
class Section:
    """A heading, and the text up to the next one."""

    heading: str
    level: int
    anchor: str  # empty in an HTML page that gives the heading no id
    given_id: str = ""  # as in `## Title {#id}`, which only generators read
    names: list[str] = field(default_factory=list)  # the ids that its author has put in it
    inner_names: list[str] = field(default_factory=list)  # those of them that stand in its text, not at its heading
    words: list[str] = field(default_factory=list)
    is_bare: bool = False  # it has no text of its own, so `words` are those of its subsections

    @cached_property
    def phrases(self) -> Phrases:
        return phrases_of(self.words)

    @cached_property
    def content(self) -> tuple[str, bool]:
        return " ".join(self.words), self.is_bare


def sections_of(path: str, text: str) -> list[Section]:
    """Split a page into its sections."""
    try:
        sections = list(_in_rst(text) if path.endswith((".rst", ".rest")) else _in_markup(path, text))
    except ValueError:  # markup that would take too long to parse
        return []
    for number, section in enumerate(sections):
        if section.words:
            continue
        section.is_bare = True
        for later in sections[number + 1 :]:
            if later.level <= section.level:
                break
            section.words += later.words
    return sections


def section_at(fragment: str, sections: Sequence[Section], is_built: bool) -> Section | None:
    """Find the section that a fragment names. A generator spells anchors in its own way, so there the words decide."""
    name = unquote(fragment).removeprefix("user-content-")
    found = [section for section in sections if name in section.names or name.lower() == section.anchor]
    if is_built and not found:
        found = [section for section in sections if name == section.given_id]
        found = found or [section for section in sections if _letters(section.anchor) == _letters(name)]
    return found[0] if len(found) == 1 else None


def pair_in_page(before: Sequence[Section], after: Sequence[Section]) -> dict[Section, Section]:
    """Pair the sections of two versions of a page that have the same text, or much the same."""
    places = {section: number for sections in (before, after) for number, section in enumerate(sections)}

    def kinship(old: Section, new: Section) -> int:
        return (old.heading == new.heading) + (old.anchor == new.anchor)

    pairs = pair_equal({s: (s.heading, s.content) for s in before}, {s: (s.heading, s.content) for s in after}, kinship)
    boilerplate = frozenset().union(*(section.phrases for section in pairs if not section.is_bare))
    pairs |= pair_by_text(*unpaired(before, after, pairs), boilerplate)

    # A text that is too short or too common to tell by itself must also stand after the section that it stood after.
    for old in unpaired(before, after, pairs)[0]:
        previous = pairs.get(before[places[old] - 1]) if places[old] else None
        if places[old] and not previous:
            continue
        place = places[previous] + 1 if previous else 0
        new = after[place] if place < len(after) else None
        if new and old.words and new.content == old.content and new not in pairs.values():
            pairs[old] = new
    return pairs


def pair_by_text(before: Sequence[Section], after: Sequence[Section], boilerplate: Phrases) -> dict[Section, Section]:
    """Pair sections by their text, less the phrases that other sections have too."""
    pairs: dict[Section, Section] = {}
    for is_bare in (False, True):
        old, new = ({s: s.phrases - boilerplate for s in side if s.is_bare == is_bare} for side in (before, after))
        pairs |= pair_alike(old, new, lambda old, new: old.heading == new.heading)
        boilerplate = frozenset()  # a bare section's text is that of other sections
    return pairs


def pair_by_heading(before: Sequence[Section], after: Sequence[Section]) -> dict[Section, Section]:
    """Pair the sections that have kept their anchor and heading, whatever became of their text."""
    old, new = ({section: (section.anchor, section.heading) for section in side} for side in (before, after))
    return pair_equal(old, new, lambda old, new: 0)


def unpaired(
    before: Sequence[Section], after: Sequence[Section], pairs: dict[Section, Section]
) -> tuple[list[Section], list[Section]]:
    taken = set(pairs.values())
    return [old for old in before if old not in pairs], [new for new in after if new not in taken]


def _in_markup(path: str, text: str) -> list[Section]:
    """List the sections of Markdown or HTML. Marks in the page's text tell where each heading and id stands."""
    text = text.replace(_MARK, " ").removeprefix("\ufeff")
    tree = parse(text if is_html(path) else markdown.to_html(text)).remove("script, style")
    headings = tree.select(_HEADINGS)
    slugs = list(markdown.heading_ids(heading.text for heading in headings))
    sections = []
    for heading, slug in zip(headings, slugs, strict=True):
        section = Section(_GIVEN_ID.sub("", heading.text).strip(), int(heading.tag[1]), "" if is_html(path) else slug)
        section.given_id = "".join(_GIVEN_ID.findall(heading.text))
        section.names += filter(None, map(_id_of, [heading, *heading.select("[id], a[name]")]))
        sections.append(section)
    for number, heading in enumerate(headings):
        heading.set_text(f"{_MARK}h{number}{_MARK}")
    for element in tree.select("[id], a[name], img[alt]"):
        if element.tag == "img":
            element.insert_before(Text(f" {element.attr('alt')} "))
        elif element.tag not in _HEADINGS.split(", "):
            element.insert_before(Text(f"{_MARK}#{_id_of(element)}{_MARK}"))
    pieces = tree.text.split(_MARK)
    current = None
    names: list[str] = []  # ids that no text has followed yet, and that may belong to the next heading
    for mark, following in zip(pieces[1::2], pieces[2::2], strict=False):
        if mark.startswith("h"):
            current = sections[int(mark[1:])]
        else:
            names.append(mark[1:])
        words = words_of(following)
        if words or mark.startswith("h"):
            if current:
                current.names += names
                if current.words:
                    current.inner_names += names
                current.words += words
            names = []
        if current and is_html(path) and mark.startswith("h"):
            current.anchor = next(iter(current.names), "")
    return sections


def _id_of(element: Element) -> str:
    return element.attr("id") or element.attr("name") or ""


def _in_rst(text: str) -> Iterator[Section]:
    titles = list(_UNDERLINED.finditer(text))
    levels = list(dict.fromkeys(title["line"][0] for title in titles))
    ends = [title.start() for title in titles[1:]] + [len(text)]
    for title, end in zip(titles, ends, strict=False):
        level = levels.index(title["line"][0])
        yield Section(
            title["title"], level, "-".join(words_of(title["title"])), words=words_of(text[title.end() : end])
        )


def _letters(text: str) -> str:
    return "".join(words_of(text))
