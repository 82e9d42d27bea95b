"""Every option, declared once, and the ways to give them: arguments, settings, flags and profiles."""

from crawlkit.options.model import Options
from crawlkit.options.resolution import resolve
from crawlkit.options.urls_file import read_urls_file

__all__ = ["Options", "read_urls_file", "resolve"]
