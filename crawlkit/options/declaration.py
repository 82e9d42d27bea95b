"""What is declared on an option: how its value is written, what it affects, and who follows it."""

from collections.abc import Callable
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from enum import Flag, auto
from typing import Any, Literal, NamedTuple, ParamSpec

from crawlkit.options import values

P = ParamSpec("P")


class Affects(Flag):
    """What a change of the option can change. A feature asks `affecting()` for the options that concern it."""

    NOTHING = 0
    """At most the pace, the exit code or the form of the outputs."""
    REACH = auto()
    """Which of the URLs that were found are requested."""
    SCOPE = auto()
    """Which hosts and folders belong to the site. Such an option overrides a spider's `allowed_domains`."""
    LINKS = auto()
    """Which links are found in a page. A link that is not found leaves no trace."""
    READING = auto()
    """What else is stored of a page, so that an incremental crawl cannot reuse it."""
    VERDICTS = auto()
    """Whether a response gives a finding, but not which pages are reached."""
    CHECKS = auto()
    """Which checks run. Crawls are compared by the kinds that they checked, and not by these options."""
    SITEMAP = auto()
    """Whoever changes it expects other pages to be listed, so the published sitemap may shrink."""
    HANDLER = auto()
    """How a request is made, in a way that only crawlkit's download handler knows."""

    FINDINGS = REACH | LINKS | VERDICTS
    """Two crawls that differ in one of these can have other findings for the same site."""
    STORED_PAGES = LINKS | READING


class ValueType(NamedTuple):
    """How a value is written, read and stored."""

    read: Callable[[Any], Any]
    metavar: str
    repeatable: bool = False
    switch: bool = False  # its flag needs no value, and has a --no- twin
    path: Literal["read", "written", None] = None  # a file that the crawl reads is never overwritten
    is_word: Callable[[str], bool] | None = None  # tells the values that are not paths after all
    public: Callable[[Any], Any] | None = None  # gives the part of a value that may be shown and can be stored


BOOLEAN = ValueType(values.boolean, "BOOL", switch=True)
SECONDS = ValueType(values.number(), "SECONDS")
FILE = ValueType(values.optional(values.path), "FILE", path="read")
FOLDER = ValueType(FILE.read, "DIR", path="read")
OUTPUT_FOLDER = ValueType(FILE.read, "DIR", path="written")


def count(least: int) -> ValueType:
    return ValueType(values.integer(least), "N")


def choice(*choices: str) -> ValueType:
    return ValueType(lambda value: values.one_of(value, choices), "|".join(choices))


def many(read: Callable[[Any], Any], metavar: str) -> ValueType:
    return ValueType(read, metavar, repeatable=True)


class Usual(NamedTuple):
    """Puts an option in the short `--help` of these commands, with a text that fits on one line."""

    help: str
    commands: tuple[str, ...] = ("crawl", "check")


class StockSetting(NamedTuple):
    """The setting of Scrapy's own that stands in for an option which is not given."""

    name: str
    if_zero: int | None = None  # the option's value for 0, where Scrapy takes that for no limit
    site_spider_only: bool = False  # for any other spider, Scrapy still applies the setting itself


@dataclass
class Option:
    """The declaration of one option. `affects` must be given, and the other defaults are the cautious ones."""

    group: str
    default: Any
    value_type: ValueType
    help: str
    _: KW_ONLY
    affects: Affects
    on_resume: Literal["fixed", "free", "reset", None] = None
    """It cannot change, may change, or is not carried over. By default, it is fixed if it affects anything."""
    secret: bool = False
    """Its value is never stored, shown or sent to a worker. Two crawls differ if only one of them had it."""
    any_spider: bool = False
    """The middlewares and pipelines follow it with any spider. Otherwise such a spider gets a warning."""
    stock: StockSetting | None = None
    in_worker: Literal["from_lead", "own", "required", "either", "none"] = "from_lead"
    """Where a worker of a shared crawl gets it.

    `own` is never sent, and neither is `required`, which a worker must be given if the lead has it. With `either`, the
    worker's own wins over the lead's. With `none`, only the lead has it.
    """
    paired_with: str | None = None
    """An option that a worker takes from the same side as this one."""
    idle_without: str | None = None
    """An option without which it has no effect. That gives a notice, so that one profile can serve several jobs."""
    needs_scrapy: bool = False
    """If it is set, even a folder is crawled through Scrapy's engine, and not by the plain loop."""
    needs_out: bool = False
    """It is of use only if the output folder is kept."""
    default_text: str = ""
    """How the docs spell the default, if not as its plain value."""
    usual: Usual | None = None

    def __post_init__(self) -> None:
        if (self.secret or self.value_type.public) and self.in_worker in ("from_lead", "either"):
            raise TypeError("a value that is not stored whole cannot come from the lead; declare another in_worker")
        if self.on_resume is None:
            self.on_resume = "fixed" if self.affects else "free"
        self.default_text = self.default_text or _as_text(self.default)

    def public(self, value: Any) -> Any:
        """Return the part of a value that may be shown and can be stored."""
        if value and self.secret:
            return None
        if value and self.value_type.public:
            return self.value_type.public(value)
        return value

    def is_path(self, value: object) -> bool:
        """Tell whether a value, or a member of one, names a file or a folder."""
        is_word = self.value_type.is_word
        return bool(self.value_type.path and isinstance(value, str) and not (is_word and is_word(value)))


def _as_field(declare: Callable[P, Option]) -> Callable[P, Any]:
    """Make a function that takes the arguments of `Option`, and returns a dataclass field which carries it."""

    def option(*args: P.args, **kwargs: P.kwargs) -> Any:
        declared = declare(*args, **kwargs)
        return field(default_factory=lambda: copy(declared.default), metadata={"option": declared})

    return option


option = _as_field(Option)


def _as_text(default: object) -> str:
    if default is None or isinstance(default, tuple | dict):
        return ",".join(default or ())
    return f"{default:g}" if isinstance(default, float) else str(default).lower()
