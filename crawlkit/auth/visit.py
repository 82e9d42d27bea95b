"""The patterns of the `visit` option: matching URLs against them, and proposing one for a URL."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from crawlkit.auth.action_signs import is_record_id

_WILDCARD = re.compile(r"(\*+)")
_PARAMETER_SEPARATOR = re.compile("[&;]")
_ESCAPED_SEPARATOR = re.compile("(%2[F3])", re.IGNORECASE)
_PLAIN_IN_A_PATH = "/#!$&'()+,;=:@%"
_PLAIN_IN_A_NAME = "[]:@$,/"


class VisitPattern:
    """A path, in which `*` stays within a segment and `**` does not, and after `?` the parameters it may have."""

    def __init__(self, text: str) -> None:
        """Parse a pattern. Raises `ValueError` with the reason."""
        path, _, query = text.partition("?")
        if not path.startswith(("/", "**")):
            raise ValueError(f"{text!r} is not a path pattern: it must begin with /, as /wiki/** does")
        if "=" in query:
            raise ValueError(f"{text!r} gives a parameter a value; name it alone, as in /wiki/**?page&sort")
        self.text = text
        self._path = _regex(path, one_star="[^/#]*")
        self._names = [_regex(name, one_star=".*") for name in _PARAMETER_SEPARATOR.split(query) if name]

    def matches(self, url: str) -> bool:
        """Tell whether the URL has this path, and no parameter that is not named. `url` is in normal form."""
        path, names = _path_and_names(url)
        if not self._path.fullmatch(_decoded(path)):
            return False
        return all(any(named.fullmatch(_decoded(name)) for named in self._names) for name in names)


def allows(patterns: Iterable[VisitPattern], url: str) -> bool:
    return any(pattern.matches(url) for pattern in patterns)


def pattern_for(url: str) -> str:
    """Return the pattern that allows this URL, and those that differ from it only in record numbers and in values."""
    path, names = _path_and_names(url)
    segments = ["*" if is_record_id(each) else quote(each, _PLAIN_IN_A_PATH) for each in path.split("/")]
    query = "&".join(sorted({quote(name, _PLAIN_IN_A_NAME + "%") or "*" for name in names}))
    return "/".join(segments) + (f"?{query}" if query else "")


def _path_and_names(url: str) -> tuple[str, list[str]]:
    """Return a URL's path and the names of its parameters.

    A route after `#` continues the path, and may have a query too.
    """
    paths = []
    names = []
    for part in url[url.index("/", 8) :].split("#", 1):
        path, _, query = part.partition("?")
        paths.append(path)
        names += [pair.partition("=")[0] for pair in _PARAMETER_SEPARATOR.split(query) if pair]
    return "#".join(paths), names


def _regex(pattern: str, one_star: str) -> re.Pattern[str]:
    parts = []
    for piece in _WILDCARD.split(pattern):
        if piece == "*":
            parts.append(one_star)
        elif piece.startswith("**"):
            parts.append(".*")
        else:
            parts.append(re.escape(_decoded(piece)))
    return re.compile("".join(parts), re.DOTALL)


def _decoded(text: str) -> str:
    """Undo escapes, so that a pattern can be typed in any script. An escaped `/` or `#` stays as it is."""
    pieces = _ESCAPED_SEPARATOR.split(text)
    return "".join(piece.upper() if _ESCAPED_SEPARATOR.fullmatch(piece) else unquote(piece) for piece in pieces)
