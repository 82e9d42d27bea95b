"""Which URLs a crawl that carries credentials must not request, since that may change something."""

import re
from collections.abc import Iterable

from crawlkit.auth import action_signs as actions
from crawlkit.core.plan import Plan
from crawlkit.items import LinkBatch
from crawlkit.urls.link import CONFIRMED, NO_TARGET, OTHER_METHOD, Link
from crawlkit.urls.outcomes import Reason


class Actions:
    """Knows the URLs that look as if they act. The frontier asks, and so does `CredentialsMiddleware`."""

    def __init__(self, plan: Plan) -> None:
        self.are_avoided = plan.is_crawl and plan.options.has_credentials
        self._typed = set(plan.options.url)
        self._allowed = list(map(re.compile, plan.options.allow_actions))
        self._barred: set[str] = set()  # those whose URL does not show it

    def forbids(self, url: str) -> bool:
        if not self.are_avoided:
            return False
        if url in self._barred or actions.acts(url):
            return not self._is_allowed(url)
        return False

    def judge(self, batch: LinkBatch) -> None:
        """Reject the links that look as if they act.

        A link marked DELETE often has the URL of the record's own page, which an unmarked link may lead to.
        """
        if self.are_avoided:
            links = [link for link in batch.links if not link.flags & NO_TARGET]
            self.note(links)
            plain = {link.url for link in links if not link.flags & OTHER_METHOD}
            for url in list(batch.undecided):
                if self.forbids(url) or not (url in plain or self._is_allowed(url)):
                    batch.reject(url, Reason.ACTION)

    def note(self, links: Iterable[Link]) -> None:
        """Bar the URLs that a confirmation or a link's text gives away, whatever other links lead to them."""
        for link in links:
            is_marked = link.flags & CONFIRMED or actions.text_acts(link.text, link.url)
            if is_marked and not link.flags & OTHER_METHOD and not actions.acts(link.url):
                self._barred.add(link.url)

    def _is_allowed(self, url: str) -> bool:
        return url in self._typed or any(pattern.search(url) for pattern in self._allowed)
