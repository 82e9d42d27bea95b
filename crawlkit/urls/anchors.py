"""Whether a fragment finds its place in a page (HTML standard, "the indicated part")."""

import re
from collections.abc import Collection, Container
from urllib.parse import unquote

# What scripts read: the state of an application, a range of lines, and GitHub's comments and diffs, which load later.
_FOR_SCRIPTS = re.compile(
    r".*[=/?&].*|L\d+(C\d+)?(-L?\d+(C\d+)?)?|readme|.*-ov-file|diff-[0-9a-f]{32}.*"
    r"|(issue|event|pullrequestreview|note|(issue|commit|discussion|gist)comment)[-_]\d+|(discussion_)?r\d+"
)
# Source viewers give each line an id, and a script of theirs marks a range: L10-L20, L10C2-L20C5, n10-20, 10-20.
_LINE_RANGE = re.compile(r"(|[Lln]|lines?-?)(\d+)(?:C\d+)?[-:]\1?(\d+)(?:C\d+)?")


def is_missing(fragment: str, anchors: Container[str]) -> bool:
    """Whether a fragment needs a place in the page, and none of the page's anchors is that place."""
    if fragment in anchors:
        return False
    name = fragment.partition(":~:")[0]  # what follows is a text directive
    decoded = unquote(name)
    needs_none = not name or name.startswith(("!", "/")) or decoded.lower() == "top"
    if needs_none or name in anchors or decoded in anchors:
        return False
    lines = _LINE_RANGE.fullmatch(decoded)
    return not (lines and lines[1] + lines[2] in anchors and lines[1] + lines[3] in anchors)


def is_missing_elsewhere(fragment: str, anchors: Collection[str]) -> bool:
    """As `is_missing`, for another site's page. With no `anchors`, the page is not judged."""
    name = unquote(fragment.partition(":~:")[0])
    # GitHub, Gitea and others prefix the ids that authors write, and a script follows the link without the prefix.
    prefixed = (f"user-content-{spelling}" for spelling in (name, name.lower()))
    if not anchors or _FOR_SCRIPTS.fullmatch(name) or any(anchor in anchors for anchor in prefixed):
        return False
    return is_missing(fragment, anchors)


def is_missing_in_markdown(fragment: str, anchors: Container[str]) -> bool:
    """As `is_missing`, for a file as GitHub shows it: it prefixes each id, and also tries a fragment in lower case."""
    spellings = (fragment, fragment.removeprefix("user-content-"), unquote(fragment).lower())
    return all(is_missing(spelling, anchors) for spelling in spellings)
