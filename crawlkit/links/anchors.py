"""Whether a fragment finds its place in a page (HTML standard, "the indicated part")."""

from collections.abc import Container
from urllib.parse import unquote


def is_missing(fragment: str, anchors: Container[str]) -> bool:
    if fragment in anchors:
        return False
    name = fragment.partition(":~:")[0]  # what follows is a text directive
    decoded = unquote(name)
    needs_none = not name or name.startswith(("!", "/")) or decoded.lower() == "top"
    return not (needs_none or name in anchors or decoded in anchors)
