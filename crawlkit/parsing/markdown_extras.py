"""What GitHub, site generators and MDX add to CommonMark, rewritten so that a CommonMark parser finds the same links.

Every rewrite keeps the number of lines.
"""

import html
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from crawlkit.parsing import exemptions


class Dialect(Enum):
    """A kind of Markdown."""

    GITHUB = auto()
    GENERATOR = auto()  # with admonitions, tabs, and Markdown inside HTML
    MDX = auto()


class _Rewrite(NamedTuple):
    """A part of the source, and what the parser gets in its place."""

    start: int
    end: int
    text: str
    blanked: str | None = None  # the part at its own length, less what only looks like a link


TEMPLATE = (
    r"\{%-?\s*(?P<block>comment|highlight)\b(?:(?!\{%-?\s*(?:end)?(?P=block)\b)(?s:.))*+"
    r"\{%-?\s*end(?P=block)\s*-?%\}"
    r"|\{\{(?:(?!\n\s*\n|\{\{)(?s:.)){0,1000}?\}\}|\{%(?:(?!\n\s*\n|\{%)(?s:.)){0,1000}?%\}"
)
COMPUTED = "{{%s}}"  # stands for an address that only a template or a component can make

_LINE_START = r"^[ \t>]*+(?:(?:[-*+]|\d+[.)])[ \t]++)*+"
_IN_A_PARAGRAPH = r"(?:[^\n]|\n(?![ \t>]*+(?:\n|```|~~~|[-*+#] )))"
_EVERYWHERE = {
    "fence": rf"(?P<opening>{_LINE_START}(?P<marks>`{{3,}}+(?![^\n]*`)|~{{3,}}+)(?P<info>[^\n]*+))"
    r"(?P<content>(?s:.*?))(?:\n[ \t>]*+(?P=marks)[`~]*+[ \t\r]*$|\Z)",
    "math": r"^[ \t>]*+\$\$[ \t\r]*+\n(?:(?!```|\$\$)(?s:.)){0,10000}+\$\$",
    "footnote": r"^[ \t>]*+\[\^[^\]\s]+\]:",
    "text": rf"\\.|(?P<ticks>`++)(?:{_IN_A_PARAGRAPH}{{1,2000}}?(?<!`)(?P=ticks)(?!`))?",
    "comment": r"<!--(?:(?!<!--|-->)(?s:.))*+-->",
    "inline_math": rf"(?<![^\s(*_|>])(?:\$\${_IN_A_PARAGRAPH}{{1,2000}}?\$\$"
    r"|\$(?![\s`])[^$`\n]++(?<![\s\\])\$(?![\w(]))",
}
_OUTSIDE_MDX = {
    "template": TEMPLATE,
    "address": r"(?:\]\(|\]:)\s*+<",
    "tag_at_start": rf"{_LINE_START}<[A-Za-z][A-Za-z0-9-]*+(?=[\s>]|/>)",
}
_OF_GENERATORS = {
    "admonition": r"^[ \t>]*+(?:(?:!!!|\?\?\?\+?) ?(?=\w)|===[+!]? (?=\")|: {3}(?=\S))",
    "markdown_tag": r"<\w+\s[^<>\n]*?(?<=\s)markdown(?:=[\"']?\w+[\"']?)?(?=[\s>])[^<>\n]*>",
}
_IN_MDX = {
    "module": r"^(?:import|export)[ {*]",
    "address": r"\]\((?:<[^<>\n]*>|[^\s()]*+)|\]:[ \t]*+\S++|<?https?://[^\s<>`]*+",
    "expression": r"\{",
    "jsx": r"</?(?P<name>[A-Za-z][\w.:-]*+(?=[\s/>])|(?=>))",
}
_PATTERNS = {
    Dialect.GITHUB: _EVERYWHERE | _OUTSIDE_MDX,
    Dialect.GENERATOR: _EVERYWHERE | _OF_GENERATORS | _OUTSIDE_MDX,
    Dialect.MDX: _EVERYWHERE | _IN_MDX,
}
# A fence whose content is Markdown, as MyST and mdbook-admonish write it.
_PROSE_FENCE = (
    r"admonish|\{(?:admonition|attention|caution|danger|dropdown|error|hint|important|note|seealso|tip|warning)\}"
)
_SCRIPT_TOKEN = (
    r"""//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"|(?<!\w)'(?:\\.|[^'\\\n])*+'|`(?s:\\.|[^`\\])*+`|[{}]"""
)
_ATTRIBUTE = r"""\s*+(?:(?P<end>/?>)|(?P<name>[\w:.@-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(?=\{)))?|(?=\{))"""
_LINK_ATTRIBUTES = ("href", "src", "srcset", "poster", "to")
_KEPT_CLOSING_TAGS = ("a", "h1", "h2", "h3", "h4", "h5", "h6")
_FILE_OR_SITE = r"(?i)https?://|\.\.?/[^?#]*\.\w+(?:$|[?#])"
_MOST_UNCLOSED = 10  # braces, each of which is followed to the end of the file
_LIST_ITEM = "-   "  # holds what is indented by four, as a footnote and an admonition do
_NO_BLOCK = "\u2060"  # a tag after this invisible character begins no HTML block


def as_commonmark(source: str, dialect: Dialect) -> str:
    """Return CommonMark that has the source's links and headings, each on its line."""
    text = _applied(source, _Scanner(source, dialect).rewrites())
    return re.sub(r"(?m)^[ \t]+", "", text) if dialect is Dialect.MDX else text  # MDX has no indented code


def without_non_links(source: str, is_mdx: bool) -> str:
    """Blank math, and MDX's comments, imports, expressions and strings. Every other character keeps its offset."""
    rewrites = _Scanner(source, Dialect.MDX if is_mdx else Dialect.GITHUB).rewrites()
    return _applied(source, (each._replace(text=each.blanked) for each in rewrites if each.blanked))


def without_templates(text: str) -> str:
    """Put a short stand-in in place of each template expression, whose quotes and spaces would end an address."""
    return re.sub(TEMPLATE, lambda match: _stand_in(match[0]), text) if "{" in text else text


def _stand_in(expression: str) -> str:
    return COMPUTED % "-".join(re.findall(r"[A-Za-z0-9.]+", expression)[:8]) + "\n" * expression.count("\n")


def _applied(source: str, rewrites: Iterator[_Rewrite]) -> str:
    pieces = []
    end = 0
    for rewrite in rewrites:
        pieces += [source[end : rewrite.start], rewrite.text]
        end = rewrite.end
    return "".join([*pieces, source[end:]])


@cache
def _pattern(dialect: Dialect) -> re.Pattern[str]:
    choices = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS[dialect].items())
    return re.compile(rf"(?:^|(?=[\\`<$\]{{h]))(?:{choices})", re.MULTILINE)


class _Scanner:
    """Goes through a source from its start, so that what stands in code or in a comment is left alone."""

    def __init__(self, source: str, dialect: Dialect) -> None:
        self._source = source
        self._dialect = dialect
        self._unclosed = 0
        self._line = 1
        self._line_offset = 0

    def rewrites(self) -> Iterator[_Rewrite]:
        search = _pattern(self._dialect).search
        position = 0
        while match := search(self._source, position):
            rewrite = self._rewrite(match)
            if rewrite:
                yield rewrite
            position = rewrite.end if rewrite else match.end()

    def _rewrite(self, found: re.Match[str]) -> _Rewrite | None:
        start, end = found.span()
        match found.lastgroup:
            case "fence":
                return self._fence(found)
            case "math":
                return self._hidden(found.start() + found[0].index("$"), end, "x")
            case "inline_math" if not self._is_in_heading(start):
                return self._hidden(start, end, "x")
            case "template" if not self._is_in_heading(start):
                return _Rewrite(start, end, _stand_in(found[0]))
            case "footnote" | "admonition":
                indent = len(found[0]) - len(found[0].lstrip(" \t>"))
                return _Rewrite(start + indent, end, _LIST_ITEM + _NO_BLOCK)
            case "markdown_tag":
                return _Rewrite(start, end, _NO_BLOCK + found[0])
            case "tag_at_start":
                return _Rewrite(end, end, f' data-sourcepos="{self._line_at(start)}:1"')
            case "module":
                return self._hidden(start, self._end_of_module(start))
            case "expression":
                return self._expression(start)
            case "jsx":
                return self._jsx(found)
        return None

    def _hidden(self, start: int, end: int, filler: str = " ") -> _Rewrite:
        blanked = re.sub(r"\S", filler, self._source[start:end])
        return _Rewrite(start, end, blanked, blanked)

    def _is_in_heading(self, position: int) -> bool:
        """Tell whether the text there goes into an id, and so has to stay."""
        return self._source.startswith("#", self._source.rfind("\n", 0, position) + 1)

    def _line_at(self, position: int) -> int:
        self._line += self._source.count("\n", self._line_offset, position)
        self._line_offset = position
        return self._line

    def _fence(self, found: re.Match[str]) -> _Rewrite | None:
        start, end = found.span()
        if self._dialect is Dialect.MDX:  # without its indentation, code could close its own fence
            return _Rewrite(start, end, "\n" * found[0].count("\n"))
        is_closed = found.end("content") < end
        if self._dialect is Dialect.GENERATOR and is_closed and re.match(_PROSE_FENCE, found["info"].strip()):
            return _Rewrite(start, end, as_commonmark(found["content"], self._dialect) + "\n")
        return None

    def _end_of_braces(self, start: int) -> int | None:
        """Return where the JavaScript in the braces that open at `start` ends."""
        if self._unclosed > _MOST_UNCLOSED:
            return None
        depth = 0
        for token in re.compile(rf"(?<!:){_SCRIPT_TOKEN}").finditer(self._source, start):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if not depth:
                return token.end()
        self._unclosed += 1
        return None

    def _end_of_module(self, position: int) -> int:
        """Return the end of an `import` or `export`: the first blank line outside braces and strings."""
        pattern = re.compile(rf"(?P<blank>\n[ \t\r]*\n)|{_SCRIPT_TOKEN}")
        while token := pattern.search(self._source, position):
            if token["blank"]:
                return token.start()
            position = (token[0] == "{" and self._end_of_braces(token.start())) or token.end()
        return len(self._source)

    def _expression(self, start: int) -> _Rewrite | None:
        end = self._end_of_braces(start)
        if end is None:
            return None
        comment = re.fullmatch(r"\{\s*/\*(.*)\*/\s*\}", self._source[start:end])
        if comment and exemptions.is_directive(comment[1]):
            return _Rewrite(start, end, f"{_NO_BLOCK}<!--{comment[1]}-->")
        return self._hidden(start, end)

    def _jsx(self, found: re.Match[str]) -> _Rewrite | None:
        """Turn a JSX tag into an inline HTML tag with its links and ids alone, or into nothing if it has none."""
        tag = self._attributes(found.end())
        if tag is None:
            return None
        attributes, end = tag
        name = found["name"]
        is_component = not name.islower() or "." in name
        text = ""
        if found[0].startswith("</"):
            text = f"{_NO_BLOCK}</{name}>" if name in _KEPT_CLOSING_TAGS else ""
        elif is_component and attributes:
            text = _NO_BLOCK + "".join(_of_a_component(*attribute) for attribute in attributes.items())
        elif attributes or name in _KEPT_CLOSING_TAGS:
            written = "".join(f' {key}="{_escaped(value)}"' for key, value in attributes.items())
            text = f"{_NO_BLOCK}<{name}{written}>"
        whole = self._source[found.start() : end]
        return _Rewrite(found.start(), end, text + "\n" * whole.count("\n"), whole.replace("](", "  "))

    def _attributes(self, position: int) -> tuple[dict[str, str], int] | None:
        """Read a tag's attributes that are links or ids, and find its end. None: it is no tag."""
        attributes: dict[str, str] = {}
        while attribute := re.compile(_ATTRIBUTE).match(self._source, position):
            position = attribute.end()
            if attribute["end"]:
                return attributes, position
            value = attribute[3] or attribute[4]
            if value is None and self._source.startswith("{", position):
                end = self._end_of_braces(position)
                if end is None:
                    return None
                value = COMPUTED % "-".join(re.findall(r"\w+", self._source[position:end])[:8])
                position = end
            name = (attribute["name"] or "").lower()
            if value and name in (*_LINK_ATTRIBUTES, "id", "name"):
                attributes[name] = value
        return None


def _of_a_component(name: str, value: str) -> str:
    """Return the HTML for a component's attribute. Only it knows what an address means, but for a file or a site."""
    if name not in _LINK_ATTRIBUTES:
        return f'<span id="{_escaped(value)}"></span>' if name == "id" else ""
    address = value if re.match(_FILE_OR_SITE, value) or value.startswith("{{") else COMPUTED % value.replace("#", "")
    return f'<a href="{_escaped(address)}"></a>'


def _escaped(value: str) -> str:
    return html.escape(html.unescape(" ".join(value.split())))
