"""The findings of the baseline that are gone, where the crawl looked in the right places to know it."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from crawlkit.checks.kinds import KINDS
from crawlkit.outcomes import Reason
from crawlkit.store.database import Database
from crawlkit.store.text_set import TextSet

# A URL with one of these was not examined any further, so its other findings are hidden and not fixed.
_HIDING_KINDS = ("broken", "unverified", "too_large", "soft_404", "lost_indexability")


class Gone(NamedTuple):
    """A finding that only the baseline has. Its URLs are those that the new crawl would have."""

    kind: str
    url: str
    message: str
    found_on: Collection[str]


def record_fixed(
    database: Database, gone: Iterable[Gone], is_ignored: Callable[[str], bool], reads_the_same: bool = True
) -> None:
    """For a complete crawl. Unless it `reads_the_same` links as the baseline, a link that it lacks proves nothing."""
    # A removed page is reported by one crawl only, whether or not it is back in the next.
    kinds = {kind for kind in database.get("checked") if kind not in KINDS or KINDS[kind].group != "changes"}
    saw_all = not database.value("SELECT 1 FROM url WHERE skipped != ?", Reason.EXTERNAL)
    query = f"SELECT url FROM finding WHERE kind IN ({', '.join('?' * len(_HIDING_KINDS))})"
    hidden = TextSet(url for (url,) in database.execute(query, _HIDING_KINDS))

    def was_examined(url: str) -> bool | None:
        """None if the crawl never met it."""
        query = "SELECT url_id NOTNULL FROM url LEFT JOIN answer ON url_id = id WHERE url = ?"
        requested = database.value(query, url)
        return None if requested is None else bool(requested) and url not in hidden

    def is_fixed(finding: Gone) -> bool:
        if finding.kind not in kinds or is_ignored(finding.url):
            return False
        own, pages = was_examined(finding.url.partition("#")[0]), list(map(was_examined, finding.found_on))
        if False in (own, *pages) or not (own or reads_the_same):
            return False
        return saw_all or any(pages or [own])

    rows = ((finding.kind, finding.url, finding.message) for finding in gone if is_fixed(finding))
    with database.transaction():
        database.replace_rows("fixed_finding", rows)
