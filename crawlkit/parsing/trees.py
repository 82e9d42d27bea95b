"""A page's tree, with the position of each attribute in the source.

A declarative shadow root stays in the tree as a `template` with its content, since a visitor sees it.
Every other `template` is emptied.
"""

import re
from time import thread_time

import turbohtml

from crawlkit.parsing import charsets, media
from crawlkit.parsing.long_work import steps

Tree = turbohtml.Document

_STEP = 64 * 1024  # characters of a large page that the parser is fed at a time
# Thousands of unclosed formatting elements take it quadratic time. Sound markup needs a thirtieth of this.
_SPARE_SECONDS = 2
_SECONDS_PER_CHARACTER = 1e-6

_SHADOW_MODE = re.compile(r"""shadowrootmode(?=\s*=\s*["']?(?:open|closed)\b)""", re.IGNORECASE)
_KEPT_MODE = "shadowrootkept"
_SELF_CLOSED = re.compile(r"<(script|style|textarea|title|xmp|iframe|noembed|noframes|a|template)((?:\s[^<>]*?)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|$)", re.DOTALL)


def parse(html: str) -> Tree:
    """Parse text. Raises `ValueError` for markup that would take the parser too long."""
    return _parse_in_steps(html) if len(html) > charsets.MOST_AT_ONCE else _parse_at_once(html)


def parse_page(body: bytes, content_type: bytes | None, media_type: str | None) -> tuple[Tree, str]:
    """Parse a body as `parse` does text. Returns its tree and its charset."""
    if media_type != media.XHTML and len(body) <= charsets.MOST_AT_ONCE:
        tree = _parse_at_once(body, charsets.declared(body, content_type, media_type))
        return tree, charsets.charset_used(tree, body)
    text, charset, _ = charsets.decode(body, content_type, media_type)
    return parse(xhtml_as_html(text) if media_type == media.XHTML else text), charset


def xhtml_as_html(text: str) -> str:
    """Rewrite what an HTML parser would misread: `<script/>` would swallow the page, and CDATA is text."""
    text = _CDATA.sub(lambda section: section[1].replace("<", "&lt;"), text)
    return _SELF_CLOSED.sub(r"<\1\2></\1>", text)


def _parse_at_once(markup: str | bytes, charset: str | None = None) -> Tree:
    tree = turbohtml.parse(markup, encoding=charset, source_locations=True, allow_declarative_shadow_roots=False)
    return _without_templates(tree)


def _parse_in_steps(text: str) -> Tree:
    parser = turbohtml.IncrementalParser(source_locations=True)
    started = thread_time()
    # This parser would take shadow roots out of the tree, and a closed one out of reach.
    text = _SHADOW_MODE.sub(_KEPT_MODE, text) if "shadowroot" in text.lower() else text
    for step in steps(len(text), _STEP):
        parser.feed(text[step])
        if thread_time() - started > _SPARE_SECONDS + step.start * _SECONDS_PER_CHARACTER:
            raise ValueError("it has too many unclosed elements")
    return _without_templates(parser.close())


def _without_templates(tree: Tree) -> Tree:
    for template in tree.find_all("template"):
        if (template.attr("shadowrootmode") or template.attr(_KEPT_MODE) or "").lower() not in ("open", "closed"):
            template.clear()
    return tree
