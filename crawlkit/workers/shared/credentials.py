"""Keeping credentials out of Redis, along with every body that was fetched with them."""

import re
from collections.abc import Collection

from scrapy import Request

from crawlkit.errors import OptionError
from crawlkit.options import Options

# Any other header may be a key that a setting or a middleware has added.
_PUBLIC_HEADER = re.compile("accept(-.*)?|cache-control|dnt|from|if-.*|pragma|range|referer|user-agent")
_FROM_JAR = "crawlkit_cookie_names"  # in meta: the cookies that the middleware has added


def refuse_signed_in_bodies(options: Options, needs_bodies: bool) -> None:
    """Raise `OptionError` if workers could help only by passing signed-in pages through Redis."""
    if options.keeps_session:
        cause = "login" if options.login else "cookies_file"
    elif options.has_credentials and options.render:
        cause = "both credentials and render"
    elif options.has_credentials and needs_bodies:
        cause = "both credentials and code that needs each page's body, such as on_page, a rule or the HTTP cache,"
    else:
        return
    raise OptionError(
        f"redis_url: a crawl with {cause} cannot be shared, because signed-in pages would pass through Redis; "
        "leave out redis_url and crawl_id, and use workers for the cores of one machine"
    )


class CredentialGuard:
    """Tells the requests that may go through Redis, and whose responses may, from those that stay with the lead."""

    def __init__(self, options: Options) -> None:
        # Once the site has been shown a credential, any cookie that it sets may stand for it.
        self._cookies_are_secret = options.has_credentials

    def is_public(self, request: Request, known_headers: Collection[str] = ()) -> bool:
        """Whether a request holds no credential. `known_headers`, in lower case, came from a worker's page."""
        names = {name.decode("latin-1").lower() for name in request.headers} - set(known_headers)
        has_userinfo = "@" in request.url.split("/", 3)[2]
        has_key = not all(map(_PUBLIC_HEADER.fullmatch, names - {"cookie"}))
        if has_userinfo or has_key or request.body or _has_given_cookie(request):
            self._cookies_are_secret = True
            return False
        return not ("cookie" in names and self._cookies_are_secret)


def _has_given_cookie(request: Request) -> bool:
    """Whether a request has a cookie that the site did not set in this crawl."""
    sent = sum(header.count(b";") + 1 for header in request.headers.getlist("Cookie"))
    return bool(request.cookies) or sent > len(request.meta.get(_FROM_JAR, ()))
