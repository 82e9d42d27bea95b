# UNTIL-PATCHED
from crawlkit.downloadhandlers.browser.handler import Renderer

__all__ = ["Renderer"]
