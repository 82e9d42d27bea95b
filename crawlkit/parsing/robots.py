"""robots.txt as RFC 9309 reads it.

Protego says whether a pattern matches a URL. It departs from the RFC in how it chooses a group (by a prefix
of the agent's name) and in how it ranks rules (a "?" counts as three octets), so those two are done here.
"""

import codecs
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, unquote_to_bytes

# Section 2.5 asks that at least 500 KiB be read.
MAX_CHARACTERS = 1024 * 1024

_GOOGLEBOT = "googlebot"

# Field names, with the misspellings that Protego forgives.
_RECORD = re.compile(
    r"(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?ow|diasllow|disallaw)"
    r"|(?P<delay>crawl[- ]delay)|(?P<sitemap>site-?maps?))(?:[ \t]*:|[ \t])",
    re.IGNORECASE | re.ASCII,
)
_TOKEN = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_COMPATIBLE = re.compile(r"compatible; *([\w.-]+)", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]+")
_PLAIN = re.compile("[^%*$\x00-\x20\x7f-\U0010ffff]*")
_ESCAPED_DELIMITER = re.compile("(%[23]F)", re.IGNORECASE)
_ESCAPED_SLASH = re.compile("%2F", re.IGNORECASE)
_UNESCAPED = "!\"#&'()+,/:;<=>?@[\\]^`{|}"


def product_token(user_agent: str) -> str:
    """The name by which robots.txt addresses the crawler that sends this User-Agent (section 2.2.1)."""
    first = _TOKEN.search(user_agent)
    if not first:
        return ""
    named = _COMPATIBLE.search(user_agent) if first[0].lower() == "mozilla" else None
    return named[1] if named else first[0]


@dataclass
class _Group:
    """All that a file says to one agent, merged (section 2.2.1)."""

    line: int | None = None  # of the first User-agent line that names it
    rules: list[tuple[str, str]] = field(default_factory=list)
    delays: list[float] = field(default_factory=list)


class _Patterns:
    """Whether any of some patterns matches a path. Both are in normal form.

    Protego would decode their escapes, and so take "%3F" for "?" and "%E8" for "%E9". They are escaped once
    more to prevent that.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        from protego import Protego  # most files forbid nothing

        lines = (f"disallow: {quote(pattern, '/*$')}" for pattern in patterns)
        self._protego = Protego.parse("\n".join(["user-agent: *", *lines]))

    def match(self, path: str) -> bool:
        return not self._protego.can_fetch(f"http://host{quote(path)}", "*")


class RobotsRules:
    """What one robots.txt says to one crawler."""

    def __init__(
        self,
        rules: Iterable[tuple[str, str]] = (),
        crawl_delay: float | None = None,
        sitemaps: Iterable[str] = (),
        group_line: int | None = None,
    ) -> None:
        """`rules` are pairs of "allow" or "disallow" and a pattern. `group_line` is where their group begins."""
        self.crawl_delay = crawl_delay
        self.sitemaps = list(dict.fromkeys(sitemaps))
        self.group_line = group_line
        self.for_googlebot: list[tuple[str, str]] | None = None  # its rules in the same file, if they are others
        by_rank: defaultdict[tuple[int, bool], list[str]] = defaultdict(list)
        for verdict, pattern in dict.fromkeys(rules):
            for form in _pattern_forms(pattern):
                by_rank[len(form), verdict == "allow"].append(form)
        forbidden = [form for (_, allow), forms in by_rank.items() if not allow for form in forms]
        self._forbidden = _Patterns(forbidden) if forbidden else None
        # The longest pattern wins, and "allow" wins a tie (section 2.2.2).
        self._ranked = [(rank[1], _Patterns(by_rank[rank])) for rank in sorted(by_rank, reverse=True)]

    @classmethod
    def allow_all(cls) -> Self:
        """The rules of a site that has no robots.txt."""
        return cls()

    @classmethod
    def parse(cls, body: bytes, agent: str) -> Self:
        """Read a file for the crawler whose product token, or whole User-Agent, is `agent`."""
        token = product_token(agent).lower()
        records = list(_records(_decode(body)))
        group = _group_for(records, token)
        sitemaps = (_escape_undecoded(value) for _, name, value in records if name == "sitemap" and value)
        rules = cls(group.rules, max(group.delays, default=None), sitemaps, group.line)
        googlebot = _group_for(records, _GOOGLEBOT)
        if googlebot.rules != group.rules:
            rules.for_googlebot = _storable(googlebot.rules)
        return rules

    def allows(self, url: str) -> bool:
        """Whether an absolute URL may be requested."""
        if self._forbidden is None:
            return True
        target = "/" + url.partition("#")[0].partition("//")[2].partition("/")[2]
        if target == "/robots.txt":
            return True
        target = _normal(_plain_slashes_in_query(target))
        if not self._forbidden.match(target):  # most URLs, at the cost of one match
            return True
        return next(allow for allow, patterns in self._ranked if patterns.match(target))


def googlebot_rules(body: bytes) -> list[tuple[str, str]]:
    """What a file says to Googlebot, as `RobotsRules` takes it."""
    return _storable(_group_for(list(_records(_decode(body))), _GOOGLEBOT).rules)


def _storable(rules: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(verdict, _escape_undecoded(pattern)) for verdict, pattern in rules]


def _decode(body: bytes) -> str:
    head = body[: 4 * MAX_CHARACTERS + 4]
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = head.decode("utf-16", "replace")
    else:
        text = head.decode("utf-8-sig", "surrogateescape")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Half a rule would match more than the whole rule does.
    return text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS].rpartition("\n")[0]


def _records(text: str) -> Iterator[tuple[int, str, str]]:
    """The known records, by line. Others must not interfere with them (section 2.2.4), so they are left out."""
    for number, line in enumerate(text.split("\n"), 1):
        line = line.partition("#")[0].lstrip(" \t\ufeff")
        if (record := _RECORD.match(line)) and record.lastgroup:
            yield number, record.lastgroup, line[record.end() :].strip(" \t\u00a0")


def _group_for(records: list[tuple[int, str, str]], agent: str) -> _Group:
    return _group(records, agent) or _group(records, "*") or _Group()


def _group(records: list[tuple[int, str, str]], agent: str) -> _Group | None:
    """The records for an agent, or None if no group names it.

    Only a rule ends a run of User-agent lines. A Crawl-delay does not, but it is meant for the agents
    directly above it alone.
    """
    group = _Group()
    takes_rules = takes_delay = after_rule = after_delay = False
    for line, name, value in records:
        if name == "agent":
            ours = _named_agent(value) == agent
            takes_rules = ours or (takes_rules and not after_rule)
            takes_delay = ours or (takes_delay and not after_rule and not after_delay)
            group.line = group.line or (line if ours else None)
            after_rule = after_delay = False
        elif name == "delay":
            after_delay = True
            if takes_delay and (seconds := _seconds(value)) is not None:
                group.delays.append(seconds)
        elif name != "sitemap":
            after_rule = True
            if takes_rules:
                group.rules.append((name, value))
    return group if group.line else None


def _named_agent(value: str) -> str | None:
    if value.split()[:1] == ["*"]:
        return "*"
    token = _TOKEN.match(value)
    return token[0].lower() if token else None


def _seconds(value: str) -> float | None:
    try:
        seconds = float(value)
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None


def _escape_undecoded(value: str) -> str:
    return _UNDECODED.sub(lambda run: quote(run[0], errors="surrogateescape"), value)


def _pattern_forms(pattern: str) -> set[str]:
    """The normal forms of a pattern, in which "*" and "$" are always special (section 2.2.3)."""
    if not pattern:
        return set()
    anchor = "$" if pattern.endswith("$") else ""
    pattern = pattern.removesuffix("$")
    # After a wildcard, the rest may lie in the query too.
    forms = {_plain_slashes_in_query(pattern), _plain_slashes_in_query(pattern, "*")}
    return {"*".join(map(_normal, _plain_slashes_in_query(form).split("*"))) + anchor for form in forms}


def _plain_slashes_in_query(text: str, mark: str = "?") -> str:
    """In a query, "/" and "%2F" are the same (section 2.2.2, figure 4). In a path they are not."""
    if "%" not in text:
        return text
    path, found, query = text.partition(mark)
    return path + found + _ESCAPED_SLASH.sub("/", query)


def _normal(text: str) -> str:
    """One ASCII spelling for each octet, escaped or not (section 2.2.2). "%2F" and "%3F" stay as they are."""
    if _PLAIN.fullmatch(text):
        return text
    parts = _ESCAPED_DELIMITER.split(_escape_undecoded(text))
    return "".join(
        part.upper() if index % 2 else quote(unquote_to_bytes(part.encode(errors="replace")), _UNESCAPED)
        for index, part in enumerate(parts)
    )
