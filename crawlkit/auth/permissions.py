"""Which links a crawl that carries credentials may follow: those that its user has allowed."""

from crawlkit import urls
from crawlkit.auth.credentials import Credentials, trusted_origins
from crawlkit.auth.visit import VisitPattern, allows
from crawlkit.core.plan import Plan
from crawlkit.core.scope import CrawlScope
from crawlkit.items import LinkBatch
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.urls.link import LOADED, NO_TARGET, REDIRECT, REFRESH


class Permissions:
    """Applies `visit` and `read_only`. `Actions` is the second guard."""

    def __init__(self, plan: Plan, scope: CrawlScope) -> None:
        self._scope = scope
        options = self._options = plan.options
        self.are_needed = plan.is_crawl and options.has_credentials and plan.input.is_live and not options.read_only
        self._patterns = list(map(VisitPattern, options.visit))
        starts = plan.starts if self.are_needed else ()
        self._start_origins = {origin for url in starts for origin in trusted_origins(url)}
        self._host_headers = Credentials(starts, {}, None, {}, options.host_headers)

    def allow_link(self, url: str) -> bool:
        """Tell whether a link that a visitor would have to click may be followed."""
        return not (self.are_needed and self._is_signed_in_at(url)) or allows(self._patterns, url)

    def allow(self, queued: QueuedUrl) -> bool:
        """Tell whether an entry of the frontier may be requested."""
        if not self.are_needed or queued.needs_no_permission or queued.start or queued.again:
            return True
        return queued.role != Role.PAGE or self.allow_link(queued.url)

    def not_needed_for(self, batch: LinkBatch, parent: QueuedUrl | None) -> set[str]:
        """Return the URLs of a batch that are sitemap entries, redirects, or what a browser loads by itself."""
        if not self._options.has_credentials:
            return set()
        if batch.sitemap_id:
            return set(batch.undecided)
        if parent and not (parent.internal or parent.needs_no_permission or self._is_signed_in_at(parent.url)):
            return set()  # nobody has allowed this link to another site, so its redirect leads in like a link
        unclicked = LOADED | REDIRECT | REFRESH
        return {link.url for link in batch.links if link.flags & unclicked and not link.flags & NO_TARGET}

    def _is_signed_in_at(self, url: str) -> bool:
        """Tell whether the URL is the site's. Under `stay_under`, credentials also reach what is out of scope."""
        if urls.origin(url) not in self._start_origins and url not in self._scope:
            return False
        return self._options.has_site_credentials or bool(self._host_headers.apply(url, []))
