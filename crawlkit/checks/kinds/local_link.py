"""Finds links to private hosts."""

from collections.abc import Iterator
from functools import lru_cache

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.urls.addresses import is_private_host
from crawlkit.urls.outcomes import Reason


@Check(
    title="Links to local addresses",
    severity="error",
    place="link",
    meaning="The link leads to a loopback or private host",
    reason="It works only on the author's machine or network",
    advice="Link to the public address",
    group="links",
    rank=8,
)
def local_link(context: CheckContext) -> Iterator[Problem]:
    """A link leads out of scope to a loopback or private address, or to a name under `.localhost`, `.local`,
    `.internal` or `.home.arpa`. `url` is the link's target.
    """
    own = {urls.site(context.url(url_id)) for url_id in context.starts}
    query = "SELECT url, skipped FROM url LEFT JOIN answer ON url_id = id WHERE NOT coalesce(internal, 0)"
    for url, skipped in context.query(query):
        is_local = skipped == Reason.PRIVATE or _is_local(urls.hostname(url))
        if is_local and urls.site(url) not in own and url not in context.scope:
            message = f"{urls.hostname(url)} is not on the public internet"
            yield Problem(url, message, internal=False, needs_referrer=True)


@lru_cache(4096)
def _is_local(host: str) -> bool:
    return is_private_host(host.strip("[]")) or host.endswith((".local", ".internal", ".home.arpa"))
