"""Pages that answer 200 but are what the site shows for a URL that cannot exist."""

from crawlkit.analysis.case import Case
from crawlkit.core import urls
from crawlkit.core.tickets import Role
from crawlkit.store.side_files import side_files


def soft_404s(case: Case) -> dict[int, str]:
    """Id -> URL. A home page never is one, though a site may show it, or send people to it, for any URL."""
    probes = side_files(case.database, Role.PROBE)
    if not probes:
        return {}
    from crawlkit.core.similarity import same_page

    topology = case.topology
    not_found: dict[str, list[str]] = {}
    for probe in probes:
        if probe.sketch:
            not_found.setdefault(urls.site(probe.url), []).append(probe.sketch)
    landings = {probe.redirect.partition("?")[0] for probe in probes if probe.redirect}
    homes = {topology.chain(url_id)[0][-1] for url_id in map(topology.id_of, case.options.url)}
    found = {}
    for url_id, url, sketch in case.evidence.sketches():
        if url_id in homes or _is_home(url):
            continue
        landed = url_id in case.redirected_from and url.partition("?")[0] in landings
        if landed or any(same_page(sketch, other) for other in not_found.get(urls.site(url), ())):
            found[url_id] = url
    return found


def _is_home(url: str) -> bool:
    return urls.path(url).lower().partition(".")[0] in ("/", "/index", "/default")
