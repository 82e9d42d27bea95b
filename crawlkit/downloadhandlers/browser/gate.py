"""Which of a page's requests may be sent, and telling the user of those that may not."""

from typing import TYPE_CHECKING

from crawlkit import urls
from crawlkit.auth.action_signs import pattern_of
from crawlkit.frontier.robots_files import ForbiddenError
from crawlkit.urls.outcomes import Fault, FetchError

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_READING_METHODS = ("GET", "HEAD")
_MOST_NOTICES = 10  # of each kind


class Gate:
    def __init__(self, crawl: "SiteCrawl") -> None:
        self._scope, self._notices = crawl.scope, crawl.notices
        self._options, self._actions = crawl.options, crawl.actions
        self._told: dict[str, set[str]] = {}

    def admits(self, url: str, method: str, page: str) -> bool:
        """Under `stay_under` a page's scripts are seldom in its folder, so its whole host is open to it."""
        site = urls.site(url)
        if not (site == urls.site(page) or url in self._scope or self._options.check_external):
            self.tell("scope", site, f"what pages ask of {site} is not loaded; check_external=true loads it")
            return False
        if method not in _READING_METHODS:
            self.tell("method", site, f"a script's {method} to {url} is not sent, since a crawl only reads")
            return False
        if self._actions.forbids(url):
            pattern = pattern_of(url)
            self.tell("action", pattern, f"{pattern} is not loaded, as it may change something; see allow_actions")
            return False
        return True

    def failed(self, url: str, error: Exception) -> None:
        site = urls.site(url)
        cause = error.file.failure if isinstance(error, ForbiddenError) else error
        if isinstance(cause, FetchError) and cause.kind == Fault.PRIVATE:
            self.tell("private", site, f"{site} has a private address; private_hosts=true lets pages load from it")
        elif isinstance(error, ForbiddenError):
            self.tell("robots", site, f"{url} is not loaded, so pages may lack links: {error}")
        elif isinstance(error, FetchError):
            self.tell("failure", site, f"{url} could not be loaded, so pages may lack links: {error}")

    def tell(self, kind: str, subject: str, message: str) -> None:
        """Give one notice for each subject, and only so many of a kind."""
        told = self._told.setdefault(kind, set())
        if subject not in told and len(told) < _MOST_NOTICES:
            told.add(subject)
            self._notices.add(f"render: {message}")
