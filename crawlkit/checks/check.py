"""What a check is: the description of one kind of finding, and the function that looks for it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self, get_args

from crawlkit.checks.context import CheckContext

Severity = Literal["error", "warning", "info"]
Place = Literal["link", "page", "sitemap", "host"]


@dataclass(slots=True)
class Problem:
    """What a check yields. It is found on every link to `targets`, and on the links in `link_ids`."""

    url: str
    message: str
    internal: bool = True
    targets: Sequence[int] = ()
    link_ids: Sequence[int] = ()
    page_id: int | None = None  # narrows `link_ids` to this page
    needs_referrer: bool = False  # it is no finding unless such a link exists
    only_on_https: bool = False
    index_id: int | None = None  # the sitemap index that names `url`
    wants_suggestion: bool = False
    suggestion: str | None = None
    certain: bool = False  # `crawlkit fix` may apply the suggestion

    def has_links(self) -> bool:
        return bool(self.targets or self.link_ids or self.index_id)


@dataclass(kw_only=True)
class Check:
    """Decorates the function that finds the problems. Its name is the kind, and its docstring goes into the docs."""

    title: str = ""
    severity: Severity = "warning"
    place: Place = "page"  # where it is mended
    meaning: str = ""
    reason: str = ""  # why it matters
    advice: str = ""
    rank: int = 100  # within a severity, reports show the lowest first
    kind: str = ""
    group: str | None = None  # a check in a group is off until it is asked for
    option: str | None = None  # a switch that turns it on too
    by_default: bool = False  # it is on unless that switch is given as false
    requires: str | None = None  # an option without which it has nothing to look at
    reads: Literal["markup", "text", "removed"] | None = None  # what the crawl must gather for it alone
    limit: float | tuple[float, float] | None = None  # `check_limits` moves it
    unit: str = ""
    notice: str | None = None  # what to say if the check is off and would have found something
    find: Callable[[CheckContext], Iterable[Problem]] = field(default=lambda _: (), repr=False)

    def __post_init__(self) -> None:
        for name, value, allowed in (("severity", self.severity, Severity), ("place", self.place, Place)):
            if value not in get_args(allowed):
                raise ValueError(f"a check's {name} is one of {', '.join(get_args(allowed))}, not {value!r}")

    def __call__(self, find: Callable[[CheckContext], Iterable[Problem]]) -> Self:
        self.find, self.kind = find, self.kind or find.__name__
        self.title = self.title or self.kind.replace("_", " ").capitalize()
        self.meaning = self.meaning or (find.__doc__ or "").strip().partition("\n")[0].rstrip(".") or self.title
        return self

    def order(self) -> tuple[int, int, str]:
        return get_args(Severity).index(self.severity), self.rank, self.kind

    def description(self) -> dict[str, str]:
        """What reports show of it."""
        names = ("kind", "title", "severity", "place", "meaning", "reason", "advice")
        return {name: getattr(self, name) for name in names}
