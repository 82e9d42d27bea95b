"""Every option, declared once, and the ways to give them: arguments, settings, flags and profiles.

Features import this package. It imports a feature only inside the function that needs it, so an option that is not
given costs no import.
"""

from crawlkit.options.declaration import Affects
from crawlkit.options.fields import DECLARED, affecting
from crawlkit.options.model import Options
from crawlkit.options.resolution import resolve

__all__ = ["DECLARED", "Affects", "Options", "affecting", "resolve"]
