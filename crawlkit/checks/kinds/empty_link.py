"""Finds links with no text or label."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.text import listed


@Check(
    title="Links without text",
    severity="warning",
    place="page",
    meaning="A link has no text or label",
    reason="Screen readers and search engines cannot tell where it leads",
    advice="Give the link text, an aria-label, or an image with alt text",
    group="links",
    rank=29,
    reads="markup",
)
def empty_link(context: CheckContext) -> Iterator[Problem]:
    """A link that is not hidden has no text, no `title` or ARIA label, and no image with `alt` text. `url` is the page,
    and `found_on` has the links.
    """
    for page_id, url, links, link_ids in context.textless_links("empty_links", "a", "id NOT IN view_page"):
        message = f"no text or label on the link to {listed([repr(link) for link in links])}"
        yield Problem(url, message, link_ids=link_ids, page_id=page_id)
