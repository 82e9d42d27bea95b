"""Finds dead links."""

import re
from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.inputs.host_paths import is_hosts_own
from crawlkit.text import counted
from crawlkit.urls.link import ASSET, NO_TARGET, REDIRECT
from crawlkit.urls.outcomes import Meaning, Reason
from crawlkit.urls.scope import is_outside_mount

_FROM_THE_ROOT = re.compile(r"\s*/(?!/)")
_SUSPECT_ASSETS = f"""SELECT link.id, target_id FROM link CROSS JOIN answer ON url_id = target_id
                      WHERE flags & {ASSET | NO_TARGET} = {ASSET}
                        AND (redirect_id NOTNULL OR content_type LIKE '%html%')"""
# Browsers do run a script, and show an image, that is only labelled as HTML.
# Another site's body is not read, so there any content counts.
_IS_WEB_PAGE = """SELECT 1 FROM answer WHERE url_id = ? AND status = 200 AND fault ISNULL
                  AND content_type IN ('text/html', 'application/xhtml+xml')
                  AND iif(internal, is_markup, content_length IS NOT 0)"""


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
    for response, ways in context.failures():
        has_no_location = response.meaning is Meaning.GOOD and response.error
        if response.meaning in (Meaning.DEAD, Meaning.TROUBLE) or has_no_location:
            has_escaped = bool(escaped.pop(response.url, None))
            is_gone = has_escaped or (response.internal and response.status in (404, 410))
            internal = response.internal or has_escaped
            why = context.host.why_missing(response.url) if context.host and is_gone else None
            message = why or response.describe()
            yield Problem(response.url, message, internal=internal, targets=ways, wants_suggestion=is_gone)
    for url, link_ids in escaped.items():
        message = f"outside {urls.path(context.scope.mount or url)}, where the folder is published"
        yield Problem(url, message, internal=True, link_ids=link_ids, wants_suggestion=True)
    yield from _endless_redirects(context)
    yield from _pages_in_place_of_assets(context)


def _leaving_the_mount(context: CheckContext) -> dict[str, list[int]]:
    """Give the relative links that leave the path where a folder is published, by their target.

    A full URL on the folder's host may mean a neighbouring site, but a relative link was meant to stay inside.
    """
    mount = context.scope.mount
    if not mount or urls.path(mount) == "/":
        return {}
    query = """SELECT link.id, url, written FROM link JOIN url ON url.id = target_id
               WHERE NOT flags & ? AND coalesce(skipped, ?) = ?"""
    link_ids: dict[str, list[int]] = {}
    for link_id, url, written in context.query(query, REDIRECT, Reason.EXTERNAL, Reason.EXTERNAL):
        is_relative = urls.is_path_relative(written) or _FROM_THE_ROOT.match(written)
        if is_relative and is_outside_mount(url, mount) and not is_hosts_own(urls.path(url)):
            link_ids.setdefault(url, []).append(link_id)
    return link_ids


def _endless_redirects(context: CheckContext) -> Iterator[Problem]:
    limit = context.options.max_redirects
    for first, chain, loops in context.chains():
        # A router changes the address without a request, and a script may remember that it has been here.
        if loops and any(map(context.is_left_by_script, chain)):
            continue
        if loops:
            yield Problem(first.url, "redirect loop: " + " -> ".join(map(context.url, chain)), targets=[first.id])
        elif len(context.route(first.id, refreshes=False)) - 1 > limit:
            yield Problem(first.url, f"more than {counted(limit, 'redirect')}", targets=[first.id])


def _pages_in_place_of_assets(context: CheckContext) -> Iterator[Problem]:
    """Yield the links that load a web page as an asset. One that a visitor clicks may well mean the page."""
    for link_id, target_id in context.query(_SUSPECT_ASSETS):
        end = context.route(target_id, refreshes=False)[-1]
        if any(context.query(_IS_WEB_PAGE, end)):
            how = "answers with a web page" if end == target_id else f"redirects to the page {context.url(end)}"
            message = f"{how}, where an image, script or stylesheet is expected"
            yield Problem(context.url(target_id), message, link_ids=[link_id])
