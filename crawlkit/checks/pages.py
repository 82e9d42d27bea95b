"""Findings about pages themselves: their markup, their titles, and how sitemaps list them."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.checks.context import CheckContext, Draft, describe
from crawlkit.outcomes import Reason
from crawlkit.store.evidence import Answer
from crawlkit.store.queued_url import Role
from crawlkit.store.side_files import SideFile, side_files
from crawlkit.store.walk import UNREACHED
from crawlkit.text import counted

_ERRORS_SHOWN = 3


def why_not_indexable(answer: Answer) -> str | None:
    if answer.status != 200:
        return describe(answer)
    if answer.noindex:
        return "marked noindex"
    return f"canonical to {answer.canonical}" if answer.canonical not in (None, answer.url) else None


def bad_html(context: CheckContext) -> Iterator[Draft]:
    for url_id, url, errors in context.evidence.markup_errors():
        shown = [f"line {line}: {message}" for line, message in errors[:_ERRORS_SHOWN]]
        more = [f"and {len(errors) - len(shown)} more"] if errors[_ERRORS_SHOWN:] else []
        yield Draft("bad_html", url, "; ".join(shown + more), targets=context.ways_to(url_id))


def titles(context: CheckContext, indexable: bytearray) -> Iterator[Draft]:
    for title, rows in groupby(context.evidence.titles(), itemgetter(0)):
        pages = [(url_id, url) for _, url_id, url in rows if indexable[url_id]]
        for url_id, url in pages:
            if not title:
                yield Draft("missing_title", url, "the page has no title", targets=context.ways_to(url_id))
            elif len(pages) > 1:
                other = pages[url == pages[0][1]][1]
                more = f" and {counted(len(pages) - 2, 'other page')}" if pages[2:] else ""
                message = f"{title!r} is also the title of {other}{more}"
                yield Draft("duplicate_title", url, message, targets=context.ways_to(url_id))


def canonicals(context: CheckContext) -> Iterator[Draft]:
    for page in context.evidence.answers():
        if page.status != 200 or page.noindex or page.canonical is None or page.canonical == page.url:
            continue
        target_id = context.topology.id_of(page.canonical)
        target = context.evidence.answer(target_id) if target_id else None
        if target is None or target.status is None or (target.status == 200 and not target.noindex):
            continue
        problem = "redirects" if target_id in context.topology.redirects else why_not_indexable(target)
        message = f"its canonical URL is {page.canonical}: {problem}"
        yield Draft("bad_canonical", page.url, message, targets=context.ways_to(page.id))


def entries(context: CheckContext, soft_404s: dict[int, str]) -> Iterator[Draft]:
    walk = context.walk
    # A page beyond the limit was not read, and may hold the missing link.
    cut_short = any(walk.depth[url_id] != UNREACHED for url_id, _ in context.evidence.skipped(Reason.MAX_DEPTH))
    unreached = f"no chain of links{' within max_depth' if cut_short else ''} reaches it"
    for url_id in (url_id for url_id, listed in enumerate(walk.listed_or_in_folder) if listed):
        answer = context.evidence.answer(url_id)
        if answer.status == 200 and answer.internal and walk.depth[url_id] == UNREACHED:
            where = "a sitemap lists it" if walk.listed[url_id] else "it is in the folder"
            yield Draft("orphan", answer.url, f"{where}, but {unreached}", targets=[url_id])
        if context.options.check_seo and walk.listed[url_id] and (answer.status or answer.skipped == Reason.ROBOTS):
            why = "a soft 404" if url_id in soft_404s else why_not_indexable(answer)
            if why:
                message = f"a sitemap lists it, but it is not indexable: {why}"
                yield Draft("sitemap_not_indexable", answer.url, message, answer.url in context.scope, [url_id])


def sitemap_errors(context: CheckContext) -> Iterator[Draft]:
    files = {file.url: file for file in side_files(context.database, Role.SITEMAP)}
    for file in files.values():
        error = _error_behind(file, files) if file.named else file.has_entries and file.error
        if error:
            yield Draft("sitemap_error", file.url, error, file.url in context.scope, index_id=file.parent_id)


def _error_behind(file: SideFile, files: dict[str, SideFile]) -> str | None:
    seen = {file.url}
    while file.redirect in files:
        file = files[file.redirect]
        if file.url in seen:
            return "redirect loop"
        seen.add(file.url)
    return file.error
