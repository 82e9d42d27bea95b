"""Sparing the garbage collector, in a process that is crawlkit's own."""

import gc


def collect_seldom() -> None:
    """Imports and crawls make millions of small objects and few cycles, and the modules live to the end."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
