"""What is said about each option besides its type and default."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import CoreSchema, core_schema

from crawlkit.options import values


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
class Option:
    """The annotation that makes a field of `Options` an option."""

    group: str
    form: Form
    help: str
    # fixed: it shapes the result, so it cannot change. free: it may change. reset: it is not carried over.
    on_resume: Literal["fixed", "free", "reset"] = "free"
    secret: bool = False
    default_text: str | None = None  # where the default's own spelling would not tell a reader enough

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.form.read)
