# UNTIL-PATCHED
from crawlkit.downloadhandlers.browser.chromium import Chromium as Browser

__all__ = ["Browser"]
