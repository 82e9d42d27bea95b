"""Finds hosts that lack the usual security headers."""

from collections.abc import Iterator

import orjson

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Missing security headers",
    severity="info",
    place="host",
    meaning="The host does not send HSTS, a content security policy or nosniff",
    reason="Browsers then do less to protect visitors from interception and injected scripts",
    advice="Add the headers in the server's or the CDN's settings",
    group="delivery",
    rank=31,
    reads="markup",
    rests_on="site",
)
def missing_security_header(context: CheckContext) -> Iterator[Problem]:
    """A host's first page lacks `Strict-Transport-Security` (over https), `Content-Security-Policy` (a meta tag counts)
    or `X-Content-Type-Options: nosniff`. Not for `folder`.
    """
    if not context.input.is_live:
        return
    for url, missing, absent in context.first_of_each_host("is_html", "absent_headers, absent"):
        names = orjson.loads(missing or "[]")
        if "csp" not in orjson.loads(absent or "[]"):
            names = [name for name in names if name != "Content-Security-Policy"]
        if names:
            yield Problem(url, f"{urls.site(url)} does not send {', '.join(names)}")
