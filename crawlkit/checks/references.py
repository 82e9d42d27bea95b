"""Findings about links as they are written: malformed, to a missing anchor, or insecure."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.checks.context import CheckContext, Draft
from crawlkit.links.anchors import is_missing


def bad_urls(context: CheckContext) -> Iterator[Draft]:
    for written, forms in _by_text(context.evidence.malformed_forms()).items():
        yield Draft("bad_url", written, "not a valid URL", forms=forms)


def missing_anchors(context: CheckContext) -> Iterator[Draft]:
    if not context.options.check_anchors:
        return
    overriding = context.evidence.redirects_naming_a_fragment()
    for target_id, rows in groupby(context.evidence.forms_with_fragment(), itemgetter(0)):
        chain, _ = context.topology.chain(target_id)
        page = context.evidence.answer(chain[-1])
        if not page.is_html or not overriding.isdisjoint(chain):
            continue
        anchors = context.evidence.anchors(page.id)
        missing = ((form, fragment) for _, form, fragment in rows if is_missing(fragment, anchors))
        for fragment, forms in _by_text(missing).items():
            message = f"no id or name {fragment!r} in {page.url if chain[1:] else 'the page'}"
            yield Draft("missing_anchor", f"{context.topology.url(target_id)}#{fragment}", message, forms=forms)


def mixed_content(context: CheckContext) -> Iterator[Draft]:
    if context.evidence.has_https_page():
        for url, forms in _by_text(_http_assets(context)).items():
            message = "loaded over http by an https page"
            yield Draft("mixed_content", url, message, url in context.scope, forms=forms, only_on_https=True)


def _http_assets(context: CheckContext) -> Iterator[tuple[int, str]]:
    """A browser also blocks an https asset at the first hop that goes down to http."""
    yield from context.evidence.http_asset_forms()
    for form, target_id in context.evidence.redirected_asset_forms():
        hops = map(context.topology.url, context.topology.chain(target_id)[0])
        if insecure := next((url for url in hops if url.startswith("http:")), None):
            yield form, insecure


def _by_text(rows: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    forms: dict[str, list[int]] = {}
    for form, text in rows:
        forms.setdefault(text, []).append(form)
    return forms
