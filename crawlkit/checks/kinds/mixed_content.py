"""Finds http assets on https pages."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.urls.link import LOADED, UPGRADED

_HTTP_ASSETS = f"""SELECT link.id, url FROM link CROSS JOIN url ON url.id = target_id
                   WHERE flags & {LOADED} AND url GLOB 'http:*'"""
_REDIRECTED_ASSETS = f"""SELECT link.id, target_id FROM link CROSS JOIN answer ON url_id = target_id
                         CROSS JOIN url ON url.id = target_id
                         WHERE flags & {LOADED | UPGRADED} = {LOADED} AND redirect_id NOTNULL AND url GLOB 'https:*'"""


@Check(
    title="Mixed content",
    severity="error",
    place="link",
    meaning="An https page loads an http asset",
    reason="Browsers block the asset, or warn that the page is not secure",
    advice="Load the asset over https",
    rank=6,
)
def mixed_content(context: CheckContext) -> Iterator[Problem]:
    """An https page loads an http asset, directly or through a redirect. `url` is the asset."""
    if not any(context.query("SELECT 1 FROM url JOIN answer ON url_id = id WHERE url GLOB 'https:*' AND internal")):
        return
    for link_id, url in _http_assets(context):
        message = "loaded over http by an https page"
        yield Problem(url, message, internal=url in context.scope, link_ids=[link_id], only_on_https=True)


def _http_assets(context: CheckContext) -> Iterator[tuple[int, str]]:
    """Yield link ids and http URLs. A browser also blocks an https asset at the first hop that goes down to http."""
    yield from context.query(_HTTP_ASSETS)
    for link_id, target_id in context.query(_REDIRECTED_ASSETS):
        hops = map(context.url, context.route(target_id, refreshes=False))
        if insecure := next((url for url in hops if url.startswith("http:")), None):
            yield link_id, insecure
