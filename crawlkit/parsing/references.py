"""References that were meant to become links and did not: Markdown's `[text][label]`, and Sphinx's roles."""

import html
import re

from crawlkit.parsing.trees import Tree
from crawlkit.urls.link import EXEMPT, MALFORMED, UNDEFINED, Link

# Sphinx warns of these. It passes over a Python object that has no page, and authors rely on that.
_UNRESOLVED = ".xref:is(.std-doc, .std-ref, .std-numref, .std-term, .download, .markdown-label):not(a, a *)"
_NOT_TEXT = (
    r"<(?P<tag>a(?= href)|code|pre)\b(?s:.*?)(?:</(?P=tag)>\[?|\Z)|<!--(?s:.*?)(?:-->|\Z)"
    r"|<span data-escaped-char[^>]*>.|<[^<>]*>"
)
_IN_BRACKETS = r"(?:<code>[^<]*</code>|</?(?:em|strong|del)>|[^\[\]<]){0,300}"
# After a name or a bracket, as in `grid[row][cell]`, it is an index.
_REFERENCE = rf"(?<![A-Za-z0-9_\])])\[(?P<text>{_IN_BRACKETS})\]\[(?P<label>(?!\^){_IN_BRACKETS})\]"
_NO_WORDS = r"[\W\d]*|\^.*|(?:\w-\w)+"  # a citation, a footnote, or a class of a regular expression


def with_undefined_marked(rendered: str) -> str:
    """Put an empty element before each `[text][label]` that rendered Markdown still shows as text."""
    return re.sub(f"{_NOT_TEXT}|{_REFERENCE}", _marked, rendered) if "][" in rendered else rendered


def _marked(found: re.Match[str]) -> str:
    if found["text"] is None or re.fullmatch(_NO_WORDS, found["text"]):
        return found[0]
    text, label = (_plain(found[name]) for name in ("text", "label"))
    return f'<span class="xref markdown-label" title="{label or text}" data-text="{text}"></span>{found[0]}'


def _plain(markup: str) -> str:
    return html.escape(html.unescape(" ".join(re.sub("<[^>]*>", "", markup).split())))


def undefined_references(tree: Tree) -> list[Link]:
    """Return each undefined reference of a page as a link with no target, whose `written` is its label."""
    links = []
    for node in tree.select(_UNRESOLVED):
        label = node.attr("title") or " ".join(node.text.split())
        tag = "reference" if node.attr("title") else "role"
        flags = MALFORMED | UNDEFINED
        if node.closest("[data-crawlkit-ignore], [data-proofer-ignore]"):
            flags |= EXEMPT
        if label:
            links.append(Link(label, node.attr("data-text") or "", tag, node.source_line, label, flags))
    return links
