from html import escape

import pytest

from crawlkit.parsing.challenges import bot_challenge

PAGES = [
    ("Cloudflare", "<title>Just a moment...</title><script>(function(){window._cf_chl_opt={cvId: '3'}})()</script>"),
    ("AWS WAF", '<script type="text/javascript">window.awsWafCookieDomainList = []; window.gokuProps = {};</script>'),
    ("Akamai", """<meta http-equiv="refresh" content="5; URL='/p?bm-verify=AAQ'" />"""),
    ("Anubis", '<script id="anubis_challenge" type="application/json">{}</script>'),
    ("DataDome", '<script data-cfasync="false" src="https://ct.captcha-delivery.com/c.js"></script>'),
    ("Fastly", '<link href="/_fs-ch-1T1w/assets/styles.css" rel="stylesheet" /><title>Client Challenge</title>'),
    ("Imperva", '<iframe id="main-iframe" src="/_Incapsula_Resource?CWUDNSAI=23"></iframe>'),
    ("Imperva", '<script src="/_Incapsula_Resource?SWJIYLWA=5074">\n</script>\n<body>\n</body></html>'),
    ("Imperva", "<noscript><title>Pardon Our Interruption</title></noscript>"),
    ("Imunify360", '<title>Einen Moment bitte...</title><form id="wsidchk-form" method="get"></form>'),
    ("SiteGround", '<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">'),
    ("Sucuri", "<script>var s={},u,c,sucuri_cloudproxy_js='',S='dz0i';</script>"),
]


@pytest.mark.parametrize(
    ("status", "header", "value", "firewall"),
    [
        (403, b"Cf-Mitigated", b"challenge", "Cloudflare"),
        (202, b"X-Amzn-Waf-Action", b"Challenge", "AWS WAF"),
        (405, b"X-Amzn-Waf-Action", b"captcha", "AWS WAF"),
        (200, b"X-Amzn-Waf-Action", b"allow", None),
        (429, b"X-Vercel-Mitigated", b"challenge", "Vercel"),
        (429, b"X-Kpsdk-Ct", b"token", "Kasada"),
        (200, b"X-Kpsdk-Ct", b"token", None),
        (503, b"Server", b"cloudflare", None),
    ],
)
def test_labels_in_headers(status, header, value, firewall):
    assert bot_challenge(status, {header: [value]}) == firewall


@pytest.mark.parametrize(("firewall", "html"), PAGES)
def test_a_challenge_is_known_by_its_markup_but_an_article_that_quotes_it_is_a_page(firewall, html):
    assert [bot_challenge(status, {}, html.encode()) for status in (200, 503)] == [firewall, firewall]
    assert bot_challenge(200, {}, f"<pre>{escape(html, quote=False)}</pre>".encode()) is None


@pytest.mark.parametrize(
    "script",
    ["/cdn-cgi/challenge-platform/scripts/jsd/main.js", "/_Incapsula_Resource?SWJIYLWA=719", "/_fs-ch-1T/challenge.js"],
)
def test_a_firewalls_script_in_an_ordinary_page_is_no_challenge(script):
    assert (
        bot_challenge(200, {}, f'<title>Shop</title><script src="{script}"></script><body>Hats</body>'.encode()) is None
    )
