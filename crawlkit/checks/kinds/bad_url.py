from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext, by_text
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
    for written, link_ids in by_text(context.reader.malformed_links()).items():
        if meant := with_scheme_corrected(written):
            yield Problem(written, "the scheme is misspelt", link_ids=link_ids, suggestion=meant, certain=True)
        else:
            message = "names a file on its author's disk" if names_a_local_file(written) else "not a valid URL"
            yield Problem(written, message, link_ids=link_ids)
