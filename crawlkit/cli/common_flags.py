"""UNTIL-PATCHED"""

from crawlkit.options.flags import add_common_flags

__all__ = ["add_common_flags"]
