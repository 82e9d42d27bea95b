import re
from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext, by_text
from crawlkit.checks.kinds.redirect import is_left_by_script
from crawlkit.text import counted
from crawlkit.urls.link import REDIRECT
from crawlkit.urls.outcomes import Meaning, Reason
from crawlkit.urls.scope import is_outside_mount


@Check(
    title="Broken links",
    severity="error",
    place="link",
    meaning="The link leads to an error or to no answer",
    reason="Visitors and search engines reach a dead end",
    advice="Correct or remove the link, or redirect the URL to a live page",
    rank=1,
    rests_on="response",
    judged_by=("verify_tls",),
    hides_others=True,
    has_grace=True,
    fails="always",
    fix="target",
)
def broken(context: CheckContext) -> Iterator[Problem]:
    """A 4xx or 5xx that is not `unverified`; a DNS, connection or TLS failure; a timeout in scope; a cut-off body; a
    redirect with no `Location`; an image, script or stylesheet that answers with a web page; a relative link that
    leaves the path where `folder` is published. For a loop, or more than `max_redirects` hops, `url` is the first URL.
    """
    escaped = _leaving_the_mount(context)
    for answer, targets in context.failures():
        has_no_location = answer.meaning is Meaning.GOOD and answer.error
        if answer.meaning in (Meaning.DEAD, Meaning.TROUBLE) or has_no_location:
            has_escaped = bool(escaped.pop(answer.url, None))
            gone = has_escaped or (answer.internal and answer.status in (404, 410))
            yield Problem(answer.url, answer.describe(), answer.internal or has_escaped, targets, wants_suggestion=gone)
    for url, link_ids in escaped.items():
        message = f"outside {urls.path(context.scope.mount or url)}, where the folder is published"
        yield Problem(url, message, link_ids=link_ids, wants_suggestion=True)
    limit = context.options.max_redirects
    for first, chain, loops in context.chains():
        # A router changes the address without a request, and a script may remember that it has been here.
        if loops and any(is_left_by_script(context, url_id) for url_id in chain):
            continue
        if loops:
            message = "redirect loop: " + " -> ".join(map(context.topology.url, chain))
            yield Problem(first.url, message, first.internal, [first.id])
        elif len(context.topology.chain(first.id)[0]) - 1 > limit:
            yield Problem(first.url, f"more than {counted(limit, 'redirect')}", first.internal, [first.id])
    yield from _pages_in_place_of_assets(context)


def _leaving_the_mount(context: CheckContext) -> dict[str, list[int]]:
    """A full URL on the folder's host may mean a neighbouring site, but a relative link was meant to stay inside."""
    mount = context.scope.mount
    if not mount or urls.path(mount) == "/":
        return {}
    query = """SELECT link.id, url, written FROM link JOIN url ON url.id = target_id
               WHERE NOT flags & ? AND coalesce(skipped, ?) = ?"""
    links = context.query(query, REDIRECT, Reason.EXTERNAL, Reason.EXTERNAL)
    return by_text(
        (link_id, url)
        for link_id, url, written in links
        if is_outside_mount(url, mount) and (urls.is_path_relative(written) or re.match(r"\s*/(?!/)", written))
    )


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
