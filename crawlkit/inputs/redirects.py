"""A `_redirects` file, read as Netlify reads it. Cloudflare Pages and GitLab Pages know a part of that format."""

import re
from dataclasses import dataclass
from functools import cached_property
from heapq import merge
from itertools import takewhile
from operator import attrgetter
from urllib.parse import parse_qsl, quote

from crawlkit import urls
from crawlkit.text import counted

FILE_NAME = "_redirects"

_STATUS = re.compile(r"(200|30[12378]|[45]\d\d)(!?)")
_PLACEHOLDER = re.compile(r":([A-Za-z]\w*)")
_WILDCARD = re.compile(r"(\*|(?<=/):[A-Za-z]\w*)")
_ADDRESS = ("/", *urls.HTTP_PREFIXES)
_LINES_NAMED = 5


@dataclass(frozen=True)
class RedirectRule:
    """One line of the file."""

    line: int
    written: tuple[str, str]
    origin: str | None  # of a rule that is for one host only
    path: str  # without its final slash, which makes no difference
    parameters: dict[str, str]  # that the query must have, each a value or a placeholder
    target: str
    status: int
    forced: bool  # it applies even where a file exists
    conditional: bool  # on the visitor's country, language, role or cookies

    def has_placeholders(self) -> bool:
        return self._first_placeholder is not None

    def fixed_target(self) -> str:
        """Return the target, or the folder that it names before its first placeholder."""
        start = self._first_placeholder
        return self.target if start is None else urls.folder(self.target[:start])

    def target_for(self, url: str) -> str | None:
        """Return where the rule sends a URL, if it matches."""
        match = self._pattern.fullmatch(urls.path(url).removesuffix("/") if "*" not in self.path else urls.path(url))
        query = url.partition("?")[2]
        given = dict(parse_qsl(query, keep_blank_values=True))
        if not match or self.conditional or self.origin not in (None, urls.origin(url)):
            return None
        values = dict(zip(self._names, match.groups(""), strict=True))
        for name, wanted in self.parameters.items():
            if name not in given or not (wanted.startswith(":") or wanted == given[name]):
                return None
            values[wanted[1:]] = quote(given[name])
        target = _PLACEHOLDER.sub(lambda placeholder: values.get(placeholder[1], placeholder[0]), self.target)
        if query and not self.parameters and "?" not in target:
            bare, mark, fragment = target.partition("#")
            return f"{bare}?{query}{mark}{fragment}"
        return target

    @cached_property
    def _names(self) -> list[str]:
        return ["splat" if wildcard == "*" else wildcard[1:] for wildcard in _WILDCARD.findall(self.path)]

    @cached_property
    def _first_placeholder(self) -> int | None:
        known = {*self._names, *(value[1:] for value in self.parameters.values())}
        found = _PLACEHOLDER.finditer(self.target, len(urls.origin(self.target)))
        return next((placeholder.start() for placeholder in found if placeholder[1] in known), None)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        parts = _WILDCARD.split(self.path.removesuffix("/*"))
        parts[::2] = map(re.escape, parts[::2])
        parts[1::2] = ["(.*)" if wildcard == "*" else "([^/]+)" for wildcard in parts[1::2]]
        return re.compile("".join(parts) + ("(?:/(.*))?" if self.path.endswith("/*") else "/?"))


class RedirectRules:
    """The rules of one file, in their order."""

    def __init__(self, text: str, base: str) -> None:
        """`base` is the URL of the folder that holds the file."""
        self.rules: list[RedirectRule] = []
        self.notices: list[str] = []
        self._by_path: dict[str, list[RedirectRule]] = {}  # those with wildcards are under "*"
        unread = []
        for number, line in enumerate(text.split("\n"), 1):
            if words := list(takewhile(lambda word: not word.startswith("#"), line.split())):
                try:
                    self._add(_rule(number, words, base), base)
                except ValueError:
                    unread.append(str(number))
        if unread:
            self.notices.append(
                f"{FILE_NAME} has {counted(len(unread), 'line')} that a host would skip, not being `FROM TO [STATUS]`: "
                f"line {', '.join(unread[:_LINES_NAMED])}{', ...' if unread[_LINES_NAMED:] else ''}"
            )

    def match(self, url: str, only_forced: bool) -> tuple[RedirectRule, str] | None:
        """Return the first rule for a URL, and its target."""
        if not self.rules:
            return None
        lists = (self._by_path.get(path, ()) for path in (urls.path(url).removesuffix("/"), "*"))
        for rule in merge(*lists, key=attrgetter("line")):
            if (rule.forced or not only_forced) and (target := rule.target_for(url)) and target != url:
                return rule, target
        return None

    def reach_into(self, folder_url: str) -> bool:
        """Tell whether some rule is for URLs in this folder."""
        path = urls.path(folder_url)
        return any(rule.path.startswith(path) or rule.target_for(folder_url) for rule in self.rules)

    def _add(self, rule: RedirectRule, base: str) -> None:
        self.rules.append(rule)
        self._by_path.setdefault("*" if _WILDCARD.search(rule.path) else rule.path, []).append(rule)
        if rule.path == urls.path(base) + "*" and rule.status == 200 and not rule.has_placeholders():
            self.notices.append(
                f"{FILE_NAME} line {rule.line} answers every unknown URL with a 200, so no link into the folder is "
                "broken; check_soft_404 reports the links that end there"
            )


def _rule(line: int, words: list[str], base: str) -> RedirectRule:
    """Parse `FROM [NAME=VALUE ...] TO [STATUS[!]] [CONDITION=VALUE ...]`. Raises `ValueError`."""
    source, *rest = words
    parameters = list(takewhile(lambda word: "=" in word and not word.startswith(_ADDRESS), rest))
    target, *conditions = rest[len(parameters) :]
    status = _STATUS.fullmatch(conditions.pop(0) if conditions and "=" not in conditions[0] else "301")
    if not status or not source.startswith(_ADDRESS) or not all("=" in word for word in conditions):
        raise ValueError(line)
    source_url, target_url = _located(source, target, base)
    return RedirectRule(
        line=line,
        written=(source, target),
        origin=None if source.startswith("/") else urls.origin(source_url),
        path=urls.path(source_url).removesuffix("/"),
        parameters=dict(parameter.split("=", 1) for parameter in parameters),
        target=target_url,
        status=int(status[1]),
        forced=bool(status[2]),
        conditional=any(not word.lower().startswith("sign") for word in conditions),
    )


def _located(source: str, target: str, base: str) -> tuple[str, str]:
    """Make a rule's path absolute.

    Under a sub-path, a rule may spell that path out, as on GitLab Pages, or take the folder for the root.
    """
    mount = urls.path(base)
    from_folder = source.startswith("/") and not (source + "/").startswith(mount)

    def resolved(address: str) -> urls.Resolved:
        below = from_folder and re.match("/(?!/)", address) and not address.startswith(mount)
        return urls.resolve("." + address if below else address, base)

    url, fragment = resolved(target)
    return resolved(source).url, f"{url}#{fragment}" if fragment else url
