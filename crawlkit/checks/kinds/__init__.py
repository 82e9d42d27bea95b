"""The built-in kinds of finding. Each file holds one check, of the file's own name."""

from importlib import import_module
from pkgutil import iter_modules

from crawlkit.checks.check import Check
from crawlkit.store.database import Database

_found = (getattr(import_module(f"{__name__}.{name}"), name) for _, name, _ in iter_modules(__path__))
KINDS: dict[str, Check] = {check.kind: check for check in sorted(_found, key=Check.order)}
GROUPS = sorted({check.group for check in KINDS.values() if check.group})


def kinds_of(database: Database) -> dict[str, Check]:
    """Give a crawl's kinds in the order of reports. A user's own are declared in crawl.db, and need no code."""
    custom = [Check(**declaration) for declaration in database.get("custom_checks", ())]
    return {check.kind: check for check in sorted([*KINDS.values(), *custom], key=Check.order)}
