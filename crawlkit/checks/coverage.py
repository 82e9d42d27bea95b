"""Notices about what a crawl left alone on purpose, or could not see."""

from collections import Counter

from crawlkit import urls
from crawlkit.auth.action_signs import pattern_of
from crawlkit.checks.context import CheckContext
from crawlkit.checks.shells import shells_that_hide_a_site, why_empty
from crawlkit.parsing.session_signs import is_for_signing_in
from crawlkit.text import counted
from crawlkit.urls.link import CLICKABLE, NO_TARGET
from crawlkit.urls.outcomes import Reason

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


def note_blind_starts(context: CheckContext) -> None:
    """Start URLs that show nothing of their site, so that a crawl with no findings is not called clean."""
    topology, options = context.topology, context.options
    starts = topology.starts if options.follow and not options.files else ()
    reasons = (_why_blind(context, start) for start in starts if topology.url(start) in options.url)
    empty_pages = (f"{url} {why_empty(context)}" for _, url in shells_that_hide_a_site(context))
    notice = next(empty_pages, None) or next(filter(None, reasons), None)
    context.database.set(blind_start=bool(notice))
    if notice:
        context.notices.append(notice)


def _why_blind(context: CheckContext, start: int) -> str | None:
    database, topology, options = context.database, context.topology, context.options
    end = topology.route(start)[0][-1]
    first, url = topology.url(start), topology.url(end)
    if is_for_signing_in(url) and not is_for_signing_in(first):
        return f"{first} redirects to a sign-in page; give login or cookies_file to crawl what is behind it"
    if not options.render and database.value("SELECT count(*) FROM answer WHERE url_id = ? AND has_scripts", end):
        targets = database.execute(_CLICKABLE_TARGETS, (end,)).fetchall()
        if not any(urls.site(target) == urls.site(url) for (target,) in targets):
            return f"{url} has scripts and no links into its site; --render finds those they add"
    return None
