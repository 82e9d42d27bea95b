"""What `upgrade-insecure-requests` makes of a page's links (W3C, "Upgrade Insecure Requests", 4.1)."""

from contextlib import suppress

from crawlkit import urls
from crawlkit.urls.link import LOADED, UPGRADED, Link


def upgrade(links: list[Link], page_url: str, base: str, codec: str) -> None:
    """Send to https what the page loads, and its links to its own host. The links are not resolved yet."""
    for link in links:
        if link.flags & LOADED:
            link.flags |= UPGRADED
        start = urls.trim(link.url)[:5].lower()
        if start == "http:" or (base.startswith("http:") and not start.startswith("#")):
            with suppress(ValueError):
                url = urls.resolve(link.url, base, codec).url
                applies = link.flags & LOADED or urls.site(url) == urls.site(page_url)
                # Browsers trust this machine as it is.
                if applies and url.startswith("http:") and not urls.is_loopback(urls.hostname(url)):
                    link.url = "https" + urls.join(link.url, base, codec).removeprefix("http")
