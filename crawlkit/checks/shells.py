"""Pages that showed nothing, because their content is left to scripts."""

from collections import Counter
from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks.context import CheckContext
from crawlkit.store.shells import shells

_PAGES = "SELECT url FROM answer JOIN url ON id = url_id WHERE is_html AND internal AND status = 200 AND NOT refreshes"


def shells_that_hide_a_site(context: CheckContext) -> Iterator[tuple[int, str]]:
    """Yield the id and URL of each shell that is a start page, or is on a site where most pages are shells."""
    topology, options = context.topology, context.options
    if options.files or not options.follow:
        return
    counts = Counter(urls.site(url) for _, url in shells(context.database))
    if not counts:
        return
    pages = Counter(urls.site(url) for (url,) in context.query(_PAGES))
    starts = {topology.route(topology.id_of(url))[0][-1] for url in options.url}
    for url_id, url in shells(context.database):
        site = urls.site(url)
        if url_id in starts or 2 * counts[site] > pages[site]:
            yield url_id, url


def why_empty(context: CheckContext) -> str:
    """What to say of such a page, after its URL."""
    if context.options.render:
        return "shows nothing even with --render; if its scripts or data are on another host, add --check-external"
    return "shows nothing without scripts; --render runs them"
