"""crawlkit from Python. The public names are those of the `crawlkit` package."""
