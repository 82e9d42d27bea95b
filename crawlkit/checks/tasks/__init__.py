"""Findings as a short list of tasks. A task is a cause: the findings that one edit removes, whatever their kinds.

`ranking` gives the findings to each sort of cause in turn, and ranks the result. A sort of cause is one function, which
reads the record through `evidence`.
"""

from crawlkit.checks.tasks.task import LEADING, FindingRow, Task, finding_row

__all__ = ["LEADING", "FindingRow", "Task", "finding_row"]
