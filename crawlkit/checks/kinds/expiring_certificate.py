"""Finds certificates that are about to expire."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Expiring certificates",
    severity="error",
    place="host",
    meaning="The host's TLS certificate is about to expire",
    reason="Browsers will then refuse the whole site",
    advice="Renew the certificate, and find out why that did not happen by itself",
    group="delivery",
    rank=0,
    limit=14,
    unit="days",
    rests_on="site",
)
def expiring_certificate(context: CheckContext) -> Iterator[Problem]:
    """The certificate of a host in scope expires within this time. `url` is the host's first URL."""
    now = datetime.now(UTC)
    for url, seconds in context.first_of_each_host("certificate_expiry NOTNULL", "certificate_expiry"):
        expiry = datetime.fromtimestamp(seconds, UTC)
        if (expiry - now) / timedelta(days=1) <= context.limits["expiring_certificate"]:
            verb = "expires" if expiry > now else "expired"
            yield Problem(url, f"the certificate of {urls.site(url)} {verb} on {expiry:%Y-%m-%d}")
