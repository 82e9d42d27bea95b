"""A start URL that leads to a sign-in page, although the crawl has credentials."""

from scrapy.http import Response

from crawlkit import urls
from crawlkit.auth.session_requests import SessionClient, SessionError, public, redirect_target
from crawlkit.core.plan import Plan
from crawlkit.parsing.session_signs import Sign, is_for_signing_in
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.outcomes import REDIRECT_STATUSES

_FEW_LINKS = 10


def is_turned_away(plan: Plan, queued: QueuedUrl, response: Response, sign: Sign | None) -> bool:
    """Tell whether a start URL has led to a sign-in page.

    Of `urls_file`, the first URL stands for all, unless it is meant to redirect.
    """
    start, url = queued.start, queued.url
    if start is None or sign is None or sign > Sign.PASSWORD_FIELD or plan.starts.get(start):
        return False
    if is_for_signing_in(start) or not (start in plan.options.url or start == next(iter(plan.starts))):
        return False
    if sign is Sign.REFUSED:
        return response.status in REDIRECT_STATUSES
    # A home page in the visitor's language may have a box to sign in with, too.
    is_only_a_form = "?" in url or response.body.lower().count(b"<a ") <= _FEW_LINKS
    is_elsewhere = urls.site(url).removeprefix("www.") != urls.site(start).removeprefix("www.")
    return (is_elsewhere or urls.path(url).rstrip("/") != urls.path(start).rstrip("/")) and is_only_a_form


async def look_ahead(client: SessionClient, queued: QueuedUrl, response: Response) -> None:
    """Follow a start URL's redirect to its end.

    Single sign-on may pass through its service and come back with a session. Raises `SessionError` if not.
    """
    target = redirect_target(queued.url, response)
    if target and (landing := await client.check(queued.url)) and client.good_sign_of(landing):
        return
    raise SessionError(
        f"{queued.start} redirects to the sign-in page {public(target or queued.url)}, "
        "so the credentials were not accepted"
    )
