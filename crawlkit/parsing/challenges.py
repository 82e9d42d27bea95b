"""Telling a firewall's bot challenge, which says nothing about the page behind it, from the site's own response."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

# Header, in title case -> the firewall, and the values that label a challenge or a block. None: any value.
_LABELS: dict[bytes, tuple[str, tuple[bytes, ...] | None]] = {
    b"Cf-Mitigated": ("Cloudflare", None),
    b"X-Amzn-Waf-Action": ("AWS WAF", (b"challenge", b"captcha", b"block")),
    b"X-Vercel-Mitigated": ("Vercel", None),
    b"Sg-Captcha": ("SiteGround", None),
    b"X-Dd-B": ("DataDome", None),
}
# Firewall, a word of its own, and the markup around it. Several firewalls also put scripts of theirs in
# ordinary pages, and an article may quote any of this as text, so the markup is that of the challenge alone.
_MARKUP = [
    (name, word, re.compile(markup))
    for name, word, markup in (
        ("Cloudflare", b"_cf_chl_opt", rb"<script[^<]{0,200}window\._cf_chl_opt\s*="),
        ("Cloudflare", b"cf-browser-verification", rb'<div class="cf-browser-verification'),
        ("AWS WAF", b"gokuProps", rb"<script[^<]{0,1000}window\.gokuProps\s*="),
        ("Akamai", b"sec-if-cpt", rb'<div id="sec-if-cpt-container"'),
        ("Akamai", b"bm-verify", rb"<meta http-equiv=.refresh[^<>]{0,2000}bm-verify="),
        ("Anubis", b"anubis_", rb'<script id="anubis_challenge"'),
        ("DataDome", b"captcha-delivery.com", rb'<script[^<>]{0,200}src="https://ct\.captcha-delivery\.com/'),
        ("DDoS-Guard", b"ddos-guard/", rb"<script[^<>]{0,200}/\.well-known/ddos-guard/js-challenge"),
        ("Fastly", b"/_fs-ch-", rb"<title>Client Challenge</title>"),
        ("HUMAN", b"px-captcha", rb'<meta name="description" content="px-captcha"'),
        ("Imperva", b"_Incapsula_Resource", rb'<iframe[^<>]{0,200}src="/_Incapsula_Resource\?'),
        (
            "Imperva",
            b"_Incapsula_Resource",
            rb'<script[^<>]{0,200}src="/_Incapsula_Resource\?[^<]{0,400}</script>\s*<body>\s*</body>',
        ),
        ("Imperva", b"Pardon Our Interruption", rb"<title>Pardon Our Interruption(?:\.\.\.)?</title>"),
        ("Imunify360", b"wsidchk", rb"<title>One moment, please\.\.\.</title>"),
        ("Imunify360", b"wsidchk", rb'<form id="wsidchk-form"'),  # its title may be in another language
        ("SiteGround", b"sgcaptcha", rb"<meta http-equiv=.refresh[^<>]{0,200}/\.well-known/sgcaptcha/"),
        ("Sucuri", b"sucuri_cloudproxy_js", rb"<script>[^<]{0,200}sucuri_cloudproxy_js="),
    )
]
_ANY_MARKUP = re.compile(b"|".join(markup.pattern for _, _, markup in _MARKUP))  # one pass, from `<` to `<`
LARGEST_CHALLENGE = 32_768  # with a 2xx status


def bot_challenge(status: int, headers: Mapping[bytes, Sequence[bytes]], body: bytes = b"") -> str | None:
    """The name of the firewall that answered in the site's place, if one did. Header names are in title case.

    Without the body, only a challenge that is labelled in a header is known.
    """
    for header, (name, values) in _LABELS.items():
        if (given := headers.get(header)) and (values is None or given[-1].strip().lower() in values):
            return name
    if status == 429 and b"X-Kpsdk-Ct" in headers:  # which it also sends with pages that it lets through
        return "Kasada"
    if status in (404, 410) or (status < 300 and len(body) > LARGEST_CHALLENGE):
        return None
    return _challenge_in(body[: 4 * LARGEST_CHALLENGE])


@lru_cache(maxsize=64)  # the host's health and the page's outcome both look at each response
def _challenge_in(start: bytes) -> str | None:
    if not _ANY_MARKUP.search(start):
        return None
    return next((name for name, word, markup in _MARKUP if word in start and markup.search(start)), None)
