"""Every option, declared once, and the ways to give them: arguments, settings, flags and profiles."""

from crawlkit.inputs.urls_file import read_urls_file
from crawlkit.options.model import Options
from crawlkit.options.resolution import resolve

__all__ = ["Options", "read_urls_file", "resolve"]
