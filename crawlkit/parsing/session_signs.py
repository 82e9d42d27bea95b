"""What a response shows of whether its visitor is signed in."""

import re
from enum import IntEnum
from urllib.parse import parse_qsl, unquote

from crawlkit import urls
from crawlkit.auth.action_signs import signs_out, words
from crawlkit.parsing.trees import parse

_SIGN_IN = re.compile("(?:log|sign)(?:in|on)|anmelden|connexion|inloggen|iniciarsesi[oó]n")
_SERVICE = re.compile("auth|authenticate|authorize|oauth2?|oidc|saml2?|sso|idp|accounts|login|signin")
_EXTENSION = re.compile(r"\.\w+$")
_WORTH_A_LOOK = re.compile("log|sign|sess|sesi|meld|nexion", re.IGNORECASE)
_LONGEST_TEXT = 40


class Sign(IntEnum):
    """What shows whether we are signed in, from the plainest sign that we are not to the plainest that we are."""

    REFUSED = 0  # a 401, a 403, or a redirect to a sign-in page
    PASSWORD_FIELD = 1
    SIGN_IN_LINK = 2
    NONE = 3
    SIGN_OUT_LINK = 4


def sign_of_page(html: str) -> Sign:
    """The sign that a page's links and forms give."""
    tree = parse(html)
    has_sign_in_link = False
    for node in tree.select("a,button,form,meta[http-equiv=refresh i]"):
        target = node.attr("href") or node.attr("action") or node.attr("content") or ""
        text = node.text.strip()[:_LONGEST_TEXT]
        if _WORTH_A_LOOK.search(target + text):
            pieces = [*re.split("[/?&=#]", target), text]
            if any(map(signs_out, pieces)):
                return Sign.SIGN_OUT_LINK
            has_sign_in_link = has_sign_in_link or any(map(_signs_in, pieces))
    if tree.select_one("input[type=password i]"):
        return Sign.PASSWORD_FIELD
    return Sign.SIGN_IN_LINK if has_sign_in_link else Sign.NONE


def is_for_signing_in(url: str) -> bool:
    """Whether a URL looks like that of a sign-in page or service."""
    segments = [unquote(segment.partition(";")[0]) for segment in urls.path(url).split("/")]
    query = dict(parse_qsl(url.partition("?")[2]))
    if "SAMLRequest" in query or {"client_id", "redirect_uri"} <= query.keys():
        return True
    is_service = query and any(map(_SERVICE.fullmatch, [urls.hostname(url).partition(".")[0], *segments]))
    named = [*segments, *(value for value in query.values() if "/" not in value)]
    return bool(is_service) or any(map(_signs_in, named)) or segments[-2:] in (["session", "new"], ["sessions", "new"])


def _signs_in(name: str) -> bool:
    """Whether a name stands for signing in, as `login`, `sign_in`, `wp-login.php` and `Special:UserLogin` do."""
    found = words(_EXTENSION.sub("", name.rpartition(":")[2]))
    return any(_SIGN_IN.fullmatch("".join(each)) for each in (found, found[1:]))
