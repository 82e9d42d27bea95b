"""One kind of finding a file. Each holds a check of the file's own name."""

from importlib import import_module
from pkgutil import iter_modules

from crawlkit.checks.check import Check

_found = (getattr(import_module(f"{__name__}.{name}"), name) for _, name, _ in iter_modules(__path__))
KINDS: dict[str, Check] = {check.kind: check for check in sorted(_found, key=Check.order)}
GROUPS = sorted({check.group for check in KINDS.values() if check.group})
