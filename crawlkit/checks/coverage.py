"""Notices about what a crawl left alone on purpose, or could not see."""

from collections import Counter

from crawlkit.checks.context import CheckContext
from crawlkit.links import urls
from crawlkit.links.actions import pattern_of
from crawlkit.links.link import CLICKABLE, NO_TARGET
from crawlkit.outcomes import Reason
from crawlkit.text import counted

_PATTERNS_SHOWN = 20
_LONGEST_PATTERN = 120
_CLICKABLE_TARGETS = f"""
    SELECT url.url FROM link_list, json_each(link_ids) JOIN link ON link.id = value JOIN url ON url.id = target_id
    WHERE url_id = ? AND url.id != url_id AND flags & {CLICKABLE} AND NOT flags & {NO_TARGET}"""


def note_skipped_actions(context: CheckContext) -> None:
    skipped = context.database.execute("SELECT url FROM url WHERE skipped = ? ORDER BY url", (Reason.ACTION,))
    patterns = Counter(pattern_of(url)[:_LONGEST_PATTERN] for (url,) in skipped)
    if patterns:
        shown = ", ".join(f"{pattern} ({count:,})" for pattern, count in patterns.most_common(_PATTERNS_SHOWN))
        more = f" and {len(patterns) - _PATTERNS_SHOWN:,} more" if len(patterns) > _PATTERNS_SHOWN else ""
        context.notices.append(
            f"skipped {counted(patterns.total(), 'URL')} that may change something: {shown}{more}; "
            "allow_actions lets chosen ones through"
        )


def note_scripted_starts(context: CheckContext) -> None:
    """A start page with scripts and no link into its site is most likely built by them."""
    database, topology, options = context.database, context.topology, context.options
    blind = []
    for start in topology.starts if options.follow and not (options.render or options.files) else ():
        end = topology.route(start)[0][-1] if topology.url(start) in options.url else None
        if end and database.value("SELECT count(*) FROM answer WHERE url_id = ? AND has_scripts", end):
            url, targets = topology.url(end), database.execute(_CLICKABLE_TARGETS, (end,)).fetchall()
            blind += [] if any(urls.site(target) == urls.site(url) for (target,) in targets) else [url]
    database.set(needs_render=bool(blind))
    if blind:
        context.notices.append(f"{blind[0]} has scripts and no links into its site; render=true finds those they add")
