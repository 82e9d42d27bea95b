"""The links that a crawl with credentials was not allowed to follow, as patterns for `visit`."""

import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from crawlkit.auth.visit import VisitPattern, pattern_for
from crawlkit.options import Options
from crawlkit.store.database import Database
from crawlkit.text import counted
from crawlkit.urls.outcomes import Reason

_PATTERNS_SHOWN = 20
_MANY_SIBLINGS = 10  # so many names in one folder are shown as `*`
_TEXTS_SHOWN, _LONGEST_TEXT = 3, 30
_SKIPPED = """SELECT url, max(text) FROM link CROSS JOIN url ON url.id = target_id
              WHERE skipped = ? GROUP BY url ORDER BY url"""


class LinkGroup(NamedTuple):
    """The skipped links that one pattern would allow."""

    pattern: str
    urls: int
    texts: list[str]  # of a few of the links. One pattern may cover both "Refresh" and "Stop all"


def lacks_permission(database: Database, options: Options) -> bool:
    """Tell whether a link was skipped, and the user has not said what may be followed."""
    if options.visit or options.read_only:
        return False
    return bool(database.value("SELECT 1 FROM url WHERE skipped = ? LIMIT 1", Reason.UNAPPROVED))


def advice(database: Database, options: Options) -> list[str]:
    """Return lines that list the skipped links as flags to paste, and name the patterns that allowed nothing."""
    if not options.has_credentials:
        return []
    groups = _groups(database)
    lines = []
    for group in groups[:_PATTERNS_SHOWN]:
        texts = ", ".join(f'"{text[:_LONGEST_TEXT]}"' for text in group.texts[:_TEXTS_SHOWN])
        example = f": {texts}{' and more' if group.texts[_TEXTS_SHOWN:] else ''}" if texts else ""
        lines.append(f"  --visit {shlex.quote(group.pattern)}    # {counted(group.urls, 'URL')}{example}")
    if rest := groups[_PATTERNS_SHOWN:]:
        more = counted(sum(group.urls for group in rest), "more URL")
        lines.append(f"  and {more}, which `crawlkit report --format csv` lists in urls.csv")
    if lines:
        lines.insert(0, "Not followed, since nothing allows them. Allow only those that change nothing:")
    return lines + [f"visit: no URL matches {pattern}" for pattern in _unused_patterns(database, options)]


def _groups(database: Database) -> list[LinkGroup]:
    """Group the skipped URLs by pattern, the largest group first."""
    exact: dict[str, LinkGroup] = {}
    for url, text in database.execute(_SKIPPED, (Reason.UNAPPROVED,)):
        _add(exact, LinkGroup(pattern_for(url), 1, [text] if text else []))
    siblings = Counter(map(_for_any_name, exact))
    groups: dict[str, LinkGroup] = {}
    for group in exact.values():
        wider = _for_any_name(group.pattern)
        _add(groups, group._replace(pattern=wider) if siblings[wider] >= _MANY_SIBLINGS else group)
    return sorted(groups.values(), key=lambda group: (-group.urls, group.pattern))


def _add(groups: dict[str, LinkGroup], more: LinkGroup) -> None:
    group = groups.get(more.pattern, LinkGroup(more.pattern, 0, []))
    texts = list(dict.fromkeys(group.texts + more.texts))[: _TEXTS_SHOWN + 1]
    groups[more.pattern] = LinkGroup(more.pattern, group.urls + more.urls, texts)


def _for_any_name(pattern: str) -> str:
    """Put `*` for the last segment, unless that is in the root or names what is done to a record."""
    path, mark, query = pattern.partition("?")
    folder, _, name = path.rstrip("/").rpartition("/")
    if not folder or "*" in folder:
        return pattern
    return f"{folder}/*{path.removeprefix(f'{folder}/{name}')}{mark}{query}"


def _unused_patterns(database: Database, options: Options) -> Iterator[str]:
    for pattern in map(VisitPattern, options.visit):
        if not any(pattern.matches(url) for (url,) in database.execute("SELECT url FROM url")):
            yield pattern.text
