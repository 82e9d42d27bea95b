"""What is said about each option besides its type and default."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field
from pydantic_core import CoreSchema, core_schema

from crawlkit.options import values

# fixed: it shapes the result, so it cannot change. free: it may change. reset: it is not carried over.
OnResume = Literal["fixed", "free", "reset"]


@dataclass(frozen=True)
class ValueType:
    """How a value is written."""

    read: Callable[[Any], Any]
    metavar: str
    repeatable: bool = False
    switch: bool = False  # its flag needs no value, and has a --no- twin
    is_path: bool = False


BOOLEAN = ValueType(values.boolean, "BOOL", switch=True)
SECONDS = ValueType(values.number(), "SECONDS")
FILE = ValueType(values.optional(values.path), "FILE", is_path=True)
FOLDER = ValueType(values.optional(values.path), "DIR", is_path=True)


def count(least: int) -> ValueType:
    return ValueType(values.integer(least), "N")


def choice(*choices: str) -> ValueType:
    return ValueType(values.choice(*choices), "|".join(choices))


def many(read: Callable[[Any], Any], metavar: str) -> ValueType:
    return ValueType(read, metavar, repeatable=True)


@dataclass(frozen=True)
class Usual:
    """Puts an option in the short `--help` of these commands, with a text that fits on one line."""

    help: str
    commands: tuple[str, ...] = ("crawl", "check")


@dataclass(frozen=True)
class Group:
    title: str
    on_resume: OnResume = "free"

    def option(
        self,
        default: object,
        value_type: ValueType,
        help: str,
        *,
        on_resume: OnResume | None = None,
        secret: bool = False,
        default_text: str | None = None,
        usual: Usual | None = None,
    ) -> Any:
        """A pydantic field that `value_type` validates. `default_text` is how the docs spell its default."""
        field: Any = Field(default, description=help)
        spelt = default_text or _spelling(default)
        field.metadata.append(Option(self, value_type, help, spelt, on_resume or self.on_resume, secret, usual))
        return field


@dataclass(frozen=True)
class Option:
    group: Group
    value_type: ValueType
    help: str
    default_text: str
    on_resume: OnResume
    secret: bool
    usual: Usual | None

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.value_type.read)


def _spelling(default: object) -> str:
    if default is None or isinstance(default, tuple | dict):
        return ",".join(default or ())
    return f"{default:g}" if isinstance(default, float) else str(default).lower()
