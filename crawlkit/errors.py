"""The errors that crawlkit raises on purpose. Each message is one line that names the cause."""


class CrawlkitError(Exception):
    """The crawl did not happen or could not finish."""

    exit_code = 3


class OptionError(CrawlkitError, ValueError):
    """Bad usage. Nothing was requested or changed."""

    exit_code = 2


class StorageError(CrawlkitError):
    """The output folder could not be written, as when the disk is full."""
