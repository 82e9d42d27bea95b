"""One host behind many findings: it refuses, it is down, it is private, or it is used without https."""

from collections.abc import Iterator
from http import HTTPStatus

from crawlkit import urls
from crawlkit.checks.tasks.evidence import Evidence, Symptom, is_address
from crawlkit.checks.tasks.task import Cause, quoted

_FEWEST_URLS = 2
_NO_RESPONSE = -1


def failing_hosts(evidence: Evidence) -> Iterator[Cause]:
    """Yield the other hosts that give no response, or only server errors."""

    def host_of(finding: Symptom) -> str | None:
        has_failed = finding.status == _NO_RESPONSE or (finding.status or 0) >= HTTPStatus.INTERNAL_SERVER_ERROR
        return urls.site(finding.url) if has_failed and _is_on_another_host(evidence, finding) else None

    groups = evidence.groups(["broken"], host_of, _FEWEST_URLS)
    working = _working_hosts(evidence, {group.key for group in groups})
    for host, finding_ids in groups:
        if host not in working:
            failure = quoted(evidence.first(finding_ids).message)
            advice = f"If it is gone for good, replace or remove the links to {quoted(host)}. It fails with {failure}"
            yield Cause(f"down {host}", f"The host {quoted(host)} is down", advice, finding_ids, edits_links=True)


def refusing_hosts(evidence: Evidence) -> Iterator[Cause]:
    """Yield the other hosts that will not tell a crawler whether their pages are there."""

    def host_of(finding: Symptom) -> str | None:
        return urls.site(finding.url) if _is_on_another_host(evidence, finding) else None

    for host, finding_ids in evidence.groups(["unverified"], host_of, _FEWEST_URLS):
        statuses = {finding.status or _NO_RESPONSE for finding in evidence.with_ids(finding_ids)}
        pattern = "//" + host.replace("[", r"\[").replace(".", r"\.") + "/"
        if _NO_RESPONSE in statuses or min(statuses) < HTTPStatus.BAD_REQUEST:
            flag = f'--ignore "{pattern}"'
        else:
            flag = f'--accept "{pattern} {",".join(map(str, sorted(statuses)))}"'
        example = quoted(evidence.first(finding_ids).url)
        advice = f"Open {example} in a browser. If it works, crawl with {quoted(flag)}; if not, replace the links"
        yield Cause(f"refuses {host}", f"The host {quoted(host)} refuses to be checked", advice, finding_ids)


def private_hosts(evidence: Evidence) -> Iterator[Cause]:
    """Yield the local addresses that links were written with."""
    for host, finding_ids in evidence.groups(["local_link"], _host_of, _FEWEST_URLS):
        advice = f"Replace {quoted(host)} by the public address, in the links or in the setting that they are made from"
        title = f"Links lead to the private host {quoted(host)}"
        yield Cause(f"private {host}", title, advice, finding_ids, edits_links=True)


def insecure_hosts(evidence: Evidence) -> Iterator[Cause]:
    """Yield the hosts from which https pages load assets over http."""
    for host, finding_ids in evidence.groups(["mixed_content"], _host_of, _FEWEST_URLS):
        advice = f"Replace {quoted(f'http://{host}/')} by {quoted(f'https://{host}/')} where the assets are loaded"
        title = f"Assets are loaded from {quoted(host)} without https"
        yield Cause(f"insecure {host}", title, advice, finding_ids, edits_links=True)


def _is_on_another_host(evidence: Evidence, finding: Symptom) -> bool:
    """Tell whether a URL is on another host than the start, in scope or not."""
    return bool(finding.url_id) and not (finding.internal and urls.site(finding.url) == urls.site(evidence.home))


def _host_of(finding: Symptom) -> str | None:
    return urls.site(finding.url) if is_address(finding.url) else None


def _working_hosts(evidence: Evidence, hosts: set[str]) -> set[str]:
    """Give those of the hosts that have served some URL."""
    if not hosts:
        return set()
    query = "SELECT url FROM answer JOIN url ON id = url_id WHERE status BETWEEN 200 AND 299"
    return hosts.intersection(urls.site(url) for (url,) in evidence.database.execute(query))
