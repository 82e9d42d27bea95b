"""The paths that Netlify, Vercel and Cloudflare serve themselves, so that no file of a built site is behind them."""

import re
from urllib.parse import parse_qs

from crawlkit import urls

_PREFIXES = ("/.netlify/", "/_vercel/", "/.well-known/vercel/", "/cdn-cgi/")
_IMAGE_SERVICES = ("/.netlify/images", "/_vercel/image")
_CLOUDFLARE_IMAGE = re.compile(r"/cdn-cgi/image/[^/]+/(.+)")


def is_hosts_own(path: str) -> bool:
    return path.startswith(_PREFIXES)


def source_image(url: str) -> str | None:
    """Return the URL of the image that a host's image service is asked to scale."""
    path = urls.path(url)
    if match := _CLOUDFLARE_IMAGE.fullmatch(path):
        written = match[1]
    elif path.removesuffix("/") in _IMAGE_SERVICES:
        written = parse_qs(url.partition("?")[2]).get("url", [""])[0]
    else:
        return None
    return urls.identity(written, urls.origin(url) + "/") if written else None
