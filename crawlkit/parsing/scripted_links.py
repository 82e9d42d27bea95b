"""The `a` elements that lead to another page by script alone."""

import re
from urllib.parse import unquote

from turbohtml import Element

from crawlkit.parsing.trees import Tree

_CANDIDATES = 'a:is([onclick],[routerlink],[data-href],[href*="javascript:" i]):not(template *)'
_ROUTES = ("routerlink", "data-href")
_MOST_LINKS = 100
_LONGEST_CODE = 200

# Most scripted `a` elements are buttons, so only code that plainly leaves the page counts.
_ELSEWHERE = r"""(?!\s*(?:["'`](?:\#|mailto:|tel:|["'`]\s*(?:[,;)]|$))|(?:\w+\.)?location\b))"""
_LEAVES = re.compile(
    rf"""\blocation(?:\.href|\.pathname)?\s*=(?!=){_ELSEWHERE}
        |\b(?:location\.(?:assign|replace)|window\.open|router\.(?:push|navigate\w*))\s*\({_ELSEWHERE}
        |\b(?:go_?to|navigate|redirect)(?:_?to)?(?:_?(?:url|page|link))?\s*\(\s*["'`]{_ELSEWHERE}[^\#]
        |\b(?:go|open|load|visit)(?:_?(?:url|page|link|window))?\s*\(\s*["'`](?:\.{{0,2}}/|https?:|[\w/-]+\.(?:html?|php))
    """,
    re.IGNORECASE | re.VERBOSE,
)


def scripted_links(tree: Tree) -> list[str]:
    """Describe each such element by its line and its code."""
    found = ((link.source_line, _script_of(link)) for link in tree.select(_CANDIDATES))
    return [f"line {line}: {code[:_LONGEST_CODE]}" for line, code in found if code][:_MOST_LINKS]


def _script_of(link: Element) -> str | None:
    """The attribute that leads elsewhere, unless the element has a URL as well."""
    href = (link.attr("href") or "").strip()
    is_script = href.lower().startswith("javascript:")
    if href not in ("", "#", "#!") and not is_script:
        return None
    for name, code in (("href", unquote(href)), ("onclick", link.attr("onclick") or "")):
        if _LEAVES.search(code):
            return f'{name}="{" ".join(code.split())}"'
    for name in _ROUTES:
        route = (link.attr(name) or "").strip()
        if route and not route.startswith("#"):
            return f'{name}="{route}"'
    return None
