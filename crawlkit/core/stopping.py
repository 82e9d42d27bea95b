"""Why a crawl is stopping before its end, and what has to be let go of then."""

import logging
from contextlib import AbstractContextManager, ExitStack, nullcontext

from crawlkit.errors import CrawlkitError


class Stopper:
    """Holds the reason for a stop. Whatever drives the crawl looks at it between pages."""

    def __init__(self) -> None:
        self.reason: str | None = None
        self.error: CrawlkitError | None = None  # what the user is told
        self.cleanups = ExitStack()  # closed when the crawl ends, even if it never began

    def interruptible(self) -> AbstractContextManager[None]:
        """Mark a wait that a stop should end. Only a crawl that uses the network has long ones."""
        return nullcontext()

    def stop(self, reason: str, error: Exception | None = None) -> None:
        """End the crawl now, as an interrupt does. The first reason and the first error stand."""
        if error and not self.error:
            self.error = explained(error)
        self.reason = self.reason or reason


def explained(error: Exception) -> CrawlkitError:
    """Return the error as one line for the user. The traceback of an unexpected one goes to the debug log."""
    if isinstance(error, CrawlkitError):
        return error
    logging.getLogger("crawlkit").debug("Unexpected failure", exc_info=error)
    return CrawlkitError(f"the crawl could not go on: {error!r}")
