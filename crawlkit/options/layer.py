"""One source of options: the arguments, the settings or a profile."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from crawlkit.errors import OptionError
from crawlkit.options.fields import DECLARED
from crawlkit.options.hints import hint
from crawlkit.options.model import Options
from crawlkit.options.values import shown

SETTING_PREFIX = "CRAWLKIT_"


@dataclass(frozen=True)
class Layer:
    """Values as they were written."""

    raw: Mapping[str, Any] = field(default_factory=dict, repr=False)
    label: Callable[[str], str] = str  # where an option was written, for messages
    # Option name to a warning, which holds unless another layer overrides that option.
    notices: Mapping[str, str] = field(default_factory=dict)

    def read(self) -> dict[str, Any]:
        try:
            options = Options.model_validate(self.raw)
        except ValidationError as failure:
            first = failure.errors()[0]
            reason = first.get("ctx", {}).get("error", first["msg"])
            raise self.error(str(first["loc"][0]), reason) from None
        return {name: getattr(options, name) for name in self.raw}

    def error(self, name: str, reason: object) -> OptionError:
        return OptionError(f"{self.label(name)}: {' '.join(str(reason).splitlines())}")


def from_arguments(arguments: Mapping[str, Any]) -> Layer:
    raw = {}
    for key, value in arguments.items():
        if key.startswith("_"):  # scrapyd's own: _job and _version
            continue
        if key not in DECLARED:
            raise OptionError(f"unknown option {shown(key)}; {hint(key)}")
        if value is not None:
            raw[key] = value
    return Layer(raw)


def from_settings(settings: Mapping[str, Any]) -> Layer:
    names = {_setting(name): name for name in DECLARED}
    raw = {}
    for key in settings:
        if not str(key).upper().startswith(SETTING_PREFIX):
            continue
        if key not in names:
            advice = hint(key[len(SETTING_PREFIX) :], lambda name: repr(_setting(name)))
            raise OptionError(f"unknown setting {shown(key)}; {advice}")
        if settings[key] is not None:
            raw[names[key]] = settings[key]
    return Layer(raw, _setting)


def _setting(name: str) -> str:
    return SETTING_PREFIX + name.upper()
