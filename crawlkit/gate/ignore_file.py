"""UNTIL-PATCHED"""

from crawlkit.gate.ignore import read_ignore_file

__all__ = ["read_ignore_file"]
