"""Findings as a `Result` gives them: the lines of findings.jsonl, whose keys are attributes too."""

from typing import TYPE_CHECKING, Any


class _Record(dict[str, Any]):
    """A dict whose keys can be read as attributes too."""

    if not TYPE_CHECKING:  # so that a type checker still catches a misspelt attribute

        def __getattr__(self, name: str) -> Any:
            if name not in self:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return self[name]


class Source(_Record):
    """Where a link was written."""

    file: str
    line: int
    column: int


class Referrer(_Record):
    """A place where a link stands."""

    url: str
    text: str
    tag: str
    line: int | None
    written: str | None
    source: Source | None


class Finding(_Record):
    """Something to fix."""

    kind: str
    url: str
    message: str
    found_on: list[Referrer]
    found_on_count: int
    suggestion: str | None
    internal: bool
    is_new: bool
    in_grace: bool


def finding_from(row: dict[str, Any]) -> Finding:
    places = [Referrer(place, source=place["source"] and Source(place["source"])) for place in row["found_on"]]
    return Finding(row, found_on=places)
