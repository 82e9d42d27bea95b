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
class Form:
    """How a value is written."""

    read: Callable[[Any], Any]
    metavar: str
    repeatable: bool = False
    switch: bool = False  # its flag needs no value, and has a --no- twin
    is_path: bool = False


BOOLEAN = Form(values.boolean, "BOOL", switch=True)
SECONDS = Form(values.number(), "SECONDS")
FILE = Form(values.optional(values.path), "FILE", is_path=True)
FOLDER = Form(values.optional(values.path), "DIR", is_path=True)


def count(least: int) -> Form:
    return Form(values.integer(least), "N")


def choice(*choices: str) -> Form:
    return Form(values.choice(*choices), "|".join(choices))


def many(read: Callable[[Any], Any], metavar: str) -> Form:
    return Form(read, metavar, repeatable=True)


@dataclass(frozen=True)
class Group:
    title: str
    on_resume: OnResume = "free"

    def option(
        self,
        default: object,
        form: Form,
        help: str,
        *,
        on_resume: OnResume | None = None,
        secret: bool = False,
        default_text: str | None = None,
    ) -> Any:
        """A pydantic field that `form` validates. `default_text` is how the docs spell its default."""
        field: Any = Field(default, description=help)
        spelt = default_text or _spelling(default)
        field.metadata.append(Option(self, form, help, spelt, on_resume or self.on_resume, secret))
        return field


@dataclass(frozen=True)
class Option:
    group: Group
    form: Form
    help: str
    default_text: str
    on_resume: OnResume
    secret: bool

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.form.read)


def _spelling(default: object) -> str:
    if default is None or isinstance(default, tuple | dict):
        return ",".join(default or ())
    return f"{default:g}" if isinstance(default, float) else str(default).lower()
