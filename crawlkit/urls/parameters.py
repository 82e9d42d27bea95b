"""The parameters of a URL that say who the visitor is, or where they came from, and not what they want."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote_plus

from crawlkit.urls.link import MALFORMED, Link

TRACKING_NAME = re.compile(
    r"(?:mtm|pk)_(?:source|medium|campaign|term|content|kwd|keyword)|utm_\w+|[gd]clid|[gw]braid|fbclid"
    r"|msclkid|ttclid|twclid|yclid|igshid|mc_[ce]id|mkt_tok|_hsenc|_hsmi|_ga|_gl",
    re.IGNORECASE,
)
# Servlets, PHP, ASP, ColdFusion, osCommerce and Zen Cart. A `sid` of another form than phpBB's names a story.
_SESSION_ID = re.compile(
    r"(?:jsessionid|jservsessionid\w*|phpsessid|aspsessionid[a-z]{8}|cfid|cftoken|oscsid|zenid)=.*|sid=[0-9a-f]{32}",
    re.IGNORECASE,
)
_MAY_HOLD_SESSION_ID = re.compile(r"(?i)[;?&](?:js|phps|asps|cf|osc|zen|sid=)|/\(")
_COOKIELESS_SESSION = re.compile(r"/\((?:[A-Z]\([\w-]*\))*?S\([a-z0-5]{24}\)(?:[A-Z]\([\w-]*\))*\)(?=/)")  # ASP.NET
_PATH_PARAMETER = re.compile(r";([^;/=]+=[^;/]*)")


def name_of(pair: str) -> str:
    """The decoded name of a `name=value`."""
    return unquote_plus(pair.partition("=")[0])


def without(url: str, is_dropped: Callable[[str], object]) -> str:
    """Drop each `name=value` that is chosen, from the query and after a `;` in the path. The rest stays as written."""
    bare, mark, query = url.partition("?")
    if ";" in bare:
        bare = _PATH_PARAMETER.sub(lambda found: "" if is_dropped(found[1]) else found[0], bare)
    pairs = query.split("&")
    kept = [pair for pair in pairs if not is_dropped(pair)]
    if kept == pairs:
        return bare + mark + query
    return f"{bare}?{'&'.join(kept)}" if any(kept) else bare


@dataclass(frozen=True)
class Unwanted:
    """The parameters whose names match one of the globs, and with `whole_query` every query too."""

    globs: Sequence[str] = ()
    whole_query: bool = False

    def drop(self, links: list[Link]) -> list[Link]:
        """Drop the parameters from resolved links, in place."""
        if not (self.globs or self.whole_query):
            return links
        for link in links:
            if ("?" in link.url or ";" in link.url) and not link.flags & MALFORMED:
                link.url = self._without(link.url)
                link.spelling = link.spelling and self._without(link.spelling)
        return links

    def _without(self, url: str) -> str:
        if self.whole_query:
            url = url.partition("?")[0]
        return without(url, lambda pair: any(fnmatchcase(name_of(pair), glob) for glob in self.globs))


def without_session_id(url: str) -> str:
    """Drop the session id that a server has put in a URL."""
    if not _MAY_HOLD_SESSION_ID.search(url):
        return url
    return without(_COOKIELESS_SESSION.sub("", url, 1), _SESSION_ID.fullmatch)


def drop_session_ids(links: list[Link]) -> list[Link]:
    """Drop the session ids from resolved links, in place."""
    for link in links:
        if ("=" in link.url or "(" in link.url) and not link.flags & MALFORMED:
            link.url = without_session_id(link.url)
            link.spelling = link.spelling and without_session_id(link.spelling)
    return links


def without_tracking(url: str) -> str:
    """Drop the parameters that only tell where a visitor came from."""
    return without(url, lambda pair: TRACKING_NAME.fullmatch(name_of(pair)))
