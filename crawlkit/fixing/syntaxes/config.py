"""Links in a generator's settings and data: menus, navigation, logos and extra files."""

import re
from collections.abc import Iterator
from dataclasses import replace

import yaml

from crawlkit.fixing.syntaxes import SourceLink

_LINK_KEY = re.compile(
    r"(?:^|[_-])(?:urls?|uri|links?|href|to|src|pageref|logo|favicon|images?|css|js|javascript)(?:_files)?$"
)
_NAVIGATION_KEYS = frozenset({"nav", "navigation", "menu", "menus", "sidebar", "toc"})
_LABEL_KEYS = frozenset({"name", "text", "title", "label"})
# These say where the site or a page is, or was. They are no links, and an edit would move it.
_OWN_ADDRESS = re.compile(r"(?:base|site)[_-]?url$")
_TOKEN = re.compile(
    r"""(?P<comment>(?:\#|//)[^\n]*|/\*.*?(?:\*/|\Z))
    | (?P<mark>["']?)(?<![\w-])(?P<key>[\w-]++)(?P=mark)[ \t]*[:=]
    | (?P<quote>"{3}|'{3})(?:.*?)(?:(?P=quote)|\Z)
    | (?<!\\)(?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)
    | (?P<edge>[{}]|^[ \t]*\[+[\w.-]+\]+)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def links_in_yaml(source: str) -> list[SourceLink]:
    try:
        documents = list(yaml.compose_all(source, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError):
        return []
    seen: set[int] = set()
    return [link for node in documents for link in _links_under(node, source, seen)]


def _links_under(
    node: yaml.Node, source: str, seen: set[int], key: str = "", label: str | None = None, in_navigation: bool = False
) -> Iterator[SourceLink]:
    if id(node) in seen:  # an alias
        return
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        pairs = [(name.value, value) for name, value in node.value if isinstance(name, yaml.ScalarNode)]
        labels = [value.value for name, value in pairs if name in _LABEL_KEYS and isinstance(value.value, str)]
        for name, value in pairs:
            text = None if _is_link_key(name) else name  # as in `- Setup: setup.md`
            if labels:
                text = labels[0]
            yield from _links_under(value, source, seen, name, text, in_navigation or name in _NAVIGATION_KEYS)
    elif isinstance(node, yaml.SequenceNode):
        for member in node.value:
            yield from _links_under(member, source, seen, key, None, in_navigation)
    elif _is_link_key(key) or (in_navigation and key not in _LABEL_KEYS and re.search(r"/|\.\w", node.value)):
        start = source.rfind(node.value, node.start_mark.index, node.end_mark.index)
        if node.value and start >= 0:
            yield _link(start, node.value, label)


def links_in_code(source: str) -> list[SourceLink]:
    """Find the strings that follow a key such as `url`, in TOML, JSON, JavaScript or Python."""
    links: list[SourceLink] = []
    key = ""
    label = None
    table_start = 0  # where the links of this object or table begin in `links`
    for token in _TOKEN.finditer(source):
        if token["edge"]:
            key = ""
            label = None
            table_start = len(links)
        elif token["key"]:
            key = token["key"]
        elif value := (token["string"] or "")[1:-1]:
            if key in _LABEL_KEYS:
                label = value
                links[table_start:] = [replace(link, text=label) for link in links[table_start:]]
            elif _is_link_key(key):
                links.append(_link(token.start() + 1, value, label))
    return links


def _is_link_key(key: str) -> bool:
    key = re.sub("(?<=[a-z])(?=Url|URL|Link)", "_", key).lower()
    return bool(_LINK_KEY.search(key)) and not _OWN_ADDRESS.search(key)


def _link(start: int, value: str, label: str | None) -> SourceLink:
    return SourceLink(start, start + len(value), value, label, from_root=True, repeats=True)
