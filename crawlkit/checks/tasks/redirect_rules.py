"""One redirect rule behind many findings: the links are written in a form that it rewrites, or it leads nowhere."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

import orjson

from crawlkit import urls
from crawlkit.checks.tasks.evidence import GONE, Evidence, Symptom
from crawlkit.checks.tasks.rewrites import Rewrite, rewrite_between
from crawlkit.checks.tasks.task import Cause, quoted
from crawlkit.store.database import dumps
from crawlkit.store.scratch import ScratchTable

_KINDS = ("redirect", "redirect_chain", "temporary_redirect", "sitemap_not_indexable", "bad_canonical")


class Redirect(NamedTuple):
    """A URL and where its redirects end."""

    url: str
    end: str
    is_dead: bool


class _Redirects:
    """Tells where the URL of a finding redirects to."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._broken = ScratchTable(
            (each.url, each.id) for each in evidence.findings(["broken"]) if each.status not in GONE
        )

    def of(self, finding: Symptom) -> Redirect | None:
        """A URL that is itself broken, as a loop is, gives None: to link to its end would not mend it."""
        topology = self._evidence.results.topology
        url = finding.target
        url_id = finding.url_id if url == finding.url else topology.id_of(url)
        if url_id not in topology.forwards or (self._broken and url in self._broken):
            return None
        route, _ = topology.route(url_id)
        end = self._evidence.reader.response(route[-1])
        return Redirect(url, end.url, end.status in GONE)


def redirect_loops(evidence: Evidence) -> Iterator[Cause]:
    """Yield each folder in which several URLs redirect for ever."""

    def folder_of(finding: Symptom) -> str | None:
        if not finding.message.startswith(("redirect loop", "more than")):
            return None
        return urls.folder(urls.origin(finding.url) + (urls.path(finding.url).rstrip("/") or "/"))

    for folder, finding_ids in evidence.groups(["broken"], folder_of):
        advice = f"Correct the server's rule that redirects {evidence.name(evidence.first(finding_ids).url)}"
        yield Cause(f"loop {folder}", f"Redirects under {evidence.name(folder)} never end", advice, finding_ids)


def redirect_rules(evidence: Evidence) -> Iterator[Cause]:
    """Yield each rule that rewrites several URLs."""
    if evidence.kinds.keys().isdisjoint(_KINDS):
        return
    redirects = _Redirects(evidence)

    def rule_of(finding: Symptom) -> str | None:
        redirect = redirects.of(finding)
        if not redirect:
            return None
        rewrite = rewrite_between(redirect.url, redirect.end)
        if not rewrite and redirect.url.endswith("/") and redirect.end.endswith("/"):
            rewrite = Rewrite("start", redirect.url, redirect.end)  # a folder's own page moves with what is in it
        return dumps([redirect.is_dead, *rewrite]) if rewrite else None

    groups = dict(evidence.groups(_KINDS, rule_of))
    for key, finding_ids in groups.items():
        is_dead, *parts = orjson.loads(key)
        rewrite = Rewrite(*parts)
        title, advice = _describe(evidence, rewrite)
        if is_dead:
            moves_the_path = rewrite.part == "start" and urls.path(rewrite.old) != urls.path(rewrite.new)
            if not moves_the_path or dumps([False, *rewrite]) in groups:
                continue  # the rule is sound, and these pages are gone
            title += ", where there is no page"
            example = evidence.name(evidence.first(finding_ids).target)
            advice = f"Correct the server's rule that redirects {example}, and link to where the pages are now"
        yield Cause(f"redirect {key}", title, advice, finding_ids, edits_links=True)


def redirects_to_one_page(evidence: Evidence) -> Iterator[Cause]:
    """Yield each page that several URLs redirect to. A sign-in page gets the URL in its query."""
    if evidence.kinds.keys().isdisjoint(_KINDS):
        return
    redirects = _Redirects(evidence)

    def end_of(finding: Symptom) -> str | None:
        redirect = redirects.of(finding)
        if not redirect or redirect.is_dead:
            return None
        address, _, query = redirect.end.partition("?")
        path = urls.path(redirect.url)
        has_return_address = path != urls.path(address) and path != "/" and path in unquote(query)
        return f"{address}?" if has_return_address else redirect.end

    for end, finding_ids in evidence.groups(_KINDS, end_of):
        name = evidence.name(end.removesuffix("?"))
        if end.endswith("?"):
            advice = "If these pages need a sign-in, show the links to them only to those who have signed in"
        else:
            advice = f"Link straight to {name}, or to the page that has taken the place of each"
        yield Cause(f"redirect {end}", f"Several URLs redirect to {name}", advice, finding_ids, edits_links=True)


def _describe(evidence: Evidence, rewrite: Rewrite) -> tuple[str, str]:
    """Say what a rule does, and how to write the links so that they do not need it."""
    old = quoted(rewrite.old)
    new = quoted(rewrite.new)
    if rewrite.part == "start":
        if urls.origin(rewrite.old) == urls.origin(rewrite.new):
            old = evidence.name(rewrite.old)
            new = evidence.name(rewrite.new)
        return f"URLs under {old} redirect to {new}", f"Replace {old} by {new} in the links"
    if rewrite.part == "case":
        return "URLs redirect to another letter case", "Write the links in the letter case that they redirect to"
    if not rewrite.old:
        return f"URLs redirect to the same path with {new} at its end", f"Add {new} to the end of the links"
    if not rewrite.new:
        return f"URLs redirect to the same path without {old} at its end", f"Drop {old} from the end of the links"
    return f"URLs that end in {old} redirect to {new}", f"End the links in {new}, not in {old}"
