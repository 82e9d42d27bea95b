from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext, by_text


@Check(
    title="Malformed links",
    severity="error",
    place="link",
    meaning="The link cannot be parsed",
    reason="A browser cannot follow it",
    advice="Correct the address",
    rank=2,
)
def bad_url(context: CheckContext) -> Iterator[Problem]:
    """A link or a `Location` cannot be parsed. `url` is the link as written."""
    for written, link_ids in by_text(context.reader.malformed_links()).items():
        yield Problem(written, "not a valid URL", link_ids=link_ids)
