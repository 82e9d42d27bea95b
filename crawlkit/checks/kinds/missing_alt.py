"""Finds images without alt text."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.checks.views import AUDITED
from crawlkit.text import listed


@Check(
    title="Images without alt text",
    severity="warning",
    place="page",
    meaning="An image has no alt attribute",
    reason="Blind visitors and search engines cannot tell what it shows",
    advice="Describe the image in alt, or give it an empty alt if it is decoration",
    group="content",
    rank=25,
    reads="markup",
)
def missing_alt(context: CheckContext) -> Iterator[Problem]:
    """An `img` has no `alt`. An empty `alt`, an ARIA label, a hidden image and a tracking pixel pass. `found_on` has
    the images.
    """
    for page_id, url, sources, link_ids in context.textless_links("images_without_alt", "img", AUDITED):
        names = listed([source or "(no src)" for source in sources])
        yield Problem(url, f"no alt attribute on {names}", link_ids=link_ids, page_id=page_id)
