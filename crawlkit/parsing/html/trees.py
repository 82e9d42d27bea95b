"""A page's tree, with the position of each attribute in the source.

A declarative shadow root stays in the tree as a `template` with its content, since a visitor sees it.
Every other `template` is emptied.
"""

import re
from time import thread_time

import turbohtml

from crawlkit.parsing.charsets import text_in
from crawlkit.parsing.long_work import steps

Tree = turbohtml.Document

# The parser holds the interpreter while it runs, so a large page is fed to it in steps.
_MAX_AT_ONCE, _STEP = 1 << 19, 1 << 16
# Thousands of unclosed formatting elements take it quadratic time. Sound markup needs a thirtieth of this.
_SPARE_SECONDS, _SECONDS_PER_CHARACTER = 2, 1e-6

_SHADOW_MODE = re.compile(r"""shadowrootmode(?=\s*=\s*["']?(?:open|closed)\b)""", re.IGNORECASE)
_KEPT_MODE = "shadowrootkept"
_SELF_CLOSED = re.compile(r"<(script|style|textarea|title|xmp|iframe|noembed|noframes|a|template)((?:\s[^<>]*?)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|$)", re.DOTALL)


def parse(markup: str | bytes, charset: str = "utf-8") -> Tree:
    """`charset` is that of bytes. Raises `ValueError` for markup that would take the parser too long."""
    if len(markup) > _MAX_AT_ONCE:
        tree = _parse_in_steps(markup if isinstance(markup, str) else text_in(markup, charset))
    else:
        tree = turbohtml.parse(markup, encoding=charset, source_locations=True, allow_declarative_shadow_roots=False)
    for template in tree.find_all("template"):
        if (template.attr("shadowrootmode") or template.attr(_KEPT_MODE) or "").lower() not in ("open", "closed"):
            template.clear()
    return tree


def xhtml_as_html(text: str) -> str:
    """Rewrite what an HTML parser would misread: `<script/>` would swallow the page, and CDATA is text."""
    text = _CDATA.sub(lambda section: section[0][9:-3].replace("<", "&lt;"), text)
    return _SELF_CLOSED.sub(r"<\1\2></\1>", text)


def _parse_in_steps(text: str) -> Tree:
    parser, started = turbohtml.IncrementalParser(source_locations=True), thread_time()
    # This parser would take shadow roots out of the tree, and a closed one out of reach.
    text = _SHADOW_MODE.sub(_KEPT_MODE, text) if "shadowroot" in text.lower() else text
    for step in steps(len(text), _STEP):
        parser.feed(text[step])
        if thread_time() - started > _SPARE_SECONDS + step.start * _SECONDS_PER_CHARACTER:
            raise ValueError("it has too many unclosed elements")
    return parser.close()
