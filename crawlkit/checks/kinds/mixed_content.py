from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext, by_text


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
    if context.reader.has_https_page():
        for url, link_ids in by_text(_http_assets(context)).items():
            message = "loaded over http by an https page"
            yield Problem(url, message, url in context.scope, link_ids=link_ids, only_on_https=True)


def _http_assets(context: CheckContext) -> Iterator[tuple[int, str]]:
    """A browser also blocks an https asset at the first hop that goes down to http."""
    yield from context.reader.http_asset_links()
    for link_id, target_id in context.reader.redirected_asset_links():
        hops = map(context.topology.url, context.topology.chain(target_id)[0])
        if insecure := next((url for url in hops if url.startswith("http:")), None):
            yield link_id, insecure
