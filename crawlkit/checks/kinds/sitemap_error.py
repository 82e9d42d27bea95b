"""Finds sitemaps that cannot be read."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import SideFile, side_files


@Check(
    title="Sitemap errors",
    severity="error",
    place="sitemap",
    meaning="The sitemap cannot be loaded or parsed",
    reason="Search engines miss the pages that it lists",
    advice="Repair the sitemap, or stop naming it",
    rank=7,
)
def sitemap_error(context: CheckContext) -> Iterator[Problem]:
    """A sitemap that you, robots.txt or an index named cannot be loaded or parsed, or is [over a
    limit](limits.md#sitemaps).
    """
    files = {file.url: file for file in side_files(context.database, Role.SITEMAP)}
    for file in files.values():
        error = _error_behind(file, files) if file.named else file.has_entries and file.error
        if error:
            yield Problem(file.url, error, internal=file.url in context.scope, index_id=file.parent_id)


def _error_behind(file: SideFile, files: dict[str, SideFile]) -> str | None:
    """Give the error of the file that the sitemap's redirects end at."""
    seen = {file.url}
    while file.redirect in files:
        file = files[file.redirect]
        if file.url in seen:
            return "redirect loop"
        seen.add(file.url)
    return file.error
