"""Asking only for what has changed since the previous crawl."""

from collections.abc import Callable
from pathlib import Path

from crawlkit import __version__
from crawlkit.errors import CrawlkitError
from crawlkit.options import Options
from crawlkit.store.database import PREVIOUS_NAME, Database
from crawlkit.store.previous import Previous

# What a stored page depends on. Scope, filters and limits are applied anew, so they may change freely.
_READING_OPTIONS = (
    *("tags", "base_tag", "base_choice", "base_headers", "ignore_query", "drop_params", "extract", "render"),
    *("check_anchors", "check_html", "check_soft_404", "user_agent", "robots_agent", "max_bytes", "folder"),
    *("link_extractors", "link_transformers", "_withheld"),
)


def open_previous(folder: Path, options: Options, needs_bodies: bool, notice: Callable[[str], None]) -> Previous | None:
    """The previous crawl, if its pages were read as this crawl would read them."""
    if not options.incremental:
        return None
    try:
        database = Database.open(folder / PREVIOUS_NAME)
    except CrawlkitError:
        notice("incremental: there is no finished earlier crawl in this folder, so everything is fetched")
        return None
    before, now = database.get("options"), options.stored()
    changed = [name for name in _READING_OPTIONS if before.get(name) != now.get(name)]
    if needs_bodies:
        why = "callbacks, extractors, transformers and render need each page's body"
    elif changed:
        why = f"{changed[0].replace('_withheld', 'the use of credentials')} differs from the previous crawl's"
    elif database.get("version") != __version__:
        why = "the previous crawl was made by another version of crawlkit"
    else:
        return Previous(database)
    database.close()
    notice(f"incremental: {why}, so everything is fetched")
    return None
