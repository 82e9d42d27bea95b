"""Why a crawl ended, as `finish_reason` has it. Any reason that is not named here means that it was interrupted."""

FINISHED = "finished"  # no URL was left
MAX_PAGES = "max_pages"  # it went as far as it was asked to, so it counts as finished
KILLED = "killed"  # its process died, and the crawl was analysed when it was next read
SIGN_IN_FAILED = "sign_in_failed"
SESSION_LOST = "session_lost"
UNAPPROVED = "unapproved"  # it had credentials, and no leave to follow its links with them
