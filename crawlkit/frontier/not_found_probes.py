"""Where to request a URL that cannot exist, to learn what a site's not-found page looks like."""

import re
from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks.probes import NotFoundPages, is_home_page
from crawlkit.core.crawl import Crawl
from crawlkit.parsing.document import Document
from crawlkit.parsing.not_found import claims_not_found as claims_not_found
from crawlkit.urls.routes import is_route, route_beside

NO_SUCH_PAGE = "crawlkit-probe-7c1e94b0d25f"

_FOLDERS_BEFORE_AN_ID = re.compile(r"/(?:[^/\d]+/(?=.))*")
_SKETCHES = """SELECT url, sketch FROM answer CROSS JOIN url ON id = url_id WHERE sketch != '' AND status = 200
               UNION ALL SELECT url, sketch FROM side_file WHERE sketch != '' AND role = 'former'"""


class NotFoundProbes:
    """Chooses the probes. By default only a page that says it was not found earns one, so a sound site gets none."""

    def __init__(self, crawl: Crawl) -> None:
        self._scope = crawl.scope
        self._options = crawl.options
        self._database = crawl.database
        self._is_on = self._options.runs("soft_404")
        self._home_probes: dict[str, str] = {}  # by origin

    def for_page(self, url: str, document: Document) -> str | None:
        """Return the probe of the page's origin, if the page is to be compared with the answer."""
        if is_route(url):
            return None
        if self._is_on and (self._options.compares_every_page or (document.sketch and not is_home_page(url))):
            return self._at_home(url)
        return None

    def for_unconfirmed_pages(self) -> Iterator[str]:
        """Yield the latest probe for each page that says it was not found, and that no answer has matched yet.

        A section, such as a shop, may have a not-found page of its own, so the second probe goes beside the page.
        """
        if not self._is_on:
            return
        answers = NotFoundPages(self._database)
        sent = {probe.url for probe in answers.probes}
        for url, sketch in self._database.execute(_SKETCHES):
            if claims_not_found(sketch) and not is_home_page(url) and not answers.confirm(url, sketch):
                if is_route(url):
                    yield route_beside(url, NO_SUCH_PAGE)
                elif self._at_home(url) not in sent:
                    yield self._at_home(url)
                elif _beside(url) in self._scope:
                    yield _beside(url)

    def _at_home(self, url: str) -> str:
        """Return the probe in the start URL's folder: a site below the root may have its own not-found page."""
        origin = urls.origin(url)
        if origin not in self._home_probes:
            homes = (self._scope.moved.get(start, start) for start in self._options.url)
            folder = next((urls.folder(home) for home in homes if urls.origin(home) == origin), origin + "/")
            self._home_probes[origin] = folder + NO_SUCH_PAGE
        return self._home_probes[origin]


def _beside(url: str) -> str:
    """Return the probe in the page's folder, but above any id: `/questions/7/anything` often shows question 7."""
    folders = _FOLDERS_BEFORE_AN_ID.match(urls.path(url))
    return urls.origin(url) + (folders[0] if folders else "/") + NO_SUCH_PAGE
