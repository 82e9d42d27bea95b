"""What a check is: the declaration of one kind of finding, and the function that looks for it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

if TYPE_CHECKING:
    from crawlkit.checks.context import CheckContext

Severity = Literal["error", "warning", "info"]
Place = Literal["link", "page", "sitemap", "host"]
Facts = Literal["anchors", "markup_errors", "markup", "search_tags", "scripted_links", "text", "removed", None]
Basis = Literal["page", "response", "site"]
Failing = Literal["always", "internal", None]
Remedy = Literal["spelling", "target", "fragment", "final_url", None]

_CHOICES = {"severity": Severity, "place": Place, "reads": Facts, "rests_on": Basis, "fails": Failing, "fix": Remedy}


@dataclass(slots=True)
class Problem:
    """What a check yields for a URL at fault.

    Problems at one URL make one finding if they name no links, or if they differ only in `link_ids`.
    """

    url: str
    """The URL at fault."""
    message: str
    """What is wrong with it."""
    internal: bool | None = None
    """Whether the fault is the site's own. By default, whether the URL is in scope."""
    _: KW_ONLY
    targets: Sequence[int] = ()
    """List the links to these URL ids, in place of those that lead to `url`."""
    link_ids: list[int] = field(default_factory=list)
    """List these links. If no page has one of them, there is no finding."""
    page_id: int | None = None
    """List `link_ids` on this page only."""
    only_on_https: bool = False
    """List links on https pages only."""
    index_id: int | None = None
    """List the sitemap index with this id."""
    needs_referrer: bool = False
    """With no link to list, there is no finding."""
    suggestion: str | None = None
    """The URL that was probably meant."""
    certain: bool = False
    """`crawlkit fix` may apply the suggestion."""
    wants_suggestion: bool = False
    """Look for a live URL or an anchor like `url`."""

    def has_links(self) -> bool:
        return bool(self.targets or self.link_ids or self.index_id)


@dataclass(kw_only=True)
class Check:
    """Declares a kind of finding, and decorates the function that finds its problems.

    The function's name is the kind. Whatever the rest of crawlkit needs to know of a kind is declared here.
    """

    title: str = ""
    """The heading in reports."""
    severity: Severity = "warning"
    """`error`, `warning` (the default) or `info`."""
    place: Place = "page"
    """Where it is mended: `page` (the default), `link`, `sitemap` or `host`."""
    meaning: str = ""
    """What is wrong. By default, the first line of the docstring."""
    reason: str = ""
    """Why it matters."""
    advice: str = ""
    """What to do."""
    limit: float | tuple[float, float] | None = None
    """A number or a range that `check_limits` can change. Read it from `context.limits[KIND]`."""
    unit: str = ""
    """The limit's unit."""
    rank: int = 100
    """Within a severity, reports show the lowest first."""
    lists_links: bool = False
    """Each finding lists the links that lead to its URL. The place `link` implies it."""
    requires: str | None = None
    """An option without which the check stays off."""
    reads: Facts = None
    """What to gather: `anchors`, `markup_errors`, `markup`, `search_tags`, `scripted_links`, `text` or `removed`."""
    rests_on: Basis = "page"
    """What a later crawl must see again to call it fixed: the `page` (the default), the `response` or the `site`."""
    judged_by: Sequence[str] = ()
    """Options that sway it. When one has changed, a finding that is gone is not called fixed."""
    hides_others: bool = False
    """The URL was not examined any further, so its other findings are not called fixed."""
    has_grace: bool = False
    """`external_grace` applies to it."""
    fails: Failing = None
    """Whether it fails a test report when `fail_on` is not given: `always`, or if `internal`."""
    fix: Remedy = None
    """What `crawlkit fix` replaces: the link's `spelling`, `target` or `fragment`, or a redirect by its `final_url`."""

    # When a built-in check is on. A user's is on when `checks` names it.
    group: str | None = None  # a check in a group is off until it is asked for
    opt_in: bool = False  # so is this one, though it is in no group
    notice: str | None = None  # what to say if the check is off and would have found something

    kind: str = ""
    find: Callable[["CheckContext"], Iterable[Problem]] = field(default=lambda _: (), repr=False)

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in get_args(choices):
                raise ValueError(
                    f"a check's {name} is one of {', '.join(filter(None, get_args(choices)))}, not {value!r}"
                )

    def __call__(self, find: Callable[["CheckContext"], Iterable[Problem]]) -> Self:
        self.find = find
        self.kind = self.kind or find.__name__
        self.title = self.title or self.kind.replace("_", " ").capitalize()
        self.meaning = self.meaning or summary_of(find) or self.title
        return self

    def order(self) -> tuple[int, int, str]:
        """Give the key that reports sort kinds by."""
        return get_args(Severity).index(self.severity), self.rank, self.kind

    def description(self) -> dict[str, str]:
        """Give what reports show of the kind."""
        names = ("kind", "title", "severity", "place", "meaning", "reason", "advice")
        return {name: getattr(self, name) for name in names}

    def declaration(self) -> dict[str, Any]:
        """Give the arguments that differ from the defaults, so that a stored crawl is read without the check's code."""
        given = (each for each in fields(self) if each.name != "find" and getattr(self, each.name) != each.default)
        return {each.name: getattr(self, each.name) for each in given}


def summary_of(documented: object) -> str:
    """Give the first line of a docstring, without its full stop."""
    return (documented.__doc__ or "").strip().partition("\n")[0].rstrip(".")
