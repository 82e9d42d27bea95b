"""A page's text as blocks of Markdown, and the choice of those that are its own."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import orjson

FENCE = "```"
RULE = "---"
_LABEL_LEVEL = 7  # below every heading
_LONGEST_LABEL = 40  # characters


class Block(NamedTuple):
    """A heading, paragraph, list, table or piece of code. A mark is a hash of words, by which repeats are counted.

    A menu often differs a little from page to page, so a block that may be one has marks for its parts too.
    """

    markdown: str
    mark: int
    labels: Sequence[int] = ()  # of its links
    captions: Sequence[int] = ()  # of the words between its links

    @property
    def level(self) -> int:
        """That of a heading, from 1, or of a label such as "Returns:". It is 0 for any other block."""
        text = self.markdown
        if text.startswith("#"):
            return text.find(" ")
        return _LABEL_LEVEL if len(text) <= _LONGEST_LABEL and text.endswith((":", ":**")) else 0

    def is_repeated(self, template: Container[int]) -> bool:
        """Tell whether the template has the block, or half of its links and all the words between them."""
        if self.mark in template:
            return True
        if not self.labels or not all(caption in template for caption in self.captions):
            return False
        return 2 * sum(label in template for label in self.labels) >= len(self.labels)


def encode(blocks: Iterable[Block]) -> str:
    return orjson.dumps([block[:] if block.labels else block[:2] for block in blocks]).decode()


def decode(encoded: str | bytes) -> list[Block]:
    return [Block(*fields) for fields in orjson.loads(encoded)]


def marks_of(blocks: Iterable[Block]) -> frozenset[int]:
    marks = set()
    for _, mark, labels, captions in blocks:
        marks.add(mark)
        if labels:
            marks.update(labels, captions)
    return frozenset(marks)


def own_blocks(blocks: Sequence[Block], template: Container[int]) -> list[Block]:
    """Leave out the template's blocks.

    Some that many pages repeat still belong to the page's text, once that has begun: a heading such as "Parameters"
    with text of the page's own under it, a rule between two parts, and code that follows a block which stays.
    """
    own: list[Block] = []
    waiting: list[Block] = []  # repeated headings and rules, until a block of the page's own follows
    follows_own = False
    for block in blocks:
        level = block.level
        if level:
            waiting = [each for each in waiting if each.level < level]
        if block.markdown == RULE:
            waiting = [block] if own else []
        elif not block.is_repeated(template) or (follows_own and block.markdown.startswith(FENCE)):
            own += waiting
            own.append(block)
            waiting = []
            follows_own = True
        elif level and own:
            waiting.append(block)
        else:
            waiting = [each for each in waiting if each.level != _LABEL_LEVEL]
            follows_own = False
    return own


def joined(blocks: Iterable[Block]) -> str:
    return "\n\n".join([block.markdown for block in blocks])


def own_text(blocks: Sequence[Block], template: Container[int]) -> str:
    return joined(own_blocks(blocks, template))
