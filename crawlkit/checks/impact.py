"""UNTIL-PATCHED."""

from crawlkit.checks.tasks import finding_row

__all__ = ["finding_row"]
