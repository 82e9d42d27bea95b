"""The parts of a page that a link is in: its ARIA landmarks, and those that the author exempts from checks."""

from collections import defaultdict

from turbohtml import Element

from crawlkit.parsing.html.trees import Tree
from crawlkit.urls.link import EXEMPT, IN_ASIDE, IN_FOOTER, IN_HEADER, IN_NAV

_BY_TAG = {"header": IN_HEADER, "nav": IN_NAV, "footer": IN_FOOTER, "aside": IN_ASIDE}
_BY_ROLE = {"banner": IN_HEADER, "navigation": IN_NAV, "contentinfo": IN_FOOTER, "complementary": IN_ASIDE}
_EXEMPTING = ("data-crawlkit-ignore", "data-proofer-ignore")
_REGIONS = ",".join([*_BY_TAG, *(f"[{name}]" for name in ("role", *_EXEMPTING))])
_SECTIONS = "article,aside,main,nav,section"  # a header or footer in one of these is not the page's


def region_flags(tree: Tree, selector: str) -> dict[Element, int]:
    """The `IN_*` and `EXEMPT` bits of the elements that the selector matches. Those with none are left out."""
    flags: dict[Element, int] = {}
    covered: defaultdict[int, set[Element]] = defaultdict(set)  # regions within one of their own kind
    for region in tree.select(_REGIONS):
        flag = _landmark(region) | (0 if all(region.attr(name) is None for name in _EXEMPTING) else EXEMPT)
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
