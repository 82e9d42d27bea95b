from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.outcomes import NO_ANSWER, Fault
from crawlkit.text import counted


@Check(
    title="Broken links",
    severity="error",
    place="link",
    meaning="The link leads to an error or to no answer",
    reason="Visitors and search engines reach a dead end",
    advice="Correct or remove the link, or redirect the URL to a live page",
    rank=1,
)
def broken(context: CheckContext) -> Iterator[Problem]:
    """A 4xx or 5xx that is not `unverified`; a DNS, connection or TLS failure; a timeout in scope; a cut-off body; a
    redirect with no `Location`; an image, script or stylesheet that answers with a web page.
    For a loop, or more than `max_redirects` hops, `url` is the first URL.
    """
    for answer, targets in context.failures():
        failed = answer.status == NO_ANSWER or (answer.status or 0) >= 400 or answer.error
        if failed and answer.fault != Fault.TOO_LARGE and not answer.is_unverified():
            gone = answer.internal and answer.status in (404, 410)
            yield Problem(answer.url, answer.describe(), answer.internal, targets, wants_suggestion=gone)
    limit = context.options.max_redirects
    for first, chain, loops in context.chains():
        if loops:
            message = "redirect loop: " + " -> ".join(map(context.topology.url, chain))
            yield Problem(first.url, message, first.internal, [first.id])
        elif len(context.topology.chain(first.id)[0]) - 1 > limit:
            yield Problem(first.url, f"more than {counted(limit, 'redirect')}", first.internal, [first.id])
    yield from _pages_in_place_of_assets(context)


def _pages_in_place_of_assets(context: CheckContext) -> Iterator[Problem]:
    """Only the links that load the URL are at fault. One that a visitor clicks may well mean the page."""
    link_ids: dict[int, list[int]] = {}
    for link_id, target_id in context.reader.asset_links():
        link_ids.setdefault(target_id, []).append(link_id)
    for target_id, loading in link_ids.items():
        end = context.topology.chain(target_id)[0][-1]
        if context.reader.is_web_page(end):
            asset = context.reader.answer(target_id)
            how = (
                "answers with a web page" if end == target_id else f"redirects to the page {context.topology.url(end)}"
            )
            message = f"{how}, where an image, script or stylesheet is expected"
            yield Problem(asset.url, message, asset.internal, link_ids=loading)
