"""Finds tracking parameters in internal links."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.urls.link import CLICKABLE, NO_TARGET
from crawlkit.urls.parameters import TRACKING_NAME

_TRACKING = re.compile(rf"(?i)[?&]({TRACKING_NAME.pattern})=")


@Check(
    title="Tracking in internal links",
    severity="warning",
    place="link",
    meaning="An internal link carries tracking parameters",
    reason="It overwrites where the visitor came from in analytics, and makes a second URL for the page",
    advice="Remove the parameters from the link",
    group="links",
    rank=28,
)
def tracking_link(context: CheckContext) -> Iterator[Problem]:
    """A link to a URL in scope has `utm_*`, `gclid`, `fbclid` or the like. `url` is the link's target."""
    # As written, since `drop_params` may have taken them out of the target.
    query = """SELECT url, link.id, written FROM link CROSS JOIN url ON url.id = target_id
               WHERE instr(written, '?') AND flags & ? = ? AND tag IN ('a', 'area') ORDER BY url"""
    for url, links in groupby(context.query(query, CLICKABLE | NO_TARGET, CLICKABLE), itemgetter(0)):
        link_ids = []
        names: set[str] = set()
        for _, link_id, written in links:
            if found := _TRACKING.findall(written.partition("#")[0]):
                link_ids.append(link_id)
                names.update(found)
        if link_ids and url in context.scope:
            yield Problem(url, f"an internal link carries {', '.join(sorted(names))}", link_ids=link_ids)
