"""Findings about links as they are written: malformed, to a missing anchor, or insecure."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.analysis.case import Case, Draft
from crawlkit.core.anchors import is_missing


def bad_urls(case: Case) -> Iterator[Draft]:
    for written, forms in _by_text(case.evidence.malformed_forms()).items():
        yield Draft("bad_url", written, "not a valid URL", forms=forms)


def missing_anchors(case: Case) -> Iterator[Draft]:
    if not case.options.check_anchors:
        return
    overriding = case.evidence.redirects_naming_a_fragment()
    for target_id, rows in groupby(case.evidence.forms_with_fragment(), itemgetter(0)):
        chain, _ = case.topology.chain(target_id)
        page = case.evidence.answer(chain[-1])
        if not page.is_html or not overriding.isdisjoint(chain):
            continue
        anchors = case.evidence.anchors(page.id)
        missing = ((form, fragment) for _, form, fragment in rows if is_missing(fragment, anchors))
        for fragment, forms in _by_text(missing).items():
            message = f"no id or name {fragment!r} in {page.url if chain[1:] else 'the page'}"
            yield Draft("missing_anchor", f"{case.topology.url(target_id)}#{fragment}", message, forms=forms)


def mixed_content(case: Case) -> Iterator[Draft]:
    if case.evidence.has_https_page():
        for url, forms in _by_text(_http_assets(case)).items():
            message = "loaded over http by an https page"
            yield Draft("mixed_content", url, message, url in case.scope, forms=forms, only_on_https=True)


def _http_assets(case: Case) -> Iterator[tuple[int, str]]:
    """A browser also blocks an https asset at the first hop that goes down to http."""
    yield from case.evidence.http_asset_forms()
    for form, target_id in case.evidence.redirected_asset_forms():
        hops = map(case.topology.url, case.topology.chain(target_id)[0])
        if insecure := next((url for url in hops if url.startswith("http:")), None):
            yield form, insecure


def _by_text(rows: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    forms: dict[str, list[int]] = {}
    for form, text in rows:
        forms.setdefault(text, []).append(form)
    return forms
