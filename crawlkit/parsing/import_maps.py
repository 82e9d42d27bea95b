"""The modules that an import map names (HTML standard, "parse an import map string")."""

from collections.abc import Iterator
from typing import Any

import orjson

_URL_LIKE = ("/", "./", "../", "http://", "https://")


def import_map_urls(text: str) -> Iterator[tuple[str, int, int]]:
    """Each URL as written, with its line and column. One that ends in a slash is only a prefix of others."""
    try:
        import_map = _table(orjson.loads(text))
    except orjson.JSONDecodeError:
        return
    line, line_start, position = 1, 0, 0
    # The parser keeps no positions, so each URL is looked for after the one before it.
    for url in _addresses(import_map):
        if isinstance(url, str) and url.startswith(_URL_LIKE) and not url.endswith("/"):
            if (found := text.find(f'"{url}"', position, position + len(url) + 2000)) >= 0:
                line += text.count("\n", position, found)
                line_start = text.rfind("\n", position, found) + 1 or line_start
                position = found + 1
            yield url, line, position - line_start + 1


def _addresses(import_map: dict[str, Any]) -> Iterator[Any]:
    for key, value in import_map.items():
        for specifiers in [value] if key == "imports" else _table(value).values() if key == "scopes" else ():
            yield from _table(specifiers).values()


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
