"""Finds links that a browser cannot follow."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.urls.link import MALFORMED, UNCHECKED, UNDEFINED
from crawlkit.urls.mistyped import names_a_local_file, with_scheme_corrected


@Check(
    title="Malformed links",
    severity="error",
    place="link",
    meaning="The link cannot be parsed",
    reason="A browser cannot follow it",
    advice="Correct the address",
    rank=2,
    fails="always",
    fix="spelling",
)
def bad_url(context: CheckContext) -> Iterator[Problem]:
    """A link or a `Location` cannot be parsed, names a file on its author's disk, or has a misspelt `http` or `https`.
    `url` is the link as written.
    """
    query = "SELECT id, written FROM link WHERE flags & ? = ?"
    for link_id, written in context.query(query, MALFORMED | UNCHECKED | UNDEFINED, MALFORMED):
        if meant := with_scheme_corrected(written):
            message = "the scheme is misspelt"
        elif names_a_local_file(written):
            message = "names a file on its author's disk"
        else:
            message = "not a valid URL"
        yield Problem(written, message, internal=True, link_ids=[link_id], suggestion=meant, certain=True)
