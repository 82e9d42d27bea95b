"""What a crawl left alone on purpose, or could not see."""

from collections import Counter
from collections.abc import Iterator

from crawlkit import urls
from crawlkit.auth.action_signs import pattern_of
from crawlkit.checks.context import CheckContext
from crawlkit.store.reader import shells
from crawlkit.text import counted
from crawlkit.urls.link import CLICKABLE, NO_TARGET, UNCHECKED
from crawlkit.urls.outcomes import Reason

_PATTERNS_SHOWN = 20
_LONGEST_PATTERN = 120
_CLICKABLE_TARGETS = f"""
    SELECT url.url FROM link_list, json_each(link_ids) JOIN link ON link.id = value JOIN url ON url.id = target_id
    WHERE url_id = ? AND url.id != url_id AND flags & {CLICKABLE} AND NOT flags & {NO_TARGET}"""
_UNCHECKED_BY_PAGE = f"""
    SELECT url, count(*) FROM link_list, json_each(link_ids) JOIN link ON link.id = value JOIN url ON url.id = url_id
    WHERE flags & {UNCHECKED} GROUP BY url_id"""
_PAGES = "SELECT url FROM answer JOIN url ON id = url_id WHERE is_html AND internal AND status = 200 AND NOT refreshes"


def note_skipped_actions(context: CheckContext) -> None:
    """Name the patterns of the links that were not followed because they may change something."""
    skipped = context.query("SELECT url FROM url WHERE skipped = ? ORDER BY url", Reason.ACTION)
    patterns = Counter(pattern_of(url)[:_LONGEST_PATTERN] for (url,) in skipped)
    if patterns:
        shown = ", ".join(f"{pattern} ({count:,})" for pattern, count in patterns.most_common(_PATTERNS_SHOWN))
        more = f" and {len(patterns) - _PATTERNS_SHOWN:,} more" if len(patterns) > _PATTERNS_SHOWN else ""
        context.notices.append(
            f"skipped {counted(patterns.total(), 'URL')} that may change something: {shown}{more}; "
            "allow_actions lets chosen ones through"
        )


def note_unchecked_sources(context: CheckContext) -> None:
    """Say how to check the links that a repository's files alone do not settle."""
    if context.host and not context.input.is_built:
        context.notices += context.host.notices_on_unchecked(context.query(_UNCHECKED_BY_PAGE))


def note_blind_starts(context: CheckContext) -> None:
    """Name a start URL that shows nothing of its site, so that a crawl with no findings is not called clean."""
    notice = next(_blind_starts(context), None)
    context.database.set(blind_start=bool(notice))
    if notice:
        context.notices.append(notice)


def shells_that_hide_a_site(context: CheckContext) -> Iterator[str]:
    """Yield each page that is empty without its scripts, if it is a start page or most of its site is so."""
    if not _explores_a_site(context):
        return
    counts = Counter(urls.site(url) for _, url in shells(context.database))
    if not counts:
        return
    pages = Counter(urls.site(url) for (url,) in context.query(_PAGES))
    starts = {context.route(context.id_of(url))[-1] for url in context.options.url}
    for url_id, url in shells(context.database):
        site = urls.site(url)
        if url_id in starts or 2 * counts[site] > pages[site]:
            yield url


def why_empty(context: CheckContext) -> str:
    """Give what to say of such a page, after its URL."""
    if context.options.render:
        return "shows nothing even with --render; if its scripts or data are on another host, add --check-external"
    return "shows nothing without scripts; --render runs them"


def _explores_a_site(context: CheckContext) -> bool:
    return context.options.follow and context.input.is_built


def _blind_starts(context: CheckContext) -> Iterator[str]:
    from crawlkit.parsing.session_signs import is_for_signing_in  # listing the kinds must not load the HTML parser

    if not _explores_a_site(context):
        return
    for url in shells_that_hide_a_site(context):
        yield f"{url} {why_empty(context)}"
    typed = set(context.options.url)
    for start in context.topology.starts:
        first = context.url(start)
        if first not in typed:
            continue
        end = context.route(start)[-1]
        url = context.url(end)
        if is_for_signing_in(url) and not is_for_signing_in(first):
            yield f"{first} redirects to a sign-in page; give login or cookies_file to crawl what is behind it"
        elif not context.options.render and _has_scripts_but_no_links(context, end, url):
            yield f"{url} has scripts and no links into its site; --render finds those they add"


def _has_scripts_but_no_links(context: CheckContext, url_id: int, url: str) -> bool:
    if not context.database.value("SELECT has_scripts FROM answer WHERE url_id = ?", url_id):
        return False
    sites = {urls.site(target) for (target,) in context.query(_CLICKABLE_TARGETS, url_id)}
    return urls.site(url) not in sites
