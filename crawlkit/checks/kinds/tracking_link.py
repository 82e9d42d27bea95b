import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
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
    for url, rows in groupby(context.query(query, CLICKABLE | NO_TARGET, CLICKABLE), itemgetter(0)):
        tracked = {link_id: names for _, link_id, link in rows if (names := _TRACKING.findall(link.partition("#")[0]))}
        if tracked and url in context.scope:
            names = sorted(set().union(*tracked.values()))
            yield Problem(url, f"an internal link carries {', '.join(names)}", link_ids=list(tracked))
