"""The tags of a page as they were written, which a tree-building parser does not tell (HTML, 13.2.5)."""

import re
from typing import NamedTuple


def names(words: str) -> frozenset[str]:
    return frozenset(words.split())


VOID = names(
    "area base basefont bgsound br col embed frame hr image img input isindex keygen link meta param source track wbr"
)
OPTIONAL_END = names(
    "body caption colgroup dd dt head html li optgroup option p rb rp rt rtc tbody td tfoot th thead tr"
)
RAW_TEXT = names("iframe noembed noframes plaintext script style textarea title xmp")

# Once it has begun, each branch matches whatever follows, so that no text is read twice.
_TOKEN = re.compile(
    r"""<(?:
        (/?) ([a-zA-Z][^\s/>]*+) ((?: [^>=]++ | =\s*+(?: "[^"]*+"? | '[^']*+'? | [^\s>]*+ ) )*+) (>?)
      | (!--|!\[CDATA\[)
      | [!?/][^>]*+
    )""",
    re.VERBOSE | re.ASCII,
)
_COMMENT_END = re.compile("-?>|.*?--!?>", re.DOTALL)
_RAW_END = {name: re.compile(rf"</{name}[\s/>]", re.IGNORECASE | re.ASCII) for name in RAW_TEXT}
_SCRIPT_MARK = re.compile(r"<!(?=--)|-->|</?script[\s/>]", re.IGNORECASE | re.ASCII)


class Tag(NamedTuple):
    name: str
    is_end: bool
    self_closing: bool
    start: int


class Tokenizer:
    """Iterates over tags. As in the standard, whoever builds the tree says where raw text and CDATA are."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.reads_cdata = False
        self.unfinished: tuple[int, str] | None = None
        """The position and name of the construct in which the text ends, if it ends in one."""

    def __iter__(self) -> "Tokenizer":
        return self

    def __next__(self) -> Tag:
        while token := _TOKEN.search(self.text, self.position):
            self.position = token.end()
            slash, name, attributes, bracket, section = token.groups()
            if bracket:
                return Tag(name.lower(), bool(slash), attributes.endswith("/"), token.start())
            if name:
                self._skip_to(-1, token.start(), "tag")
            elif section == "!--":
                end = _COMMENT_END.match(self.text, self.position)
                self._skip_to(end.end() if end else -1, token.start(), "comment")
            elif section:
                closer = "]]>" if self.reads_cdata else ">"
                self._skip_to(self.text.find(closer, self.position), token.start(), "CDATA section")
        raise StopIteration

    def skip_raw_text(self, tag: Tag) -> None:
        """Move on to the end tag of the raw text element that has just started."""
        if tag.name == "plaintext":
            self.position = len(self.text)
        elif tag.name == "script":
            self._skip_to(self._script_end(), tag.start, "<script>")
        else:
            end = _RAW_END[tag.name].search(self.text, self.position)
            self._skip_to(end.start() if end else -1, tag.start, f"<{tag.name}>")

    def _script_end(self) -> int:
        """Inside `<!--`, a script may write a whole `<script></script>` (13.2.5.27)."""
        in_comment = in_inner_script = False
        for match in _SCRIPT_MARK.finditer(self.text, self.position):
            mark = match[0]
            if mark == "<!":
                in_comment = True
            elif mark == "-->":
                in_comment = in_inner_script = False
            elif not mark.startswith("</"):
                in_inner_script = in_comment
            elif in_inner_script:
                in_inner_script = False
            else:
                return match.start()
        return -1

    def _skip_to(self, end: int, start: int, construct: str) -> None:
        if end < 0:
            self.unfinished = (start, construct)
        self.position = len(self.text) if end < 0 else end
