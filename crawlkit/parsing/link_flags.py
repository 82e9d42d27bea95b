"""The flags that a link takes from its markup: the part of the page that it is in, and what a click on it does."""

import re
from collections import defaultdict

from turbohtml import Element

from crawlkit.parsing.trees import Tree
from crawlkit.urls.link import CONFIRMED, EXEMPT, IN_ASIDE, IN_FOOTER, IN_HEADER, IN_NAV, OTHER_METHOD

_BY_TAG = {"header": IN_HEADER, "nav": IN_NAV, "footer": IN_FOOTER, "aside": IN_ASIDE}
_BY_ROLE = {"banner": IN_HEADER, "navigation": IN_NAV, "contentinfo": IN_FOOTER, "complementary": IN_ASIDE}
_EXEMPTING = ("data-crawlkit-ignore", "data-proofer-ignore")
_REGIONS = ",".join([*_BY_TAG, *(f"[{name}]" for name in ("role", *_EXEMPTING))])
_SECTIONS = "article,aside,main,nav,section"  # a header or footer in one of these is not the page's

_METHOD = re.compile(r"(?:.*[-:]|form)?method")  # data-method, data-turbo-method, formmethod
_VERB = re.compile(r".*-(?:post|put|patch|delete)")  # hx-delete
_SUBMITS = re.compile(r"[sS]ubmit\s*\(")
_CONFIRM = re.compile("confirm(?!ed)", re.IGNORECASE)


def region_flags(tree: Tree, selector: str) -> dict[Element, int]:
    """The `IN_*` and `EXEMPT` bits of the elements that the selector matches. Those with none are left out."""
    flags: dict[Element, int] = {}
    covered: defaultdict[int, set[Element]] = defaultdict(set)  # regions within one of their own kind
    for region in tree.select(_REGIONS):
        flag = _landmark(region)
        if any(region.attr(name) is not None for name in _EXEMPTING):
            flag |= EXEMPT
        if flag and region not in covered[flag]:
            covered[flag].update(region.select(_REGIONS))
            for node in (region, *region.select(selector)):
                flags[node] = flags.get(node, 0) | flag
    return flags


def _landmark(element: Element) -> int:
    if flag := _BY_ROLE.get((element.attr("role") or "").strip().lower()):
        return flag
    flag = _BY_TAG.get(element.tag, 0)
    return 0 if flag & (IN_HEADER | IN_FOOTER) and element.closest(_SECTIONS) else flag


def action_flags(node: Element) -> int:
    """The `OTHER_METHOD` and `CONFIRMED` bits of an element, which say that a click does more than GET its URL."""
    flags = 0
    for name in node.attrs:
        value = node.attr(name) or ""
        is_script = name.startswith("on") or "click" in name
        names_a_method = _METHOD.fullmatch(name) and value.strip().upper() in ("POST", "PUT", "PATCH", "DELETE")
        if names_a_method or (_VERB.fullmatch(name) and "/" in value) or (is_script and _SUBMITS.search(value)):
            flags |= OTHER_METHOD
        if _CONFIRM.search(name) or ((is_script or name in ("class", "data-toggle")) and _CONFIRM.search(value)):
            flags |= CONFIRMED
    return flags
