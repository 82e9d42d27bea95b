"""What follows from a crawl's record: depths, facts about pages, and the findings.

The three names below are all that a check imports, whether it is built in or a user's.
"""

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext

__all__ = ["Check", "CheckContext", "Problem"]
