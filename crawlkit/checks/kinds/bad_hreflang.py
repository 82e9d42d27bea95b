"""Finds language versions that are wrongly declared."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.checks.language_codes import is_language_tag
from crawlkit.store.reader import StoredResponse
from crawlkit.text import listed
from crawlkit.urls.outcomes import Meaning

_GATHER = (
    # Without the columns' types, SQLite would not use the key to look for the link back.
    """CREATE TEMP TABLE alternate (
           url_id INTEGER, target TEXT, code TEXT, why_ignored TEXT, PRIMARY KEY (url_id, target, code)
       ) WITHOUT ROWID""",
    """INSERT OR IGNORE INTO alternate
       SELECT url_id, json_extract(value, '$[1]'), json_extract(value, '$[0]'), json_extract(value, '$[2]')
       FROM answer, json_each(alternates)
       UNION ALL SELECT id, target, code, NULL FROM sitemap_alternate JOIN url USING (url)""",
)
_PAIRS = """SELECT url_id, page.url, code, target, t.id, why_ignored,
                   EXISTS (SELECT 1 FROM alternate back WHERE back.url_id = t.id AND back.target = page.url)
            FROM alternate CROSS JOIN url page ON page.id = url_id LEFT JOIN url t ON t.url = target
            ORDER BY url_id, target, code"""


@Check(
    title="Bad hreflang",
    severity="warning",
    place="page",
    meaning="The page's language versions are wrongly declared",
    reason="Search engines ignore the declaration, and show visitors the wrong language",
    advice="Give every version the same list of valid codes and full, indexable URLs in its head, itself included",
    group="indexing",
    rank=13,
    reads="markup",
    rests_on="site",
)
def bad_hreflang(context: CheckContext) -> Iterator[Problem]:
    """In an indexable page's tags, headers or sitemap entry: a code that is not a two-letter language with an optional
    script and two-letter country, a relative URL, a tag outside the head, no link to the page itself, no link back from
    a version that was read, or a target that is not an indexable 200. `x-default` may redirect.
    """
    for statement in _GATHER:
        context.query(statement)
    for (url_id, url), rows in groupby(context.query(_PAIRS), itemgetter(0, 1)):
        if context.is_indexable(url_id) and (faults := list(dict.fromkeys(_faults(context, url, rows)))):
            yield Problem(url, listed(faults, "; "))
    context.query("DROP TABLE temp.alternate")


def _faults(context: CheckContext, url: str, rows: Iterator[tuple[Any, ...]]) -> Iterator[str]:
    names_itself = False
    for _, _, code, target, target_id, why_ignored, names_back in rows:
        is_default = code.strip().lower() == "x-default"
        if target == url or (not target_id and urls.identity(target, url) == url):
            names_itself = True
        if not (is_default or is_language_tag(code.strip())):
            yield f"{code!r} is not a valid hreflang code"
        if why_ignored:
            yield why_ignored
        if not target_id:
            if not urls.identity(target):
                yield f"{target!r} is not a {'full' if urls.identity(target, url) else 'valid'} URL"
        elif is_default and len(route := context.route(target_id)) > 1:
            yield from _faults_of_redirect(context, target, route)
        elif not (names_back and context.is_indexable(target_id)):
            yield from _faults_of_target(context, context.response(target_id))
    if not names_itself:
        yield "it does not name itself"


def _faults_of_redirect(context: CheckContext, default: str, route: list[int]) -> Iterator[str]:
    """The default version may send each visitor to their language, as long as it leads somewhere."""
    end = context.response(route[-1])
    if route[-1] in route[:-1]:
        yield f"{default} redirects in a loop"
    elif end.meaning is Meaning.DEAD:
        yield f"{default} redirects to {end.url}: {end.describe()}"


def _faults_of_target(context: CheckContext, target: StoredResponse) -> Iterator[str]:
    if context.is_forbidden(target.id) and target.url in context.scope:
        yield f"{target.url} is forbidden by robots.txt"
    elif target.status is None or target.is_unverified():
        return
    elif not context.is_indexable(target.id):
        yield f"{target.url} is not indexable: {target.why_not_indexable() or 'a soft 404'}"
    elif target.internal:
        yield f"{target.url} does not name it back"
