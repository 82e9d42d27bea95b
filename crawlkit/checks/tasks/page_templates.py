"""Faults that pages have from their template: a tag that all of them lack, or have wrong in the same way."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from os.path import commonprefix

from crawlkit import urls
from crawlkit.checks.kinds import KINDS
from crawlkit.checks.tasks.evidence import Evidence, Group, Symptom
from crawlkit.checks.tasks.task import Cause, quoted
from crawlkit.checks.views import AUDITED
from crawlkit.options.checks import chosen_checks

_FEWEST_PAGES = 5
_MOST_OF_A_FOLDER = 0.8
_DEEPEST_FOLDER = 3

# What a template leaves out, and how to put it in. The first three are the same on every page.
_ADDITIONS = {
    "missing_title": ("a title", "a `<title>` with the page's name"),
    "missing_viewport": ("a viewport", '`<meta name="viewport" content="width=device-width, initial-scale=1">`'),
    "missing_lang": ("a language", "a `lang` attribute on `<html>`"),
    "missing_h1": ("a main heading", "an `<h1>` with the page's name"),
    "missing_description": ("a description", 'a `<meta name="description">` that is filled from each page'),
}
_BOILERPLATE = ("missing_title", "missing_viewport", "missing_lang")
# Authors make these by hand too, so they point to a template only where most pages of a folder have them.
_BY_AUTHORS_TOO = ("missing_h1", "missing_description")
_WRONG_TAGS = (
    *("bad_canonical", "foreign_canonical", "bad_hreflang", "bad_structured_data", "bad_html", "conflicting_tags"),
    "lost_indexability",
)
_PARTICULARS = re.compile(r"https?://\S+|\d+")
_TITLE_SEPARATOR = re.compile(r" [-|:\u2013\u2014\u00b7\u00bb]+ ")


def missing_tags(evidence: Evidence) -> Iterator[Cause]:
    """Yield what a template lacks. Lines of boilerplate that the very same pages lack are one edit."""
    by_pages: dict[bytes, list[Group]] = {}
    for group in evidence.groups(_BOILERPLATE, lambda finding: finding.kind, _FEWEST_PAGES):
        page_ids = array("i", (finding.url_id for finding in evidence.with_ids(group.finding_ids)))
        by_pages.setdefault(page_ids.tobytes(), []).append(group)
    for groups in by_pages.values():
        finding_ids = array("i", (each for group in groups for each in group.finding_ids))
        yield _lacking(evidence, sorted(group.key for group in groups), finding_ids)
    for kind in _BY_AUTHORS_TOO:
        for group in _in_most_of_a_folder(evidence, kind):
            yield _lacking(evidence, [kind], group.finding_ids)


def wrong_tags(evidence: Evidence) -> Iterator[Cause]:
    """Yield the faults that many pages have word for word, URLs and numbers aside. A user's own checks count too."""
    own = [kind for kind, check in evidence.kinds.items() if kind not in KINDS and check.place == "page"]

    def fault_of(finding: Symptom) -> str | None:
        return f"{finding.kind} {_PARTICULARS.sub('*', finding.message)}" if finding.url_id else None

    for key, finding_ids in evidence.groups([*_WRONG_TAGS, *own], fault_of, _FEWEST_PAGES):
        first = evidence.first(finding_ids)
        check = evidence.kinds[first.kind]
        advice = f"{check.advice or 'Mend it'}. Look first in {_template(evidence, finding_ids)}. "
        advice += f"On {evidence.name(first.url)}: {quoted(first.message)}"
        yield Cause(key, f"{check.title}: one fault on many pages", advice, finding_ids)


def fixed_texts(evidence: Evidence) -> Iterator[Cause]:
    """Yield each title or description that a template gives to many pages."""

    def text_of(finding: Symptom) -> str:
        return f"title {finding.title}" if finding.kind == "duplicate_title" else f"description {finding.description}"

    for key, finding_ids in evidence.groups(["duplicate_title", "duplicate_description"], text_of, _FEWEST_PAGES):
        tag, _, text = key.partition(" ")
        advice = f"Fill the {tag} from each page, in {_template(evidence, finding_ids)}"
        yield Cause(key, f"Many pages have the {tag} {quoted(text)}", advice, finding_ids)


def long_title_endings(evidence: Evidence) -> Iterator[Cause]:
    """Yield each ending, such as the site's name, without which many titles would be short enough."""
    if "title_length" not in evidence.kinds:
        return
    limit = chosen_checks(evidence.options, with_custom=False).get("title_length", KINDS["title_length"]).limit
    assert isinstance(limit, tuple)
    fewest, most = limit

    def ending_of(finding: Symptom) -> str | None:
        title = finding.title or ""
        cuts = [found.start() for found in _TITLE_SEPARATOR.finditer(title) if fewest <= found.start() <= most]
        return title[cuts[0] :] if cuts else None

    for ending, finding_ids in evidence.groups(["title_length"], ending_of, _FEWEST_PAGES):
        advice = f"Drop or shorten that ending in {_template(evidence, finding_ids)}"
        yield Cause(f"ending {ending}", f"The ending {quoted(ending)} makes titles too long", advice, finding_ids)


def _lacking(evidence: Evidence, kinds: list[str], finding_ids: "array[int]") -> Cause:
    template = _template(evidence, finding_ids)
    lacks = " and ".join(_ADDITIONS[kind][0] for kind in kinds)
    additions = " and ".join(_ADDITIONS[kind][1] for kind in kinds)
    example = evidence.name(evidence.first(finding_ids).url)
    title = f"T{template[1:]} lacks {lacks}"
    return Cause(title, title, f"Add {additions} to the template that makes {example}", finding_ids)


def _template(evidence: Evidence, finding_ids: "array[int]") -> str:
    """Name a template by the folder that its pages share."""
    paths = (urls.path(finding.url) for finding in evidence.with_ids(finding_ids))
    shared = next(paths)
    for path in paths:
        shared = commonprefix([shared, path])  # noqa: RUF071
    folder = shared[: shared.rindex("/") + 1]
    return "the template" if folder == "/" else f"the template of {quoted(folder)}"


def _in_most_of_a_folder(evidence: Evidence, kind: str) -> list[Group]:
    """Group a kind's findings by the highest folder in which most pages have one."""
    faulty = Counter(folder for finding in evidence.findings([kind]) for folder in _folders(finding.url))
    pages = {folder: 0 for folder, count in faulty.items() if count >= _FEWEST_PAGES}
    if not pages:
        return []
    for _, url in evidence.reader.pages(AUDITED, order="id"):
        for folder in pages.keys() & _folders(url):
            pages[folder] += 1
    chosen = {folder for folder, count in pages.items() if faulty[folder] >= _MOST_OF_A_FOLDER * count}

    def folder_of(finding: Symptom) -> str | None:
        return next((folder for folder in _folders(finding.url) if folder in chosen), None)

    return evidence.groups([kind], folder_of, _FEWEST_PAGES)


def _folders(url: str) -> Iterable[str]:
    """Give the folders that a URL is in, from the root down."""
    folders = [urls.origin(url) + "/"]
    for segment in urls.path(url).split("/")[1:-1][:_DEEPEST_FOLDER]:
        folders.append(f"{folders[-1]}{segment}/")
    return folders
