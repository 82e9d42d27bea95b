"""What follows from a crawl's record: depths, what is fit to publish, and the findings."""

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext

__all__ = ["Check", "CheckContext", "Problem"]
