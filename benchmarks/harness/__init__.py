"""What the benchmarks share: sites, servers, crawlers, measuring and the results file."""

from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parent.parent
PROJECT = BENCHMARKS.parent
CONCURRENCY = 16


class BenchmarkError(Exception):
    """Something a benchmark needs is missing or did not work. The message is for the user."""
