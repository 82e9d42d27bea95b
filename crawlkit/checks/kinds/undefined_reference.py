"""Finds references that did not become links."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.urls.link import UNCHECKED, UNDEFINED

_MESSAGES = {"reference": "no definition has this label", "role": "Sphinx found no target, and left it as text"}


@Check(
    title="Undefined references",
    severity="warning",
    place="link",
    meaning="The reference did not become a link",
    reason="Readers see plain text or brackets where a link was meant",
    advice="Correct the label, or define it",
    rank=9,
)
def undefined_reference(context: CheckContext) -> Iterator[Problem]:
    """Markdown has `[text][label]` and no definition of the label, or Sphinx left a `:doc:`, `:ref:`, `:numref:`,
    `:term:` or `:download:` unresolved in a built page. `url` is the label, or the text that Sphinx shows.
    """
    query = "SELECT id, written, tag FROM link WHERE flags & ? = ?"
    for link_id, label, tag in context.query(query, UNDEFINED | UNCHECKED, UNDEFINED):
        yield Problem(label, _MESSAGES[tag], internal=True, link_ids=[link_id])
