"""What a check is: the description of one kind of finding, and the function that looks for it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

from crawlkit.checks.context import CheckContext

Severity = Literal["error", "warning", "info"]


@dataclass(slots=True)
class Problem:
    """What a check yields. It becomes a finding on every link to `targets`, and on the links in `link_ids`."""

    url: str
    message: str
    internal: bool = True
    targets: Sequence[int] = ()
    link_ids: Sequence[int] = ()
    needs_referrer: bool = False  # it is no finding unless such a link exists
    only_on_https: bool = False
    index_id: int | None = None  # the sitemap index that names `url`
    wants_suggestion: bool = False
    suggestion: str | None = None


@dataclass
class Check:
    """Decorates the function that finds the problems. Its name is the kind, and its docstring goes into the docs."""

    title: str
    severity: Severity
    place: Literal["link", "page", "sitemap"]  # where it is mended
    meaning: str
    reason: str  # why it matters
    advice: str
    rank: int = 100  # within a severity, reports show the lowest first
    option: str | None = None  # the switch that turns it on, unless it always is

    def __call__(self, find: Callable[[CheckContext], Iterable[Problem]]) -> Self:
        self.kind, self.find = find.__name__, find
        return self

    def order(self) -> tuple[int, int, str]:
        return get_args(Severity).index(self.severity), self.rank, self.kind
