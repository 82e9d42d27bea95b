"""A site's not-found pages, as its answers to URLs that cannot exist have shown them."""

import re

from crawlkit import urls
from crawlkit.store.database import Database
from crawlkit.store.queued_url import Role
from crawlkit.store.side_files import side_files
from crawlkit.urls.routes import is_route

_HOME_PATH = re.compile(r"(?i)/(?:(?:index|default)(?:\.\w+)?)?")


def is_home_page(url: str) -> bool:
    return not is_route(url) and bool(_HOME_PATH.fullmatch(urls.path(url)))


class ProbeAnswers:
    """The pages that the probes got, whatever their status."""

    def __init__(self, database: Database) -> None:
        self.probes = side_files(database, Role.PROBE)
        self._sketches: dict[str, set[str]] = {}  # by site
        for probe in self.probes:
            if probe.sketch:
                self._sketches.setdefault(urls.site(probe.url), set()).add(probe.sketch)

    def confirm(self, url: str, sketch: str | None) -> bool:
        """Whether a page is one of its site's not-found pages. The home page is not, even if any URL shows it."""
        if not sketch or is_home_page(url):
            return False
        from crawlkit.parsing.similarity import claims_not_found, same_page  # a sound site never needs them

        if is_route(url) and not claims_not_found(sketch):  # an application may show its first route for any other
            return False
        return any(same_page(sketch, other) for other in self._sketches.get(urls.site(url), ()))
