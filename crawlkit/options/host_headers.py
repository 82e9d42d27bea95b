"""Reads `host_headers`. The values are secrets, so no message quotes any part of a rule but a header's name."""

import re
from collections.abc import Iterator, Mapping

from crawlkit import urls
from crawlkit.options import credentials, values

_HOST = re.compile(r"(?i)(https?://)?([\w.-]+|\[[0-9a-f:.]+\])(:\d+)?/?")


def host_header_rules(value: object) -> dict[str, dict[str, str]]:
    """Host -> its headers. A host keeps its scheme and port if they were written."""
    by_host: dict[str, dict[str, str]] = {}
    for position, (host, headers) in enumerate(_rules(value), 1):
        parts = _HOST.fullmatch(host)
        url = parts and urls.identity(f"https://{parts[2]}{parts[3] or ''}/")
        if not (parts and url and headers):
            raise ValueError(f"rule {position} is not HOST NAME: VALUE, such as 'github.com Authorization: env:LOGIN'")
        key = (parts[1] or "").lower() + urls.hostname(url) + (parts[3] or "")
        by_host.setdefault(key, {}).update(credentials.headers(headers))
    return by_host


def _rules(value: object) -> Iterator[tuple[str, object]]:
    for member in values.members(value):
        if isinstance(member, str) and member.lstrip().startswith("{"):
            member = values.json_table(member)
        if isinstance(member, Mapping):
            yield from ((str(host), headers) for host, headers in member.items())
        else:
            for line in filter(str.strip, str(member).splitlines()):
                host, *header = line.split(maxsplit=1)
                yield host, header
