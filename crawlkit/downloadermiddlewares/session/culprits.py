"""Links that were seen to end a session. Two of one shape stand for the rest of that shape."""

import re

_VARYING = re.compile(r"(\d+|(?<==)[^&]*)")  # numbers, and the values of a query


def patterns_of(culprits: list[str]) -> list[str]:
    """Regexes for whole URLs. What the culprits of a shape agree in is kept."""
    by_shape: dict[tuple[str, ...], list[list[str]]] = {}
    for url in culprits:
        pieces = _VARYING.split(url)
        by_shape.setdefault(tuple(pieces[::2]), []).append(pieces)
    return ["".join(map(_piece, zip(*alike, strict=True))) for alike in by_shape.values()]


def _piece(spellings: tuple[str, ...]) -> str:
    if len(set(spellings)) == 1:
        return re.escape(spellings[0])
    return r"\d+" if "".join(spellings).isdigit() else "[^&]*"
