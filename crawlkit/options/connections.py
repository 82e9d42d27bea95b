"""UNTIL-PATCHED"""

from crawlkit.options.addresses import fixed_addresses
from crawlkit.options.credentials import PROXY_SCHEMES

__all__ = ["PROXY_SCHEMES", "fixed_addresses"]
