"""Getting a session: from `cookies_file`, or by sending the form at `login_url`."""

import math
import time
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from scrapy import Request
from scrapy.http import HtmlResponse
from scrapy.http.request import NO_CALLBACK

from crawlkit import urls
from crawlkit.auth.cookiejar import CookieJar
from crawlkit.auth.cookies_file import SavedCookie
from crawlkit.auth.credentials import trusted_origins
from crawlkit.auth.session_requests import SessionAnswer, SessionClient, SessionError, public
from crawlkit.parsing.session_signs import Sign
from crawlkit.text import status_text

_FORM_TYPE = "application/x-www-form-urlencoded"


def load_cookies(jar: CookieJar, saved: Iterable[SavedCookie], starts: Iterable[str]) -> None:
    for cookie in saved:
        host = f"[{cookie.domain}]" if cookie.domain.count(":") > 1 and "[" not in cookie.domain else cookie.domain
        parts = [f"{cookie.name}={cookie.value}", f"Path={cookie.path}"]
        if cookie.subdomains:
            parts.append(f"Domain={host}")
        if cookie.secure:
            parts.append("Secure")
        if 0 < cookie.expires < math.inf:
            parts.append(f"Max-Age={math.floor(cookie.expires - time.time())}")
        if home := urls.identity(f"https://{host}/"):
            jar.store(home, "; ".join(parts).encode().decode("latin-1"), pinned=True)
    hosts = sorted({urls.hostname(origin + "/").strip("[]") for url in starts for origin in trusted_origins(url)})
    if hosts and not any(f".{host}".endswith(f".{cookie.domain}") for cookie in jar for host in hosts):
        raise SessionError(f"cookies_file: it has no cookie for {hosts[0]}, or they have expired")


async def send_form(client: SessionClient, login_url: str, fields: Mapping[str, str]) -> SessionAnswer:
    """Sign in, and return the page that this leads to. Raises `SessionError`."""
    page = await client.step(Request(login_url, NO_CALLBACK))
    form = _form_with(fields, page)
    if form is None:
        raise SessionError(f"login: {_why_no_form(page)}")
    before = _values(client.jar)
    landing = await client.step(_submission(form, fields, page))
    if problem := _why_it_failed(client, landing, fields, got_cookies=_values(client.jar) != before):
        raise SessionError(f"login: signing in at {public(page.url)} failed: {problem}")
    for cookie in client.jar:
        cookie.pinned = True
    return landing


def _forms(page: SessionAnswer) -> list[Any]:
    return list(page.response.xpath("//form")) if isinstance(page.response, HtmlResponse) else []


def _names(form: Any) -> list[str]:
    return list(form.xpath("(.//input | .//select | .//textarea | .//button)/@name").getall())


def _form_with(fields: Mapping[str, str], page: SessionAnswer) -> Any:
    """Find the form that has the fields.

    A form for new accounts has the same fields, and more: the smallest is the one for signing in.
    """
    fitting = [form for form in _forms(page) if fields.keys() <= set(_names(form))]
    return min(fitting, key=lambda form: len(form.css("input[type=password], input[type=email]")), default=None)


def _why_no_form(page: SessionAnswer) -> str:
    forms = [", ".join(dict.fromkeys(names)) for form in _forms(page) if (names := _names(form))]
    if forms:
        return f"no form at {public(page.url)} has all of the given fields; its forms have: {'; '.join(forms)}"
    if page.response.status != 200:
        return f"{public(page.url)} answered {status_text(page.response.status)}"
    return f"{public(page.url)} has no form; if a script builds it, sign in with a browser and use cookies_file"


def _submission(form: Any, fields: Mapping[str, str], page: SessionAnswer) -> Request:
    from form2request import form2request

    assert isinstance(page.response, HtmlResponse)
    if form.attrib.get("method", "").strip().lower() != "post":
        raise SessionError(
            f"login: the form at {public(page.url)} is not sent by POST, which would put the password in a URL; "
            "sign in with a browser and use cookies_file"
        )
    filled = form2request(form, dict(fields), method="POST", enctype=_FORM_TYPE)
    target = urls.identity(filled.url)
    if target is None or (page.url.startswith("https:") and not target.startswith("https:")):
        raise SessionError(f"login: the form at {public(page.url)} is not sent to an https URL")
    charset = "utf-8" if "utf-8" in form.attrib.get("accept-charset", "").lower() else page.response.encoding
    pairs = parse_qsl(filled.body.decode(), keep_blank_values=True)
    body = urlencode(pairs, encoding=charset, errors="xmlcharrefreplace")
    headers = {"Content-Type": _FORM_TYPE, "Origin": urls.origin(page.url), "Referer": urls.referrer(page.url, target)}
    return Request(target, NO_CALLBACK, "POST", headers, body)


def _why_it_failed(
    client: SessionClient, landing: SessionAnswer, fields: Mapping[str, str], got_cookies: bool
) -> str | None:
    """Say why signing in has failed, if it has.

    The page that a good password is sent on to may well be missing, so an error there is no failure.
    """
    status = landing.response.status
    sign = client.sign_of(landing.url, landing.response)
    if sign is Sign.SIGN_OUT_LINK:
        return None
    if status >= 400 and not (landing.was_redirected and got_cookies):
        return f"the site answered {status_text(status)}"
    if _form_with(fields, landing) is not None:
        return "the form came back; check the values in login"
    if landing.was_redirected and client.is_sign_in_page(landing.url):
        return f"it leads to {public(landing.url)}; if there is a second step, use cookies_file"
    if not any(client.jar) or (sign is Sign.SIGN_IN_LINK and not got_cookies):
        return "the site set no cookie; check the values in login"
    return None


def _values(jar: CookieJar) -> set[tuple[str, str]]:
    return {(cookie.name, cookie.value) for cookie in jar}
