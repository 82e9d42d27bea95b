"""The anchors of another site's page. Its scripts are not run, so what they may add is taken to be there."""

import re

from crawlkit.parsing.html.shells import MOUNT_POINTS
from crawlkit.parsing.html.trees import Tree

_SCRIPTS = "script:not([type*=json i])"
_HEADINGS = "h1,h2,h3,h4,h5,h6"
_LEAST_TEXT = 200  # characters; a shell that scripts fill has a title and "Loading" at most
_USER_CONTENT = re.compile(r"""user-content-[^\s"'\\<>]+""")


def external_anchors(tree: Tree, ids: list[str]) -> list[str] | None:
    """The page's `ids` and what scripts may add to them, or None if it cannot be judged. It empties the scripts."""
    if tree.select_one("meta[http-equiv=refresh i][content*=url i]:not(noscript *)"):
        return None
    anchors = ["top", *ids]  # never empty, since a page with none stored is not judged
    if not tree.select_one(_SCRIPTS):
        return anchors
    for node in tree.select("script,style,noscript"):
        anchors += _USER_CONTENT.findall(node.text)  # GitHub sends some of its Markdown as JSON
        node.clear()
    headings = tree.select(_HEADINGS)
    unnamed = [heading for heading in headings if not heading.attr("id")]
    is_bare = len(unnamed) == len(headings) and len("".join((tree.find("body") or tree).text.split())) < _LEAST_TEXT
    is_shell = is_bare or any(not node.text.strip() for node in tree.select(MOUNT_POINTS))
    if is_shell and not any(map(_USER_CONTENT.match, anchors)):
        return None
    # Scripts such as AnchorJS name each heading after its text.
    return anchors + ["-".join(re.sub(r"[^\w\s-]", "", heading.text.lower()).split()) for heading in unnamed]
